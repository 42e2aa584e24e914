//! The multivariate normal distribution, with mean μ and covariance Σ.

use priorly_graph::linear_algebra::cholesky;

use super::multi_normal_cholesky::{draw, log_density, shape};
use crate::{Domain, Family, Multivariate, Slot};

pub(super) fn family() -> Family {
    let parameters = [Slot::vector("mu", Domain::finite()), Slot::matrix("Sigma", Domain::Covariance)];
    let variate = Slot::vector("variate", Domain::real());
    Multivariate::new("multi_normal", variate, parameters, shape, |y, [mu, sigma]| {
        log_density(y, [mu, &sigma.cholesky()?])
    })
    .generator(|rng, [mu, sigma], y| draw(rng, [mu, &cholesky(&sigma.into()).known()?], y))
    .build()
}
