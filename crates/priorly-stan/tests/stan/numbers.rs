//! Edge cases in which inference engines have given wrong numbers.

use priorly_stan::Data;

use crate::{assert_close, at, bind, model, outputs};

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
        ("target += x + sqrt(exp(-1000 * x)) + exp(-1000 * x) ^ (x / 4);", 1.0, 1.0, 1.0),
        ("target += x > 0 ? sqrt(x) : 2 * x;", -1.0, -2.0, 2.0),
        ("if (x > 0) 1 ~ normal(0, x); else target += x;", -1.0, -1.0, 1.0),
        ("target += log_mix(0, normal_lpdf(1 | x, 1), 2 * x);", 0.5, 1.0, 2.0),
        ("target += log_sum_exp(uniform_lpdf(5 | 0, 1), x);", 0.5, 0.5, 1.0),
        ("[0.5, 1, 2] ~ normal(x, 1) T[0,];", 1.0, -2.86355426254367, -0.362799912817535),
        ("2 ~ poisson(x) T[1,];", 1.5, -1.12973450541816, 0.0461164165444651),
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

#[test]
fn heavy_tails_hold_near_their_edges() {
    // From mpmath.
    let cases = [
        ("zeta_lpmf(7 | x)", 1.0625, -4.875832084438762, 13.488397450670181),
        ("zeta_lpmf(1 | x)", 40.0, -9.094947840259753e-13, 6.304137786324409e-13),
        ("zeta_lccdf(1000000 | x)", 2.5, -21.422510587011807, -14.193437039072789),
        ("zeta_lcdf(2 | x)", 9.0, -5.5158570266540915e-05, 6.197998415294033e-05),
        ("yule_simon_lccdf(72000 | x)", 1.6, -17.537691261856157, -10.433403111474082),
        ("pareto_lcdf(1 + 2^-40 | 1, x)", 2.5, -26.809596490525248, 0.3999999999995453),
    ];
    for (call, x, value, slope) in cases {
        let actual = at(&format!("target += {call};"), x);
        assert!(
            (actual.0 / value - 1.0).abs() < 1e-11 && (actual.1 / slope - 1.0).abs() < 1e-10,
            "{call} gives {actual:?}"
        );
    }
}

#[test]
fn truncation_and_tails_need_only_a_density() {
    let (value, slope) = at("2 ~ poisson(x) T[1, ];", 1.5);
    assert_close(&[value, slope], &[-1.12973450541816, 0.0461164165444651], 1e-10, "poisson");

    let text = |more: &str, statements: &str| {
        format!(
            "functions {{ real wait_lpdf(real y, real rate) {{ return log(rate) - rate * y; }}
                real waits_lpdf(vector y, real rate) {{ return rows(y) * log(rate) - rate * sum(y); }}
                real tries_lpmf(int k, real p) {{ return log(p) + k * log1m(p); }} {more} }}
             data {{ vector<lower=0>[2] y; int<lower=0> k; }} parameters {{ real x; }} model {{ {statements} }}"
        )
    };
    let (x, data) = (0.5f64, Data::new().with("y", [1.5, 2.0]).with("k", 3));
    let below_four =
        [x.ln() - 1.5 * x - (-(-4.0 * x).exp_m1()).ln(), 1.0 / x - 1.5 - 4.0 / (4.0 * x).exp_m1()];
    let cases = [
        ("", "y[1] ~ wait(x) T[, 4];", below_four),
        ("real wait_lccdf(real y, real rate) { return -rate * y; }", "y[1] ~ wait(x) T[0, 4];", below_four),
        ("", "y ~ waits(x) T[1, ];", [2.0 * x.ln() - 1.5 * x, 2.0 / x - 1.5]),
        ("", "target += wait_lccdf(3 | x); y[2] ~ wait(x);", [x.ln() - 5.0 * x, 1.0 / x - 5.0]),
        ("", "target += wait_lpdf(y[1] | x) - wait_lcdf(4 | x);", below_four),
        ("", "k ~ tries(x) T[2, ];", [2.0 * x.ln(), 0.0]),
        ("", "target += tries_lpmf(k | x) - tries_lccdf(1 | x);", [2.0 * x.ln(), 0.0]),
    ];
    for (more, statements, expected) in cases {
        let (value, slopes) = bind(&text(more, statements), &data).unwrap().density().at(&[x]).unwrap();
        assert_close(&[value, slopes[0]], &expected, 1e-7, statements);
    }

    let drawn = text("", "k ~ tries(x);")
        + "generated quantities { array[20000] int draws; for (n in 1:20000) draws[n] = tries_rng(x); }";
    let draws = outputs(&bind(&drawn, &data).unwrap(), &[0.2]).split_off(1);
    assert!((draws.iter().sum::<f64>() / 2e4 - 4.0).abs() < 4.0 * (20.0f64 / 2e4).sqrt());
}

/// Densities, tails and special functions at awkward arguments, with values and derivatives from mpmath.
#[test]
fn values_and_derivatives_hold_in_the_tails() {
    let cases: Vec<serde_json::Value> = serde_json::from_str(include_str!("numeric.json")).unwrap();
    let is_wrong = |case: &&serde_json::Value| {
        let [x, value, slope] = ["x", "value", "d_dx"].map(|key| case[key].as_f64().unwrap());
        let actual = at(&format!("target += {};", case["expr"].as_str().unwrap()), x);
        !((actual.0 - value).abs() <= 1e-9 * value.abs()
            && (actual.1 - slope).abs() <= 1e-13f64.max(1e-8 * slope.abs()))
    };
    let wrong: Vec<_> = cases.iter().filter(is_wrong).collect();
    assert!(cases.len() > 100 && wrong.is_empty(), "{wrong:?}");
}

#[test]
fn densities_keep_their_digits_at_huge_counts_and_shapes() {
    // From mpmath.
    let cases = [
        ("gamma_lpdf(1.00001 | x, 1e11)", 100000000000.0, 6.7453028113295685, 9.999955000398842e-06),
        ("inv_gamma_lpdf(x | 1e11, 1e11)", 1.00001, 6.745336144162909, -999981.0002965471),
        ("chi_square_lpdf(x | 1e12)", 1000003000000.0, -17.331021181454712, -1.4999965000104999e-06),
        ("beta_lpdf(0.250001 | x, 3e11)", 100000000000.0, 12.20874743862975, 3.9999957499143115e-06),
        ("binomial_lpmf(600000000 | 2000000000, x)", 0.30001, -11.323005597509201, -95236.28125903042),
        ("binomial_logit_lpmf(1000000000 | 2000000000, x)", 5e-05, -11.5589978614578, -24999.99999479167),
        ("poisson_log_lpmf(2000000000 | x)", 21.41645, -12.994866738709083, -73966.35501095971),
        (
            "neg_binomial_2_lpmf(2000000000 | x, 1e9)",
            2000100000.0,
            -13.009738225625139,
            -1.6665277865735724e-05,
        ),
        ("cauchy_lpdf(1e200 | 0, x)", 2.0, -921.4856199029077, 0.5),
        ("gumbel_lccdf(x | 0, 1)", 900.0, -900.0, -1.0),
    ];
    for (call, x, value, slope) in cases {
        let actual = at(&format!("target += {call};"), x);
        assert_close(&[actual.0, actual.1], &[value, slope], 1e-8, call);
    }
}
