//! Each function on a small case that can be worked by hand, with known values and with unknown ones.

use std::f64::consts::{E, FRAC_PI_4, LN_2, PI};

use crate::{assert_close, model, outputs};

/// `one` is 1, either as data or as an unknown, so both the folding and the evaluator are used.
fn check(cases: &[(&str, &[f64])]) {
    for (expression, expected) in cases {
        let body = format!(
            "vector[3] v = [1, 2, 4]' * one; row_vector[2] r = [3, 5] * one; matrix[2, 3] m = [[1, 2, 3], [4, 5, 6]] * one;
             matrix[2, 2] s = [[4, 2], [2, 10]] * one; array[3] real a = {{one, 7, 2}}; result = to_vector({expression});"
        );
        for (header, point) in
            [("transformed data { real one = 1; }", &[][..]), ("parameters { real one; }", &[1.0])]
        {
            let model = model(&format!(
                "{header} generated quantities {{ vector[{}] result; {{ {body} }} }}",
                expected.len()
            ));
            assert_close(&outputs(&model, point)[point.len()..], expected, 1e-12, expression);
        }
    }
}

#[test]
fn operators() {
    check(&[
        ("[1 + 2 * 3 ^ 2, -2 ^ 2, 2 ^ 3 ^ 2, 8 - 3 - 2, 2 ^ -one]", &[19.0, -4.0, 512.0, 3.0, 0.5]),
        (
            "[7 %/% 2, -7 %/% 2, 7 % 3, -7 % 3, 7 / 2.0, 1_000, 1e-2, .5]",
            &[3.0, -3.0, 1.0, -1.0, 3.5, 1000.0, 0.01, 0.5],
        ),
        (
            "[one < 2, one <= 0, one > 0 && 0, 0 || one, !one, one == 1, one != 1, one >= 1]",
            &[1.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0],
        ),
        ("v .* v - v ./ 2 + 1 ./ v + (v .^ 2) / 4", &[1.75, 4.5, 18.25]),
        ("m * v", &[17.0, 38.0]),
        ("r * m", &[23.0, 31.0, 39.0]),
        ("[r * r', v' * v]", &[34.0, 21.0]),
        ("r' * r", &[9.0, 15.0, 15.0, 25.0]),
        ("s * m", &[12.0, 42.0, 18.0, 54.0, 24.0, 66.0]),
        ("[[1, 0, 2], [0, 1, 1], [1, 1, 1]] * m'", &[7.0, 5.0, 6.0, 16.0, 11.0, 15.0]),
        ("m * [[1, 0, 1], [0, 1, 1], [2, 1, 1]]", &[7.0, 16.0, 5.0, 11.0, 6.0, 15.0]),
    ]);
}

#[test]
fn scalar_functions() {
    check(&[
        ("[pi(), e(), log2(), sqrt2() ^ 2, exp(log10())]", &[PI, E, LN_2, 2.0, 10.0]),
        (
            "[abs(-one), floor(one / 2), ceil(one / 2), round(-2.5 * one), trunc(-1.5 * one), step(one - 1), int_step(one - 1)]",
            &[1.0, 0.0, 1.0, -3.0, -1.0, 1.0, 0.0],
        ),
        (
            "[fmin(one, 2), fmax(one, 2), fdim(3, one), fmod(7, 4 * one), fma(2, 3, one), min(3, 2), to_int(2.9 * one)]",
            &[1.0, 2.0, 2.0, 3.0, 7.0, 2.0, 2.0],
        ),
        (
            "[cbrt(-8 * one), hypot(3e200, 4e200 * one), inv(4 * one), inv_sqrt(4 * one), inv_square(4 * one), exp2(3 * one)]",
            &[-2.0, 5e200, 0.25, 0.5, 0.0625, 8.0],
        ),
        (
            "[floor(log10(1000 * one)), log2(8 * one), log1p(one), log1m(one / 2), expm1(one), log1p_exp(one - 1), log1m_exp(-log2() * one)]",
            &[3.0, 3.0, LN_2, -LN_2, E - 1.0, LN_2, -LN_2],
        ),
        (
            "exp([log_diff_exp(log(5), log(2 * one)), log_mix(0.25, log(4 * one), log(8)), lmultiply(0, one - 1), logit(0.75 * one)])",
            &[3.0, 7.0, 1.0, 3.0],
        ),
        (
            "[inv_logit(log(3 * one)), exp(log_inv_logit(log(3 * one))), exp(log1m_inv_logit(log(3 * one))), inv_cloglog(one - 1)]",
            &[0.75, 0.75, 0.25, 1.0 - 1.0 / E],
        ),
        (
            "[Phi(one), inv_Phi(0.975 * one), erf(one) + erfc(one), Phi_approx(one - 1)]",
            &[0.8413447460685429, 1.959963984540054, 1.0, 0.5],
        ),
        (
            "[tgamma(5 * one), tgamma(-0.5 * one), digamma(2 * one) - digamma(one), beta(2, 3 * one), exp(lchoose(6, 2 * one)), choose(6, 2), exp(log_rising_factorial(3, 2 * one))]",
            &[24.0, -2.0 * PI.sqrt(), 1.0, 1.0 / 12.0, 15.0, 15.0, 12.0],
        ),
        (
            "[sin(asin(one / 2)), cos(acos(one / 2)), tan(pi() / 4 * one), atan(one), atan2(one, -1), cosh(one) + sinh(one), tanh(atanh(one / 2))]",
            &[0.5, 0.5, 1.0, FRAC_PI_4, 3.0 * FRAC_PI_4, E, 0.5],
        ),
        (
            "[is_nan(sqrt(-one)), is_inf(log(one - 1)), is_nan(one), is_inf(exp(800 * one)), is_nan(exp(800 * one) - exp(900 * one))]",
            &[1.0, 1.0, 0.0, 1.0, 1.0],
        ),
    ]);
}

