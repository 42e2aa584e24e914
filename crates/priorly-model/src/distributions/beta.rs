//! The beta distribution, with shapes α and β.

use super::extremes::{log_binomial, near_peak};
use super::gamma::log_draw;
use super::incomplete::{Logged, log_beta_tail};
use crate::{Domain, Expr, Family, Rng, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("alpha", Domain::positive()), ("beta", Domain::positive())];
    Univariate::new("beta", Domain::probability(), parameters, log_density)
        .either_tail(|tail, y, shapes| log_beta_tail(tail, shapes, Logged::chances(y)))
        .generator(|rng, [alpha, beta]| draw(rng, alpha, beta))
        .build()
}

pub(super) fn draw(rng: &mut Rng, alpha: f64, beta: f64) -> Option<f64> {
    let log_odds = log_draw(rng, alpha)? - log_draw(rng, beta)?;
    Some(1.0 / (1.0 + (-log_odds).exp()))
}

pub(super) fn log_density(y: &Expr, [alpha, beta]: [&Expr; 2]) -> Expr {
    let plain = (alpha - 1.0).xlogy(y) + (beta - 1.0).guarded_mul(y.ln_1m()) - alpha.lbeta(beta);
    near_peak(&alpha.min(beta), plain, || {
        log_binomial([alpha, beta], [y, &(1.0 - y)]) + (alpha / (alpha + beta) * beta).ln()
            - y.ln()
            - y.ln_1m()
    })
}
