//! The Poisson distribution, with mean e^α.

use super::poisson;
use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("alpha", Domain::real())];
    Univariate::new("poisson_log", Domain::count(), parameters, |k, [alpha]| {
        k.guarded_mul(alpha) - alpha.exp() - (k + 1.0).lgamma()
    })
    .generator(|rng, [alpha]| poisson::draw(rng, alpha.exp()))
    .build()
}
