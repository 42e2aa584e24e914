//! The Yule-Simon distribution of preferential attachment, on 1, 2, …, with shape ρ.

use rand::RngExt;
use rand_distr::Exp1;

use crate::{Domain, Expr, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("rho", Domain::positive())];
    Univariate::new("yule_simon", Domain::integers(1, f64::INFINITY), parameters, |k, [rho]| {
        rho.ln() + k.lbeta(rho + 1.0)
    })
    .log_tails(|k, args| log_above(k, args).ln_1m_exp(), log_above)
    .generator(|rng, [rho]| {
        // A geometric count, whose chance of stopping is e^−w for an exponential w with rate ρ.
        let stop = (-rng.sample::<f64, _>(Exp1) / rho).exp();
        Some(1.0 + (-rng.sample::<f64, _>(Exp1) / (-stop).ln_1p()).floor())
    })
    .build()
}

fn log_above(k: &Expr, [rho]: [&Expr; 1]) -> Expr {
    k.ln() + k.lbeta(rho + 1.0)
}
