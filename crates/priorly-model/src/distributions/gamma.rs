//! The gamma distribution, with shape α and rate β.

use rand::RngExt;
use rand_distr::{Exp1, Gamma};

use super::extremes::{log_poisson, near_peak};
use super::incomplete::{Logged, log_gamma_tail};
use crate::{Domain, Expr, Family, Rng, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("alpha", Domain::positive()), ("beta", Domain::positive())];
    Univariate::new("gamma", Domain::non_negative(), parameters, log_density)
        .either_tail(|tail, y, [alpha, beta]| {
            log_gamma_tail(tail, alpha, Logged(beta * y, beta.ln() + y.ln()))
        })
        .generator(|rng, [alpha, beta]| Some(rng.sample(Gamma::new(alpha, 1.0).ok()?) / beta))
        .build()
}

/// The logarithm of a draw with rate 1. It holds at tiny shapes, where the draw itself is 0.
pub(super) fn log_draw(rng: &mut Rng, shape: f64) -> Option<f64> {
    Some(rng.sample(Gamma::new(shape + 1.0, 1.0).ok()?).ln() - rng.sample::<f64, _>(Exp1) / shape)
}

pub(super) fn log_density(y: &Expr, [alpha, beta]: [&Expr; 2]) -> Expr {
    let plain = (alpha - 1.0).xlogy(y) - beta * y + (alpha * beta.ln() - alpha.lgamma());
    near_peak(alpha, plain, || log_poisson(alpha, &(beta * y)) + (alpha / y).ln())
}