#[test]
fn containers() {
    check(&[
        (
            "[num_elements(m), size(a), rows(m), cols(m), rows(r), cols(r), dims(m)[2]]",
            &[6.0, 3.0, 2.0, 3.0, 1.0, 2.0, 3.0],
        ),
        (
            "[sum(m), prod(m), min(m), max(a), mean(m), variance(m), sd(r) ^ 2, exp(log_sum_exp(log(m)))]",
            &[21.0, 720.0, 1.0, 7.0, 3.5, 3.5, 2.0, 21.0],
        ),
        ("append_array(dims({v, v}), dims(r))", &[2.0, 3.0, 1.0, 1.0, 2.0]),
        ("7 * softmax(log(v)) + 7 * exp(log_softmax(log(v)))", &[2.0, 4.0, 8.0]),
        ("cumulative_sum(to_vector(m))", &[1.0, 5.0, 7.0, 12.0, 15.0, 21.0]),
        (
            "append_array(reverse(a), append_array(sort_asc({3, 1}), sort_desc({1, 3})))",
            &[2.0, 7.0, 1.0, 1.0, 3.0, 3.0, 1.0],
        ),
        ("append_col(rep_matrix(r', 2), rep_matrix(r, 2))", &[3.0, 5.0, 3.0, 5.0, 3.0, 3.0, 5.0, 5.0]),
        (
            "append_row(append_row(one, rep_vector(2, 2)), linspaced_vector(3, one, 2))",
            &[1.0, 2.0, 2.0, 1.0, 1.5, 2.0],
        ),
        ("append_row(m, v')[:, 3]", &[3.0, 6.0, 4.0]),
        ("to_array_1d(rep_array(a[1:2], 2))", &[1.0, 7.0, 1.0, 7.0]),
        ("to_matrix(to_vector(m), 3, 2)[1]", &[1.0, 5.0]),
        ("append_row(append_row(head(v, 1), tail(v, 2)), segment(v, 2, 1))", &[1.0, 2.0, 4.0, 2.0]),
        (
            "append_col(append_col(row(m, 2), col(m, 2)'), block(m, 1, 2, 1, 2)[1])",
            &[4.0, 5.0, 6.0, 2.0, 5.0, 2.0, 3.0],
        ),
        ("m[{2, 2, 1}, 2:][:2]", &[5.0, 5.0, 6.0, 6.0]),
        ("zeros_vector(2) + ones_vector(2) + v[3:2]' * v[3:2]", &[1.0, 1.0]),
    ]);
}

