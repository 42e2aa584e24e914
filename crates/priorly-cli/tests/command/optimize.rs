use crate::{Folder, Run, assert_figures};

fn optimize(model: &str, options: &str) -> Run {
    Folder::new().write("m.stan", model).run(format!("optimize m.stan --seed 1 {options}").trim())
}

#[test]
fn the_mode_is_labelled_as_with_or_without_the_jacobian() {
    let model = "parameters { real<lower=0> s; } model { s ~ gamma(3, 2); } generated quantities { real twice = 2 * s, noise = std_normal_rng(); }";
    let (plain, with) =
        (optimize(model, "--json").json(0), optimize(model, "--jacobian --laplace --json").json(0));
    assert_figures(
        &plain,
        1e-10,
        &[("/variables/s/mode", 1.0), ("/variables/twice/mode", 2.0), ("/log_density", 4f64.ln() - 2.0)],
    );
    assert_figures(&with, 1e-6, &[("/variables/s/mode", 1.5), ("/variables/s/sd", 1.5 / 3f64.sqrt())]);
    assert!(
        plain["converged"] == true
            && plain["jacobian"] == false
            && with["jacobian"] == true
            && plain["variables"].get("noise").is_none()
    );
    assert!(
        optimize(model, "").output.contains("The mode without the Jacobian")
            && optimize(model, "--jacobian").output.contains("The mode with the Jacobian")
    );
}

#[test]
fn least_squares_on_badly_scaled_predictors() {
    // The residuals 1, −1, −1, 1 are at right angles to both columns, so the line is exact.
    let model = "transformed data { vector[4] year = [2001, 2002, 2003, 2004]'; vector[4] y = 7e6 - 3000 * year + 100 * [1, -1, -1, 1]'; }
                 parameters { real a; real b; real<lower=0> s; } model { y ~ normal(a + b * year, s); }";
    let result = optimize(model, "--laplace --json").json(0);
    assert_figures(
        &result,
        1e-7,
        &[("/variables/a/mode", 7e6), ("/variables/b/mode", -3000.0), ("/variables/s/mode", 100.0)],
    );
    assert_figures(
        &result,
        1e-4,
        &[("/variables/b/sd", 100.0 / 5f64.sqrt()), ("/variables/s/sd", 100.0 / 8f64.sqrt())],
    );
}

#[test]
fn every_coordinate_may_be_on_a_bound() {
    let result = optimize("parameters { real<lower=2> s; } model { s ~ exponential(1); }", "--json").json(0);
    assert_figures(&result, 1e-7, &[("/variables/s/mode", 2.0)]);
}

#[test]
fn a_curved_valley_and_thousands_of_unknowns() {
    let valley = "parameters { vector[10] x; } model { target += -100 * square(x[2:] - square(x[:9])) - square(1 - x[:9]); }";
    assert_figures(
        &optimize(valley, "--json").json(0),
        1e-8,
        &[("/variables/x[1]/mode", 1.0), ("/variables/x[10]/mode", 1.0)],
    );
    let many =
        "parameters { vector<lower=0>[3000] x; } model { x ~ gamma(linspaced_vector(3000, 2, 3001), 2); }";
    assert_figures(
        &optimize(many, "--json").json(0),
        1e-4,
        &[("/variables/x[1]/mode", 0.5), ("/variables/x[3000]/mode", 1500.0)],
    );
    optimize(many, "--laplace").fails(2, "at most 1000");
}

#[test]
fn the_highest_of_several_modes_is_chosen() {
    let run = optimize(
        "parameters { real x; } model { target += log_mix(0.4, normal_lpdf(x | -1, 0.1), normal_lpdf(x | 1, 0.1)); }",
        "--json",
    );
    assert_figures(&run.json(0), 1e-9, &[("/variables/x/mode", 1.0)]);
    assert!(run.errors.contains("starts ended lower"));
}

#[test]
fn a_mode_on_a_bound_is_finite_but_has_no_normal_approximation() {
    let model = "parameters { real<lower=0> s; real<lower=0, upper=1> p; real x; } model { s ~ exponential(1); 5 ~ binomial(5, p); x ~ normal(3, 1); }";
    let run = optimize(model, "--json");
    assert_figures(&run.json(0), 1e-7, &[("/variables/p/mode", 1.0), ("/variables/x/mode", 3.0)]);
    assert!(
        run.json(0)["variables"]["s"]["mode"].as_f64().unwrap() < 1e-7
            && run.errors.contains("on a bound of s, p")
    );
    optimize(model, "--laplace").fails(3, "no normal approximation");
}

#[test]
fn what_has_no_mode_exits_3() {
    let cases = [
        (
            "parameters { real mu; real<lower=0> tau; vector[4] theta; } model { tau ~ cauchy(0, 5); theta ~ normal(mu, tau); [28, 8, -3, 7] ~ normal(theta, 15); }",
            "no finite mode: the density keeps rising as `tau`",
        ),
        ("parameters { real<lower=0> s; } model { s ~ gamma(0.5, 1); }", "no finite mode"),
        (
            "parameters { real a; real b; } model { {0, 0, 1, 1} ~ bernoulli_logit(a + b * [1, 2, 3, 4]); }",
            "no finite mode",
        ),
        ("parameters { real x; } model { target += x; }", "no finite mode"),
        ("parameters { real a; real b; } model { 1 ~ normal(a + b, 1); }", "no single mode"),
    ];
    for (model, message) in cases {
        let run = optimize(model, "--json");
        run.fails(3, message);
        assert_eq!(run.json(3)["converged"], false);
    }
}
