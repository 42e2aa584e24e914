//! The successes among N drawn without replacement from a successes and b failures.

use rand::RngExt;
use rand_distr::Hypergeometric;

use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("N", Domain::count()), ("a", Domain::count()), ("b", Domain::count())];
    Univariate::new("hypergeometric", Domain::count(), parameters, |k, [n, a, b]| {
        let is_possible = k.le(n.min(a)).and((n - k).le(b));
        is_possible.select(a.ln_choose(k) + b.ln_choose(&(n - k)) - (a + b).ln_choose(n), f64::NEG_INFINITY)
    })
    .bounds(|[n, ..]| [0.into(), n.clone()])
    .generator(|rng, [n, a, b]| {
        Some(rng.sample(Hypergeometric::new((a + b) as u64, a as u64, n as u64).ok()?) as f64)
    })
    .build()
}
