//! One trial, with log odds α of a 1.

use rand::RngExt;

use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("alpha", Domain::real())];
    Univariate::new("bernoulli_logit", Domain::integers(0, 1), parameters, |k, [alpha]| {
        -((1.0 - 2.0 * k) * alpha).softplus()
    })
    .log_tails(|_, [alpha]| -alpha.softplus(), |_, [alpha]| alpha.ln_logistic())
    .generator(|rng, [alpha]| Some(f64::from(rng.random::<f64>() * (1.0 + (-alpha).exp()) < 1.0)))
    .build()
}
