//! One of the categories 1 to K, with probabilities softmax(β).

use super::categorical::{category, chosen, draw, up_to};
use crate::{Domain, Family, Multivariate, Slot};

pub(super) fn family() -> Family {
    let parameters = [Slot::vector("beta", Domain::real())];
    Multivariate::new(
        "categorical_logit",
        category(),
        parameters,
        |_| Ok(Vec::new()),
        |k, [beta]| chosen(&beta.ln_softmax()?, k),
    )
    .bounds(|[beta]| up_to(beta, 0))
    .generator(|rng, [beta], value| draw(rng, super::multinomial::weights(beta).into_iter(), value))
    .build()
}
