//! The distribution whose reciprocal is χ², with ν degrees of freedom.

use super::inv_gamma::{draw, log_density, log_tail};
use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("nu", Domain::positive())];
    Univariate::new("inv_chi_square", Domain::positive(), parameters, |y, [nu]| {
        log_density(y, [&(0.5 * nu), &0.5.into()])
    })
    .either_tail(|tail, y, [nu]| log_tail(tail, y, [&(0.5 * nu), &0.5.into()]))
    .generator(|rng, [nu]| draw(rng, [0.5 * nu, 0.5]))
    .build()
}
