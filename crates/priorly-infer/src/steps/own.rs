//! Steps that users write.

use std::sync::Arc;

use priorly_graph::{Evaluator, Failure, Program, Rng};
use priorly_model::{Density, DensityEvaluator, Place};
use rand::RngExt;

use super::plan::find;

/// A way to move some unknowns that leaves the posterior as it is.
pub trait Step: Send + 'static {
    /// Moves them once, by [`State::propose`] or [`State::set`]. An error ends the run.
    fn step(&mut self, state: &mut State<'_>, rng: &mut Rng) -> Result<(), Failure>;
}

/// One chain, as a [`Step`] sees it. Values are on their own scale, so there are no Jacobians to think of.
pub struct State<'a> {
    point: &'a mut [f64],
    places: &'a [Place],
    block: &'a [usize],
    others: &'a Evaluator,
    density: &'a Density,
    evaluator: &'a mut DensityEvaluator,
    log_density: Option<f64>,
    is_warming_up: bool,
}

impl State<'_> {
    /// The elements of any unknown, in row-major order.
    pub fn get(&self, name: &str) -> Result<Vec<f64>, Failure> {
        let position = find(self.places, name, "a step")?;
        Ok(match self.block.contains(&position) {
            true => self.point[self.places[position].coordinates.clone()].to_vec(),
            false => self.others.output(position, 0).collect(),
        })
    }

    /// Moves one of the step's unknowns with no correction, as to a draw from its conditional distribution.
    pub fn set(&mut self, name: &str, values: impl AsRef<[f64]>) -> Result<(), Failure> {
        let (position, values) = (find(self.places, name, "a step")?, values.as_ref());
        let own = &mut self.point[self.places[position].coordinates.clone()];
        if !self.block.contains(&position) {
            return Err(format!("a step sets `{name}`, which was not given to it").into());
        }
        if own.len() != values.len() {
            return Err(
                format!("a step gives `{name}` {} values, but it has {}", values.len(), own.len()).into()
            );
        }
        own.copy_from_slice(values);
        self.log_density = None;
        Ok(())
    }

    /// Makes these changes, or none, by the rule of Metropolis and Hastings, and says whether it did.
    /// `log_ratio` is ln q(old | new) − ln q(new | old), which is 0 for a symmetric proposal.
    pub fn propose<'n>(
        &mut self,
        changes: impl IntoIterator<Item = (&'n str, impl AsRef<[f64]>)>,
        log_ratio: f64,
        rng: &mut Rng,
    ) -> Result<bool, Failure> {
        let (before, mut old) = (self.log_density()?, Vec::new());
        self.density.copy_own(self.point, &mut old);
        changes.into_iter().try_for_each(|(name, values)| self.set(name, values))?;
        let is_accepted = rng.random::<f64>().ln() < self.log_density()? - before + log_ratio;
        if !is_accepted {
            self.density
                .coordinates()
                .zip(old)
                .for_each(|(coordinate, value)| self.point[coordinate] = value);
            self.log_density = Some(before);
        }
        Ok(is_accepted)
    }

    /// The log density, but for terms that hold none of the step's unknowns. It is −∞ outside their bounds.
    pub fn log_density(&mut self) -> Result<f64, Failure> {
        if let Some(known) = self.log_density {
            return Ok(known);
        }
        let is_finite = self.density.coordinates().all(|coordinate| self.point[coordinate].is_finite());
        let reading = self.density.read_at(self.evaluator, self.point, &mut [])?;
        Ok(*self.log_density.insert(if is_finite { reading.log_density } else { f64::NEG_INFINITY }))
    }

    /// Whether the draws are still being discarded, so that the step may tune itself.
    pub fn is_warming_up(&self) -> bool {
        self.is_warming_up
    }
}

pub(crate) struct Own {
    step: Box<dyn Step>,
    places: Arc<[Place]>,
    block: Vec<usize>,
    /// Of [`Model::values`](priorly_model::Model::values).
    values: Evaluator,
    evaluator: Option<DensityEvaluator>,
}

impl Own {
    pub(super) fn new(
        step: Box<dyn Step>,
        places: Arc<[Place]>,
        block: Vec<usize>,
        values: Arc<Program>,
    ) -> Own {
        Own { step, places, block, values: Evaluator::new(values, 1), evaluator: None }
    }

    pub(super) fn advance(
        &mut self,
        point: &mut [f64],
        rng: &mut Rng,
        density: &Density,
        is_warming_up: bool,
    ) -> Result<(), Failure> {
        self.values.set_point(0, point);
        self.values.run()?;
        let Own { places, block, values: others, .. } = self;
        let evaluator = self.evaluator.get_or_insert_with(|| density.evaluator(1));
        let mut state =
            State { point, places, block, others, density, evaluator, log_density: None, is_warming_up };
        self.step.step(&mut state, rng)?;
        if state.log_density()?.is_finite() {
            return Ok(());
        }
        let describe = |&own: &usize| {
            let values = &state.point[places[own].coordinates.clone()];
            format!("`{}` at {:?}", places[own].name, &values[..values.len().min(10)])
        };
        let place = block.iter().map(describe).collect::<Vec<_>>().join(" and ");
        Err(format!("a step left {place}, where the density is 0").into())
    }
}
