//! Gumbel's distribution of maxima, with location μ and scale β.

use rand::RngExt;
use rand_distr::Gumbel;

use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("mu", Domain::finite()), ("beta", Domain::positive())];
    Univariate::new("gumbel", Domain::real(), parameters, |y, [mu, beta]| {
        let z = (mu - y) / beta;
        &z - z.exp() - beta.ln()
    })
    .log_tails(
        |y, [mu, beta]| -((mu - y) / beta).exp(),
        |y, [mu, beta]| ((mu - y) / beta).ln_1m_exp_neg_exp(),
    )
    .generator(|rng, [mu, beta]| Some(rng.sample(Gumbel::new(mu, beta).ok()?)))
    .build()
}
