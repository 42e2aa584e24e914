//! The successes in N trials whose shared chance is beta, with shapes α and β.

use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("N", Domain::count()), ("alpha", Domain::positive()), ("beta", Domain::positive())];
    Univariate::new("beta_binomial", Domain::count(), parameters, |k, [n, alpha, beta]| {
        n.ln_choose(k) + alpha.ln_rising(k) + beta.ln_rising(n - k) - (alpha + beta).ln_rising(n)
    })
    .bounds(|[n, ..]| [0.into(), n.clone()])
    .generator(|rng, [n, alpha, beta]| {
        let chance = super::beta::draw(rng, alpha, beta)?;
        super::binomial::draw(rng, n, chance)
    })
    .build()
}
