//! The distribution whose logarithm is logistic, with scale α and shape β.

use rand::RngExt;
use rand_distr::Open01;

use crate::{Domain, Expr, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("alpha", Domain::positive()), ("beta", Domain::positive())];
    Univariate::new("loglogistic", Domain::positive(), parameters, |y, args @ [_, beta]| {
        let odds = log_odds(y, args);
        odds.ln_logistic() + (-odds).ln_logistic() + beta.ln() - y.ln()
    })
    .log_tails(|y, args| log_odds(y, args).ln_logistic(), |y, args| (-log_odds(y, args)).ln_logistic())
    .generator(|rng, [alpha, beta]| {
        let u: f64 = rng.sample(Open01);
        Some(alpha * (u / (1.0 - u)).powf(beta.recip()))
    })
    .build()
}

fn log_odds(y: &Expr, [alpha, beta]: [&Expr; 2]) -> Expr {
    beta * (y.ln() - alpha.ln())
}
