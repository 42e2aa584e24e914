//! The operations that Python's models are made of. Pickles hold their names, so none may change its meaning.

use std::sync::Arc;

use numpy::PyUntypedArrayMethods;
use priorly::distributions::by_name;
use priorly::{Distribution, Domain, Expr, ModelError, Tail, Tensor};
use priorly_graph::Range;
use priorly_stan::elementwise_formula;
use pyo3::prelude::*;

use crate::arrays::{Array, tensor};
use crate::errors::{Result, bad_input, guarded};
use crate::value::{Kind, Value};
use crate::{broadcast, custom};

pub(crate) type Applied<T = Kind> = priorly_model::Result<T>;
type Apply = dyn Fn(&[Kind]) -> Applied + Send + Sync;

#[pyclass(frozen, module = "priorly._native")]
#[derive(Clone)]
pub(crate) struct Operation(pub Arc<Apply>);

pub(crate) fn operation<T: Into<Kind>>(
    apply: impl Fn(&[Kind]) -> Applied<T> + Send + Sync + 'static,
) -> Operation {
    Operation(Arc::new(move |args| apply(args).map(Into::into)))
}

fn tensors(args: &[Kind]) -> Applied<Vec<&Tensor>> {
    args.iter().map(Kind::tensor).collect()
}

pub(crate) fn each_element(args: &[Kind], formula: impl Fn(&[Expr]) -> Expr) -> Applied<Tensor> {
    Tensor::zip(&broadcast::elements(&tensors(args)?)?.iter().collect::<Vec<_>>(), formula)
}

#[pymethods]
impl Operation {
    #[new]
    fn new(name: &str, setting: &Bound<'_, PyAny>) -> Result<Operation> {
        let fixed = |value: Kind| Some(operation(move |_| Ok(value.clone())));
        let word = || setting.extract::<String>();
        let found = match name {
            "constant" => fixed(tensor(&setting.extract()?).into()),
            "symbol" => {
                let (low, high) = setting.extract()?;
                fixed(Tensor::scalar(Expr::symbol_in(1, Range::new(low, high))).into())
            }
            "map" => Some(map(word()?)),
            "take" => Some(take(&setting.extract()?)),
            "look_up" => Some(operation(|args| look_up(args[0].tensor()?, args[1].tensor()?))),
            "matmul" => Some(operation(|args| matmul(args[0].tensor()?, args[1].tensor()?))),
            "items" => of_items(&word()?),
            "call" => Some(custom::call(setting.clone().unbind())),
            "domain" => domain(&word()?),
            "inside" => Some(operation(|args| {
                let domain = args[0].domain()?;
                Ok(args[1].tensor()?.map(|value| domain.holds(value).select(value, f64::NAN)))
            })),
            "built_in" => by_name(&word()?).and_then(|family| fixed(family.into())),
            "custom" => Some(custom::family(setting.extract()?)),
            "distribution" => distribution(&word()?),
            "draws" => {
                let array: Vec<usize> = setting.extract()?;
                Some(operation(move |args| broadcast::draws(args[0].distribution()?, &array)))
            }
            "probability" => probability(&word()?),
            _ => None,
        };
        found.ok_or_else(|| bad_input(format!("this version of priorly has no {name} called {setting}")))
    }

    fn apply(&self, args: Vec<PyRef<'_, Value>>) -> Result<Value> {
        guarded(|| Ok(Value(self.0(&args.iter().map(|arg| arg.0.clone()).collect::<Vec<_>>())?)))
    }
}

/// A function of each element, by its name in Stan if it has one.
fn map(name: String) -> Operation {
    operation(move |args| {
        let formula: Option<fn(&[Expr]) -> Expr> = match name.as_str() {
            "where" => Some(|x| x[0].select(&x[1], &x[2])),
            "and" => Some(|x| x[0].and(&x[1])),
            "or" => Some(|x| x[0].or(&x[1])),
            "detach" => Some(|x| x[0].detach()),
            "log_Phi" => Some(|x| x[0].normal_ln_cdf()),
            _ => elementwise_formula(&name, args.len()),
        };
        each_element(
            args,
            formula.ok_or_else(|| ModelError::new(format!("there is no function called {name}")))?,
        )
    })
}

/// The elements at some positions of the arguments, which are laid end to end.
fn take(positions: &Array<'_, isize>) -> Operation {
    let shape = positions.shape().to_vec();
    let positions: Vec<usize> = positions.as_array().iter().map(|&at| at as usize).collect();
    operation(move |args| {
        let parts: Vec<Tensor> = tensors(args)?.into_iter().cloned().collect();
        let all = match parts.as_slice() {
            [only] => only.clone(),
            _ => Tensor::concat([parts.iter().map(Tensor::size).sum()], &parts)?,
        };
        Ok(match all.rows() {
            1 => Tensor::new(
                shape.clone(),
                all.flat()?.gather(positions.iter().map(|&at| at as u32).collect::<Vec<_>>()),
            ),
            _ => all.take(shape.clone(), positions.iter().copied()),
        })
    })
}

