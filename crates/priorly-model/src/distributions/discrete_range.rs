//! The uniform distribution on the whole numbers from one to another.

use rand::RngExt;

use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let any = || Domain::integers(f64::NEG_INFINITY, f64::INFINITY);
    Univariate::new("discrete_range", any(), [("l", any()), ("u", any())], |_, [l, u]| -(u - l + 1.0).ln())
        .bounds(|[l, u]| [l.clone(), u.clone()])
        .log_tails(|k, [l, u]| ((u - k) / (u - l + 1.0)).ln_1m(), |k, [l, u]| ((u - k) / (u - l + 1.0)).ln())
        .generator(|rng, [l, u]| (l <= u).then(|| rng.random_range(l as i64..=u as i64) as f64))
        .build()
}