#[test]
fn matrices() {
    check(&[
        (
            "[dot_product(v, a), dot_self(v), norm2(r) ^ 2, squared_distance(v, a), distance(r, [0, 1]), trace(s), quad_form(s, r')]",
            &[23.0, 21.0, 34.0, 29.0, 5.0, 14.0, 346.0],
        ),
        ("append_row(rows_dot_product(m, m), columns_dot_product(m, m)')", &[14.0, 77.0, 17.0, 29.0, 45.0]),
        ("tcrossprod(m) + crossprod(s)", &[34.0, 60.0, 60.0, 181.0]),
        ("multiply_lower_tri_self_transpose(s)", &[16.0, 8.0, 8.0, 104.0]),
        ("quad_form_diag(s, r)", &[36.0, 30.0, 30.0, 250.0]),
        ("diag_pre_multiply(r, m) + diag_post_multiply(m, v)", &[4.0, 24.0, 10.0, 35.0, 21.0, 54.0]),
        ("add_diag(s, one) + diag_matrix(diagonal(m)) + identity_matrix(2)", &[7.0, 2.0, 2.0, 17.0]),
        ("cholesky_decompose(s)", &[2.0, 1.0, 0.0, 3.0]),
        ("36 * inverse_spd(s)", &[10.0, -2.0, -2.0, 4.0]),
        (
            "append_row(mdivide_left_spd(s, [8, 22]'), mdivide_left_tri_low(s, [4, 22]'))",
            &[1.0, 2.0, 1.0, 2.0],
        ),
        ("[exp(log_determinant_spd(s))]", &[36.0]),
        ("log(gp_exp_quad_cov({0, 2 * one}, {one, 4}, one, 2))", &[-0.125, -0.125, -2.0, -0.5]),
        ("gp_exp_quad_cov({r', [0, 1]'}, 2, 5 * one)[1]", &[4.0, 4.0 / E.sqrt()]),
    ]);
}

#[test]
fn factorisations_kernels_and_orders() {
    let (root, ln_3) = (13f64.sqrt(), 3f64.ln());
    check(&[
        ("3 * inverse(m[, :2])", &[-5.0, 4.0, 2.0, -1.0]),
        (
            "[determinant(m[, :2]), log_determinant(m[, :2]), determinant(rep_matrix(one, 2, 2))]",
            &[-3.0, ln_3, 0.0],
        ),
        ("append_row(mdivide_left(m[, :2], [5, 14]'), ([9, 12] / m[, :2])')", &[1.0, 2.0, 1.0, 2.0]),
        (
            "append_col(mdivide_right_spd([8, 22], s), mdivide_right_tri_low([8, 20], s))",
            &[1.0, 2.0, 1.0, 2.0],
        ),
        ("36 * chol2inv(cholesky_decompose(s))", &[10.0, -2.0, -2.0, 4.0]),
        ("eigenvalues_sym(s)", &[7.0 - root, 7.0 + root]),
        (
            "diag_post_multiply(eigenvectors_sym(s), eigenvalues_sym(s)) * eigenvectors_sym(s)'",
            &[4.0, 2.0, 2.0, 10.0],
        ),
        (
            "append_col(qr_thin_Q([[3, 2], [4, 11]] * one), qr_thin_R([[3, 2], [4, 11]] * one) - [[0, 0], [-1, 0]])",
            &[0.6, 0.8, -0.8, 0.6, 5.0, 1.0, 10.0, 5.0],
        ),
        (
            "[norm1(-v), trace_quad_form(s, s), rows_dot_self(m)[2], columns_dot_self(m)[3], symmetrize_from_lower_tri(m[, :2])[1, 2]]",
            &[7.0, 1232.0, 77.0, 45.0, 4.0],
        ),
        ("append_row(sub_col(m, 1, 3, 2), sub_row(m, 2, 2, 2)')", &[3.0, 6.0, 5.0, 6.0]),
        (
            "append_array(sort_indices_desc(a), {rank(a, 2), one_hot_int_array(3, 2)[2]})",
            &[2.0, 3.0, 1.0, 2.0, 1.0],
        ),
        ("append_row(sort_desc(v), uniform_simplex(2))", &[4.0, 2.0, 1.0, 0.5, 0.5]),
        (
            "[sinh(asinh(-3 * one)), cosh(acosh(2 * one)), exp(log_falling_factorial(5 * one, 2)), exp(log_inv_logit_diff(log(3 * one), 0)), ldexp(one, 3)]",
            &[-3.0, 2.0, 20.0, 0.25, 8.0],
        ),
        ("gp_exponential_cov({r', [0, 1]'}, 2, 5 * one)[1]", &[4.0, 4.0 / E]),
        (
            "gp_matern32_cov({0, one}, 1, sqrt(3))[1] + gp_matern52_cov({0, one}, 1, sqrt(5))[1]",
            &[2.0, 13.0 / 3.0 / E],
        ),
        ("gp_exp_quad_cov({r', [0, 1]'}, 1, {3, 4 * one})[1]", &[1.0, 1.0 / E]),
        ("gp_periodic_cov({0, one}, 1, 1, 4)[1] + gp_dot_prod_cov({2, one}, 3)[1]", &[14.0, 11.0 + 1.0 / E]),
    ]);
}

