//! Each mistake that `check` looks for, beside the same model without it.

use priorly::distributions::exponential;
use priorly::{Domain, Findings, Infer, Model, ModelError, Tail, Univariate};
use rand::RngExt;

use crate::model;

const WAIT: &str = "real wait_lpdf(real y, real rate) { return log(rate) - rate * y; }";
const YULE: &str = "real yule_lpmf(int k, real rho) { return log(rho) + lgamma(k) + lgamma(rho + 1) - lgamma(k + rho + 1); }";

/// The statements are on line 4.
fn check(functions: &str, statements: &str) -> Findings {
    let text = format!(
        "functions {{ {functions} }}
         data {{ vector<lower=0>[7] y; array[7] int<lower=1> k; vector[7] free; }}
         parameters {{ real<lower=0> a; }} model {{ a ~ gamma(3, 2);
         {statements} }}"
    );
    model(&text, "y=[0.5,2,0.1,1.2,0.7,3,0.2] k=[1,1,4,2,1,9,1] free=[1,2,-3,1,1,2,3]")
        .check(1, None)
        .unwrap()
}

#[track_caller]
fn assert_only(findings: Findings, [problem, warning, unchecked]: [&str; 3], line: usize) {
    for (found, expected) in
        [(&findings.problems, problem), (&findings.warnings, warning), (&findings.unchecked, unchecked)]
    {
        let is_it = |own: &ModelError| own.message().contains(expected) && own.origin().unwrap().line == line;
        assert!(found.len() == usize::from(!expected.is_empty()) && found.iter().all(is_it), "{findings:?}");
    }
}

#[test]
fn right_models_pass() {
    let cases = [
        (WAIT.to_owned(), "for (n in 1:7) y[n] ~ wait(a);"),
        (WAIT.to_owned(), "for (v in y) v ~ wait(a) T[0.05, 10];"),
        (WAIT.to_owned(), "a ~ wait(2);"),
        (
            format!(
                "{WAIT} real wait_rng(real rate) {{ return exponential_rng(rate); }} real wait_lccdf(real y, real rate) {{ return -rate * y; }}"
            ),
            "y[2] ~ wait(a);",
        ),
        (
            "real waits_lpdf(vector y, real rate) { return rows(y) * log(rate) - rate * sum(y); }".to_owned(),
            "y ~ waits(a);",
        ),
        (
            "real yule_lpmf(int k, real rho) { return log(rho) + lbeta(k, rho + 1); }".to_owned(),
            "for (n in 1:7) k[n] ~ yule(a);",
        ),
        (YULE.to_owned(), "for (n in 1:7) target += yule_lpmf(k[n] | a + 0.5);"),
        (
            String::new(),
            "y ~ normal(a, 1) T[0, ]; k ~ poisson(a) T[1, ]; free ~ normal(a, 2); a ~ normal(1, 1);",
        ),
    ];
    for (functions, statements) in cases {
        assert_only(check(&functions, statements), [""; 3], 0);
    }
    let flat = model(
        "parameters { real<lower=0, upper=9> a; simplex[3] p; real<lower=0> s; } model { s ~ cauchy(0, 1e6); }",
        "",
    );
    assert_only(flat.check(1, None).unwrap(), [""; 3], 0);
}

