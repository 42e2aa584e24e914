//! Users' own code in the engine: formulas that were traced, and functions that are called as they are.

use std::sync::Arc;

use priorly::{Closure, Expr, Slot, Tail, Tensor};
use priorly_model::Recipe;
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use rand::RngExt;

use crate::arrays::{Array, NewArray, array, elements};
use crate::errors::{call_back, escape};
use crate::operations::{Applied, Operation, each_element, operation};
use crate::value::Kind;

/// Operations in order, each with the positions of its arguments among the inputs and the earlier results.
#[derive(Clone)]
struct Formula {
    steps: Vec<(Operation, Vec<usize>)>,
    result: usize,
}

impl<'py> FromPyObject<'_, 'py> for Formula {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Formula> {
        let (steps, result): (Vec<(Bound<'py, Operation>, Vec<usize>)>, _) = object.extract()?;
        Ok(Formula {
            steps: steps.into_iter().map(|(own, args)| (own.get().clone(), args)).collect(),
            result,
        })
    }
}

impl Formula {
    fn run(&self, inputs: impl Iterator<Item = Tensor>) -> Applied {
        let mut values: Vec<Kind> = inputs.map(Kind::from).collect();
        for (operation, args) in &self.steps {
            values.push(operation.0(&args.iter().map(|&at| values[at].clone()).collect::<Vec<_>>())?);
        }
        Ok(values.swap_remove(self.result))
    }

    /// Its value in each row. One that holds a long vector can't take all the rows at once.
    fn by_row(&self, args: &[Expr]) -> Expr {
        let at = |pick: &dyn Fn(&Expr) -> Expr| -> Applied<Expr> {
            Ok(self.run(args.iter().map(|arg| Tensor::scalar(pick(arg))))?.tensor()?.get(0))
        };
        let rows = Expr::common_len(args).expect("the arguments have one length");
        let one_by_one = |_| {
            let row = |row: usize| at(&|arg| arg.at(row.min(arg.len() - 1)));
            (0..rows).map(row).collect::<Applied<Vec<_>>>().map(Expr::concat)
        };
        at(&Expr::clone).or_else(one_by_one).unwrap_or_else(|error| escape(error)).repeat(rows)
    }
}

/// A family of the user's own. Its operation takes the variate's domain, and then each parameter's.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Definition {
    name: String,
    parameters: Vec<String>,
    log_density: Formula,
    log_cdf: Option<Formula>,
    log_survival: Option<Formula>,
    /// The lower and the upper end of the support, from the parameters alone.
    bounds: Option<[Formula; 2]>,
    generator: Option<Py<PyAny>>,
}

pub(crate) fn family(mut definition: Definition) -> Operation {
    let generator = definition.generator.take().map(Arc::new);
    operation(move |domains| {
        let names = std::iter::once("variate").chain(definition.parameters.iter().map(String::as_str));
        let slot = |(name, domain): (&str, &Kind)| Ok(Slot::scalar(name, domain.domain()?.clone()));
        let mut slots = names.zip(domains).map(slot).collect::<Applied<Vec<_>>>()?;
        let (variate, density) = (slots.remove(0), definition.log_density.clone());
        let mut recipe =
            Recipe::elementwise(&definition.name, variate, slots, move |args| density.by_row(args));
        for (tail, formula) in [(Tail::Lower, &definition.log_cdf), (Tail::Upper, &definition.log_survival)] {
            if let Some(formula) = formula.clone() {
                recipe = recipe.elementwise_log_tail(tail, move |args| formula.by_row(args));
            }
        }
        if let Some(ends) = definition.bounds.clone() {
            recipe = recipe.bounds(move |args| {
                let args: Vec<&Tensor> = args.iter().collect();
                let end = |own: &Formula| {
                    Tensor::zip(&args, |args| own.by_row(args)).unwrap_or_else(|error| escape(error))
                };
                ends.each_ref().map(end)
            });
        }
        if let Some(generator) = generator.clone() {
            recipe = recipe.draw_in_batches(move |rng, rows, draws| {
                call_back(|py| {
                    fill(draws, generator.bind(py), (table(py, rows, draws.len())?, rng.random::<u64>()))
                })
            });
        }
        Ok(recipe.build())
    })
}

/// Calls a function that takes a table with a column for each argument, and gives a number for each row.
pub(crate) fn call(function: Py<PyAny>) -> Operation {
    let closure = Closure::in_batches(move |rows, values| {
        call_back(|py| fill(values, function.bind(py), (table(py, rows, values.len())?,)))
    });
    operation(move |args| each_element(args, |args| closure.by_row(args)))
}

fn table<'py>(py: Python<'py>, numbers: &[f64], rows: usize) -> PyResult<NewArray<'py>> {
    array(py, &[rows, numbers.len() / rows], numbers.to_vec())
}

fn fill<'py>(results: &mut [f64], function: &Bound<'py, PyAny>, args: impl PyCallArgs<'py>) -> PyResult<()> {
    let numbers: Array<'_> = function.call1(args)?.extract()?;
    results.copy_from_slice(&elements(&numbers));
    Ok(())
}
