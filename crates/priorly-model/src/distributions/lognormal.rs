//! The distribution whose logarithm is normal, with mean μ and standard deviation σ.

use priorly_math::normal::LN_SQRT_TAU;
use rand::RngExt;
use rand_distr::LogNormal;

use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("mu", Domain::finite()), ("sigma", Domain::positive())];
    Univariate::new("lognormal", Domain::non_negative(), parameters, |y, [mu, sigma]| {
        let z = (y.ln() - mu) / sigma;
        y.gt(0.0).select(-0.5 * z.square() - y.ln() - (sigma.ln() + LN_SQRT_TAU), f64::NEG_INFINITY)
    })
    .log_tails(
        |y, [mu, sigma]| ((y.ln() - mu) / sigma).normal_ln_cdf(),
        |y, [mu, sigma]| ((mu - y.ln()) / sigma).normal_ln_cdf(),
    )
    .generator(|rng, [mu, sigma]| Some(rng.sample(LogNormal::new(mu, sigma).ok()?)))
    .build()
}
