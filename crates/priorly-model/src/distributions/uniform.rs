//! The uniform distribution, from α to β.

use rand::RngExt;

use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("alpha", Domain::finite()), ("beta", Domain::finite())];
    Univariate::new("uniform", Domain::real(), parameters, |_, [alpha, beta]| -(beta - alpha).ln())
        .bounds(|[alpha, beta]| [alpha.clone(), beta.clone()])
        .log_tails(
            |y, [alpha, beta]| ((y - alpha) / (beta - alpha)).ln(),
            |y, [alpha, beta]| ((beta - y) / (beta - alpha)).ln(),
        )
        .generator(|rng, [alpha, beta]| Some(alpha + (beta - alpha) * rng.random::<f64>()))
        .build()
}
