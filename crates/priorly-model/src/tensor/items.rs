//! Applies a function of vectors or matrices to each item of arrays of them.

use priorly_graph::{Expr, Indices};

use super::Tensor;
use crate::error::{Error, Result};

/// Calls `function` on the items of `args`, and stacks each of its results. Each argument comes with
/// the number of dimensions of its items; one that is a single item is repeated.
///
/// Where it can, it makes one call, on items that vary by row.
pub(crate) fn over_items(
    args: &[(&Tensor, usize)],
    function: impl Fn(&[Tensor]) -> Result<Vec<Tensor>>,
) -> Result<Vec<Tensor>> {
    let leading = |&(tensor, rank): &(&Tensor, usize)| tensor.shape[..tensor.shape.len() - rank].to_vec();
    let mut arrays = args.iter().map(leading).filter(|shape| !shape.is_empty());
    let Some(outer) = arrays.next() else {
        return function(&args.iter().map(|arg| arg.0.clone()).collect::<Vec<_>>());
    };
    if let Some(other) = arrays.find(|other| *other != outer) {
        return Err(Error::new(format!("arrays of sizes {outer:?} and {other:?} don't match")));
    }
    let count: usize = outer.iter().product();
    let items = |item: &dyn Fn(&Tensor, &[usize]) -> Result<Tensor>| -> Result<Vec<Tensor>> {
        let one = |arg: &(&Tensor, usize)| match leading(arg).len() {
            0 => Ok(arg.0.clone()),
            dimensions => item(arg.0, &arg.0.shape[dimensions..]),
        };
        function(&args.iter().map(one).collect::<Result<Vec<_>>>()?)
    };
    let stacked_shape = |item: &Tensor| [outer.as_slice(), item.shape()].concat();

    if count == 0 {
        let results =
            items(&|_, shape| Ok(Tensor::new(shape, Expr::symbol_in(1, priorly_graph::Range::ANY))))?;
        return Ok(results.iter().map(|item| Tensor::new(stacked_shape(item), 0.0)).collect());
    }
    if count > 1
        && args.iter().all(|arg| arg.0.rows == 1)
        && let Ok(results) = items(&|array, shape| as_rows(array, shape, count))
    {
        return Ok(results
            .iter()
            .map(|item| Tensor::new(stacked_shape(item), from_rows(item, count)))
            .collect());
    }
    let each = |index: usize| {
        items(&|array, shape| {
            let size: usize = shape.iter().product();
            Ok(array.take(shape, index * size..(index + 1) * size))
        })
    };
    let results: Vec<Vec<Tensor>> = (0..count).map(each).collect::<Result<_>>()?;
    let stack = |k: usize| {
        let parts: Vec<Tensor> = results.iter().map(|result| result[k].clone()).collect();
        Tensor::concat(stacked_shape(&parts[0]), &parts)
    };
    (0..results[0].len()).map(stack).collect()
}

/// The positions of one element of each item.
fn stripe(element: usize, size: usize, count: usize) -> Indices {
    (0..count).map(|index| (index * size + element) as u32).collect()
}

fn as_rows(array: &Tensor, shape: &[usize], count: usize) -> Result<Tensor> {
    let (size, flat) = (shape.iter().product(), array.flat()?);
    Tensor::may_vary(size, count)?;
    Ok(Tensor::from_cells(shape, (0..size).map(|element| flat.gather(stripe(element, size, count)))))
}

fn from_rows(item: &Tensor, count: usize) -> Expr {
    let parts = item.cells().enumerate().map(|(element, cell)| (cell, stripe(element, item.size(), count)));
    Expr::scatter(item.size() * count, parts)
}
