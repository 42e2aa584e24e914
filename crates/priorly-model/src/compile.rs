//! The layout of a model's point, and the program for the values reported with each draw.

use std::collections::BTreeMap;
use std::sync::Arc;

use priorly_graph::{Evaluator, Expr, Failure, Program, Range, Substitution, is_random};

use crate::error::Origin;
use crate::message::Print;
use crate::model::{Model, Output, Stage, Unknown};
use crate::tensor::element_name;

/// What a reported variable is to the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An unknown. A fit is trusted only if all of these have converged.
    Parameter,
    /// An unknown that is a whole number. It is judged like a parameter, but may rightly never move.
    Integer,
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

/// An unknown, and its numbers in a point.
#[derive(Clone, Debug)]
pub struct Place {
    /// Its name.
    pub name: String,
    /// Which numbers of a point are its own.
    pub coordinates: std::ops::Range<usize>,
    /// If it is an integer, its least and greatest value. A point holds an integer as it is.
    pub limits: Option<(f64, f64)>,
}

/// A check that can fail at run time.
#[derive(Clone, Debug)]
pub struct Rejection {
    /// Where it stands.
    pub origin: Origin,
    /// What it requires.
    pub requirement: String,
}

/// The values reported with each draw, as a function of the unconstrained point.
pub struct Outputs {
    program: Arc<Program>,
    variables: usize,
    is_random: bool,
    columns: Vec<Column>,
    rejections: Vec<Rejection>,
    prints: Vec<Print>,
}

/// The first few messages of each line that prints, each with its chain and its draw.
#[derive(Clone, Default)]
pub struct Printed(pub BTreeMap<String, Vec<([usize; 2], String)>>);

impl Printed {
    const MOST: usize = 10;

    /// Adds the messages of other draws.
    pub fn extend(&mut self, other: Printed) {
        for (line, messages) in other.0 {
            let own = self.0.entry(line).or_default();
            own.extend(messages);
            own.sort_by_key(|message| message.0);
            own.truncate(Printed::MOST);
        }
    }

    /// Each message, with its place.
    pub fn messages(&self) -> impl Iterator<Item = String> {
        self.0.iter().flat_map(|(line, own)| own.iter().map(move |message| format!("{line}: {}", message.1)))
    }
}

impl Model {
    /// The number of unconstrained numbers in a point.
    pub fn dimension(&self) -> usize {
        self.unknowns.iter().map(|unknown| unknown.free.len()).sum()
    }

    pub(crate) fn free(&self) -> Vec<Expr> {
        self.unknowns.iter().map(|unknown| unknown.free.clone()).collect()
    }

    pub(crate) fn symbols(&self) -> Vec<Expr> {
        self.unknowns.iter().map(|unknown| unknown.symbol.clone()).collect()
    }

    /// Replaces each unknown by its value at an unconstrained point.
    pub(crate) fn at_point(&self, mut point: &[f64]) -> Option<Substitution> {
        let mut substitution = Substitution::default();
        for free in self.free() {
            substitution.bind(&free, Expr::from(point.split_off(..free.len())?));
        }
        Some(self.constraining(substitution))
    }

    /// Extends `substitution` so that it writes each unknown in terms of the unconstrained point.
    pub(crate) fn constraining(&self, mut substitution: Substitution) -> Substitution {
        for unknown in &self.unknowns {
            let value = substitution.apply(&unknown.value);
            substitution.bind(&unknown.symbol, value);
        }
        substitution
    }

    /// Where each unknown is in a point.
    pub fn places(&self) -> Vec<Place> {
        let mut end = 0;
        let place = |Unknown { name, domain, free, .. }: &Unknown| {
            end += free.len();
            let limits = domain.is_whole().then(|| (domain.reach().low, domain.reach().high));
            Place { name: name.clone(), coordinates: end - free.len()..end, limits }
        };
        self.unknowns.iter().map(place).collect()
    }

    /// Compiles each unknown's values, on their own scale, as one output.
    pub fn values(&self) -> Program {
        let mut substitution = self.constraining(Substitution::default());
        let values: Vec<Expr> =
            self.unknowns.iter().map(|unknown| substitution.apply(&unknown.symbol)).collect();
        Program::new(&self.free(), &values)
    }

