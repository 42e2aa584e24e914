//! The grid against closed forms, and against the sampler.

use std::f64::consts::{LN_2, PI, TAU};

use priorly::distributions::{exponential, poisson};
use priorly::{Data, GridFit, GridSettings, Infer, Model, Settings, StanProgram};

/// The standard normal's 95% quantile.
const Z: f64 = 1.6448536269514722;

fn model(text: &str) -> Model {
    StanProgram::parse("test.stan", text).unwrap().bind(&Data::new(), 1).unwrap()
}

fn seeded() -> GridSettings {
    GridSettings { seed: Some(1), ..GridSettings::default() }
}

#[track_caller]
fn grid(text: &str) -> GridFit {
    let fit = model(text).grid(&seeded()).unwrap();
    assert!(fit.is_trusted(), "{text}: {:?}", fit.failures);
    fit
}

/// The mean, the standard deviation and the three quantiles, of which those that are NaN aren't checked.
#[track_caller]
fn assert_figures(fit: &GridFit, name: &str, exact: [f64; 5], tolerance: f64) {
    let own = &fit[name];
    let figures = [own.mean, own.sd, own.q5, own.median, own.q95];
    let is_near = |(figure, exact_figure): (&f64, f64)| {
        exact_figure.is_nan() || (figure - exact_figure).abs() <= tolerance * exact[1]
    };
    assert!(figures.iter().zip(exact).all(is_near), "{name} has {figures:?}, not {exact:?}");
}

fn normal(mean: f64, sd: f64) -> [f64; 5] {
    [mean, sd, mean - Z * sd, mean, mean + Z * sd]
}

#[test]
fn mass_far_from_the_origin_at_any_scale() {
    for (mean, sd) in [(1e6, 1e-2), (-3e9, 5e4), (0.0, 1e-9), (40.0, 1e12)] {
        let fit = grid(&format!("parameters {{ real x; }} model {{ x ~ normal({mean:e}, {sd:e}); }}"));
        assert_figures(&fit, "x", normal(mean, sd), 1e-6);
        assert!(fit.log_evidence.unwrap().abs() < 1e-6);
    }
}

#[test]
fn a_narrow_ridge_and_what_is_derived_from_it() {
    let fit = grid(
        "parameters { real a; real b; } model { a ~ normal(100, 10); b ~ normal(2 * a, 1e-5); }
         generated quantities { real gap = b - 2 * a, square = (a - 100)^2; int above = b > 220; }",
    );
    assert_figures(&fit, "a", normal(100.0, 10.0), 1e-6);
    assert_figures(&fit, "b", normal(200.0, 20.0), 1e-6);
    assert_figures(&fit, "gap", normal(0.0, 1e-5), 1e-6);
    assert_figures(
        &fit,
        "square",
        [100.0, 100.0 * 2f64.sqrt(), f64::NAN, 45.4936423119573, 384.145882069412],
        1e-5,
    );
    assert!((fit["above"].mean - 0.15865525393145707).abs() < 1e-6, "{}", fit["above"].mean);
}

#[test]
fn a_curved_ridge() {
    let fit = grid("parameters { real a; real b; } model { a ~ std_normal(); b ~ normal(square(a), 0.3); }");
    assert_figures(&fit, "a", normal(0.0, 1.0), 1e-6);
    assert_figures(&fit, "b", [1.0, 2.09f64.sqrt(), f64::NAN, f64::NAN, f64::NAN], 1e-6);
}

#[test]
fn mass_against_a_bound_whether_or_not_it_is_declared() {
    let falling = [0.5, 0.5, -0.5 * 0.95f64.ln(), 0.5 * LN_2, 0.5 * 20f64.ln()];
    for declaration in ["real<lower=0>", "real"] {
        assert_figures(
            &grid(&format!("parameters {{ {declaration} x; }} model {{ x ~ exponential(2); }}")),
            "x",
            falling,
            1e-6,
        );
    }
    // A flat prior and five draws from uniform(0, top), the largest being 4, give a Pareto with shape 4.
    let fit = grid("parameters { real<lower=0> top; } model { [1, 4, 2, 3, 2] ~ uniform(0, top); }");
    let quantile = |p: f64| 4.0 * (1.0 - p).powf(-0.25);
    assert_figures(
        &fit,
        "top",
        [16.0 / 3.0, (32.0f64 / 9.0).sqrt(), quantile(0.05), quantile(0.5), quantile(0.95)],
        1e-6,
    );
    let fit = grid("parameters { real<lower=0, upper=1> p; } model { p ~ beta(0.5, 0.5); }");
    assert_figures(
        &fit,
        "p",
        [0.5, 0.125f64.sqrt(), (0.025 * PI).sin().powi(2), 0.5, (0.475 * PI).sin().powi(2)],
        1e-6,
    );
}

