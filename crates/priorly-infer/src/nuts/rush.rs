//! Brings a chain that is far from the posterior towards it, in the warm-up.
//!
//! NUTS would keep about half of the excess energy at each iteration. A path that stops at its highest point sheds
//! nearly all of it. Only a gain that is beyond chance counts, so this never leads a chain down a funnel.

use super::{Leap, Nuts, Transition};
use crate::chain::Chain;
use crate::coroutines::Lanes;

const MOST_STEPS: u32 = 64;

impl Nuts {
    /// Follows a path for as long as the density rises, and moves the chain there if it rose a long way.
    pub(crate) async fn rush(&mut self, chain: &mut Chain, lanes: &Lanes<'_>) -> Option<Transition> {
        let (mut report, leap, mut best) = (self.begin(chain), Leap::plain(chain.step_size), 0);
        while report.steps < MOST_STEPS {
            let next = 1 + report.steps as usize % 2;
            self.leap([best, next], leap, chain, lanes, &mut report).await;
            if !(self.states[next].energy.is_finite()
                && self.states[next].log_density > self.states[best].log_density)
            {
                break;
            }
            best = next;
        }
        if self.states[best].log_density - chain.log_density <= 4.0 * (chain.natural_spread() + 1.0) {
            return None;
        }
        // What NUTS would accept if a quarter turn took so many steps.
        let acceptance = 1.0 - 1.5 / f64::from(report.steps).powi(2);
        Some(Transition { acceptance, is_divergent: false, energy: self.accept(best, chain), ..report })
    }
}
