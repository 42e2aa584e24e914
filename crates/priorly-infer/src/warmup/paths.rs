//! Decides whether the chains' paths can have a set length, and what it is.

use std::f64::consts::FRAC_PI_2;

use super::Window;
use crate::diagnostics::{mean, variance};

use crate::nuts::{Glide, Metric, Vector};

const FEWEST_DRAWS: usize = 80;
/// More divergences than this share mark a geometry that NUTS should have.
const MOST_DIVERGENT: f64 = 0.02;
/// What judging and writing one number of a draw costs, in the units of `Program::cost`, and the numbers beside the unknowns.
const DRAW_COST: (f64, f64) = (500.0, 7.0);
/// How many times a normal posterior's variance the log density may have. A funnel's has more, and NUTS's long
/// paths are likelier to find its neck and report it.
const MOST_LEVEL_VARIANCE: f64 = 2.5;

/// One coordinate's variance within the windows, and that between their means.
fn spread(windows: &[&Window], coordinate: usize) -> (f64, f64) {
    let of_each = |part: &dyn Fn(&Window) -> f64| windows.iter().map(|own| part(own)).collect::<Vec<_>>();
    let between = variance(&of_each(&|own| own.positions.means[coordinate])).max(0.0);
    (mean(&of_each(&|own| own.positions.squares[coordinate] / own.len() as f64)), between)
}

/// The root mean square of the frequencies, and the virial for each unknown. That has a mean of 1, so it shows
/// by how much these draws happen to be too wide.
fn frequency_and_virial(windows: &[&Window], metric: &Metric) -> (f64, f64) {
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
    let numbers: usize = windows.iter().flat_map(|own| &own.kept).map(|pair| pair.0.len()).sum();
    ((force / virial).sqrt(), virial / numbers as f64)
}

/// Paths that take the widest coordinate through a quarter of its oscillation, after which it has forgotten its start.
pub(super) fn propose(windows: &[&Window], metric: &Metric, nuts_step: f64, step_cost: f64) -> Option<Glide> {
    let variances = metric.marginal_variances();
    let (frequency, virial) = frequency_and_virial(windows, metric);
    let (mut widest, mut typical) = (0.0f64, 0.0);
    for (coordinate, own) in variances.iter().enumerate() {
        let (within, between) = spread(windows, coordinate);
        // A chain's mean takes up about one draw's share of its variance.
        widest = widest.max((within + between) / (own * virial) * (1.0 - 1.0 / windows[0].len() as f64));
        typical += within / (own * virial * variances.len() as f64);
    }
    // A coordinate that is much wider than the metric usually hides a still wider direction.
    let duration = 1.05 * FRAC_PI_2 * widest.sqrt() * (widest / 1.6).max(1.0).powf(0.55);
    let total = |part: fn(&Window) -> usize| windows.iter().map(|own| part(own)).sum::<usize>() as f64;
    let (count, steps) = (total(Window::len), duration / nuts_step);
    let is_known = frequency.is_normal() && duration.is_normal() && count >= FEWEST_DRAWS as f64;
    let levels: Vec<f64> = windows.iter().flat_map(|own| own.log_densities.iter().copied()).collect();
    let is_smooth = total(|own| own.divergences) <= MOST_DIVERGENT * count
        && variance(&levels) <= MOST_LEVEL_VARIANCE * 0.5 * variances.len() as f64 + 1.0;

    // The less of a draw's cost is gradients, the more a rejection wastes. Plainer steps are then worth their
    // number, since they are rejected less in the tails of a posterior that is not normal.
    let path_cost = steps * step_cost;
    let share = path_cost / (path_cost + DRAW_COST.0 * (variances.len() as f64 + DRAW_COST.1));
    let misfit = (12.0 * (typical * frequency * frequency - 1.01)).clamp(0.0, 1.0);
    let (caution, fitted) =
        (0.1 + 0.4 * share * share, frequency * (1.0 - 0.5 * misfit * (1.0 - share * share)));
    (is_known && is_smooth && steps * count <= 2.0 * total(|own| own.steps)).then_some(Glide {
        duration,
        frequency,
        fitted,
        caution,
        nuts_step,
    })
}
