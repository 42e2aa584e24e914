//! How many of N trials fall in each category, whose shared probabilities are Dirichlet with shapes α.

use super::gamma::log_draw;
use super::multinomial::{draw, over_counts, weights};
use crate::{Domain, Family, Slot};

pub(super) fn family() -> Family {
    over_counts("dirichlet_multinomial", Slot::vector("alpha", Domain::positive()), |counts, alpha| {
        Ok(alpha.combine(counts, |alpha, k| alpha.ln_rising(k))?.sum() - alpha.sum().ln_rising(counts.sum()))
    })
    .generator(|rng, [alpha, trials], counts| {
        let logs: Vec<f64> = alpha.iter().map(|&shape| log_draw(rng, shape)).collect::<Option<_>>()?;
        draw(rng, &weights(&logs), trials[0], counts)
    })
    .build()
}
