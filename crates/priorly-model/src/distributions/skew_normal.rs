//! The skew normal distribution, with location ξ, scale ω and shape α.

use std::f64::consts::LN_2;

use priorly_math::normal::LN_SQRT_TAU;
use rand::RngExt;
use rand_distr::SkewNormal;

use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("xi", Domain::finite()), ("omega", Domain::positive()), ("alpha", Domain::finite())];
    Univariate::new("skew_normal", Domain::real(), parameters, |y, [xi, omega, alpha]| {
        let z = (y - xi) / omega;
        (alpha * &z).normal_ln_cdf() - 0.5 * z.square() + (LN_2 - LN_SQRT_TAU - omega.ln())
    })
    .generator(|rng, [xi, omega, alpha]| Some(rng.sample(SkewNormal::new(xi, omega, alpha).ok()?)))
    .build()
}
