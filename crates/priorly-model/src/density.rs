//! A model's compiled density: in all its unknowns, or in a block of them given the rest.

use std::ops::Range;
use std::sync::Arc;

use priorly_graph::{
    Derivatives, Evaluator, Expr, Failure, Incidence, Program, Substitution, depends_on, has_derivatives,
    terms_with,
};

use crate::compile::{Rejection, rejected_by};
use crate::model::{Model, Stage};

/// A log density on the unconstrained scale. A whole model's has every constant and the Jacobian.
pub struct Density {
    program: Arc<Program>,
    /// How many inputs move, and how many outputs hold the gradient.
    moving_inputs: usize,
    gradients: usize,
    /// The parts of the model's point that move, and those that it reads besides.
    own: Vec<Range<usize>>,
    given: Vec<Range<usize>>,
    rejections: Vec<Rejection>,
}

/// What an exact Gibbs step needs for the elements of one integer unknown.
pub struct Labelling {
    /// Its point is the number of a group and a value, and it is given the unknown's present values
    /// first. In place of a gradient, it has each element's log density if the group's took that
    /// value, up to a constant. If each group is one element, it may have only that one's.
    pub density: Density,
    /// Groups of elements that share no term, and so can be drawn together.
    pub groups: Vec<Vec<u32>>,
    /// How many numbers stand in place of the gradient.
    pub scores: usize,
}

impl Model {
    /// Compiles the log density and its gradient, which is 0 in an integer.
    pub fn density(&self) -> Density {
        self.density_in(&(0..self.unknowns.len()).collect::<Vec<_>>())
    }

    /// Compiles the whole log density, with its gradient in the unknowns of `block`, by their positions.
    pub fn density_in(&self, block: &[usize]) -> Density {
        let ([total, failure], rejections) = self.total_and_failure();
        let rest: Vec<usize> = (0..self.unknowns.len()).filter(|own| !block.contains(own)).collect();
        let program =
            Program::with_gradient_given(&self.free_of(block), &self.free_of(&rest), &total, &[failure]);
        Density { gradients: block.len(), rejections, ..self.running(program, block, &rest) }
    }

    /// Compiles the log density alone, which costs about half as much. Its gradients are empty.
    pub fn density_without_gradient(&self) -> Density {
        let ((outputs, rejections), all) =
            (self.total_and_failure(), (0..self.unknowns.len()).collect::<Vec<_>>());
        Density { rejections, ..self.running(Program::optimised(&self.free(), &outputs), &all, &[]) }
    }

    /// Compiles only the terms that hold the unknowns of `block`, with no gradient.
    pub fn conditional(&self, block: &[usize]) -> Density {
        let total: Expr =
            terms_with(&self.checked_total(), &self.free_of(block)).0.iter().map(Expr::sum).sum();
        let given = self.others_in(&total, block);
        let program = Program::optimised(&self.free_of(&[block, &given].concat()), &[total, 0.0.into()]);
        self.running(program, block, &given)
    }

    /// Compiles what a Gibbs step needs for the integer unknown at this position.
    pub fn labelling(&self, unknown: usize) -> Labelling {
        let labels = &self.unknowns[unknown].free;
        let (terms, _) = terms_with(&self.checked_total(), std::slice::from_ref(labels));
        let incidence = Incidence::of(&terms, labels).filter(|_| labels.len() > 1);
        let colours =
            incidence.as_ref().map_or_else(|| (0..labels.len() as u32).collect(), Incidence::colours);
        let mut groups = vec![Vec::new(); colours.iter().max().map_or(0, |&most| most as usize + 1)];
        (0..).zip(&colours).for_each(|(label, &colour)| groups[colour as usize].push(label));

        let (group, value) = (Expr::symbol(1), Expr::symbol_in(1, labels.range()));
        let is_tried = if groups.len() > 1 { Expr::from(colours.as_slice()).eq(&group) } else { 1.0.into() };
        let mut trial = Substitution::of([(labels, &is_tried.select(&value, labels).repeat(labels.len()))]);
        let terms: Vec<Expr> = terms.iter().map(|term| trial.apply(term)).collect();
        let scores = incidence.map_or_else(|| terms.iter().map(Expr::sum).sum(), |own| own.totals(&terms));
        let given = [vec![unknown], self.others_in(&scores, &[unknown])].concat();
        let inputs = [vec![group, value], self.free_of(&given)].concat();
        let program = Program::optimised(&inputs, &[0.0.into(), scores.clone(), 0.0.into()]);
        let density = Density { moving_inputs: 2, gradients: 1, ..self.running(program, &[unknown], &given) };
        Labelling { density, groups, scores: scores.len() }
    }

    /// For each unknown, whether its gradient passes through plain code that doesn't give one.
    pub fn has_estimated_gradient(&self) -> Vec<bool> {
        has_derivatives(Derivatives::Estimated, &self.total(), &self.symbols())
    }

    fn total_with_jacobian(&self) -> Expr {
        self.unknowns.iter().fold(self.total(), |total, unknown| total + &unknown.log_jacobian)
    }