#[test]
fn several_modes_each_get_their_share() {
    let fit = grid(
        "parameters { real x; } model { target += log_mix(0.3, normal_lpdf(x | -10, 0.01), normal_lpdf(x | 500, 2)); }",
    );
    let sd = (0.3 * 1e-4 + 0.7 * 4.0 + 0.21 * 510.0f64 * 510.0).sqrt();
    assert_figures(
        &fit,
        "x",
        [347.0, sd, -10.0 - 0.01 * 0.967421566101701, 500.0 - 2.0 * 0.565948821932863, f64::NAN],
        1e-6,
    );
    assert!(fit.warnings[0].contains("2 peaks"));
    let fit = grid(
        "parameters { vector[2] x; } model { target += log_sum_exp({normal_lpdf(x | 3, 1), normal_lpdf(x | -3, 0.2), normal_lpdf(x | [30, -30], 1)}); }",
    );
    assert_figures(
        &fit,
        "x[2]",
        [-10.0, ((10.0 + 9.04 + 901.0) / 3.0 - 100.0f64).sqrt(), f64::NAN, f64::NAN, f64::NAN],
        1e-6,
    );
}

#[test]
fn a_median_in_the_gap_between_equal_modes_is_no_failure() {
    let fit = grid(
        "parameters { real x; } model { target += log_sum_exp(normal_lpdf(x | -10, 1), normal_lpdf(x | 10, 1)); }",
    );
    assert_figures(&fit, "x", [0.0, 101f64.sqrt(), -11.2815515655446, f64::NAN, 11.2815515655446], 1e-6);
    assert!(fit["x"].median.abs() < 5.0);
}

#[test]
fn two_curved_branches_lose_no_mass_to_each_other() {
    let fit = grid(
        "parameters { real a; real b; } model { a ~ normal(0, 2); b ~ normal(0, 2); 3 ~ normal(a * b, 0.7); }",
    );
    // By quadrature over a, with b integrated out in closed form.
    assert!(
        (fit.log_evidence.clone().unwrap() + 2.9737547375).abs() < 1e-6 && fit["a"].mean.abs() < 1e-6,
        "{:?}",
        fit.log_evidence
    );
}

#[test]
fn a_mean_and_a_spread_from_four_values() {
    // Under Jeffreys's prior, the mean is Student's t with 3 degrees of freedom.
    let fit = grid(
        "parameters { real m; real<lower=0> s; } model { [1, 2, 4, 7] ~ normal(m, s); target += -log(s); }",
    );
    let scale = 1.75f64.sqrt();
    assert_figures(
        &fit,
        "m",
        [3.5, 3f64.sqrt() * scale, f64::NAN, 3.5, 3.5 + 2.353363434801823 * scale],
        1e-6,
    );
}

#[test]
fn a_heavy_tail_has_quantiles_but_no_moments() {
    let fit = grid("parameters { real x; } model { x ~ cauchy(0, 1); }");
    assert!(
        fit["x"].mean.is_nan() && fit["x"].sd.is_nan() && fit.warnings[0].contains("too heavy"),
        "{fit:?}"
    );
    assert!((fit["x"].q95 - (0.45 * PI).tan()).abs() < 1e-5);
    assert_figures(
        &grid("parameters { real x; } model { x ~ student_t(3, 0, 1); }"),
        "x",
        [0.0, 3f64.sqrt(), f64::NAN, 0.0, 2.353363434801823],
        1e-6,
    );
}

