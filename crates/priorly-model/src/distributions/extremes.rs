//! Forms of densities that keep their digits at extreme arguments.

use std::f64::consts::TAU;

use crate::Expr;

/// From this count or shape on, a density's usual terms cancel to a billionth of their size near its peak.
const LARGE: f64 = 1e5;
/// Beyond this, a square overflows.
const VAST: f64 = 1e150;

/// `careful` where `is_needed`, and `plain` elsewhere. The choice is left out of a vector unless the
/// data decide it, since it would double the work and stop sums from collapsing.
fn where_needed(is_needed: Expr, plain: Expr, careful: impl FnOnce(&Expr) -> Expr) -> Expr {
    match is_needed.sum().number() {
        Some(0.0) => plain,
        None if plain.len() > 1 => plain,
        _ => is_needed.select(careful(&plain), plain),
    }
}

/// A log density that is `plain` but near its peak when `size` is large. There it is `careful`.
pub(super) fn near_peak(size: &Expr, plain: Expr, careful: impl FnOnce() -> Expr) -> Expr {
    where_needed(size.gt(LARGE), plain, |plain| plain.gt(-0.01 * size).select(careful(), plain))
}

/// ln(e^−mean mean^k / k!) for a real `k`, through its deviance if that is large (Loader, 2000).
pub(super) fn log_poisson(k: &Expr, mean: &Expr) -> Expr {
    let excess = (mean - k) / k;
    let stirling = (1.0 / 12.0 - k.square().recip() / 360.0) / k + 0.5 * (TAU * k).ln();
    let is_near = k.gt(1e3).and(excess.abs().lt(0.5));
    is_near.select(k * (excess.ln_1p() - excess) - stirling, k.xlogy(mean) - mean - (k + 1.0).lgamma())
}

/// The same for so many successes and failures, which have these chances.
pub(super) fn log_binomial([successes, failures]: [&Expr; 2], [chance, other]: [&Expr; 2]) -> Expr {
    let trials = successes + failures;
    log_poisson(successes, &(&trials * chance)) + log_poisson(failures, &(&trials * other))
        - log_poisson(&trials, &trials)
}

/// ln(1 + z² / ν).
pub(super) fn log1p_square(z: Expr, nu: &Expr) -> Expr {
    where_needed(z.abs().gt(VAST), (z.square() / nu).ln_1p(), |_| 2.0 * z.abs().ln() - nu.ln())
}
