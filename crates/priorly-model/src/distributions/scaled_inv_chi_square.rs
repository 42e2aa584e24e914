//! The distribution of ν s² over a χ² variable with ν degrees of freedom.

use super::inv_gamma::{draw, log_density, log_tail};
use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("nu", Domain::positive()), ("s", Domain::positive())];
    Univariate::new("scaled_inv_chi_square", Domain::positive(), parameters, |y, [nu, s]| {
        log_density(y, [&(0.5 * nu), &(0.5 * nu * s.square())])
    })
    .either_tail(|tail, y, [nu, s]| log_tail(tail, y, [&(0.5 * nu), &(0.5 * nu * s.square())]))
    .generator(|rng, [nu, s]| draw(rng, [0.5 * nu, 0.5 * nu * s * s]))
    .build()
}