    /// The number, from 1, of the first check of `stage` that fails, or 0; and what each number means.
    pub(crate) fn first_failure(&self, stage: Stage) -> (Expr, Vec<Rejection>) {
        let checks: Vec<_> = self.checks.iter().filter(|check| check.is_run(stage)).collect();
        let first = checks.iter().enumerate().rev().fold(Expr::from(0.0), |later, (index, check)| {
            check.failures().select((index + 1) as f64, later)
        });
        let describe = checks
            .iter()
            .map(|check| Rejection { origin: check.origin.clone(), requirement: check.describe() });
        (first, describe.collect())
    }

    /// For each of the outputs' columns, whether its variable holds a random draw.
    pub fn random_columns(&self) -> Vec<bool> {
        let flags =
            |output: &Output| vec![is_random(std::slice::from_ref(&output.value)); output.value.len()];
        self.outputs.iter().flat_map(flags).collect()
    }

    /// Compiles the values reported with each draw.
    pub fn outputs(&self) -> Outputs {
        self.outputs_and(&self.free(), &[])
    }

    /// [`Model::outputs`] for a model with no unknowns, whose outputs are written in these `symbols`.
    pub fn outputs_of(&self, symbols: &[Expr]) -> Outputs {
        self.outputs_and(symbols, &[])
    }

    /// [`Model::outputs`], with the values that the model prints.
    pub fn printing_outputs(&self) -> Outputs {
        self.outputs_and(&self.free(), &self.prints)
    }

    /// What the model prints at an unconstrained point.
    pub fn printed_at(&self, point: &[f64]) -> Result<Printed, Failure> {
        let mut printed = Printed::default();
        if !self.prints.is_empty() {
            let outputs = self.printing_outputs();
            let mut evaluator = Evaluator::new(outputs.program.clone(), 1);
            evaluator.set_point(0, point);
            evaluator.run()?;
            outputs.print(&evaluator, 0, [0, 0], &mut printed);
        }
        Ok(printed)
    }

    fn outputs_and(&self, inputs: &[Expr], prints: &[Print]) -> Outputs {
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
                    name: output.element_name(
                        output.positions.as_ref().map_or(position, |own| own[position] as usize),
                    ),
                    role: if is_fixed { Role::Fixed } else { output.role },
                }
            }));
        }
        values.push(substitution.apply(&failure));
        values.extend(prints.iter().map(|Print { message, mask, .. }| {
            substitution.apply(&Expr::concat(std::iter::once(mask).chain(message.cells()).cloned()))
        }));
        Outputs {
            program: Arc::new(Program::new(inputs, &values)),
            variables: self.outputs.len(),
            is_random: is_random(&values),
            columns,
            rejections,
            prints: prints.to_vec(),
        }
    }

    /// The unknown to which one unconstrained number belongs, and its position among that unknown's.
    pub(crate) fn owner(&self, mut coordinate: usize) -> (&Unknown, usize) {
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
            (unknown, position) => match self.outputs.iter().find(|own| own.name == unknown.name) {
                Some(output) => output.element_name(position),
                None => element_name(&unknown.name, &unknown.shape(), position),
            },
        }
    }

    /// Whether one unconstrained number belongs to an unknown that has a bound.
    pub fn is_constrained(&self, coordinate: usize) -> bool {
        let Range { low, high } = self.owner(coordinate).0.domain.reach();
        low > f64::MIN || high < f64::MAX
    }
}

/// Reads the number that [`Model::first_failure`] computes.
#[inline]
pub(crate) fn rejected_by(evaluator: &Evaluator, output: usize, lane: usize) -> Option<usize> {
    let check = evaluator.scalar(output, lane);
    (check >= 1.0).then(|| check as usize - 1)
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

    /// Whether any of it is drawn at random.
    pub fn is_random(&self) -> bool {
        self.is_random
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

    /// Adds what a lane prints to `printed`, which holds only earlier chains and draws than `draw`.
    pub fn print(&self, evaluator: &Evaluator, lane: usize, draw: [usize; 2], printed: &mut Printed) {
        for (output, Print { message, origin, .. }) in (self.variables + 1..).zip(&self.prints) {
            let mut numbers = evaluator.output(output, lane);
            if numbers.next() != Some(0.0) {
                let own = printed.0.entry(origin.to_string()).or_default();
                if own.len() < Printed::MOST {
                    own.push((draw, message.with(numbers.map(Some))));
                }
            }
        }
    }
}
