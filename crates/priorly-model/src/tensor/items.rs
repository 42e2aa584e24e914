//! Applies a function of vectors or matrices to each item of arrays of them.

use priorly_graph::{Expr, Indices};

use super::Tensor;
use crate::error::{Error, Result};

/// Arguments, each with the number of dimensions of its items. One that is a single item is repeated.
type Ranked<'a> = [(&'a Tensor, usize)];

/// Calls `function` on the items of `args`, and stacks each of its results. Where it can, it makes
/// one call, on items that vary by row.
pub(crate) fn over_items(
    args: &Ranked<'_>,
    function: impl Fn(&[Tensor]) -> Result<Vec<Tensor>>,
) -> Result<Vec<Tensor>> {
    let outer = outer_shape(args)?;
    let count: usize = outer.iter().product();
    let stacked_shape = |item: &Tensor| [outer.as_slice(), item.shape()].concat();
    if count == 0 {
        let any = |_: &Tensor, shape: &[usize]| {
            Ok(Tensor::new(shape, Expr::symbol_in(1, priorly_graph::Range::ANY)))
        };
        return Ok(function(&items(args, any)?)?
            .iter()
            .map(|item| Tensor::new(stacked_shape(item), 0.0))
            .collect());
    }
    if count > 1
        && args.iter().all(|arg| arg.0.rows == 1)
        && let Ok(items) = items(args, |array, shape| as_rows(&array.flat()?, shape, count))
        && let Ok(results) = function(&items)
    {
        return Ok(results
            .iter()
            .map(|item| Tensor::new(stacked_shape(item), from_rows(item, count)))
            .collect());
    }
    item_by_item(args, function)
}

impl Tensor {
    /// Applies a function to each item, which is the last `rank` dimensions, and stacks the results.
    pub fn map_items(&self, rank: usize, function: impl Fn(&Tensor) -> Result<Tensor>) -> Result<Tensor> {
        Ok(over_items(&[(self, rank)], |items| Ok(vec![function(&items[0])?]))?.remove(0))
    }
}

/// [`over_items`] with one call for each item, of which there must be some.
pub(crate) fn item_by_item(
    args: &Ranked<'_>,
    function: impl Fn(&[Tensor]) -> Result<Vec<Tensor>>,
) -> Result<Vec<Tensor>> {
    let outer = outer_shape(args)?;
    let each = |index: usize| function(&item_at(args, index)?);
    if outer.is_empty() {
        return each(0);
    }
    let results: Vec<Vec<Tensor>> = (0..outer.iter().product()).map(each).collect::<Result<_>>()?;
    let stack = |k: usize| {
        let parts: Vec<Tensor> = results.iter().map(|result| result[k].clone()).collect();
        Tensor::concat([&outer, parts[0].shape()].concat(), &parts)
    };
    (0..results[0].len()).map(stack).collect()
}

/// One item of each argument.
pub(crate) fn item_at(args: &Ranked<'_>, index: usize) -> Result<Vec<Tensor>> {
    items(args, |array, shape| {
        let size: usize = shape.iter().product();
        Ok(array.take(shape, index * size..(index + 1) * size))
    })
}

/// The shape of the arguments' arrays of items.
fn outer_shape(args: &Ranked<'_>) -> Result<Vec<usize>> {
    let leading = args.iter().map(|(tensor, rank)| &tensor.shape[..tensor.shape.len() - rank]);
    let mut arrays = leading.filter(|shape| !shape.is_empty());
    let outer = arrays.next().unwrap_or_default();
    match arrays.find(|other| *other != outer) {
        Some(other) => Err(Error::new(format!("arrays of sizes {outer:?} and {other:?} don't match"))),
        None => Ok(outer.to_vec()),
    }
}

/// The arguments, with each array replaced by what `item` makes of it and of its items' shape.
fn items(args: &Ranked<'_>, item: impl Fn(&Tensor, &[usize]) -> Result<Tensor>) -> Result<Vec<Tensor>> {
    let one = |&(tensor, rank): &(&Tensor, usize)| match tensor.shape.len() - rank {
        0 => Ok(tensor.clone()),
        dimensions => item(tensor, &tensor.shape[dimensions..]),
    };
    args.iter().map(one).collect()
}

/// The positions of one element of each item.
fn stripe(element: usize, size: usize, count: usize) -> Indices {
    (0..count).map(|index| (index * size + element) as u32).collect()
}

/// `count` items, which `flat` holds end to end, as one that varies by row.
pub(crate) fn as_rows(flat: &Expr, shape: &[usize], count: usize) -> Result<Tensor> {
    let size = shape.iter().product();
    Tensor::may_vary(size, count)?;
    Ok(Tensor::from_cells(shape, (0..size).map(|element| flat.gather(stripe(element, size, count)))))
}

/// The inverse of [`as_rows`].
pub(crate) fn from_rows(item: &Tensor, count: usize) -> Expr {
    let parts = item.cells().enumerate().map(|(element, cell)| (cell, stripe(element, item.size(), count)));
    Expr::scatter(item.size() * count, parts)
}