fn matmul(left: &Tensor, right: &Tensor) -> Applied<Tensor> {
    broadcast::require_room(&[&left.shape()[..1], &right.shape()[1..]].concat())?;
    left.matmul(right)
}

fn look_up(table: &Tensor, positions: &Tensor) -> Applied<Tensor> {
    match table.flat() {
        Ok(flat) => Ok(positions.map(|position| flat.look_up(position))),
        Err(_) => Ok(Tensor::from_cells(
            positions.shape(),
            positions.cells().map(|position| table.look_up(&position)).collect::<Applied<Vec<_>>>()?,
        )),
    }
}

/// A function of each vector, or of each matrix, in an array of them.
fn of_items(name: &str) -> Option<Operation> {
    let (rank, function): (usize, fn(&Tensor) -> Applied<Tensor>) = match name {
        "sum" => (1, |x| Ok(Tensor::scalar(x.sum()))),
        "prod" => (1, |x| Ok(Tensor::scalar(x.reduce(1.0, |a, b| a * b)))),
        "max" => (1, |x| Ok(Tensor::scalar(x.max()))),
        "log_sum_exp" => (1, |x| x.ln_sum_exp().map(Tensor::scalar)),
        "log_softmax" => (1, Tensor::ln_softmax),
        "cumsum" => (1, |x| Ok(x.cumulative_sum())),
        "cholesky" => (2, Tensor::cholesky),
        "inverse" => (2, Tensor::inverse),
        "log_determinant" => (2, |x| Ok(Tensor::from_cells([2], x.log_determinant()?))),
        _ => return None,
    };
    Some(operation(move |args| match args[0].tensor()? {
        small if small.shape().len() < rank => Err(ModelError::new("this needs a matrix")),
        tensor => tensor.map_items(rank, function),
    }))
}

fn domain(name: &str) -> Option<Operation> {
    let interval = |make: fn(Tensor, Tensor) -> Domain| {
        Some(operation(move |args| Ok(make(args[0].tensor()?.clone(), args[1].tensor()?.clone()))))
    };
    let domain = match name {
        "reals" => return interval(Domain::between),
        "integers" => return interval(Domain::integers),
        "positive" => Domain::positive(),
        "ordered" => Domain::Ordered,
        "positive_ordered" => Domain::PositiveOrdered,
        "simplex" => Domain::Simplex,
        "sum_to_zero" => Domain::SumToZero,
        _ => return None,
    };
    Some(operation(move |_| Ok(domain.clone())))
}

fn distribution(name: &str) -> Option<Operation> {
    fn parts(args: &[Kind]) -> Applied<(Distribution, Vec<Tensor>)> {
        Ok((args[0].distribution()?.clone(), tensors(&args[1..])?.into_iter().cloned().collect()))
    }
    let make: fn(&[Kind]) -> Applied<Distribution> = match name {
        "of" => |args| Ok(args[0].family()?.of(tensors(&args[1..])?.into_iter().cloned())),
        "truncated" => |args| parts(args).map(|(inner, own)| inner.truncated(own[0].clone(), own[1].clone())),
        "censored" => |args| parts(args).map(|(inner, own)| inner.censored(own[0].clone(), own[1].clone())),
        "floored" => |args| parts(args).map(|(inner, _)| inner.floored()),
        "binned" => |args| parts(args).map(|(inner, own)| inner.binned(own[0].clone())),
        "tallied" => |args| parts(args).map(|(inner, own)| inner.tallied(own[0].clone())),
        "mixture" => |args| {
            let components = args[1..].iter().map(|own| own.distribution().cloned());
            Distribution::mixture(args[0].tensor()?.clone(), components.collect::<Applied<Vec<_>>>()?)
        },
        _ => return None,
    };
    Some(operation(move |args| broadcast::arguments(&make(args)?, None)))
}

/// A logarithm that a distribution gives each value, which is NaN where an argument is out of its range.
fn probability(name: &str) -> Option<Operation> {
    let function: fn(&Distribution, &Tensor) -> Applied<Tensor> = match name {
        "density" => Distribution::log_density,
        "lower" => |own, values| own.log_tail(Tail::Lower, values),
        "upper" => |own, values| own.log_tail(Tail::Upper, values),
        _ => return None,
    };
    Some(operation(move |args| {
        let (distribution, values) = broadcast::with_variate(args[0].distribution()?, args[1].tensor()?)?;
        let logs = function(&distribution, &values)?;
        distribution.validity()?.combine(&logs, |is_valid, log| is_valid.select(log, f64::NAN))
    }))
}
