//! The programs that are compiled from a model: its density, and the values reported with each draw.

use std::sync::Arc;

use priorly_graph::{Evaluator, Expr, Failure, Program, Range, Substitution, is_random};

use crate::error::Origin;
use crate::model::{Model, Output, Stage, Unknown};
use crate::tensor::element_name;

/// What a reported variable is to the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An unknown. A fit is trusted only if all of these have converged.
    Parameter,
    /// An element of an unknown that its constraint decides, such as a zero of a Cholesky factor.
    Fixed,
    /// A function of the unknowns.
    Derived,
    /// A generated quantity, which may be random.
    Generated,
}

/// One number that is reported with each draw.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// Its name, such as `z[1,2]`.
    pub name: String,
    /// What it is to the model.
    pub role: Role,
}

/// A check that can fail at run time.
#[derive(Clone, Debug)]
pub struct Rejection {
    /// Where it stands.
    pub origin: Origin,
    /// What it requires.
    pub requirement: String,
}

/// A model's log density on the unconstrained scale, with every constant and the Jacobian.
pub struct Density {
    program: Arc<Program>,
    /// How many outputs hold the gradient.
    gradients: usize,
    dimension: usize,
    rejections: Vec<Rejection>,
}

/// The values reported with each draw, as a function of the unconstrained point.
pub struct Outputs {
    program: Arc<Program>,
    variables: usize,
    columns: Vec<Column>,
    rejections: Vec<Rejection>,
}

impl Model {
    /// The number of unconstrained numbers in a point.
    pub fn dimension(&self) -> usize {
        self.unknowns.iter().map(|unknown| unknown.free.len()).sum()
    }

    pub(crate) fn free(&self) -> Vec<Expr> {
        self.unknowns.iter().map(|unknown| unknown.free.clone()).collect()
    }

    /// Extends `substitution` so that it writes each unknown in terms of the unconstrained point.
    pub(crate) fn constraining(&self, mut substitution: Substitution) -> Substitution {
        for unknown in &self.unknowns {
            let value = substitution.apply(&unknown.value);
            substitution.bind(&unknown.symbol, value);
        }
        substitution
    }

    /// The number, from 1, of the first check of `stage` that fails, or 0; and what each number means.
    fn first_failure(&self, stage: Stage) -> (Expr, Vec<Rejection>) {
        let is_run = |implied: bool| stage == Stage::Generated || !implied;
        let checks: Vec<_> = self
            .checks
            .iter()
            .filter(|check| check.stage == stage && is_run(check.condition.is_implied))
            .collect();
        let first = checks.iter().enumerate().rev().fold(Expr::from(0.0), |later, (index, check)| {
            check.failures().select((index + 1) as f64, later)
        });
        let describe = checks
            .iter()
            .map(|check| Rejection { origin: check.origin.clone(), requirement: check.describe() });
        (first, describe.collect())
    }

    /// Compiles the log density and its gradient.
    pub fn density(&self) -> Density {
        self.compile_density(self.unknowns.len(), |free, total, failure| {
            Program::with_gradient(free, &total, &[failure])
        })
    }

    /// Compiles the log density alone, which costs about half as much. Its gradients are empty.
    pub fn density_without_gradient(&self) -> Density {
        self.compile_density(0, |free, total, failure| Program::optimised(free, &[total, failure]))
    }

    fn compile_density(
        &self,
        gradients: usize,
        compile: impl FnOnce(&[Expr], Expr, Expr) -> Program,
    ) -> Density {
        let mut substitution = self.constraining(Substitution::default());
        let total = self.unknowns.iter().fold(self.total(), |total, unknown| total + &unknown.log_jacobian);
        let (failure, rejections) = self.first_failure(Stage::Density);
        let program = compile(&self.free(), substitution.apply(&total), substitution.apply(&failure));
        Density { program: Arc::new(program), gradients, dimension: self.dimension(), rejections }
    }

    /// For each of the outputs' columns, whether its variable holds a random draw.
    pub fn random_columns(&self) -> Vec<bool> {
        let flags =
            |output: &Output| vec![is_random(std::slice::from_ref(&output.value)); output.value.len()];
        self.outputs.iter().flat_map(flags).collect()
    }

    /// Compiles the values reported with each draw.
    pub fn outputs(&self) -> Outputs {
        let mut substitution = self.constraining(Substitution::default());
        let (failure, rejections) = self.first_failure(Stage::Generated);
        let (mut values, mut columns) = (Vec::new(), Vec::new());
        for output in &self.outputs {
            let value = if output.role == Role::Generated {
                failure.select(f64::NAN, &output.value)
            } else {
                output.value.clone()
            };
            values.push(substitution.apply(&value));
            let unknown = self.unknowns.iter().find(|unknown| unknown.name == output.name);
            columns.extend((0..output.value.len()).map(|position| {
                let is_fixed = unknown.is_some_and(|own| {
                    own.domain.fixes(&own.item, position % own.item.iter().product::<usize>())
                });
                Column {
                    name: element_name(&output.name, &output.shape, position),
                    role: if is_fixed { Role::Fixed } else { output.role },
                }
            }));
        }
        values.push(substitution.apply(&failure));
        Outputs {
            program: Arc::new(Program::new(&self.free(), &values)),
            variables: self.outputs.len(),
            columns,
            rejections,
        }
    }

