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

/// A path with a greater error in energy is tried again, with so many times the steps.
const UNSTABLE_ERROR: f64 = 3.0;
const FINER: f64 = 4.0;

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

/// The chance that a path with this error in energy is rejected and tried again.
fn chance_of_retry(error: f64) -> f64 {
    if error > UNSTABLE_ERROR { -(-error).exp_m1() } else { 0.0 }
}

impl Nuts {
    /// Follows a path from the slot `start`, in the two slots after it. Returns its last one, and its error in
    /// energy, which is infinite if it diverges.
    #[inline]
    async fn follow(
        &mut self,
        start: usize,
        (steps, leap): (u32, Leap),
        chain: &mut Chain,
        lanes: &Lanes<'_>,
        report: &mut Transition,
    ) -> (usize, f64) {
        let (mut end, mut error) = (start, 0.0);
        for step in 0..steps as usize {
            let from = std::mem::replace(&mut end, start + 1 + step % 2);
            match self.leap([from, end], leap, chain, lanes, report).await {
                Some(own) => error = own,
                None => return (end, f64::INFINITY),
            }
        }
        (end, error)
    }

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
        let (steps, most) = ((time / chain.step_size).ceil(), f64::from((1 << most_depth) - 1));
        let path = |steps: f64, time: f64| (steps.min(most) as u32, Leap::fitted(time / steps, glide.fitted));
        let (end, error) = self.follow(0, path(steps, time), chain, lanes, &mut report).await;
        report.acceptance = (-error).min(0.0).exp();
        if chain.rng.random::<f64>() < report.acceptance {
            report.energy = self.accept(end, chain);
        } else if error > UNSTABLE_ERROR && (FINER + 2.0) * steps <= most {
            // Delayed rejection (Modi, Barnett and Carpenter, 2023): finer steps reach where the posterior is
            // too narrow for the usual ones. The move counts only if the way back would be tried again too.
            report.is_divergent = false;
            let (end, fine) = self.follow(0, path(FINER * steps, time), chain, lanes, &mut report).await;
            let least = chain.rng.random::<f64>() * chance_of_retry(error) * fine.exp();
            if least < 1.0 {
                let mut back = Transition { energy: self.states[end].energy, ..Transition::default() };
                let (_, coarse) = self.follow(end, path(steps, -time), chain, lanes, &mut back).await;
                report.steps += back.steps;
                if least < chance_of_retry(coarse) {
                    report.energy = self.accept(end, chain);
                }
            }
        }
        report
    }
}
