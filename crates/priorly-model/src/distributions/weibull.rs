//! Weibull's distribution, with shape α and scale σ.

use rand::RngExt;
use rand_distr::Weibull;

use crate::{Domain, Expr, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("alpha", Domain::positive()), ("sigma", Domain::positive())];
    Univariate::new("weibull", Domain::non_negative(), parameters, |y, [alpha, sigma]| {
        (alpha - 1.0).xlogy(y) - hazard(y, alpha, sigma) + (alpha.ln() - alpha * sigma.ln())
    })
    .log_tails(
        |y, [alpha, sigma]| (-hazard(y, alpha, sigma)).ln_1m_exp(),
        |y, [alpha, sigma]| -hazard(y, alpha, sigma),
    )
    .generator(|rng, [alpha, sigma]| Some(rng.sample(Weibull::new(sigma, alpha).ok()?)))
    .build()
}

/// The cumulative hazard, (y / σ)^α.
fn hazard(y: &Expr, alpha: &Expr, sigma: &Expr) -> Expr {
    y.gt(0.0).select((alpha * (y.ln() - sigma.ln())).exp(), 0.0)
}
