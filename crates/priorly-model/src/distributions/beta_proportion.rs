//! The beta distribution, with mean μ and precision κ.

use super::beta::{draw, log_density};
use super::incomplete::{Logged, log_beta_tail};
use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("mu", Domain::probability()), ("kappa", Domain::positive())];
    Univariate::new("beta_proportion", Domain::probability(), parameters, |y, [mu, kappa]| {
        log_density(y, [&(mu * kappa), &((1.0 - mu) * kappa)])
    })
    .either_tail(|tail, y, [mu, kappa]| {
        log_beta_tail(tail, [&(mu * kappa), &((1.0 - mu) * kappa)], Logged::chances(y))
    })
    .generator(|rng, [mu, kappa]| draw(rng, mu * kappa, (1.0 - mu) * kappa))
    .build()
}
