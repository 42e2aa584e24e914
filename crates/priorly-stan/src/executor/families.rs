//! A user's `_lpdf` or `_lpmf` as a family, with the `_lcdf`, `_lccdf` and `_rng` of the same name.

use std::sync::Arc;

use priorly_model::{Distribution, Domain, Expr, Recipe, Result, Slot, Stage, Subject, Tail, Tensor};

use super::Executor;
use super::trace::Trace;
use crate::library::Use;
use crate::source::Source;

use crate::syntax::{Function, Parameter, Program};
use crate::types::Base;

/// On how many elements a function of a whole vector is tried, to see whether it is a sum over them.
const TRIED: usize = 3;

/// One of a program's functions, which can be run on its own.
#[derive(Clone)]
pub(super) struct Callable {
    source: Arc<Source>,
    program: Arc<Program>,
    index: usize,
    declarations: Arc<Vec<[Tensor; 2]>>,
}

impl Callable {
    /// An item that has a dimension too few is passed as a container of one. Where it rejects, the result is `rejected`.
    pub(super) fn run(&self, items: &[Tensor], stage: Stage, rejected: f64) -> Result<Tensor> {
        let parameters = &self.program.functions[self.index].parameters;
        let passed = |(item, parameter): (&Tensor, &Parameter)| match item.shape().len() < parameter.1.rank()
        {
            true => item.reshaped([&[1], item.shape()].concat()),
            false => item.clone(),
        };
        let rows = items.iter().map(Tensor::rows).max();
        Executor::until_settled(&self.source, &self.program, |executor| {
            (executor.stage, executor.trace) =
                (stage, rows.filter(|&rows| rows > 1).map(|rows| Trace::new(rows, 0, &[])));
            executor.declarations = self.declarations.clone();
            let result =
                executor.call(self.index, items.iter().zip(parameters).map(passed).collect(), &[])?;
            result.combine(&Tensor::scalar(executor.model.rejected_rows()), |value, fails| {
                fails.select(rejected, value)
            })
        })
    }

    fn formula(self) -> impl Fn(&[Tensor]) -> Result<Expr> {
        move |items| Ok(self.run(items, Stage::Density, f64::NEG_INFINITY)?.get(0))
    }

    /// Whether it gives the first few elements together what it gives them one by one. The
    /// arguments that are `split` have an item for each, and unknowns take arbitrary values.
    fn is_sum(&self, args: &[Tensor], split: &[bool]) -> bool {
        let (count, parameters) =
            (args[0].shape()[0].min(TRIED), &self.program.functions[self.index].parameters);
        let total = |items: std::ops::Range<usize>| {
            let part = |(position, (arg, &is_split)): (usize, (&Tensor, &bool))| {
                let (shape, width) = (arg.shape(), arg.shape().iter().skip(1).product::<usize>());
                let (shape, elements) = match is_split {
                    true => ([&[items.len()], &shape[1..]].concat(), items.start * width..items.end * width),
                    false if arg.is_known() && arg.rows() == 1 => return arg.clone(),
                    false => (shape.to_vec(), 0..arg.size()),
                };
                let is_whole = parameters[position].1.base == Base::Int;
                Tensor::new(
                    shape,
                    elements.map(|at| example(&arg.get(at), 7 * position + at, is_whole)).collect::<Expr>(),
                )
            };
            let parts: Vec<Tensor> = args.iter().zip(split).enumerate().map(part).collect();
            self.run(&parts, Stage::Density, f64::NAN).ok()?.get(0).number()
        };
        let singly: Option<f64> = (0..count).map(|item| total(item..item + 1)).sum();
        singly
            .zip(total(0..count))
            .is_some_and(|(singly, whole)| (singly - whole).abs() <= 1e-9 * (1.0 + whole.abs()))
    }
}

/// A value that `cell` could have, which differs with `key`.
fn example(cell: &Expr, key: usize, is_whole: bool) -> f64 {
    let (range, share) = (cell.range(), 0.2 + 0.7 * (0.37 * (key + 1) as f64).fract());
    let low = range.low.max(range.high.min(1.0) - 1.0);
    let value = low + share * (range.high - low).min(1.0);
    cell.at(0).number().unwrap_or(if is_whole { value.ceil() } else { value })
}