    /// The unknown to which one unconstrained number belongs, and its position among that unknown's.
    fn owner(&self, mut coordinate: usize) -> (&Unknown, usize) {
        for unknown in &self.unknowns {
            match coordinate.checked_sub(unknown.free.len()) {
                Some(later) => coordinate = later,
                None => return (unknown, coordinate),
            }
        }
        panic!("the model has only {} coordinates", self.dimension())
    }

    /// The variable to which one unconstrained number belongs, and the element too where there is one for each.
    pub fn coordinate_name(&self, coordinate: usize) -> String {
        match self.owner(coordinate) {
            (unknown, _) if unknown.domain.rank() > 0 || unknown.item.len() > 1 => unknown.name.clone(),
            (unknown, position) => element_name(&unknown.name, &unknown.shape(), position),
        }
    }

    /// Whether one unconstrained number belongs to an unknown that has a bound.
    pub fn is_constrained(&self, coordinate: usize) -> bool {
        let Range { low, high } = self.owner(coordinate).0.domain.reach();
        low > f64::MIN || high < f64::MAX
    }
}

/// Reads the number that [`Model::first_failure`] computes.
fn rejected_by(evaluator: &Evaluator, output: usize, lane: usize) -> Option<usize> {
    evaluator.output(output, lane).next().and_then(|number| (number as usize).checked_sub(1))
}

impl Density {
    /// The number of unconstrained numbers in a point.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// The compiled program, for its counted cost and its size.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The checks that can reject a point.
    pub fn rejections(&self) -> &[Rejection] {
        &self.rejections
    }

    /// The log density and its gradient at one point.
    pub fn at(&self, point: &[f64]) -> Result<(f64, Vec<f64>), Failure> {
        let (mut evaluator, mut gradient) = (self.evaluator(1), vec![0.0; self.dimension]);
        evaluator.set_point(0, point);
        evaluator.run()?;
        Ok((evaluator.read(0, &mut gradient).log_density, gradient))
    }

    /// Working memory for evaluating `lanes` points at once: 1, 2, 4 or 8.
    pub fn evaluator(&self, lanes: usize) -> DensityEvaluator {
        DensityEvaluator { evaluator: Evaluator::new(self.program.clone(), lanes), gradients: self.gradients }
    }
}

/// Evaluates a [`Density`] at several points at once.
pub struct DensityEvaluator {
    evaluator: Evaluator,
    /// How many outputs hold the gradient.
    gradients: usize,
}

/// The density at one point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    /// The log density. It is −∞ wherever the point is rejected or the value is not finite.
    pub log_density: f64,
    /// What the statements sum to, which may be +∞ or NaN.
    pub total: f64,
    /// Which of [`Density::rejections`] rejected the point.
    pub rejected_by: Option<usize>,
}

impl DensityEvaluator {
    /// How many points it serves at once.
    pub fn lanes(&self) -> usize {
        self.evaluator.lanes()
    }

    /// Gives a lane its point.
    pub fn set_point(&mut self, lane: usize, point: &[f64]) {
        self.evaluator.set_point(lane, point);
    }

    /// Evaluates every lane.
    pub fn run(&mut self) -> Result<(), Failure> {
        self.evaluator.run()
    }

    /// A lane's density. Its gradient is written to `gradient`.
    pub fn read(&self, lane: usize, gradient: &mut [f64]) -> Reading {
        self.evaluator.read_outputs(1..1 + self.gradients, lane, gradient);
        let rejected_by = rejected_by(&self.evaluator, 1 + self.gradients, lane);
        let total = self.evaluator.output(0, lane).next().expect("the total is a scalar");
        let log_density = if total.is_finite() && rejected_by.is_none() { total } else { f64::NEG_INFINITY };
        Reading { log_density, total, rejected_by }
    }
}

impl Outputs {
    /// What each number of a draw is.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The checks that can fail in generated quantities. They are all NaN in a draw where one does.
    pub fn rejections(&self) -> &[Rejection] {
        &self.rejections
    }

    /// The compiled program.
    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    /// Copies a lane's draw from an evaluator of [`Outputs::program`], and says which check failed in it.
    pub fn read(&self, evaluator: &Evaluator, lane: usize, draw: &mut [f64]) -> Option<usize> {
        evaluator.read_outputs(0..self.variables, lane, draw);
        rejected_by(evaluator, self.variables, lane)
    }
}
