//! Gives each chain its own dispersed starting point.

use std::sync::Arc;

use priorly_graph::{Evaluator, Program, Rng};
use priorly_model::{Error, Model, Place, Tensor};
use rand::RngExt;

use crate::chain::Chain;
use crate::coroutines::Lanes;
use crate::error::InferError;
use crate::nuts::Metric;
use crate::steps::{Mover, Plan, find};
use crate::streams::Stream;
use crate::team::{Member, Team};

/// Each unconstrained number is drawn within a radius of 0: Stan's at first, and then narrower and
/// wider ones, for densities that overflow and for supports that lie elsewhere.
const RADII: [(f64, usize); 6] = [(2.0, 60), (0.5, 20), (0.05, 10), (10.0, 50), (100.0, 50), (1000.0, 10)];

/// Starts every chain where the density and its gradient are finite, or says why one can't be.
pub(crate) fn start_all(team: &mut Team<'_>, given: &[Values], seed: u64) -> Result<(), InferError> {
    let (plan, monitor) = (team.plan, team.monitor);
    let starts = Starts::new(plan, given, seed);
    for (name, _) in given.iter().flatten() {
        find(&starts.places, name, "an initial value")?;
    }
    let is_lost = |member: &Member| !member.chain.log_density.is_finite();
    team.each_group(|group| {
        let mut rngs: Vec<Rng> = group.members.iter().map(|member| starts.rng(member.chain.index)).collect();
        for (tries, radius) in radii().enumerate() {
            for (member, rng) in group.members.iter_mut().zip(&mut rngs).filter(|pair| is_lost(pair.0)) {
                let point = starts.draw(member.chain.index, radius, rng)?;
                member.chain.position =
                    plan.whole.coordinates().map(|coordinate| point[coordinate]).collect();
                member.chain.point = (!plan.blocks.is_empty()).then_some(point);
            }
            // Among many labels chosen at random, some are sure to be impossible if any can be.
            for block in (0..plan.blocks.len()).filter(|_| tries > 0) {
                if matches!(group.members[0].movers[block], Mover::Gibbs(_)) {
                    group.advance(block, is_lost, None, monitor)?;
                }
            }
            let (lanes, lost) = (&group.lanes, group.members.iter_mut().filter(|own| is_lost(own)));
            lanes.drive(lost.map(|member| try_start(&mut member.chain, lanes)), monitor)?;
            if !group.members.iter().any(is_lost) {
                break;
            }
        }
        Ok(())
    })?;
    let Some(lost) = team.members().find(|own| is_lost(own)).map(|own| own.chain.index) else {
        return Ok(());
    };
    Err(explain_failure(&plan.model, &starts.draw(lost, RADII[0].0, &mut starts.rng(lost))?).into())
}

/// Some of the points that are tried as starts, at every radius.
pub(crate) fn first_tries(plan: &Plan<'_>, seed: u64) -> Result<Vec<Vec<f64>>, InferError> {
    let starts = Starts::new(plan, &[], seed);
    let mut rng = starts.rng(0);
    radii().step_by(8).map(|radius| starts.draw(0, radius, &mut rng)).collect()
}

fn radii() -> impl Iterator<Item = f64> {
    RADII.iter().flat_map(|&(radius, tries)| std::iter::repeat_n(radius, tries))
}

/// Some unknowns' values, by name.
type Values = Vec<(String, Tensor)>;

struct Starts<'a> {
    model: &'a Model,
    given: &'a [Values],
    places: Vec<Place>,
    /// The unknowns that a point holds on their own scale, and the program that puts them there.
    untransformed: Option<(&'a [usize], Arc<Program>)>,
    seed: u64,
}

impl<'a> Starts<'a> {
    fn new(plan: &'a Plan<'_>, given: &'a [Values], seed: u64) -> Self {
        let own = plan.untransformed.as_slice();
        let untransformed = (!own.is_empty()).then(|| (own, Arc::new(plan.original.values())));
        Starts { model: plan.original, given, places: plan.original.places(), untransformed, seed }
    }

    /// Chains start in mirrored pairs, so that they can't all begin on one side of a symmetry.
    fn rng(&self, chain: usize) -> Rng {
        Stream::Start(chain / 2).rng(self.seed)
    }

    fn draw(&self, chain: usize, radius: f64, rng: &mut Rng) -> Result<Vec<f64>, InferError> {
        let mut draw = |limits: Option<(f64, f64)>| match (limits, chain.is_multiple_of(2)) {
            (None, is_first) => rng.random_range(-radius..radius) * if is_first { 1.0 } else { -1.0 },
            (Some((low, high)), true) => low + rng.random_range(0..=(high - low) as u64) as f64,
            (Some((low, high)), false) => high - rng.random_range(0..=(high - low) as u64) as f64,
        };
        let limits = self.places.iter().flat_map(|place| place.coordinates.clone().map(|_| place.limits));
        let mut point: Vec<f64> = limits.map(&mut draw).collect();
        if let Some(given) = self.given.iter().cycle().nth(chain) {
            self.model
                .put_values(&mut point, |name| given.iter().find(|own| own.0 == name).map(|own| &own.1))?;
        }
        let Some((untransformed, values)) = &self.untransformed else { return Ok(point) };
        let mut values = Evaluator::new(values.clone(), 1);
        values.set_point(0, &point);
        values.run()?;
        let part = |(position, place): (usize, &Place)| match untransformed.contains(&position) {
            true => values.output(position, 0).collect(),
            false => point[place.coordinates.clone()].to_vec(),
        };
        Ok(self.places.iter().enumerate().flat_map(part).collect())
    }
}

async fn try_start(chain: &mut Chain, lanes: &Lanes<'_>) {
    chain.refresh(lanes).await;
    if !chain.gradient.iter().all(|slope| slope.is_finite()) {
        chain.log_density = f64::NEG_INFINITY;
    }
    // A steep slope is the only hint of a small scale that one point gives.
    let variances: Vec<f64> = chain.gradient.iter().map(|slope| 1.0 / slope.abs().max(1.0)).collect();
    chain.metric = Arc::new(Metric::diagonal(&variances));
}

/// Why a chain found no start.
fn explain_failure(model: &Model, first_try: &[f64]) -> Error {
    let tries = radii().count();
    let fault = model
        .find_fault(first_try)
        .unwrap_or_else(|| Error::new("the log density or its gradient is not finite"));
    fault.reworded(|message| format!("no starting point was found in {tries} tries; at the first, {message}"))
}
