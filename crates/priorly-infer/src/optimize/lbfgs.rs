//! Climbs a density by limited-memory BFGS (Liu and Nocedal, 1989), as a coroutine.

use std::collections::VecDeque;

use crate::chain::Chain;
use crate::coroutines::Lanes;
use crate::slices::dot;

const MEMORY: usize = 12;
const MOST_ITERATIONS: usize = 3000;
const MOST_TRIALS: usize = 60;
/// Wolfe's conditions: the share of the promised rise that a step must give, and of the slope that may be left.
const ENOUGH_RISE: f64 = 1e-4;
const SLOPE_LEFT: f64 = 0.9;
/// It stops when the rise that is left is about this. Newton's method then finishes the job.
const SETTLED: f64 = 1e-10;

/// A past step, the fall in the gradient over it, and their product.
struct Memory {
    step: Vec<f64>,
    fall: Vec<f64>,
    curvature: f64,
}

/// The gradient times the inverse curvature that the memories imply, by the two-loop recursion.
fn direction(gradient: &[f64], memories: &VecDeque<Memory>) -> Vec<f64> {
    let add = |to: &mut [f64], factor: f64, terms: &[f64]| {
        to.iter_mut().zip(terms).for_each(|(to, term)| *to += factor * term)
    };
    let (mut direction, mut shares) = (gradient.to_vec(), Vec::new());
    for Memory { step, fall, curvature } in memories.iter().rev() {
        let share = dot(step, &direction) / curvature;
        add(&mut direction, -share, fall);
        shares.push(share);
    }
    let first_scale = || dot(gradient, gradient).sqrt().max(1.0).recip();
    let scale = memories.back().map_or_else(first_scale, |last| last.curvature / dot(&last.fall, &last.fall));
    direction.iter_mut().for_each(|x| *x *= scale);
    for (Memory { step, fall, curvature }, share) in memories.iter().zip(shares.iter().rev()) {
        let correction = share - dot(fall, &direction) / curvature;
        add(&mut direction, correction, step);
    }
    direction
}

/// Moves the chain along `direction` by doubling and halving until Wolfe's conditions hold, or else
/// to the best point that rose enough. Returns whether it moved.
async fn search_line(chain: &mut Chain, lanes: &Lanes<'_>, direction: &[f64]) -> bool {
    let (start, height, slope) = (chain.position.clone(), chain.log_density, dot(&chain.gradient, direction));
    let (mut point, mut gradient) = (start.clone(), chain.gradient.clone());
    let (mut length, mut too_short, mut too_long) = (1.0, 0.0, f64::INFINITY);
    for _ in 0..MOST_TRIALS {
        point
            .iter_mut()
            .zip(start.iter().zip(direction))
            .for_each(|(x, (start, along))| *x = start + length * along);
        let log_density = lanes.evaluate(&point, &mut gradient).await.log_density;
        let slope_left = dot(&gradient, direction);
        if log_density > height + ENOUGH_RISE * length * slope && slope_left.is_finite() {
            chain.position.copy_from_slice(&point);
            chain.gradient.copy_from_slice(&gradient);
            chain.log_density = log_density;
            if slope_left <= SLOPE_LEFT * slope {
                break;
            }
            too_short = length;
        } else {
            too_long = length;
        }
        length = if too_long.is_finite() {
            too_short + (too_long - too_short) * if too_short > 0.0 { 0.5 } else { 0.25 }
        } else {
            4.0 * length
        };
    }
    chain.log_density > height
}

/// Leaves the chain as high as it can get.
pub(super) async fn climb(chain: &mut Chain, lanes: &Lanes<'_>) {
    let mut memories = VecDeque::new();
    for _ in 0..MOST_ITERATIONS {
        let (from, gradient) = (chain.position.clone(), chain.gradient.clone());
        let direction = direction(&gradient, &memories);
        let is_settled = !memories.is_empty() && dot(&gradient, &direction) < SETTLED;
        if is_settled || !search_line(chain, lanes, &direction).await {
            return;
        }
        let step: Vec<f64> = chain.position.iter().zip(from.iter()).map(|(to, from)| to - from).collect();
        let fall: Vec<f64> =
            gradient.iter().zip(chain.gradient.iter()).map(|(before, after)| before - after).collect();
        let curvature = dot(&step, &fall);
        if curvature > 0.0 {
            memories.drain(..memories.len().saturating_sub(MEMORY - 1));
            memories.push_back(Memory { step, fall, curvature });
        }
    }
}
