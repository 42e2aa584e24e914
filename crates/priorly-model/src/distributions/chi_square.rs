//! The χ² distribution, with ν degrees of freedom.

use std::f64::consts::LN_2;

use rand::RngExt;
use rand_distr::ChiSquared;

use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("nu", Domain::positive())];
    Univariate::new("chi_square", Domain::non_negative(), parameters, |y, [nu]| {
        let shape = 0.5 * nu;
        (&shape - 1.0).xlogy(y) - 0.5 * y - (&shape * LN_2 + shape.lgamma())
    })
    .generator(|rng, [nu]| Some(rng.sample(ChiSquared::new(nu).ok()?)))
    .build()
}
