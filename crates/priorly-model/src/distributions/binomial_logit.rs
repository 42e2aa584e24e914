//! The successes in N trials, each with log odds α.

use super::binomial;
use super::extremes::{log_binomial, near_peak};
use super::incomplete::{Logged, log_beta_tail};
use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("N", Domain::count()), ("alpha", Domain::real())];
    Univariate::new("binomial_logit", Domain::count(), parameters, |k, [n, alpha]| {
        let plain =
            n.ln_choose(k) + k.guarded_mul(alpha.ln_logistic()) + (n - k).guarded_mul((-alpha).ln_logistic());
        near_peak(&k.min(n - k), plain, || {
            log_binomial([k, &(n - k)], [&alpha.logistic(), &(-alpha).logistic()])
        })
    })
    .bounds(|[n, _]| [0.into(), n.clone()])
    .either_tail(|tail, k, [n, alpha]| {
        log_beta_tail(tail.opposite(), [&(k + 1.0), &(n - k)], Logged::odds(alpha))
    })
    .generator(|rng, [n, alpha]| binomial::draw(rng, n, 1.0 / (1.0 + (-alpha).exp())))
    .build()
}
