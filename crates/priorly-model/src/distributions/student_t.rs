//! Student's t distribution, with ν degrees of freedom, location μ and scale σ.

use std::f64::consts::{LN_2, PI};

use rand::RngExt;
use rand_distr::StudentT;

use super::extremes::log1p_square;
use super::incomplete::{Logged, log_beta_tail};
use crate::{Domain, Expr, Family, Tail, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("nu", Domain::positive()), ("mu", Domain::finite()), ("sigma", Domain::positive())];
    Univariate::new("student_t", Domain::real(), parameters, |y, [nu, mu, sigma]| {
        log_peak(nu) - sigma.ln() - 0.5 * (nu + 1.0) * log1p_square((y - mu) / sigma, nu)
    })
    .either_tail(|tail, y, [nu, mu, sigma]| {
        log_upper(&(if tail == Tail::Upper { y - mu } else { mu - y } / sigma), nu)
    })
    .generator(|rng, [nu, mu, sigma]| Some(mu + sigma * rng.sample(StudentT::new(nu).ok()?)))
    .build()
}

fn log_peak(nu: &Expr) -> Expr {
    (0.5 * nu).ln_rising(0.5) - 0.5 * (PI * nu).ln()
}

fn log_upper(z: &Expr, nu: &Expr) -> Expr {
    let log_odds = nu.ln() - 2.0 * z.abs().ln();
    let beyond = log_beta_tail(Tail::Lower, [&(0.5 * nu), &0.5.into()], Logged::odds(&log_odds)) - LN_2;
    // At the centre, the log odds have no derivative.
    let central = (-2.0 * z * log_peak(nu).exp()).ln_1p() - LN_2;
    z.square().lt(1e-16 * nu.min(1.0)).select(central, z.gt(0.0).select(&beyond, beyond.ln_1m_exp()))
}
