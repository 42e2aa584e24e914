//! The negative binomial distribution, with mean μ and variance μ + μ² / φ.

use super::neg_binomial_2_log::{draw, log_mass, log_tail};
use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("mu", Domain::positive()), ("phi", Domain::positive())];
    Univariate::new("neg_binomial_2", Domain::count(), parameters, |k, [mu, phi]| {
        log_mass(k, &(mu.ln() - phi.ln()), phi)
    })
    .either_tail(|tail, k, [mu, phi]| log_tail(tail, k, &(mu.ln() - phi.ln()), phi))
    .generator(|rng, [mu, phi]| draw(rng, mu.ln() - phi.ln(), phi))
    .build()
}
