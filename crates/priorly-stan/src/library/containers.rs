//! Functions that measure, build, convert, slice and reduce containers.

use priorly_model::{Domain, Error, Expr, Result, Tensor};

use super::{Builtin, Call, whole};
use crate::executor::{Pick, checked_size};
use crate::types::Base;

const REDUCTION: &str = "int[] > int; list > real; matrix > real";
const STATISTIC: &str = "list > real; matrix > real";

const VECTORS: &str = "vec > same; vector[] > same; row_vector[] > same";

pub(super) static FUNCTIONS: &[Builtin] = &[
    whole("num_elements", "any > int", |call| count(call[0].size())),
    whole("size", "array > int", |call| count(call[0].shape()[0])),
    whole("size", "any > int", |call| count(call[0].size())),
    whole("rows", "vec > int; matrix > int", |call| count(as_matrix(call, 0).shape()[0])),
    whole("cols", "vec > int; matrix > int", |call| count(as_matrix(call, 0).shape()[1])),
    whole("dims", "any > int[]", |call| {
        let mut shape = call[0].shape().to_vec();
        match call.ty(0).base {
            Base::Vector => shape.push(1),
            Base::RowVector => shape.insert(shape.len() - 1, 1),
            _ => {}
        }
        Ok(Tensor::new([shape.len()], shape.iter().map(|&size| size as f64).collect::<Expr>()))
    }),
    whole("sum", REDUCTION, |call| Ok(Tensor::scalar(call[0].sum()))),
    whole("prod", REDUCTION, |call| Ok(Tensor::scalar(call[0].reduce(1.0, |a, b| a * b)))),
    whole("min", REDUCTION, |call| Ok(Tensor::scalar(call[0].reduce(f64::INFINITY, |a, b| a.min(b))))),
    whole("max", REDUCTION, |call| Ok(Tensor::scalar(call[0].max()))),
    whole("mean", STATISTIC, |call| Ok(Tensor::scalar(mean(call.not_empty(0)?)))),
    whole("variance", STATISTIC, |call| variance(call.not_empty(0)?).map(Tensor::scalar)),
    whole("sd", STATISTIC, |call| Ok(Tensor::scalar(variance(call.not_empty(0)?)?.sqrt()))),
    whole("log_sum_exp", STATISTIC, |call| call[0].ln_sum_exp().map(Tensor::scalar)),
    whole("softmax", VECTORS, |call| Ok(call[0].for_each_vector(Tensor::ln_softmax)?.map(Expr::exp))),
    whole("log_softmax", VECTORS, |call| call[0].for_each_vector(Tensor::ln_softmax)),
    whole("quantile", "list real > real; list real[] > real[]", quantile),
    whole("cumulative_sum", "list > same", |call| Ok(call[0].cumulative_sum())),
    whole("reverse", "vec > same; array > same", |call| {
        let (count, width) = (call[0].shape()[0], call[0].shape()[1..].iter().product::<usize>());
        Ok(call[0].take(call[0].shape(), (0..count).rev().flat_map(|item| item * width..(item + 1) * width)))
    }),
    whole("sort_asc", "list > same", |call| sorted(call, 1.0)),
    whole("sort_desc", "list > same", |call| sorted(call, -1.0)),
    whole("sort_indices_asc", "list > int[]", |call| Ok(order(call, 1.0)?.map(|position| position + 1.0))),
    whole("sort_indices_desc", "list > int[]", |call| Ok(order(call, -1.0)?.map(|position| position + 1.0))),
    whole("rank", "list int > int", |call| {
        let own = slice(call, vec![Pick::Listed(call[1].clone())])?;
        Ok(Tensor::scalar(call[0].combine(&own, |other, own| other.lt(own))?.sum()))
    }),
    whole("rep_vector", "real int > vector", repeated),
    whole("rep_row_vector", "real int > row_vector", repeated),
    whole("rep_matrix", "real int int > matrix; row_vector int > matrix", repeated),
    whole("rep_matrix", "vector int > matrix", |call| Ok(repeated(call)?.transposed())),
    whole("rep_array", "any int > same[]; any int int > same[][]; any int int int > same[][][]", repeated),
    whole("zeros_vector", "int > vector", |call| Ok(Tensor::new(call.shape(0)?, 0.0))),
    whole("zeros_row_vector", "int > row_vector", |call| Ok(Tensor::new(call.shape(0)?, 0.0))),
    whole("zeros_array", "int > real[]", |call| Ok(Tensor::new(call.shape(0)?, 0.0))),
    whole("zeros_int_array", "int > int[]", |call| Ok(Tensor::new(call.shape(0)?, 0.0))),
    whole("ones_vector", "int > vector", |call| Ok(Tensor::new(call.shape(0)?, 1.0))),
    whole("ones_row_vector", "int > row_vector", |call| Ok(Tensor::new(call.shape(0)?, 1.0))),
    whole("ones_array", "int > real[]", |call| Ok(Tensor::new(call.shape(0)?, 1.0))),
    whole("ones_int_array", "int > int[]", |call| Ok(Tensor::new(call.shape(0)?, 1.0))),
    whole("uniform_simplex", "int > vector", |call| Ok(Tensor::new(call.shape(0)?, call[0].get(0).recip()))),
    whole("one_hot_vector", "int int > vector", one_hot),
    whole("one_hot_row_vector", "int int > row_vector", one_hot),
    whole("one_hot_array", "int int > real[]", one_hot),
    whole("one_hot_int_array", "int int > int[]", one_hot),
    whole("linspaced_row_vector", "int real real > row_vector", evenly_spaced),
    whole("linspaced_vector", "int real real > vector", evenly_spaced),
    whole("linspaced_array", "int real real > real[]", evenly_spaced),
    whole("linspaced_int_array", "int int int > int[]", evenly_spaced_integers),
    whole("to_vector", "list > vector; matrix > vector", |call| Ok(by_columns(call))),
    whole("to_row_vector", "list > row_vector; matrix > row_vector", |call| Ok(by_columns(call))),
    whole(
        "to_array_1d",
        "ints > int[]; linear > real[]; real[] > real[]; real[][] > real[]; real[][][] > real[]; real[][][][] > real[]",
        |call| Ok(by_columns(call)),
    ),
    whole("to_array_2d", "matrix > real[][]", |call| Ok(call[0].clone())),
    whole("to_matrix", "vec > matrix; matrix > matrix; real[][] > matrix; row_vector[] > matrix", |call| {
        Ok(as_matrix(call, 0))
    }),
    whole(
        "to_matrix",
        "list int int > matrix; matrix int int > matrix; list int int int > matrix; matrix int int int > matrix",
        |call| {
            let (height, width, line) = (call.size(1)?, call.size(2)?, by_columns(call));
            if height.checked_mul(width) != Some(line.size()) {
                return Err(Error::new(format!(
                    "{} elements can't fill a matrix of size [{height}, {width}]",
                    line.size()
                )));
            }
            let (down, across) =
                (line.reshaped([width, height]).transposed(), line.reshaped([height, width]));
            Tensor::zip(&[call.args.get(3).unwrap_or(&1.0.into()), &down, &across], |x| {
                x[0].select(&x[1], &x[2])
            })
        },
    ),
    whole("head", "vec int > same; array int > same", |call| {
        slice(call, vec![Pick::run(1.0, call.size(1)?)])
    }),
    whole("tail", "vec int > same; array int > same", |call| {
        slice(call, vec![Pick::run(call[0].shape()[0] as f64 - call.size(1)? as f64 + 1.0, call.size(1)?)])
    }),
    whole("segment", "vec int int > same; array int int > same", |call| {
        slice(call, vec![Pick::run(call[1].get(0), call.size(2)?)])
    }),
    whole("row", "matrix int > row_vector", |call| slice(call, vec![Pick::Listed(call[1].clone())])),
    whole("col", "matrix int > vector", |call| {
        slice(call, vec![Pick::run(1.0, call[0].shape()[0]), Pick::Listed(call[1].clone())])
    }),
    whole("sub_col", "matrix int int int > vector", |call| {
        slice(call, vec![Pick::run(call[1].get(0), call.size(3)?), Pick::Listed(call[2].clone())])
    }),
    whole("sub_row", "matrix int int int > row_vector", |call| {
        slice(call, vec![Pick::Listed(call[1].clone()), Pick::run(call[2].get(0), call.size(3)?)])
    }),
    whole("block", "matrix int int int int > matrix", |call| {
        slice(call, vec![Pick::run(call[1].get(0), call.size(3)?), Pick::run(call[2].get(0), call.size(4)?)])
    }),
    whole("append_row", "vector vector > vector; real vector > vector; vector real > vector", end_to_end),
    whole(
        "append_col",
        "row_vector row_vector > row_vector; real row_vector > row_vector; row_vector real > row_vector",
        end_to_end,
    ),
    whole(
        "append_row",
        "matrix matrix > matrix; matrix row_vector > matrix; row_vector matrix > matrix; row_vector row_vector > matrix",
        |call| stacked(&as_matrix(call, 0), &as_matrix(call, 1)),
    ),
    whole(
        "append_col",
        "matrix matrix > matrix; matrix vector > matrix; vector matrix > matrix; vector vector > matrix",
        |call| Ok(stacked(&as_matrix(call, 0).transposed(), &as_matrix(call, 1).transposed())?.transposed()),
    ),
    whole("append_array", "array array > joint", |call| stacked(&call[0], &call[1])),
];

