//! The logistic distribution, with location μ and scale σ.

use rand::RngExt;
use rand_distr::Open01;

use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("mu", Domain::finite()), ("sigma", Domain::positive())];
    Univariate::new("logistic", Domain::real(), parameters, |y, [mu, sigma]| {
        let distance = (y - mu) / sigma;
        distance.ln_logistic() + (-distance).ln_logistic() - sigma.ln()
    })
    .log_tails(
        |y, [mu, sigma]| ((y - mu) / sigma).ln_logistic(),
        |y, [mu, sigma]| ((mu - y) / sigma).ln_logistic(),
    )
    .generator(|rng, [mu, sigma]| {
        let u: f64 = rng.sample(Open01);
        Some(mu + sigma * (u.ln() - (-u).ln_1p()))
    })
    .build()
}
