//! The normal distribution, with mean μ and standard deviation σ.

use priorly_math::normal::LN_SQRT_TAU;
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("mu", Domain::finite()), ("sigma", Domain::positive())];
    Univariate::new("normal", Domain::real(), parameters, |y, [mu, sigma]| {
        -0.5 * ((y - mu) / sigma).square() - (sigma.ln() + LN_SQRT_TAU)
    })
    .log_tails(
        |y, [mu, sigma]| ((y - mu) / sigma).normal_ln_cdf(),
        |y, [mu, sigma]| ((mu - y) / sigma).normal_ln_cdf(),
    )
    .generator(|rng, [mu, sigma]| Some(mu + sigma * rng.sample::<f64, _>(StandardNormal)))
    .build()
}