impl Executor<'_> {
    pub(super) fn callable(&self, index: usize) -> Callable {
        Callable {
            source: self.source.clone(),
            program: self.program.clone(),
            index,
            declarations: self.declarations.clone(),
        }
    }

    /// A tail or a draw of the density at `index`. Its support is what the variables that it is given are declared within.
    pub(super) fn derived(&mut self, index: usize, purpose: Use, mut args: Vec<Tensor>) -> Result<Tensor> {
        args.splice(0..0, (purpose == Use::Draw).then(|| 0.0.into()));
        let variates = self.program.flow.variates.iter().filter(|own| own.0 == index);
        let declared = variates.filter_map(|own| self.declarations.get(own.1));
        let ends = declared.map(|bounds| Domain::hull(bounds, false).ends().map(|end| end.get(0)));
        let support = ends.reduce(|[low, high], [least, most]| [low.min(least), high.max(most)]);
        let distribution =
            self.distribution(index, &args, support.map(|ends| ends.map(Tensor::scalar)).as_ref());
        let (step, variate) = (f64::from(distribution.support().is_whole()), args[0].get(0));
        let at_most = || distribution.log_probability_between(f64::NEG_INFINITY, Tensor::scalar(&variate));
        match purpose {
            Use::LogTail(Tail::Upper) => {
                distribution.log_probability_between(Tensor::scalar(&variate + step), f64::INFINITY)
            }
            Use::LogTail(Tail::Lower) => at_most(),
            Use::Cdf => Ok(at_most()?.map(Expr::exp)),
            Use::LogDensity => unreachable!("the density is the user's own"),
            Use::Draw => {
                let naming =
                    |position: usize| Subject(distribution.family().parameters()[position - 1].name.clone());
                self.model.add_draw(&self.context(), &distribution, &naming, self.data_rng.as_mut())
            }
        }
    }

    /// The distribution that the function at `index` gives `args[0]`, which is declared within
    /// `bounds`. If it is a sum over a vector's elements, the distribution is that of each.
    pub(super) fn distribution(
        &self,
        index: usize,
        args: &[Tensor],
        bounds: Option<&[Tensor; 2]>,
    ) -> Distribution {
        let callable = |index| self.callable(index);
        let Function { name, parameters, .. } = &self.program.functions[index];
        let length = args[0].shape().first().filter(|&&length| length > 0 && args[0].shape().len() == 1);
        let mut split: Vec<bool> =
            args.iter().map(|arg| length.is_some() && arg.shape().first() == length).collect();
        if length.is_some() && !callable(index).is_sum(args, &split) {
            split.fill(false);
        }
        let slot = |((name, ty, _), &is_split): (&Parameter, &bool)| Slot {
            rank: ty.rank() - usize::from(is_split),
            ..Slot::scalar(name, Domain::real())
        };
        let mut slots: Vec<Slot> = parameters.iter().zip(&split).map(slot).collect();
        slots[0].domain =
            Domain::hull(bounds.unwrap_or(&Domain::real().ends()), parameters[0].1.base == Base::Int);

        let stem = &name[..name.len() - "_lpdf".len()];
        let companion = |suffix: &str, skipped: usize| {
            let fits = |((own, slot), given): ((&Parameter, &Slot), &Parameter)| {
                [slot.rank, given.1.rank()].contains(&own.1.rank())
                    && (own.1.base != Base::Int || given.1.base == Base::Int)
            };
            let is_companion = |own: &Function| {
                own.name.strip_suffix(suffix) == Some(stem)
                    && own.parameters.len() + skipped == slots.len()
                    && own.parameters.iter().zip(&slots[skipped..]).zip(&parameters[skipped..]).all(fits)
            };
            self.program.functions.iter().position(is_companion).map(callable)
        };
        let shape = args[0].shape()[usize::from(split[0])..].to_vec();
        let mut recipe = Recipe::new(stem, slots[0].clone(), slots[1..].to_vec(), callable(index).formula())
            .shape(move |_| Ok(shape.clone()));
        for (tail, suffix) in [(Tail::Lower, "_lcdf"), (Tail::Upper, "_lccdf")] {
            if let Some(function) = companion(suffix, 0) {
                recipe = recipe.log_tail(tail, function.formula());
            }
        }
        if let Some(function) = companion("_rng", 1) {
            recipe = recipe.draw(move |items| function.run(items, Stage::Generated, f64::NAN));
        }
        recipe.build().of(args[1..].to_vec())
    }
}
