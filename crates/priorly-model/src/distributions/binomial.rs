//! The successes in N trials, each with chance θ.

use rand::RngExt;
use rand_distr::Binomial;

use super::extremes::{log_binomial, near_peak};
use super::incomplete::{Logged, log_beta_tail};
use crate::{Domain, Family, Rng, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("N", Domain::count()), ("theta", Domain::probability())];
    Univariate::new("binomial", Domain::count(), parameters, |k, [n, theta]| {
        let plain = n.ln_choose(k) + k.xlogy(theta) + (n - k).guarded_mul(theta.ln_1m());
        near_peak(&k.min(n - k), plain, || log_binomial([k, &(n - k)], [theta, &(1.0 - theta)]))
    })
    .bounds(|[n, _]| [0.into(), n.clone()])
    .either_tail(|tail, k, [n, theta]| {
        log_beta_tail(tail.opposite(), [&(k + 1.0), &(n - k)], Logged::chances(theta))
    })
    .generator(|rng, [n, theta]| draw(rng, n, theta))
    .build()
}

pub(super) fn draw(rng: &mut Rng, trials: f64, chance: f64) -> Option<f64> {
    Some(rng.sample(Binomial::new(trials as u64, chance).ok()?) as f64)
}
