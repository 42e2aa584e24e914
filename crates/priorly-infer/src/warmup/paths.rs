//! Decides whether the chains' paths can have a set length, and what it is.

use std::f64::consts::FRAC_PI_2;

use super::Window;
use crate::diagnostics::{mean, variance};

use crate::nuts::{Glide, Metric, Vector};

const FEWEST_DRAWS: usize = 80;
/// More divergences than this share mark a geometry that NUTS should have.
const MOST_DIVERGENT: f64 = 0.02;
/// What judging and writing one number of a draw costs, in the units of `Program::cost`, and the numbers beside the unknowns.
const DRAW_COST: (f64, f64) = (900.0, 7.0);

/// Each coordinate's variance over the draws of all the windows.
fn spreads(windows: &[&Window]) -> impl Iterator<Item = f64> {
    (0..windows[0].positions.means.len()).map(|i| {
        let of_each =
            |part: fn(&Window, usize) -> f64| windows.iter().map(|own| part(own, i)).collect::<Vec<_>>();
        let between = variance(&of_each(|own, i| own.positions.means[i]));
        mean(&of_each(|own, i| own.positions.squares[i] / own.len() as f64)) + between.max(0.0)
    })
}

/// The root mean square of the frequencies. The divisor has the number of unknowns as its mean, and shares the noise.
fn frequency(windows: &[&Window], metric: &Metric) -> f64 {
    let (mut force, mut virial) = (0.0, 0.0);
    for window in windows {
        for (position, gradient) in &window.kept {
            let pull: Vector =
                gradient.iter().zip(&window.gradients.means).map(|(own, mean)| own - mean).collect();
            let places = position.iter().zip(&window.positions.means);
            force += metric.squared_norm(&pull);
            virial += places.zip(pull.iter()).map(|((own, mean), pull)| (mean - own) * pull).sum::<f64>();
        }
    }
    (force / virial).sqrt()
}

/// Paths that take the widest coordinate through a quarter of its oscillation, after which it has forgotten its start.
pub(super) fn propose(windows: &[&Window], metric: &Metric, nuts_step: f64, step_cost: f64) -> Option<Glide> {
    let variances = metric.marginal_variances();
    let widest = spreads(windows).zip(&variances).map(|(spread, own)| spread / own).fold(0.0, f64::max);
    // For a normal, the power would be a half. A wide coordinate usually hides a still wider direction.
    let (duration, frequency) =
        (FRAC_PI_2 * widest.sqrt().max(widest.powf(0.65)), frequency(windows, metric));
    let total = |part: fn(&Window) -> usize| windows.iter().map(|own| part(own)).sum::<usize>() as f64;
    let (count, steps) = (total(Window::len), duration / nuts_step);
    let is_known = frequency.is_normal() && duration.is_normal() && count >= FEWEST_DRAWS as f64;
    let is_smooth = total(|own| own.divergences) <= MOST_DIVERGENT * count;
    // A rejection wastes a whole draw, so the less of its cost is gradients, the fewer are allowed.
    let path_cost = steps * step_cost;
    let caution = 0.1 + 0.35 * path_cost / (path_cost + DRAW_COST.0 * (variances.len() as f64 + DRAW_COST.1));
    (is_known && is_smooth && steps * count <= 2.0 * total(|own| own.steps)).then_some(Glide {
        duration,
        frequency,
        caution,
        nuts_step,
    })
}
