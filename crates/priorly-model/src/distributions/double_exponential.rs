//! Laplace's distribution, with location μ and scale σ.

use std::f64::consts::LN_2;

use rand::RngExt;
use rand_distr::Exp1;

use crate::{Domain, Expr, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("mu", Domain::finite()), ("sigma", Domain::positive())];
    Univariate::new("double_exponential", Domain::real(), parameters, |y, [mu, sigma]| {
        -((y - mu).abs() / sigma) - (2.0 * sigma).ln()
    })
    .log_tails(|y, [mu, sigma]| log_below((y - mu) / sigma), |y, [mu, sigma]| log_below((mu - y) / sigma))
    .generator(|rng, [mu, sigma]| {
        Some(mu + sigma * (rng.sample::<f64, _>(Exp1) - rng.sample::<f64, _>(Exp1)))
    })
    .build()
}

fn log_below(z: Expr) -> Expr {
    z.lt(0.0).select(&z - LN_2, (0.5 * (-&z).exp()).ln_1m())
}
