//! One of the categories 1 to K, with probabilities θ.

use rand::RngExt;

use crate::{Domain, Expr, Family, Multivariate, Result, Rng, Slot, Tensor};

pub(super) fn family() -> Family {
    let parameters = [Slot::vector("theta", Domain::Simplex)];
    Multivariate::new(
        "categorical",
        category(),
        parameters,
        |_| Ok(Vec::new()),
        |k, [theta]| Ok(chosen(theta, k)?.ln()),
    )
    .bounds(|[theta]| up_to(theta, 0))
    .generator(|rng, [theta], value| draw(rng, theta.iter().copied(), value))
    .build()
}

pub(super) fn category() -> Slot {
    Slot::scalar("variate", Domain::integers(1, f64::INFINITY))
}

/// From 1 to the length of `vector`, and `extra` more.
pub(super) fn up_to(vector: &Tensor, extra: usize) -> [Tensor; 2] {
    [1.into(), ((vector.shape().last().unwrap_or(&0) + extra) as f64).into()]
}

/// The element of `values` for category `k`. One outside gets the nearest, and the bounds then refuse it.
pub(super) fn chosen(values: &Tensor, k: &Tensor) -> Result<Expr> {
    if values.size() == 0 {
        return Ok(Expr::from(f64::NAN));
    }
    values.look_up(&(k.get(0).min(values.size() as f64).max(1.0) - 1.0))
}

/// Draws a category in proportion to its weight.
pub(super) fn draw(rng: &mut Rng, weights: impl Iterator<Item = f64>, value: &mut [f64]) -> Option<()> {
    value[0] = 1.0 + rng.sample(rand::distr::weighted::WeightedIndex::new(weights).ok()?) as f64;
    Some(())
}
