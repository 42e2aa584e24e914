//! A Poisson count whose mean is gamma, with shape α and rate β.

use super::neg_binomial_2_log::{draw, log_mass, log_tail};
use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("alpha", Domain::positive()), ("beta", Domain::positive())];
    Univariate::new("neg_binomial", Domain::count(), parameters, |k, [alpha, beta]| {
        log_mass(k, &-beta.ln(), alpha)
    })
    .either_tail(|tail, k, [alpha, beta]| log_tail(tail, k, &-beta.ln(), alpha))
    .generator(|rng, [alpha, beta]| draw(rng, -beta.ln(), alpha))
    .build()
}
