//! The successes in N trials, each with chance θ.

use rand::RngExt;
use rand_distr::Binomial;

use crate::{Domain, Family, Rng, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("N", Domain::count()), ("theta", Domain::probability())];
    Univariate::new("binomial", Domain::count(), parameters, |k, [n, theta]| {
        n.ln_choose(k) + k.xlogy(theta) + (n - k).guarded_mul(theta.ln_1m())
    })
    .bounds(|[n, _]| [0.into(), n.clone()])
    .generator(|rng, [n, theta]| draw(rng, n, theta))
    .build()
}

pub(super) fn draw(rng: &mut Rng, trials: f64, chance: f64) -> Option<f64> {
    Some(rng.sample(Binomial::new(trials as u64, chance).ok()?) as f64)
}
