//! The Poisson distribution, with mean e^α.

use super::extremes::{log_poisson, near_peak};
use super::incomplete::{Logged, log_gamma_tail};
use super::poisson;
use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("alpha", Domain::real())];
    Univariate::new("poisson_log", Domain::count(), parameters, |k, [alpha]| {
        near_peak(k, k.guarded_mul(alpha) - alpha.exp() - (k + 1.0).lgamma(), || log_poisson(k, &alpha.exp()))
    })
    .either_tail(|tail, k, [alpha]| {
        log_gamma_tail(tail.opposite(), &(k + 1.0), Logged(alpha.exp(), alpha.clone()))
    })
    .generator(|rng, [alpha]| poisson::draw(rng, alpha.exp()))
    .build()
}
