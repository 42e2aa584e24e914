//! The Cauchy distribution, with location μ and scale σ.

use std::f64::consts::PI;

use rand::RngExt;
use rand_distr::Cauchy;

use super::extremes::log1p_square;
use crate::{Domain, Expr, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("mu", Domain::finite()), ("sigma", Domain::positive())];
    Univariate::new("cauchy", Domain::real(), parameters, |y, [mu, sigma]| {
        -log1p_square((y - mu) / sigma, &1.0.into()) - (PI * sigma).ln()
    })
    .log_tails(|y, [mu, sigma]| log_above((mu - y) / sigma), |y, [mu, sigma]| log_above((y - mu) / sigma))
    .generator(|rng, [mu, sigma]| Some(rng.sample(Cauchy::new(mu, sigma).ok()?)))
    .build()
}

fn log_above(z: Expr) -> Expr {
    let beyond = |z: Expr| Expr::from(1.0).atan2(z) / PI;
    z.gt(0.0).select(beyond(z.clone()).ln(), beyond(-z).ln_1m())
}
