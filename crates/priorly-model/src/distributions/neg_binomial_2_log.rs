//! The negative binomial distribution, with mean e^η and precision φ.

use super::extremes::{log_binomial, near_peak};
use super::incomplete::{Logged, log_beta_tail};
use super::{gamma, poisson};
use crate::{Domain, Expr, Family, Rng, Tail, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("eta", Domain::finite()), ("phi", Domain::positive())];
    Univariate::new("neg_binomial_2_log", Domain::count(), parameters, |k, [eta, phi]| {
        log_mass(k, &(eta - phi.ln()), phi)
    })
    .either_tail(|tail, k, [eta, phi]| log_tail(tail, k, &(eta - phi.ln()), phi))
    .generator(|rng, [eta, phi]| draw(rng, eta - phi.ln(), phi))
    .build()
}

/// The log probability of `k`, given the shape and the logarithm of the mean over the shape.
pub(super) fn log_mass(k: &Expr, log_scale: &Expr, shape: &Expr) -> Expr {
    let plain = shape.ln_rising(k) - (k + 1.0).lgamma() + k.guarded_mul(log_scale)
        - (k + shape) * log_scale.softplus();
    near_peak(k, plain, || {
        log_binomial([k, shape], [&log_scale.logistic(), &(-log_scale).logistic()]) - (k / shape).ln_1p()
    })
}

pub(super) fn log_tail(tail: Tail, k: &Expr, log_scale: &Expr, shape: &Expr) -> Expr {
    log_beta_tail(tail.opposite(), [&(k + 1.0), shape], Logged::odds(log_scale))
}

pub(super) fn draw(rng: &mut Rng, log_scale: f64, shape: f64) -> Option<f64> {
    let mean = (log_scale + gamma::log_draw(rng, shape)?).exp();
    poisson::draw(rng, mean)
}
