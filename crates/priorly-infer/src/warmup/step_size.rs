//! Tunes a step size towards a mean acceptance rate, by stochastic approximation.
//!
//! The gain falls only when the error changes sign (Kesten, 1958), so a step size that is far off
//! travels quickly and one that is near settles.

use serde::{Deserialize, Serialize};

/// The bounds keep a flat density, or one that accepts nothing, from taking the step to infinity or 0.
const LOG_LIMITS: (f64, f64) = (-200.0, 20.0);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StepTuner {
    target: f64,
    log_step: f64,
    most_log_step: f64,
    last_error: f64,
    reversals: f64,
    /// The steps since it began to settle, weighted towards the later ones.
    weighted_sum: f64,
    total_weight: f64,
}

impl StepTuner {
    /// Starts from `step`, which is already near the mark if `is_near`, and never goes beyond `most`.
    pub(crate) fn new(step: f64, most: f64, target: f64, is_near: bool) -> StepTuner {
        let reversals = if is_near { 6.0 } else { 0.0 };
        StepTuner {
            target,
            log_step: step.ln(),
            most_log_step: most.ln().min(LOG_LIMITS.1),
            last_error: 0.0,
            reversals,
            weighted_sum: 0.0,
            total_weight: 0.0,
        }
    }

    /// The next step size to try, given how the last one did.
    pub(crate) fn update(&mut self, acceptance: f64) -> f64 {
        let error = acceptance - self.target;
        self.reversals += f64::from(error * self.last_error < 0.0);
        self.last_error = error;
        // Near the target, a rejection rate goes with about the square of the step size.
        let change = match self.reversals {
            0.0 => {
                (0.5 * ((1.0 - self.target) / (1.0 - acceptance)).ln()).clamp(-1.0, 0.7)
                    - f64::from(acceptance < 0.01)
            }
            reversals => (error / (1.0 - self.target) * 0.5 / (1.0 + reversals)).max(-0.7),
        };
        self.log_step = (self.log_step + change).min(self.most_log_step).max(LOG_LIMITS.0);
        self.weighted_sum += self.reversals * self.log_step;
        self.total_weight += self.reversals;
        self.log_step.exp()
    }

    /// The step size to keep.
    pub(crate) fn settled(&self) -> f64 {
        if self.total_weight > 0.0 { self.weighted_sum / self.total_weight } else { self.log_step }.exp()
    }
}
