//! Rayleigh's distribution, with scale σ.

use std::f64::consts::LN_2;

use rand::RngExt;
use rand_distr::Exp1;

use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("sigma", Domain::positive())];
    Univariate::new("rayleigh", Domain::non_negative(), parameters, |y, [sigma]| {
        y.ln() - 2.0 * sigma.ln() - 0.5 * (y / sigma).square()
    })
    .log_tails(
        |y, [sigma]| (2.0 * (y / sigma).ln() - LN_2).ln_1m_exp_neg_exp(),
        |y, [sigma]| -0.5 * (y / sigma).square(),
    )
    .generator(|rng, [sigma]| Some(sigma * (2.0 * rng.sample::<f64, _>(Exp1)).sqrt()))
    .build()
}