#[test]
fn three_and_four_unknowns() {
    let fit = grid(
        "parameters { simplex[4] p; } model { p ~ dirichlet([1, 1, 1, 1]); {0, 1, 2, 3} ~ multinomial(p); }",
    );
    let quantile = |p: f64| 1.0 - (1.0 - p).powf(1.0 / 9.0);
    assert_figures(
        &fit,
        "p[1]",
        [0.1, (0.09f64 / 11.0).sqrt(), quantile(0.05), quantile(0.5), quantile(0.95)],
        1e-3,
    );
    assert!((fit.log_evidence.unwrap() + 84f64.ln()).abs() < 1e-3);
    let fit = grid("parameters { vector[4] x; } model { x[1] ~ normal(50, 1); x[2:4] ~ normal(x[1:3], 1); }");
    assert_figures(&fit, "x[4]", normal(50.0, 2.0), 1e-3);
}

#[test]
fn the_grid_and_the_sampler_agree() {
    let data = "transformed data { vector[12] x = linspaced_vector(12, 0, 3), y = 1 + 2 * x + sin(7 * x); }";
    let models = [
        "parameters { real<lower=0> s; } model { s ~ cauchy(0, 1); y ~ student_t(4, 1 + 2 * x, s); }",
        "parameters { real a; real<lower=0> s; } model { s ~ exponential(1); y ~ logistic(a + 2 * x, s); }",
        "parameters { real a; real b; real<lower=0> s; } model { s ~ exponential(1); y ~ normal(a + b * x, s); }",
        "parameters { vector[2] b; real<lower=0> s; real<lower=1> nu; } model { b ~ normal(0, 5); s ~ exponential(1); nu ~ gamma(4, 0.5); y ~ student_t(nu, b[1] + b[2] * x, s); }",
    ];
    for text in models.map(|rest| format!("{data} {rest}")) {
        let sampled =
            model(&text).sample(&Settings { draws: Some(10_000), ..Settings::seeded(1) }).unwrap().summary;
        for exact in grid(&text).variables {
            let own = &sampled[&exact.name];
            assert!(
                (own.mean - exact.mean).abs() < 4.0 * own.mcse_mean
                    && (own.sd - exact.sd).abs() < 4.0 * own.mcse_sd,
                "{own:?} against {exact:?}"
            );
            assert!(
                [own.q5 - exact.q5, own.median - exact.median, own.q95 - exact.q95]
                    .iter()
                    .all(|gap| gap.abs() < 0.06 * exact.sd)
            );
        }
    }
}

#[test]
fn the_evidence_uses_the_prior_normalised_over_the_declared_bounds() {
    let marginal = |y: f64, variance: f64| -0.5 * (y * y / variance + (TAU * variance).ln());
    let cases = [
        ("real<lower=0> s;", "s ~ normal(0, 1);", 0.0),
        ("real<lower=0> s;", "s ~ normal(0, 1) T[0,];", 0.0),
        ("real<lower=0> s;", "target += cauchy_lpdf(s | 0, 1) - cauchy_lccdf(0 | 0, 1);", 0.0),
        ("real<lower=0, upper=1> p;", "3 ~ binomial(9, p);", 0.1f64.ln()),
        ("real<lower=-20, upper=30> x;", "1 ~ normal(x, 1);", 0.02f64.ln()),
        ("real x;", "target += normal_lpdf(x | 0, 2) + normal_lpdf(one | x, 1);", marginal(1.0, 5.0)),
        (
            "real x;",
            "x ~ normal(0, 2); target += -0.5 * (square(one - x) + log(2 * pi()));",
            marginal(1.0, 5.0),
        ),
        ("real a; real b;", "a ~ std_normal(); b ~ normal(a, 1); 2 ~ normal(b, 1);", marginal(2.0, 3.0)),
        ("ordered[2] x;", "for (i in 1:2) x[i] ~ std_normal();", 0.0),
        ("real<lower=0> r;", "r ~ gamma(0.001, 0.001); 1 ~ poisson(r);", (0.001f64 / 1.001).ln() * 1.001),
    ];
    for (declarations, statements, exact) in cases {
        let evidence = grid(&format!(
            "transformed data {{ real one = 1; }} parameters {{ {declarations} }} model {{ {statements} }}"
        ))
        .log_evidence;
        assert!(
            evidence.as_ref().is_ok_and(|log| (log - exact).abs() < 1e-6),
            "{statements}: {evidence:?}, not {exact}"
        );
    }
}

