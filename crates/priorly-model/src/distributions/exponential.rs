//! The exponential distribution, with rate β.

use rand::RngExt;
use rand_distr::Exp1;

use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("beta", Domain::positive())];
    Univariate::new("exponential", Domain::non_negative(), parameters, |y, [beta]| beta.ln() - beta * y)
        .log_tails(|y, [beta]| (-(beta * y)).ln_1m_exp(), |y, [beta]| -(beta * y))
        .generator(|rng, [beta]| Some(rng.sample::<f64, _>(Exp1) / beta))
        .build()
}