    fn total_and_failure(&self) -> ([Expr; 2], Vec<Rejection>) {
        let (mut substitution, (failure, rejections)) =
            (self.constraining(Substitution::default()), self.first_failure(Stage::Density));
        ([self.total_with_jacobian(), failure].map(|expr| substitution.apply(&expr)), rejections)
    }

    /// The log density at the unconstrained point, with a term of −∞ for each check that fails.
    fn checked_total(&self) -> Expr {
        let checks = self.checks.iter().filter(|check| check.is_run(Stage::Density));
        let failures: Expr = checks.map(|check| check.condition.log_indicator(&check.mask)).sum();
        self.constraining(Substitution::default()).apply(&(self.total_with_jacobian() + failures))
    }

    fn free_of(&self, block: &[usize]) -> Vec<Expr> {
        block.iter().map(|&own| self.unknowns[own].free.clone()).collect()
    }

    /// The unknowns outside `block` that `expr` reads.
    fn others_in(&self, expr: &Expr, block: &[usize]) -> Vec<usize> {
        let is_read = depends_on(std::slice::from_ref(expr), &self.free());
        (0..is_read.len()).filter(|own| is_read[*own] && !block.contains(own)).collect()
    }

    fn running(&self, program: Program, block: &[usize], given: &[usize]) -> Density {
        let places = self.places();
        let [own, given] =
            [block, given].map(|list| list.iter().map(|&own| places[own].coordinates.clone()).collect());
        let program = Arc::new(program);
        Density { program, moving_inputs: block.len(), gradients: 0, own, given, rejections: Vec::new() }
    }
}

fn copy_parts(parts: &[Range<usize>], point: &[f64], to: &mut Vec<f64>) {
    to.clear();
    parts.iter().for_each(|part| to.extend_from_slice(&point[part.clone()]));
}

impl Density {
    /// The number of unconstrained numbers that move.
    pub fn dimension(&self) -> usize {
        self.own.iter().map(Range::len).sum()
    }

    /// Which numbers of the model's point move.
    pub fn coordinates(&self) -> impl Iterator<Item = usize> {
        self.own.iter().cloned().flatten()
    }

    /// Copies the numbers that move from the model's point.
    pub fn copy_own(&self, point: &[f64], own: &mut Vec<f64>) {
        copy_parts(&self.own, point, own);
    }

    /// Copies the numbers that it is given from the model's point.
    pub fn copy_given(&self, point: &[f64], given: &mut Vec<f64>) {
        copy_parts(&self.given, point, given);
    }

    /// Whether it reads numbers besides those that move.
    pub fn has_given(&self) -> bool {
        !self.given.is_empty()
    }

    /// The compiled program, for its counted cost and its size.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The checks that can reject a point.
    pub fn rejections(&self) -> &[Rejection] {
        &self.rejections
    }

    /// The log density and its gradient at one point of the model.
    pub fn at(&self, point: &[f64]) -> Result<(f64, Vec<f64>), Failure> {
        let mut gradient = vec![0.0; self.dimension()];
        Ok((self.read_at(&mut self.evaluator(1), point, &mut gradient)?.log_density, gradient))
    }

    /// [`Density::at`], with one of its evaluators.
    pub fn read_at(
        &self,
        evaluator: &mut DensityEvaluator,
        point: &[f64],
        gradient: &mut [f64],
    ) -> Result<Reading, Failure> {
        for (input, part) in self.own.iter().chain(&self.given).enumerate() {
            evaluator.evaluator.set_inputs(input..input + 1, 0, &point[part.clone()]);
        }
        evaluator.run().map(|()| evaluator.read(0, gradient))
    }

    /// Working memory for evaluating `lanes` points at once: 1, 2, 4 or 8.
    pub fn evaluator(&self, lanes: usize) -> DensityEvaluator {
        let given = self.moving_inputs..self.moving_inputs + self.given.len();
        DensityEvaluator {
            evaluator: Evaluator::new(self.program.clone(), lanes),
            given,
            gradients: self.gradients,
        }
    }
}

/// Evaluates a [`Density`] at several points at once.
pub struct DensityEvaluator {
    evaluator: Evaluator,
    /// The inputs that don't move.
    given: Range<usize>,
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

    /// Gives a lane the numbers that move.
    #[inline]
    pub fn set_point(&mut self, lane: usize, point: &[f64]) {
        self.evaluator.set_inputs(0..self.given.start, lane, point);
    }

    /// Gives a lane the other numbers, which it keeps.
    pub fn set_given(&mut self, lane: usize, given: &[f64]) {
        self.evaluator.set_inputs(self.given.clone(), lane, given);
    }

    /// Evaluates every lane.
    pub fn run(&mut self) -> Result<(), Failure> {
        self.evaluator.run()
    }

    /// A lane's density. Its gradient is written to `gradient`.
    #[inline]
    pub fn read(&self, lane: usize, gradient: &mut [f64]) -> Reading {
        self.evaluator.read_outputs(1..1 + self.gradients, lane, gradient);
        let rejected_by = rejected_by(&self.evaluator, 1 + self.gradients, lane);
        let total = self.evaluator.scalar(0, lane);
        let log_density = if total.is_finite() && rejected_by.is_none() { total } else { f64::NEG_INFINITY };
        Reading { log_density, total, rejected_by }
    }
}
