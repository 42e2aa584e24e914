//! The failures before r successes whose shared chance is beta, with shapes α and β.

use super::gamma::log_draw;
use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("r", Domain::positive()), ("alpha", Domain::positive()), ("beta", Domain::positive())];
    Univariate::new("beta_neg_binomial", Domain::count(), parameters, |k, [r, alpha, beta]| {
        (r + k).lbeta(alpha + beta) - r.lbeta(alpha) - k.gt(0.0).select(k.ln() + k.lbeta(beta), 0.0)
    })
    .generator(|rng, [r, alpha, beta]| {
        let log_odds = log_draw(rng, beta)? - log_draw(rng, alpha)?;
        super::neg_binomial_2_log::draw(rng, log_odds, r)
    })
    .build()
}
