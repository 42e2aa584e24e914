//! Edge cases in which inference engines have given wrong numbers.

use crate::{assert_close, at, model};

#[test]
fn values_and_derivatives_at_the_edges() {
    let never = f64::NEG_INFINITY;
    let cases = [
        ("target += binomial_lpmf(4 | 4, x);", 1.0, 0.0, 4.0),
        ("target += binomial_lpmf(0 | 4, x);", 0.0, 0.0, -4.0),
        ("target += bernoulli_lpmf({1, 1} | x);", 1.0, 0.0, 2.0),
        ("target += poisson_lpmf(0 | x);", 0.0, 0.0, -1.0),
        ("target += poisson_lpmf({0, 2} | [x, 1]);", 0.0, -1.0 - 2f64.ln(), -1.0),
        ("target += poisson_log_lpmf(0 | negative_infinity());", 0.0, 0.0, 0.0),
        ("target += normal_lcdf(positive_infinity() | x, 1);", 0.3, 0.0, 0.0),
        ("target += log_sum_exp(x, negative_infinity());", 0.3, 0.3, 1.0),
        ("target += log_sum_exp([x, negative_infinity(), negative_infinity()]);", 0.3, 0.3, 1.0),
        ("target += log_sum_exp(negative_infinity(), negative_infinity());", 0.0, never, 0.0),
        ("target += log_diff_exp(2, 2);", 0.0, never, 0.0),
        ("target += pow(x, 1);", 0.0, 0.0, 1.0),
        ("target += pow(x, 2);", 0.0, 0.0, 0.0),
        ("target += x > 0 ? sqrt(x) : 2 * x;", -1.0, -2.0, 2.0),
        ("if (x > 0) 1 ~ normal(0, x); else target += x;", -1.0, -1.0, 1.0),
        ("target += log_mix(0, normal_lpdf(1 | x, 1), 2 * x);", 0.5, 1.0, 2.0),
        ("target += log_sum_exp(uniform_lpdf(5 | 0, 1), x);", 0.5, 0.5, 1.0),
        ("[0.5, 1, 2] ~ normal(x, 1) T[0,];", 1.0, -2.86355426254367, -0.362799912817535),
        ("40.5 ~ normal(x, 1) T[40, 41];", 0.0, -16.4354965194509, 0.475031152792736),
        ("-40.5 ~ normal(x, 1) T[-41, -40];", 0.0, -16.4354965194509, -0.475031152792736),
    ];
    for (statements, x, value, slope) in cases {
        let actual = at(statements, x);
        assert_close(&[actual.0, actual.1], &[value, slope], 1e-9, statements);
    }
}

#[test]
fn a_log_probability_at_huge_shapes_is_never_above_zero() {
    for size in [1e8, 1e12, 1e15, 1e20, 1e100] {
        for call in [
            "neg_binomial_2_lpmf(0 | 1e-9, x)",
            "neg_binomial_2_lpmf(3 | 3, x)",
            "beta_binomial_lpmf(10 | 10, x, 1)",
            "beta_binomial_lpmf(0 | 10, 0.5, x)",
        ] {
            let (value, _) = at(&format!("target += {call};"), size);
            assert!((-2.0..=0.0).contains(&value), "{call} at {size} is {value}");
        }
    }
}

#[test]
fn integer_division_warns_when_it_drops_a_remainder() {
    let root = model("model { target += pow(9, 1 / 2); }");
    assert_eq!(root.density().at(&[]).unwrap().0, 1.0);
    assert!(root.warnings()[0].starts_with("test.stan, line 1: `1 / 2` is integer division"));
    assert!(model("model { target += 4 / 2 + 1 %/% 2; }").warnings().is_empty());
}
