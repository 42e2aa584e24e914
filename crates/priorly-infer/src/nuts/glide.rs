//! Hamiltonian Monte Carlo along a path whose length is set in advance (Neal, 2011).
//!
//! NUTS must go on to a U-turn to learn where a quarter turn was. Where the warm-up can tell, a path that
//! ends there gives as good a draw for a fraction of the gradients.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::{Leap, Nuts, Transition};
use crate::chain::Chain;
use crate::coroutines::Lanes;

/// A step turns through at most this angle. Beyond a quarter turn, its kicks grow fast.
const WIDEST_ANGLE: f64 = 1.9;
/// Each path's length varies by at least this share, so that none keeps time with an oscillation.
const LEAST_JITTER: f64 = 0.15;
/// The angle of the shortest of longer paths. Between them, they leave the typical coordinate at any phase.
const SHORTEST_ANGLE: f64 = 1.55;

/// What the warm-up has learnt of the posterior's oscillations.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Glide {
    /// The mean length of a path, in time.
    pub duration: f64,
    /// The typical frequency, and the one that the steps follow exactly.
    pub frequency: f64,
    pub fitted: f64,
    /// What share of NUTS's rejections it aims at.
    pub caution: f64,
    /// The step size with which NUTS would take over.
    pub nuts_step: f64,
}

impl Glide {
    pub(crate) fn longest_step(&self) -> f64 {
        WIDEST_ANGLE / self.frequency
    }
}

impl Nuts {
    pub(super) async fn glide(
        &mut self,
        glide: Glide,
        chain: &mut Chain,
        lanes: &Lanes<'_>,
        most_depth: u32,
    ) -> Transition {
        let mut report = self.begin(chain);
        let jitter = (LEAST_JITTER * glide.duration).max(glide.duration - SHORTEST_ANGLE / glide.frequency);
        let time = glide.duration + jitter * chain.rng.random_range(-1.0..1.0);
        let steps = (time / chain.step_size).ceil();
        let leap = Leap::fitted(time / steps, glide.fitted);
        let (mut end, mut error) = (0, Some(0.0));
        while error.is_some() && report.steps < (steps as u32).min((1 << most_depth) - 1) {
            let from = std::mem::replace(&mut end, 1 + report.steps as usize % 2);
            error = self.leap([from, end], leap, chain, lanes, &mut report).await;
        }
        report.acceptance = error.map_or(0.0, |own| (-own).min(0.0).exp());
        if chain.rng.random::<f64>() < report.acceptance {
            report.energy = self.accept(end, chain);
        }
        report
    }
}
