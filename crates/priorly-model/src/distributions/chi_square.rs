//! The χ² distribution, with ν degrees of freedom.

use rand::RngExt;
use rand_distr::ChiSquared;

use super::incomplete::{Logged, log_gamma_tail};
use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("nu", Domain::positive())];
    Univariate::new("chi_square", Domain::non_negative(), parameters, |y, [nu]| {
        super::gamma::log_density(y, [&(0.5 * nu), &0.5.into()])
    })
    .either_tail(|tail, y, [nu]| log_gamma_tail(tail, &(0.5 * nu), Logged::of(0.5 * y)))
    .generator(|rng, [nu]| Some(rng.sample(ChiSquared::new(nu).ok()?)))
    .build()
}
