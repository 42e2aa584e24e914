//! The distribution whose reciprocal is gamma, with shape α and scale β.

use super::extremes::{log_poisson, near_peak};
use super::gamma::log_draw;
use super::incomplete::{Logged, log_gamma_tail};
use crate::{Domain, Expr, Family, Rng, Tail, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("alpha", Domain::positive()), ("beta", Domain::positive())];
    Univariate::new("inv_gamma", Domain::positive(), parameters, log_density)
        .either_tail(log_tail)
        .generator(draw)
        .build()
}

pub(super) fn log_density(y: &Expr, [alpha, beta]: [&Expr; 2]) -> Expr {
    let plain = (alpha * beta.ln() - alpha.lgamma()) - (alpha + 1.0) * y.ln() - beta / y;
    near_peak(alpha, plain, || log_poisson(alpha, &(beta / y)) + (alpha / y).ln())
}

pub(super) fn draw(rng: &mut Rng, [alpha, beta]: [f64; 2]) -> Option<f64> {
    Some(beta * (-log_draw(rng, alpha)?).exp())
}

pub(super) fn log_tail(tail: Tail, y: &Expr, [alpha, beta]: [&Expr; 2]) -> Expr {
    log_gamma_tail(tail.opposite(), alpha, Logged(beta / y, beta.ln() - y.ln()))
}