fn count(size: usize) -> Result<Tensor> {
    Ok(Tensor::scalar(size as f64))
}

/// An argument as a matrix, with a vector as its one column and a row vector as its one row.
pub(super) fn as_matrix(call: &Call<'_, '_>, position: usize) -> Tensor {
    let tensor = &call[position];
    match (tensor.shape(), call.ty(position).base) {
        (&[len], Base::RowVector) => tensor.reshaped([1, len]),
        (&[len], _) => tensor.reshaped([len, 1]),
        _ => tensor.clone(),
    }
}

fn mean(values: &Tensor) -> Expr {
    values.sum() / values.size() as f64
}

fn variance(values: &Tensor) -> Result<Expr> {
    let squares = values.combine(&Tensor::scalar(mean(values)), |x, mean| (x - mean).square())?;
    Ok(squares.sum() / (values.size() as f64 - 1.0).max(1.0))
}

/// The positions, from 0, that put the elements in order.
fn order(call: &Call<'_, '_>, sign: f64) -> Result<Tensor> {
    call[0].map(|x| sign * x).order()
}

fn sorted(call: &mut Call<'_, '_>, sign: f64) -> Result<Tensor> {
    Ok(Tensor::new(call[0].shape(), call[0].flat()?.look_up(&order(call, sign)?.flat()?)))
}

