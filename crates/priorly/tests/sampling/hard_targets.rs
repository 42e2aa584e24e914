//! Targets on which a sampler must be right or must say that it isn't.

use priorly::{Infer, InferError, Settings, StepKind};

use crate::{assert_means, fit, model};

#[test]
fn neal_s_funnel_is_right_or_not_trusted() {
    for seed in 1..=6 {
        let fit = fit(
            "parameters { real v; vector[9] x; } model { v ~ normal(0, 3); x ~ normal(0, exp(v / 2)); } generated quantities { int neck = v < -4.9346; }",
            seed,
        );
        if fit.summary.is_trusted() {
            assert_means(&fit, &[("v", 0.0), ("neck", 0.05)]);
        }
    }
}

/// Rubin's eight schools (1981).
const SCHOOLS: &str =
    "transformed data { vector[8] y = [28, 8, -3, 7, -1, 1, 18, 12]', s = [15, 10, 16, 11, 9, 11, 10, 18]'; }
    parameters { real mu; real<lower=0> tau; vector SCALING [8] theta; }
    model { mu ~ normal(0, 5); tau ~ cauchy(0, 5); theta ~ normal(mu, tau); y ~ normal(theta, s); }
    generated quantities { int low = tau < 0.2461; }";

#[test]
fn the_eight_schools_are_right_or_when_centred_not_trusted() {
    for seed in 1..=30 {
        let centred = fit(&SCHOOLS.replace("SCALING", ""), seed);
        let scaled = fit(&SCHOOLS.replace("SCALING", "<offset=mu, multiplier=tau>"), seed);
        for fit in
            [Some(&scaled), Some(&centred).filter(|fit| fit.summary.is_trusted())].into_iter().flatten()
        {
            assert_means(fit, &[("tau", 3.5977), ("low", 0.05)]);
        }
    }
}

#[test]
fn a_funnel_s_failure_names_its_scale() {
    let failures = fit(&SCHOOLS.replace("SCALING", ""), 1).summary.failures;
    assert!(failures.iter().any(|failure| failure.contains("mostly where tau is low")), "{failures:?}");
}

#[test]
fn hundreds_of_independent_normals_never_run_to_the_depth_limit() {
    for size in [100, 200, 300, 400, 800] {
        let text = format!(
            "parameters {{ vector[{size}] x; }} model {{ x ~ std_normal(); }} generated quantities {{ real r = dot_self(x); }}"
        );
        let by_default = fit(&text, 1);
        assert_means(&by_default, &[("r", f64::from(size))]);
        assert!(by_default.draws.get("n_leapfrog__").unwrap().iter().all(|&steps| steps <= 3.0), "{size}");
        let fit = model(&text).sample(&Settings::seeded(1).step(["x"], StepKind::Nuts)).unwrap();
        assert_means(&fit, &[("r", f64::from(size))]);
        assert!(fit.draws.get("treedepth__").unwrap().iter().all(|&depth| depth <= 5.0), "{size}");
    }
}

#[test]
fn scales_from_a_millionth_to_a_million() {
    let text = "transformed data { vector[5] s = [1e-6, 1e-3, 1, 1e3, 1e6]'; } parameters { vector[5] x; }
                model { x ~ normal(3 * s, s); } generated quantities { vector[5] z2 = square(x ./ s - 3); }";
    assert_means(&fit(text, 1), &[("z2[1]", 1.0), ("z2[3]", 1.0), ("z2[5]", 1.0)]);
}

#[test]
fn a_gradient_that_is_zero_or_constant_at_the_start() {
    let plateau = "parameters { real x; } model { target += -square(fdim(abs(x), 3)) / 2; } generated quantities { int inside = abs(x) < 3; }";
    assert_means(&fit(plateau, 1), &[("x", 0.0), ("inside", 6.0 / (6.0 + std::f64::consts::TAU.sqrt()))]);
    let slope = "parameters { real x; } model { x ~ double_exponential(1000, 2); } generated quantities { real gap = abs(x - 1000); }";
    assert_means(&fit(slope, 1), &[("x", 1000.0), ("gap", 2.0)]);
}

#[test]
fn two_equal_modes_are_reported() {
    for seed in 1..=3 {
        let fit = fit(
            "parameters { real x; } model { target += log_sum_exp(normal_lpdf(x | -10, 1), normal_lpdf(x | 10, 1)); }",
            seed,
        );
        assert!(fit.summary.failures[0].starts_with("R-hat is above 1.01 for x"), "{:?}", fit.summary);
        assert_eq!(fit.draws.len(), 8000, "it doubles four times");
    }
}

#[test]
fn an_improper_posterior_ends_promptly_and_is_named() {
    let cases = [
        ("real x;", "target += log_inv_logit(x);"),
        ("real x;", ""),
        ("real<lower=0> x;", ""),
        ("real<lower=0> x;", "target += -log(x) - x;"),
    ];
    for (declaration, statement) in cases {
        let fit = fit(
            &format!("parameters {{ real y; {declaration} }} model {{ y ~ std_normal(); {statement} }}"),
            1,
        );
        assert!(
            fit.summary.failures[0].contains("probably improper in x:"),
            "{declaration} {statement}: {:?}",
            fit.summary
        );
        assert!(fit.draws.len() < 100);
    }
}

#[test]
fn a_support_far_from_the_origin_is_found_or_its_bounds_are_named() {
    match model("parameters { real x; }\nmodel { x ~ uniform(50, 51); }").sample(&Settings::seeded(1)) {
        Err(InferError::Input(error)) => {
            let message = error.to_string();
            assert!(
                message.starts_with("test.stan, line 2: no starting point")
                    && message.contains("<lower=50, upper=51>"),
                "{message}"
            );
        }
        other => assert!(other.unwrap().draws.get("x").unwrap().iter().all(|x| (50.0..=51.0).contains(x))),
    }
}

#[test]
fn a_hierarchy_with_a_shallow_funnel_is_left_to_nuts() {
    let text =
        SCHOOLS.replace("SCALING", "").replace("[28, 8, -3, 7, -1, 1, 18,", "[38, 8, -13, 7, -1, 1, 28,");
    for seed in 1..=20 {
        let fit = model(&text).sample(&Settings { draws: Some(300), ..Settings::seeded(seed) }).unwrap();
        assert!(fit.draws.get("treedepth__").unwrap().iter().any(|&depth| depth > 0.0), "{seed}");
    }
}
