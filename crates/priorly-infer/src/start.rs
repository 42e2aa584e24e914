//! Gives each chain its own dispersed starting point.

use std::sync::Arc;

use priorly_model::{Error, Model};
use rand::RngExt;

use crate::chain::Chain;
use crate::coroutines::Lanes;
use crate::error::InferError;
use crate::nuts::Metric;
use crate::streams::Stream;
use crate::team::Team;

/// Each unconstrained number is drawn within a radius of 0: Stan's at first, and then narrower and
/// wider ones, for densities that overflow and for supports that lie elsewhere.
const RADII: [(f64, usize); 6] = [(2.0, 60), (0.5, 20), (0.05, 10), (10.0, 50), (100.0, 50), (1000.0, 10)];

/// Starts every chain, or says why one can't be.
pub(crate) fn start_all(team: &mut Team<'_>, model: &Model, seed: u64) -> Result<(), InferError> {
    team.each(async |member, lanes| find_start(&mut member.chain, lanes, seed).await)?;
    let lost = team.chains().into_iter().find(|chain| !chain.log_density.is_finite());
    lost.map_or(Ok(()), |lost| Err(explain_failure(model, lost).into()))
}

/// Leaves the chain at a point where the density and its gradient are finite, or else at its first try.
async fn find_start(chain: &mut Chain, lanes: &Lanes<'_>, seed: u64) {
    // Chains start in mirrored pairs, so that they can't all begin on one side of a symmetry.
    let (mut rng, sign) =
        (Stream::Start(chain.index / 2).rng(seed), if chain.index.is_multiple_of(2) { 1.0 } else { -1.0 });
    let mut first_try = None;
    for radius in RADII.iter().flat_map(|&(radius, tries)| std::iter::repeat_n(radius, tries)) {
        chain.position.fill_with(|| sign * rng.random_range(-radius..radius));
        first_try.get_or_insert_with(|| chain.position.clone());
        let reading = lanes.evaluate(&chain.position, &mut chain.gradient).await;
        if reading.log_density.is_finite() && chain.gradient.iter().all(|slope| slope.is_finite()) {
            chain.log_density = reading.log_density;
            // A steep slope is the only hint of a small scale that one point gives.
            let variances: Vec<f64> = chain.gradient.iter().map(|slope| 1.0 / slope.abs().max(1.0)).collect();
            chain.metric = Arc::new(Metric::diagonal(&variances));
            return;
        }
    }
    chain.position = first_try.expect("there was a try");
}

/// Why a chain found no start.
fn explain_failure(model: &Model, chain: &Chain) -> Error {
    let tries: usize = RADII.iter().map(|entry| entry.1).sum();
    let fault = model
        .find_fault(&chain.position)
        .unwrap_or_else(|| Error::new("the log density or its gradient is not finite"));
    fault.reworded(|message| format!("no starting point was found in {tries} tries; at the first, {message}"))
}
