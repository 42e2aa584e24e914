//! How many of N trials fall in each category, with probabilities softmax(γ).

use super::multinomial::{draw, over_counts, weights};
use crate::{Domain, Family, Slot};

pub(super) fn family() -> Family {
    over_counts("multinomial_logit", Slot::vector("gamma", Domain::real()), |counts, gamma| {
        Ok(counts.combine(&gamma.ln_softmax()?, |k, log| k.guarded_mul(log))?.sum())
    })
    .generator(|rng, [gamma, trials], counts| draw(rng, &weights(gamma), trials[0], counts))
    .build()
}
