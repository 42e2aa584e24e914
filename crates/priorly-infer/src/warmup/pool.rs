//! Pools what the chains saw in a window. Only tuning is shared, never positions.

use super::{Moments, Window};
use crate::chain::Chain;
use crate::diagnostics::{mean, median, variance};

/// The variances are kept within these, so that their squares and inverses are finite.
const VARIANCE_LIMITS: (f64, f64) = (1e-60, 1e60);

/// Which chains spent the window where the typical one did. The rest are still on their way, or
/// are in another mode, so their variances would spoil the others' metric.
pub(super) fn in_company(chains: &[&Chain]) -> Vec<bool> {
    let levels: Vec<f64> = chains.iter().map(|chain| mean(&chain.window.log_densities)).collect();
    let spreads: Vec<f64> = chains.iter().map(|chain| variance(&chain.window.log_densities).sqrt()).collect();
    let (typical, reach) = (median(&levels), 4.0 * median(&spreads).max(chains[0].natural_spread()));
    levels
        .iter()
        .zip(&spreads)
        .map(|(level, spread)| (level - typical).abs() <= reach && *spread <= reach)
        .collect()
}

/// Whether a chain's log density rose during the window by more than it would by chance.
pub(super) fn is_climbing(chain: &Chain) -> bool {
    let (early, late) = chain.window.log_densities.split_at(chain.window.len() / 2);
    mean(late) - mean(early) > 3.0 * chain.natural_spread()
}

/// For the worst coordinate, the variance between the chains' means over that within the chains.
pub(crate) fn disagreement(chains: &[&Moments], len: usize) -> f64 {
    let ratio = |i: usize| {
        let means: Vec<f64> = chains.iter().map(|chain| chain.means[i]).collect();
        let within: f64 = chains.iter().map(|chain| chain.squares[i] / len as f64).sum();
        variance(&means) / (within / chains.len() as f64)
    };
    (0..chains[0].means.len()).map(ratio).fold(0.0, f64::max)
}

/// The diagonal inverse mass, √(Var x / Var g), which is exact for independent normals however
/// little of them has been seen (Seyboldt and others, arXiv 2603.18845).
pub(super) fn variances(windows: &[&Window], previous: &[f64]) -> Vec<f64> {
    let count: usize = windows.iter().map(|window| window.len()).sum();
    let estimate = |(i, &previous): (usize, &f64)| {
        let position: f64 = windows.iter().map(|window| window.positions.squares[i]).sum();
        let gradient: f64 = windows.iter().map(|window| window.gradients.squares[i]).sum();
        // Where the gradient never changed, the spread of the draws is all there is to go on.
        let candidates = [(position / gradient).sqrt(), position / count as f64];
        let usable = candidates.into_iter().find(|variance| variance.is_normal());
        usable.unwrap_or(previous).clamp(VARIANCE_LIMITS.0, VARIANCE_LIMITS.1)
    };
    previous.iter().enumerate().map(estimate).collect()
}
