//! The asymmetric Laplace distribution, with scale σ, whose τ quantile is μ.

use rand::RngExt;
use rand_distr::Exp1;

use crate::{Domain, Expr, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters =
        [("mu", Domain::finite()), ("sigma", Domain::positive()), ("tau", Domain::probability())];
    Univariate::new("skew_double_exponential", Domain::real(), parameters, |y, [mu, sigma, tau]| {
        let z = 2.0 * (y - mu) / sigma;
        (2.0 * tau * (1.0 - tau) / sigma).ln() - &z * (tau - z.lt(0.0))
    })
    .log_tails(
        |y, [mu, sigma, tau]| log_below((y - mu) / sigma, tau, &(1.0 - tau)),
        |y, [mu, sigma, tau]| log_below((mu - y) / sigma, &(1.0 - tau), tau),
    )
    .generator(|rng, [mu, sigma, tau]| {
        Some(mu + 0.5 * sigma * (rng.sample::<f64, _>(Exp1) / tau - rng.sample::<f64, _>(Exp1) / (1.0 - tau)))
    })
    .build()
}

/// Given the chances of being `below` and `above` 0.
fn log_below(z: Expr, below: &Expr, above: &Expr) -> Expr {
    z.lt(0.0).select(below.ln() + 2.0 * above * &z, (above * (-2.0 * below * &z).exp()).ln_1m())
}