/// By linear interpolation between the order statistics.
fn quantile(call: &mut Call<'_, '_>) -> Result<Tensor> {
    call.require(1, &Domain::probability())?;
    let (last, sorted) = (call.not_empty(0)?.size() as f64 - 1.0, sorted(call, 1.0)?.flat()?);
    Ok(call[1].map(|chance| {
        let position = (chance * last).max(0.0).min(last);
        let [below, above] = [position.floor(), position.ceil()].map(|own| sorted.look_up(&own));
        &below + (&position - position.floor()).guarded_mul(above - &below)
    }))
}

/// As in Stan, the spacing is whole too: it may stop short of the end, or repeat each value.
fn evenly_spaced_integers(call: &mut Call<'_, '_>) -> Result<Tensor> {
    call.require(2, &Domain::between(call[1].clone(), f64::INFINITY))?;
    let len = call.size(0)? as f64;
    Tensor::zip(
        &[&Tensor::new([len as usize], (0..len as u32).map(f64::from).collect::<Expr>()), &call[1], &call[2]],
        |x| {
            let span = &x[2] - &x[1];
            let repeated = (&x[0] / ((len + &span) / (&span + 1.0)).floor()).floor();
            if len == 1.0 {
                x[2].clone()
            } else {
                &x[1] + (&span + 1.0).lt(len).select(repeated, &x[0] * (span / (len - 1.0)).floor())
            }
        },
    )
}

fn one_hot(call: &mut Call<'_, '_>) -> Result<Tensor> {
    let len = call.size(0)?;
    call.require(1, &Domain::between(1.0, len as f64))?;
    Tensor::new([len], (1..=len).map(|at| at as f64).collect::<Expr>())
        .combine(&call[1], |at, hot| at.eq(hot))
}

fn repeated(call: &mut Call<'_, '_>) -> Result<Tensor> {
    let (item, shape) = (&call[0], [call.shape(1)?.as_slice(), call[0].shape()].concat());
    let size = checked_size(&shape)?;
    if item.shape().is_empty() {
        return Tensor::filled(&shape, &item.get(0));
    }
    Tensor::may_vary(size, item.rows())?;
    Ok(item.take(shape, (0..size).map(|position| position % item.size())))
}

fn evenly_spaced(call: &mut Call<'_, '_>) -> Result<Tensor> {
    let len = call.size(0)?;
    let (steps, last) = ((0..len).map(|i| i as f64).collect::<Expr>(), len as f64 - 1.0);
    Tensor::zip(&[&Tensor::new([len], steps), &call[1], &call[2]], |x| {
        x[0].eq(last).select(&x[2], &x[1] + &x[0] * ((&x[2] - &x[1]) / last))
    })
}

/// The first argument's elements in a line: a matrix's column by column, an array's row by row.
fn by_columns(call: &Call<'_, '_>) -> Tensor {
    let ordered = if call.ty(0).base == Base::Matrix { call[0].transposed() } else { call[0].clone() };
    ordered.reshaped([ordered.size()])
}

fn slice(call: &mut Call<'_, '_>, picks: Vec<Pick>) -> Result<Tensor> {
    let span = call.written[0].span;
    let picks: Vec<_> = picks.into_iter().map(|pick| (pick, None)).collect();
    call.executor.select(call.args[0].shape(), span, &picks)?.read(&call.args[0])
}

fn end_to_end(call: &mut Call<'_, '_>) -> Result<Tensor> {
    Tensor::concat([call[0].size() + call[1].size()], &call.args)
}

fn stacked(top: &Tensor, bottom: &Tensor) -> Result<Tensor> {
    if top.shape()[1..] != bottom.shape()[1..] {
        return Err(Error::new(format!(
            "sizes {} and {} can't be joined",
            top.describe_shape(),
            bottom.describe_shape()
        )));
    }
    Tensor::concat(
        [&[top.shape()[0] + bottom.shape()[0]], &top.shape()[1..]].concat(),
        &[top.clone(), bottom.clone()],
    )
}
