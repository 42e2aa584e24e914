//! Roots, and ODEs whose times move, against their closed forms.

use crate::{assert_close, model};

const FUNCTIONS: &str = "functions {
    vector circle(vector y, real r) { return [dot_self(y) - r * r, y[1] - 2 * y[2]]'; }
    vector cube(vector y, vector theta, array[] real x_r, array[] int x_i) { return y .^ 3 - theta; }
    vector logarithm(vector y, real a) { return log(y) - a; }
    vector none(vector y, real a) { return square(y) + a; }
    vector decay(real t, vector y, real k) { return -k * t * y; }
    real bell(real y, real yc, real a) { return exp(-a * y * y); }
}";

fn at(term: &str, x: f64) -> [f64; 2] {
    let model = model(&format!("{FUNCTIONS} parameters {{ real x; }} model {{ {term} }}"));
    model.density().at(&[x]).map(|(value, gradient)| [value, gradient[0]]).unwrap()
}

#[test]
fn solutions_match_closed_forms() {
    for (solved, closed) in [
        ("target += solve_newton(circle, [1, 1]', x);", "target += 3 * x / sqrt(5);"),
        ("target += solve_powell_tol(circle, [x, 0]', 1e-10, 1e-9, 100, x)[2];", "target += x / sqrt(5);"),
        ("target += algebra_solver(cube, [1, 1]', [x, 8 * x]', {0.0}, {0});", "target += 3 * cbrt(x);"),
        (
            "for (n in 1:9) target += solve_newton(logarithm, [5]', -x / n);",
            "for (n in 1:9) target += exp(-x / n);",
        ),
        (
            "target += ode_rk45_tol(decay, [2]', x / 3, {1, x, 2 * x}, 1e-11, 1e-11, 10000, x)[2:, 1];",
            "target += 2 * exp(-x * (square([x, 2 * x]) - x * x / 9) / 2);",
        ),
        (
            "target += ode_adjoint_tol_ctl(decay, [2]', 0, {1}, 1e-12, [1e-12]', 1, [1]', 1, 1, 100000, 1, 1, 2, 2, x)[1];",
            "target += 2 * exp(-x / 2);",
        ),
        (
            "target += integrate_1d_gauss_kronrod(bell, 0, positive_infinity(), x);",
            "target += sqrt(pi() / x) / 2;",
        ),
    ] {
        assert_close(&at(solved, 1.5), &at(closed, 1.5), 1e-8, solved);
    }
}

#[test]
fn a_point_with_no_solution_is_rejected() {
    for term in ["target += solve_newton(none, [1]', x);", "target += ode_rk45(decay, [2]', x, {1}, 1.0)[1];"]
    {
        assert_eq!(at(term, 1.5)[0], f64::NEG_INFINITY, "{term}");
    }
}
