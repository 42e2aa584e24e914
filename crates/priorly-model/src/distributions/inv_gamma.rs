//! The distribution whose reciprocal is gamma, with shape α and scale β.

use super::extremes::{log_poisson, near_peak};
use super::gamma::log_draw;
use crate::{Domain, Expr, Family, Rng, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("alpha", Domain::positive()), ("beta", Domain::positive())];
    Univariate::new("inv_gamma", Domain::positive(), parameters, log_density).generator(draw).build()
}

pub(super) fn log_density(y: &Expr, [alpha, beta]: [&Expr; 2]) -> Expr {
    let plain = (alpha * beta.ln() - alpha.lgamma()) - (alpha + 1.0) * y.ln() - beta / y;
    near_peak(alpha, plain, || log_poisson(alpha, &(beta / y)) + (alpha / y).ln())
}

pub(super) fn draw(rng: &mut Rng, [alpha, beta]: [f64; 2]) -> Option<f64> {
    Some(beta * (-log_draw(rng, alpha)?).exp())
}
