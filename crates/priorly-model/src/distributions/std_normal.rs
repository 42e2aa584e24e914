//! The normal distribution with mean 0 and standard deviation 1.

use priorly_math::normal::LN_SQRT_TAU;
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [];
    Univariate::new("std_normal", Domain::real(), parameters, |y, []| -0.5 * y.square() - LN_SQRT_TAU)
        .log_tails(|y, []| y.normal_ln_cdf(), |y, []| (-y).normal_ln_cdf())
        .generator(|rng, []| Some(rng.sample(StandardNormal)))
        .build()
}
