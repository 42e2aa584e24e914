//! Scalars, vectors, matrices and arrays of expressions.

mod factorise;
mod items;
mod linear;
mod qr;
mod reduce;

use std::collections::BTreeMap;
use std::sync::Arc;

use priorly_graph::{Expr, Indices};

pub(crate) use factorise::inverted;
pub(crate) use items::{as_rows, from_rows, item_at, item_by_item, over_items};

use crate::error::{Error, Result};

/// Up to this many elements, separate scalars cost less than a vector.
const FEW: usize = 4;
/// A tensor that varies by row may have this many elements, or as many as it has rows.
const MOST_VARYING: usize = 32;

/// Expressions in a shape, in row-major order.
///
/// Inside a loop that is traced once, a tensor may *vary by row*: each element is then an
/// expression with a row for each pass of the loop. Otherwise the elements are the rows of one
/// expression, with any that were set singly laid over it, so that setting one copies nothing.
#[derive(Clone, Debug)]
pub struct Tensor {
    shape: Vec<usize>,
    /// All the elements, or a scalar's rows.
    base: Expr,
    patches: Option<Arc<BTreeMap<usize, Expr>>>,
    rows: usize,
}

impl Tensor {
    /// A scalar. If `value` has several rows, it varies by row.
    pub fn scalar(value: impl Into<Expr>) -> Tensor {
        let base = value.into();
        Tensor { shape: Vec::new(), rows: base.len(), base, patches: None }
    }

    /// A tensor whose elements are the rows of `elements`, or all one scalar.
    pub fn new(shape: impl Into<Vec<usize>>, elements: impl Into<Expr>) -> Tensor {
        let shape = shape.into();
        Tensor { base: elements.into().repeat(shape.iter().product()), shape, patches: None, rows: 1 }
    }

    /// A tensor of separate elements, which may vary by row.
    pub fn from_cells(shape: impl Into<Vec<usize>>, cells: impl IntoIterator<Item = Expr>) -> Tensor {
        let mut tensor = Tensor::new(shape, f64::NAN);
        cells.into_iter().enumerate().for_each(|(position, cell)| tensor.set(position, cell));
        tensor
    }

    /// A tensor of `value` in every element, where `value` may vary by row.
    pub fn filled(shape: &[usize], value: &Expr) -> Result<Tensor> {
        if value.len() == 1 {
            return Ok(Tensor::new(shape, value));
        }
        let size = shape.iter().product();
        Tensor::may_vary(size, value.len())?;
        Ok(Tensor::from_cells(shape, vec![value.clone(); size]))
    }

    /// Refuses a tensor that is too large to vary by row, so that its loop is run pass by pass.
    pub fn may_vary(size: usize, rows: usize) -> Result<()> {
        if rows == 1 || size <= MOST_VARYING.max(rows) { Ok(()) } else { Err(cannot_vary()) }
    }

    /// The size of each dimension.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The number of elements.
    pub fn size(&self) -> usize {
        self.shape.iter().product()
    }

    /// The number of rows by which it varies, or 1.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The same elements in another shape.
    pub fn reshaped(&self, shape: impl Into<Vec<usize>>) -> Tensor {
        let shape = shape.into();
        assert_eq!(self.size(), shape.iter().product(), "reshaping keeps the size");
        if self.size() == 1 {
            Tensor::from_cells(shape, [self.get(0)])
        } else {
            Tensor { shape, ..self.clone() }
        }
    }

    /// The element at a position in row-major order.
    pub fn get(&self, position: usize) -> Expr {
        match self.patches.as_ref().and_then(|patches| patches.get(&position)) {
            Some(patch) => patch.clone(),
            None if self.shape.is_empty() => self.base.clone(),
            None => self.base.at(position),
        }
    }

    /// Replaces one element.
    pub fn set(&mut self, position: usize, value: Expr) {
        if self.shape.is_empty() {
            *self = Tensor::scalar(value);
        } else {
            self.rows = self.rows.max(value.len());
            Arc::make_mut(self.patches.get_or_insert_default()).insert(position, value);
        }
    }

    /// Every element.
    pub fn cells(&self) -> impl Iterator<Item = Expr> {
        (0..self.size()).map(|position| self.get(position))
    }

    /// Whether its elements are best handled one by one.
    fn is_scattered(&self) -> bool {
        self.rows > 1 || self.patches.is_some() && self.size() <= FEW
    }

