//! The distribution whose reciprocal is gamma, with shape α and scale β.

use super::gamma::log_draw;
use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("alpha", Domain::positive()), ("beta", Domain::positive())];
    Univariate::new("inv_gamma", Domain::positive(), parameters, |y, [alpha, beta]| {
        (alpha * beta.ln() - alpha.lgamma()) - (alpha + 1.0) * y.ln() - beta / y
    })
    .generator(|rng, [alpha, beta]| Some(beta * (-log_draw(rng, alpha)?).exp()))
    .build()
}