#[test]
fn there_is_no_evidence_without_a_proper_prior_that_can_be_told_apart() {
    let cases = [
        ("real<lower=0> x;", "one ~ exponential(x);", "improper"),
        ("real x; real y;", "y ~ std_normal(); one ~ normal(x + y, 1);", "improper"),
        ("real x;", "target += -square(x);", "can't be told"),
        ("real x;", "target += -square(x - one);", "`x` has no stated prior"),
        ("real x;", "x ~ std_normal(); one - x ~ std_normal();", "neither data nor an unknown"),
    ];
    for (declarations, statements, reason) in cases {
        let evidence = grid(&format!(
            "transformed data {{ real one = 1; }} parameters {{ {declarations} }} model {{ {statements} }}"
        ))
        .log_evidence;
        assert!(evidence.as_ref().is_err_and(|why| why.contains(reason)), "{statements}: {evidence:?}");
    }
}

#[test]
fn what_does_not_settle_is_not_trusted() {
    let cases = [
        ("parameters { real a; real b; } model { a + b ~ std_normal(); }", "improper"),
        ("parameters { real<lower=0> x; } model { target += -log1p(x); }", "improper"),
        (
            "parameters { vector[2] x; } model { x ~ std_normal(); if (x[1] + sin(x[2]) > 0.3) reject(\"out\"); }",
            "past the budget",
        ),
    ];
    for (text, reason) in cases {
        let failures = model(text).grid(&seeded()).unwrap().failures;
        assert!(failures.iter().any(|failure| failure.contains(reason)), "{text}: {failures:?}");
    }
}

#[test]
fn ranges_may_put_points_on_bounds() {
    let coin =
        model("parameters { real<lower=0, upper=1> p; } model { p ~ beta(1, 1); 3000 ~ binomial(6000, p); }");
    assert!((coin.grid(&seeded().range("p", 0.0, 1.0, 101)).unwrap()["p"].mean - 0.5).abs() < 1e-14);
    let sure =
        model("parameters { real<lower=0, upper=1> p; } model { p ~ beta(1, 1); {0, 0} ~ bernoulli(p); }");
    let fit = sure.grid(&seeded().range("p", 0.0, 1.0, 3)).unwrap();
    assert!(
        (fit["p"].mean - 0.1).abs() < 1e-15
            && (fit.log_evidence.unwrap() - (1.25f64 / 3.0).ln()).abs() < 1e-15
    );
    let cusp = model("parameters { real<lower=0> r; } model { r ~ gamma(0.5, 1); }")
        .grid(&seeded().range("r", 0.0, 8.0, 101));
    assert!(cusp.unwrap_err().to_string().contains("the density is infinite at r = 0"));
}

#[test]
fn conversions_need_a_finer_grid_than_101_points() {
    let test = model(
        "parameters { vector<lower=0, upper=1>[2] p; } model { {300, 345} ~ binomial(10000, p); } generated quantities { int better = p[2] > p[1]; }",
    );
    let coarse = test.grid(&seeded().range("p", 0.0, 1.0, 101)).unwrap();
    assert!(
        (coarse["better"].mean - 0.31).abs() < 0.005
            && coarse.warnings[0].contains("narrower than the grid's spacing")
    );
    assert!((test.grid(&seeded()).unwrap()["better"].mean - 0.9640926601).abs() < 1e-6);
    let partly = test.grid(&seeded().range("p[1]", 0.02, 0.04, 201)).unwrap();
    assert!(
        (partly["better"].mean - 0.96).abs() < 0.01 && partly.warnings[0].starts_with("`p[2]` has no range"),
        "{:?}",
        partly.warnings
    );
}

#[test]
fn a_model_built_in_rust_with_a_forecast() -> Result<(), priorly::Error> {
    let mut model = Model::new();
    let rate = model.param("rate", exponential(1))?;
    model.likelihood(2.0 * rate.ln() - &rate - LN_2)?;
    model.forecast("next", poisson(&rate))?;
    let fit = model.grid(&seeded())?;
    assert!((fit.log_evidence.clone().unwrap() + 3.0 * LN_2).abs() < 1e-9);
    let (next, marginal) = (&fit["next"], fit["rate"].marginal.as_ref().unwrap());
    assert!((next.mean - 1.5).abs() < 4.0 * next.mcse_mean.unwrap() && (marginal.mean() - 1.5).abs() < 1e-3);
    assert!((next.marginal.as_ref().unwrap().prob_equal(0) - 8.0 / 27.0).abs() < 0.005);
    Ok(())
}