#[test]
fn mistakes_in_stan_are_found_by_line() {
    let bare = "real wait_lpdf(real y, real rate) { return -rate * y; }";
    let with = |more: &str| format!("{WAIT} {more}");
    let cases = [
        (bare.to_owned(), "for (n in 1:7) y[n] ~ wait(a);", "moves with the parameters"),
        (
            bare.to_owned(),
            "for (v in y) target += log_mix(0.5, wait_lpdf(v | a), wait_lpdf(v | 1));",
            "moves with",
        ),
        (
            "real waits_lpdf(vector y, real rate) { return log(rate) - rate * sum(y); }".to_owned(),
            "for (n in 1:7) k[n] ~ poisson(a);",
            "moves with",
        ),
        (
            "real waits_lpdf(vector y, real rate) { return -rate * sum(y); }".to_owned(),
            "y ~ waits(a);",
            "moves with",
        ),
        (
            "real law_lpmf(int k, real a) { return log(a) - (a + 1) * log(k); }".to_owned(),
            "k[3] ~ law(a);",
            "moves with",
        ),
        (String::new(), "y ~ normal(a, 1);", "the total of normal"),
        (WAIT.to_owned(), "free[1] ~ wait(a);", "has no finite total"),
        (
            with("real wait_rng(real rate) { return exponential_rng(1 / rate); }"),
            "y[1] ~ wait(a);",
            "the generator of wait disagrees",
        ),
        (
            format!(
                "{YULE} int yule_rng(real rho) {{ real p = exp(-exponential_rng(rho)); return neg_binomial_rng(1, p / (1 - p)); }}"
            ),
            "k[1] ~ yule(a + 1);",
            "the generator of yule",
        ),
        (
            with("real wait_lcdf(real y, real rate) { return -rate * y; }"),
            "y[1] ~ wait(a);",
            "the lower tail of wait disagrees",
        ),
        (
            format!("{YULE} real yule_lccdf(int k, real rho) {{ return log(rho) + lbeta(k, rho); }}"),
            "k[1] ~ yule(a + 1);",
            "the upper tail of yule",
        ),
        (
            "real size_lpdf(real y, real a) { return log(a) - (a + 1) * log1p(y); }".to_owned(),
            "for (n in 1:7) free[n] ~ size(a);",
            "outside the support, whatever the unknowns: the log density is NaN in pass 3",
        ),
    ];
    for (functions, statements, expected) in cases {
        assert_only(check(&functions, statements), [expected, "", ""], 4);
    }
}

#[test]
fn a_lost_constant_is_a_warning_and_what_cannot_be_summed_is_said_to_be_so() {
    let bell = "real bell_lpdf(real y, real mu) { return -0.5 * square(y - mu); }";
    assert_only(check(bell, "free[1] ~ bell(a);"), ["", "it is 2.50663", ""], 4);
    let heavy =
        "real heavy_lpdf(real y, real a) { return log(a) - log(y + e()) - (a + 1) * log(log(y + e())); }";
    assert_only(check(heavy, "y[1] ~ heavy(0.3 + 0.01 * a);"), ["", "", "too heavy to sum"], 4);
    let walk = "real walk_lpdf(vector y, real s) { return normal_lpdf(y[2:] | y[:rows(y) - 1], s); }";
    assert_only(check(walk, "free ~ walk(a);"), ["", "", "more than one number"], 4);
}

#[test]
fn unknowns_that_nothing_constrains_and_bounds_that_cut_a_moving_prior_are_problems() {
    let cases = [
        (
            "real a;\n vector[3] b; } model { a ~ std_normal(); b[:2] ~ normal(a, 1);",
            "nothing constrains `b[3]`",
        ),
        ("real a;\n real<lower=0> s; } model { a ~ std_normal();", "nothing constrains `s`"),
        ("\n real a; } model { target += log_inv_logit(a);", "nothing constrains `a`"),
        (
            "real a; real<lower=0> b; } model { a ~ std_normal();\n b ~ normal(a, 1);",
            "moves with the parameters",
        ),
    ];
    for (text, expected) in cases {
        assert_only(
            model(&format!("parameters {{ {text} }}"), "").check(1, None).unwrap(),
            [expected, "", ""],
            2,
        );
    }
}

#[test]
fn mistakes_in_rust_are_found_by_line() {
    let (support, parameters) = (Domain::non_negative, || [("rate", Domain::positive())]);
    let traced = || Univariate::new("wait", support(), parameters(), |y, [rate]| rate.ln() - rate * y);
    let plain = || Univariate::opaque("wait", support(), parameters(), |y, [rate]| rate.ln() - rate * y);
    let cases = [
        (traced().generator(|rng, [rate]| Some(-rng.random::<f64>().ln() / rate)), ""),
        (plain().gradient(|y, [rate]| (-rate, [1.0 / rate - y])), ""),
        (plain(), ""),
        (plain().gradient(|y, [rate]| (-rate, [1.0 / rate - 0.99 * y])), "the supplied gradient is wrong"),
        (
            traced().generator(|rng, [rate]| Some(-1.08 * rng.random::<f64>().ln() / rate)),
            "the generator of wait",
        ),
        (traced().log_tail(Tail::Upper, |y, [rate]| -y / rate), "the upper tail of wait"),
    ];
    for (family, expected) in cases {
        let mut model = Model::new();
        let waits = family.build().of([model.param("rate", exponential(1.0)).unwrap()]).censored(0.0, 3.0);
        let ((), line) = (model.observe("waits", waits, [0.5, 3.0, 1.5]).unwrap(), line!());
        assert_only(model.check(1, None).unwrap(), [expected, "", ""], line as usize);
    }
}
