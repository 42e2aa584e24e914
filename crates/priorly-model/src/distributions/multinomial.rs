//! How many of N trials fall in each category, with probabilities θ.

use super::binomial;
use crate::{Domain, Expr, Family, Multivariate, Result, Rng, Slot, Tensor};

pub(super) fn family() -> Family {
    over_counts("multinomial", Slot::vector("theta", Domain::Simplex), |counts, theta| {
        Ok(counts.combine(theta, |k, theta| k.xlogy(theta))?.sum())
    })
    .generator(|rng, [theta, trials], counts| draw(rng, theta, trials[0], counts))
    .build()
}

/// A family of counts, given the log probability of the trials in any one order.
pub(super) fn over_counts(
    name: &str,
    slot: Slot,
    log_ordered: fn(&Tensor, &Tensor) -> Result<Expr>,
) -> Multivariate<2> {
    let (variate, parameters) =
        (Slot::vector("variate", Domain::count()), [slot, Slot::scalar("N", Domain::count())]);
    Multivariate::new(
        name,
        variate,
        parameters,
        |[own, _]| Ok(own.shape().to_vec()),
        move |counts, [own, trials]| {
            let orders = (trials.get(0) + 1.0).lgamma() - counts.map(|k| (k + 1.0).lgamma()).sum();
            Ok(counts.sum().eq(trials.get(0)).select(orders + log_ordered(counts, own)?, f64::NEG_INFINITY))
        },
    )
}

/// The `weights` need not sum to 1.
pub(super) fn draw(rng: &mut Rng, weights: &[f64], mut left: f64, counts: &mut [f64]) -> Option<()> {
    for (category, count) in counts.iter_mut().enumerate() {
        let rest: f64 = weights[category..].iter().sum();
        *count =
            if left > 0.0 { binomial::draw(rng, left, (weights[category] / rest).min(1.0))? } else { 0.0 };
        left -= *count;
    }
    Some(())
}

/// Weights in proportion to the exponentials of `logs`.
pub(super) fn weights(logs: &[f64]) -> Vec<f64> {
    let top = logs.iter().copied().fold(f64::MIN, f64::max);
    logs.iter().map(|log| (log - top).exp()).collect()
}
