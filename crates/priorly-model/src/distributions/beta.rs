//! The beta distribution, with shapes α and β.

use super::gamma::log_draw;
use crate::{Domain, Family, Rng, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("alpha", Domain::positive()), ("beta", Domain::positive())];
    Univariate::new("beta", Domain::probability(), parameters, |y, [alpha, beta]| {
        (alpha - 1.0).xlogy(y) + (beta - 1.0).guarded_mul(y.ln_1m()) - alpha.lbeta(beta)
    })
    .generator(|rng, [alpha, beta]| draw(rng, alpha, beta))
    .build()
}

pub(super) fn draw(rng: &mut Rng, alpha: f64, beta: f64) -> Option<f64> {
    let log_odds = log_draw(rng, alpha)? - log_draw(rng, beta)?;
    Some(1.0 / (1.0 + (-log_odds).exp()))
}