    /// All the elements as the rows of one expression. This fails if they vary by row.
    pub fn flat(&self) -> Result<Expr> {
        match &self.patches {
            _ if self.rows > 1 => Err(cannot_vary()),
            None => Ok(self.base.clone()),
            Some(patches) => {
                let parts = patches.iter().map(|(&at, cell)| (cell.clone(), Indices::from([at as u32])));
                Ok(overlay(&self.base, parts.collect()))
            }
        }
    }

    /// Folds the elements that were set singly into one expression, where that helps later uses.
    pub fn settle(&mut self) {
        if self.patches.is_some()
            && !self.is_scattered()
            && let Ok(base) = self.flat()
        {
            (self.base, self.patches) = (base, None);
        }
    }

    /// The elements at `positions`, in a new shape.
    pub fn take(&self, shape: impl Into<Vec<usize>>, positions: impl IntoIterator<Item = usize>) -> Tensor {
        let shape = shape.into();
        if shape.is_empty()
            || self.is_scattered()
            || self.patches.is_some() && shape.iter().product::<usize>() * 8 < self.size()
        {
            return Tensor::from_cells(shape, positions.into_iter().map(|position| self.get(position)));
        }
        let flat = self.flat().expect("it doesn't vary by row");
        Tensor::new(shape, flat.gather(positions.into_iter().map(|at| at as u32).collect::<Indices>()))
    }

    /// Replaces the elements at `positions` by those of `values`. Of two at one position, the later stays.
    pub fn put(&mut self, positions: &[usize], values: &Tensor) {
        match (positions.len() > FEW && positions.len() * 16 >= self.size())
            .then(|| (self.flat(), values.flat()))
        {
            Some((Ok(old), Ok(new))) => {
                let part = (new, positions.iter().map(|&at| at as u32).collect());
                *self = Tensor::new(self.shape.clone(), overlay(&old, vec![part]));
            }
            _ => positions.iter().zip(values.cells()).for_each(|(&position, cell)| self.set(position, cell)),
        }
    }

    /// The element at a `position` that may vary by row, or be unknown. Known positions must be inside.
    pub fn look_up(&self, position: &Expr) -> Result<Expr> {
        if let Some(position) = position.number() {
            return Ok(self.get(position as usize));
        }
        if self.rows > 1 {
            let choose = |chosen, (at, cell): (usize, Expr)| position.eq(at as f64).select(cell, chosen);
            return Ok(self.cells().enumerate().fold(Expr::from(f64::NAN), choose));
        }
        Ok(match position.known() {
            Some(known) => self.flat()?.gather(known.iter().map(|&at| at as u32).collect::<Indices>()),
            None => self.flat()?.look_up(position),
        })
    }

    /// Applies a function to each element. Scalars are repeated, and the rest must have one size.
    pub fn zip(args: &[&Tensor], function: impl Fn(&[Expr]) -> Expr) -> Result<Tensor> {
        let mut containers = args.iter().filter(|arg| !arg.shape.is_empty());
        let Some(first) = containers.next() else {
            return Ok(Tensor::scalar(function(
                &args.iter().map(|arg| arg.base.clone()).collect::<Vec<_>>(),
            )));
        };
        if let Some(other) = containers.find(|other| other.shape != first.shape) {
            return Err(Error::new(format!(
                "sizes {} and {} don't match",
                first.describe_shape(),
                other.describe_shape()
            )));
        }
        if args.iter().any(|arg| arg.is_scattered()) {
            Tensor::may_vary(first.size(), args.iter().map(|arg| arg.rows).max().unwrap_or(1))?;
            let cell = |at| {
                function(
                    &args
                        .iter()
                        .map(|arg| arg.get(if arg.shape.is_empty() { 0 } else { at }))
                        .collect::<Vec<_>>(),
                )
            };
            return Ok(Tensor::from_cells(first.shape.clone(), (0..first.size()).map(cell)));
        }
        let flat: Vec<Expr> = args.iter().map(|arg| arg.flat()).collect::<Result<_>>()?;
        Ok(Tensor::new(first.shape.clone(), function(&flat)))
    }

