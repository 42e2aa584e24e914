//! The Poisson distribution, with mean λ.

use rand::RngExt;
use rand_distr::Poisson;

use super::extremes::{log_poisson, near_peak};
use super::incomplete::{Logged, log_gamma_tail};
use crate::{Domain, Family, Rng, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("lambda", Domain::non_negative())];
    Univariate::new("poisson", Domain::count(), parameters, |k, [lambda]| {
        near_peak(k, k.xlogy(lambda) - lambda - (k + 1.0).lgamma(), || log_poisson(k, lambda))
    })
    .either_tail(|tail, k, [lambda]| log_gamma_tail(tail.opposite(), &(k + 1.0), Logged::of(lambda.clone())))
    .generator(|rng, [lambda]| draw(rng, lambda))
    .build()
}

pub(super) fn draw(rng: &mut Rng, mean: f64) -> Option<f64> {
    if mean == 0.0 { Some(0.0) } else { Some(rng.sample(Poisson::new(mean).ok()?)) }
}
