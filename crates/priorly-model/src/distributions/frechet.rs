//! Fréchet's distribution of maxima, with shape α and scale σ.

use rand::RngExt;
use rand_distr::Frechet;

use crate::{Domain, Expr, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("alpha", Domain::positive()), ("sigma", Domain::positive())];
    Univariate::new("frechet", Domain::positive(), parameters, |y, args @ [alpha, _]| {
        let power = log_power(y, args);
        &power - power.exp() + alpha.ln() - y.ln()
    })
    .log_tails(|y, args| -log_power(y, args).exp(), |y, args| log_power(y, args).ln_1m_exp_neg_exp())
    .generator(|rng, [alpha, sigma]| Some(rng.sample(Frechet::new(0.0, sigma, alpha).ok()?)))
    .build()
}

fn log_power(y: &Expr, [alpha, sigma]: [&Expr; 2]) -> Expr {
    alpha * (sigma.ln() - y.ln())
}
