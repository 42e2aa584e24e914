//! A million draws each, so that a bias of about half a percent would show.

use priorly::{Fit, Infer, Settings, StepKind};

use crate::model;

/// By default, which is with paths of a set length, and by NUTS.
fn long_fits(text: &str) -> [Fit; 2] {
    let (model, settings) = (model(text), Settings { draws: Some(125_000), ..Settings::seeded(1) });
    let by_nuts = settings.clone().step([model.places()[0].name.as_str()], StepKind::Nuts);
    let fits = [settings, by_nuts].map(|own| model.sample(&own).unwrap());
    assert_eq!(fits.each_ref().map(|fit| fit.draws.get("treedepth__").unwrap()[0] == 0.0), [true, false]);
    fits
}

#[track_caller]
fn assert_means(fits: &[Fit; 2], expected: &[(&str, f64)]) {
    fits.iter().for_each(|fit| crate::assert_means(fit, expected));
}

#[test]
fn one_normal() {
    let fits = long_fits(
        "parameters { real x; } model { x ~ std_normal(); } generated quantities { real x2 = x^2, x4 = x^4; }",
    );
    assert_means(&fits, &[("x", 0.0), ("x2", 1.0), ("x4", 3.0)]);
}

#[test]
fn so_many_unknowns_that_short_trees_go_unchecked() {
    let model = model(
        "parameters { vector[300] x; } model { x ~ logistic(0, 1); } generated quantities { real x2 = mean(x .* x); }",
    );
    let settings = Settings { draws: Some(2000), ..Settings::seeded(1) }.step(["x"], StepKind::Nuts);
    crate::assert_means(&model.sample(&settings).unwrap(), &[("x2", std::f64::consts::PI.powi(2) / 3.0)]);
}

#[test]
fn correlated_normals() {
    let fits = long_fits(
        "parameters { vector[3] x; }
         model { x ~ multi_normal([1, 0, -2]', [[1, 9.9, 0], [9.9, 100, 0.05], [0, 0.05, 0.01]]); }
         generated quantities { vector[3] squares = square(x); real product = x[1] * x[2], other = x[2] * (x[3] + 2); }",
    );
    assert_means(
        &fits,
        &[
            ("x[1]", 1.0),
            ("squares[1]", 2.0),
            ("squares[2]", 100.0),
            ("squares[3]", 4.01),
            ("product", 9.9),
            ("other", 0.05),
        ],
    );
}

#[test]
fn a_skewed_and_a_bounded_target() {
    let fits = long_fits(
        "parameters { real<lower=0> s; real<lower=0, upper=1> p; }
         model { s ~ gamma(2, 3); p ~ beta(0.5, 2); }
         generated quantities { real s2 = s^2, p2 = p^2; int far = s > 2; }",
    );
    assert_means(
        &fits,
        &[("s", 2.0 / 3.0), ("s2", 2.0 / 3.0), ("far", 7.0 * (-6f64).exp()), ("p", 0.2), ("p2", 0.75 / 8.75)],
    );
}

#[test]
fn a_simplex() {
    let fits = long_fits(
        "parameters { simplex[4] p; } model { p ~ dirichlet([1, 2, 3, 4]); }
         generated quantities { real square = p[1]^2, product = p[2] * p[4]; }",
    );
    assert_means(&fits, &[("p[1]", 0.1), ("p[3]", 0.3), ("square", 2.0 / 110.0), ("product", 8.0 / 110.0)]);
}

#[test]
fn a_normal_truncated_far_in_its_tail() {
    let fits = long_fits("parameters { real<lower=40, upper=41> x; } model { x ~ normal(0, 1) T[40, 41]; }");
    assert_means(&fits, &[("x", 40.0249688)]);
}

#[test]
fn a_funnel_whose_neck_needs_finer_steps() {
    let text = "parameters { real x, y; } model { x ~ std_normal(); y ~ normal(0, exp(0.6 * x)); }
                generated quantities { real x2 = x^2; int neck = x < -2; }";
    let fit = model(text).sample(&Settings { draws: Some(125_000), ..Settings::seeded(1) }).unwrap();
    assert_eq!(fit.draws.get("treedepth__").unwrap()[0], 0.0);
    crate::assert_means(&fit, &[("x", 0.0), ("x2", 1.0), ("neck", 0.022750131948179)]);
}