#[test]
fn factorisations_have_the_derivatives_of_their_values() {
    let matrix = "matrix[3, 3] a = [[2 + x, 1, x], [1, 3, x * x], [x, x * x, 5]]; matrix[3, 3] b = a; b[1, 2] = -4 * x;";
    for term in [
        "sum(inverse(b)[1] .* [1, 2, 3])",
        "determinant(b)",
        "eigenvalues_sym(a)[2]",
        "square(eigenvectors_sym(a)[1, 2])",
        "qr_thin_Q(b)[3, 1]",
        "sort_asc(b[1])[1]",
    ] {
        let at = |x: f64| crate::at(&format!("{matrix} target += {term};"), x);
        assert_close(&[at(0.7).1], &[(at(0.70001).0 - at(0.69999).0) / 2e-5], 1e-7, term);
    }
}

#[test]
fn functions_of_functions() {
    let functions = "vector decay(real t, vector y, real rate, int drive) { return [-rate * y[1], drive * t + y[1]]'; }
        array[] real old(real t, array[] real y, array[] real theta, array[] real x, array[] int n) { return {-theta[1] * x[1] * (y[1] - 1)}; }
        real part_lpdf(array[] real y, int first, int last, vector mu) { return normal_lupdf(y | mu[first:last], 1); }
        vector job(vector shared, vector own, array[] real x, array[] int n) { return rep_vector(shared[1] * own[1] * x[1], n[1]); }
        real wave(real t, real gap, array[] real theta, array[] real x, array[] int n) { return exp(-theta[1] * t) * (t - 3); }";
    let (fall, ln_tau) = ((-1f64).exp(), std::f64::consts::TAU.ln());
    let cases = [
        ("ode_rk45_tol(decay, [x, 0]', 0, {1, 2}, 1e-10, 1e-10, 1000, x, 1)[2, 2]", [3.0 - fall, 2.0 * fall]),
        ("ode_bdf(decay, [1, 0]', 0, {2}, x, 0)[1, 1]", [fall, -2.0 * fall]),
        // So stiff that the explicit method hands over.
        ("x * integrate_ode_rk45(old, {5.0}, 0, {10.0}, {x}, {1e7}, {0}, 1e-9, 1e-9, 1e5)[1, 1]", [0.5, 1.0]),
        ("reduce_sum(part_lupdf, {1.0, 2.0}, 1, [x, x]')", [-1.25 - ln_tau, 2.0]),
        ("sum(map_rect(job, [x]', {[1]', [2]'}, {{3.0}, {4.0}}, {{1}, {2}}))", [9.5, 19.0]),
        ("integrate_1d(wave, 0, positive_infinity(), {x}, {0.0}, {0})", [-2.0, -4.0]),
    ];
    for (term, expected) in cases {
        let model = model(&format!(
            "functions {{ {functions} }} parameters {{ real x; }} model {{ target += {term}; }}"
        ));
        let (value, slopes) = model.density().at(&[0.5]).unwrap();
        assert_close(&[value, slopes[0]], &expected, 1e-7, term);
    }
}

#[test]
fn stan_s_spellings_of_distributions() {
    check(&[
        (
            "exp([multinomial_lpmf({1, 0, 1} | v / 7), lkj_corr_lpdf([[1, 0.5], [0.5, 1]] | one), exponential_lccdf(v | log2())])",
            &[8.0 / 49.0, 0.5, 1.0 / 128.0],
        ),
        (
            "[exponential_cdf(one | log2()), exp(categorical_lpmf({1, 3, 3} | v / 7)), exp(std_normal_lupdf(one - 1))]",
            &[0.5, 16.0 / 343.0, 0.3989422804014327],
        ),
        (
            "[normal_id_glm_lpdf(r' | m, -14, v, 2) - normal_lpdf(r | [3, 24], 2), poisson_log_glm_lpmf({1, 0} | m, -[17, 38]', v)]",
            &[0.0, -2.0],
        ),
        ("[multi_normal_lpdf({r, 2 * r} | r, s) + 2 * log(12 * pi())]", &[-130.0 / 72.0]),
    ]);
}
