//! One trial, with chance θ of a 1.

use rand::RngExt;

use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("theta", Domain::probability())];
    Univariate::new("bernoulli", Domain::integers(0, 1), parameters, |k, [theta]| {
        k.xlogy(theta) + (1.0 - k).guarded_mul(theta.ln_1m())
    })
    .log_tails(|_, [theta]| theta.ln_1m(), |_, [theta]| theta.ln())
    .generator(|rng, [theta]| Some(f64::from(rng.random::<f64>() < theta)))
    .build()
}