    /// [`Tensor::zip`] for two tensors.
    pub fn combine(&self, other: &Tensor, function: impl Fn(&Expr, &Expr) -> Expr) -> Result<Tensor> {
        Tensor::zip(&[self, other], |args| function(&args[0], &args[1]))
    }

    /// Applies a function to each element.
    pub fn map(&self, function: impl Fn(&Expr) -> Expr) -> Tensor {
        match self.flat() {
            Ok(flat) if !self.is_scattered() && !self.shape.is_empty() => {
                Tensor::new(self.shape.clone(), function(&flat))
            }
            _ => Tensor::from_cells(self.shape.clone(), self.cells().map(|cell| function(&cell))),
        }
    }

    /// Replaces each expression that it holds by one of the same length.
    pub fn rewritten(&self, mut rewrite: impl FnMut(&Expr) -> Expr) -> Tensor {
        let patches = self
            .patches
            .as_ref()
            .map(|all| Arc::new(all.iter().map(|(&at, cell)| (at, rewrite(cell))).collect()));
        Tensor { base: rewrite(&self.base), patches, shape: self.shape.clone(), rows: self.rows }
    }

    /// The elements of `parts`, end to end, in a new shape.
    pub fn concat(shape: impl Into<Vec<usize>>, parts: &[Tensor]) -> Result<Tensor> {
        let shape = shape.into();
        let (size, rows) = (shape.iter().product(), parts.iter().map(Tensor::rows).max().unwrap_or(1));
        if rows > 1 || size <= FEW {
            Tensor::may_vary(size, rows)?;
            return Ok(Tensor::from_cells(shape, parts.iter().flat_map(Tensor::cells)));
        }
        Ok(Tensor::new(shape, Expr::concat(parts.iter().map(Tensor::flat).collect::<Result<Vec<_>>>()?)))
    }

    /// Whether its elements are the rows of this very expression.
    pub(crate) fn is(&self, expr: &Expr) -> bool {
        self.flat().is_ok_and(|flat| flat.is(expr))
    }

    /// Whether every element is known without a point.
    pub fn is_known(&self) -> bool {
        let patched = self.patches.as_ref().map_or(0, |patches| patches.len());
        (patched == self.size() || self.base.is_known())
            && self.patches.iter().flat_map(|patches| patches.values()).all(Expr::is_known)
    }

    /// The shape as messages show it, such as `3 × 2`.
    pub fn describe_shape(&self) -> String {
        if self.shape.is_empty() {
            return "1 (a single number)".to_owned();
        }
        self.shape.iter().map(usize::to_string).collect::<Vec<_>>().join(" × ")
    }
}

/// Users never see this: it sends a loop that was traced once back to be run pass by pass.
fn cannot_vary() -> Error {
    Error::new("this value can't be computed for all the passes of a loop at once")
}

/// `base`, with each part in place of the rows at its indices.
fn overlay(base: &Expr, mut parts: Vec<(Expr, Indices)>) -> Expr {
    let mut is_covered = vec![false; base.len()];
    for (part, indices) in parts.iter_mut().rev() {
        let is_last = |&row: &u32| !std::mem::replace(&mut is_covered[indices[row as usize] as usize], true);
        let mut kept: Vec<u32> = (0..indices.len() as u32).rev().filter(is_last).collect();
        if kept.len() < indices.len() {
            kept.reverse();
            *indices = kept.iter().map(|&row| indices[row as usize]).collect();
            *part = part.gather(kept);
        }
    }
    let rest: Indices = (0..base.len() as u32).filter(|&row| !is_covered[row as usize]).collect();
    parts.push((base.gather(rest.clone()), rest));
    Expr::assemble(base.len(), parts)
}

/// The name of the element at a row-major `position`, such as `z[1,2]`.
pub fn element_name(name: &str, shape: &[usize], mut position: usize) -> String {
    let mut indices = vec![String::new(); shape.len()];
    for (index, size) in indices.iter_mut().zip(shape).rev() {
        *index = (position % size + 1).to_string();
        position /= size;
    }
    if shape.is_empty() { name.to_owned() } else { format!("{name}[{}]", indices.join(",")) }
}

/// An expression of one row is a scalar, and any other a vector.
impl<T: Into<Expr>> From<T> for Tensor {
    fn from(values: T) -> Tensor {
        let values = values.into();
        if values.len() == 1 { Tensor::scalar(values) } else { Tensor::new([values.len()], values) }
    }
}
