//! A known matrix, laid out for products with unknown vectors.

use std::sync::Arc;

use priorly_math::{AlignedLine, WIDTH};

use crate::expr::{Expr, Op};

/// A matrix of data, stored as tiles of eight rows with each column's eight entries adjacent.
pub struct DataMatrix {
    rows: usize,
    columns: usize,
    is_finite: bool,
    tiles: Vec<AlignedLine>,
}

impl DataMatrix {
    /// The matrix whose entries `entry(row, column)` gives.
    pub fn new(rows: usize, columns: usize, entry: impl Fn(usize, usize) -> f64) -> Arc<DataMatrix> {
        let mut tiles = Vec::with_capacity(rows.div_ceil(WIDTH) * columns);
        for first in (0..rows).step_by(WIDTH) {
            tiles.extend((0..columns).map(|column| {
                AlignedLine(std::array::from_fn(|i| {
                    if first + i < rows { entry(first + i, column) } else { 0.0 }
                }))
            }));
        }
        let is_finite = tiles.iter().all(|line| line.0.iter().all(|entry| entry.is_finite()));
        Arc::new(DataMatrix { rows, columns, is_finite, tiles })
    }

    pub(crate) fn columns(&self) -> usize {
        self.columns
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.is_finite
    }

    pub(crate) fn entry(&self, row: usize, column: usize) -> f64 {
        self.tiles[row / WIDTH * self.columns + column].0[row % WIDTH]
    }

    /// The tiles that hold `rows`, which start at a tile's edge.
    pub(crate) fn tiles(&self, rows: std::ops::Range<usize>) -> &[AlignedLine] {
        &self.tiles[rows.start / WIDTH * self.columns..rows.end.div_ceil(WIDTH) * self.columns]
    }

    fn row(&self, row: usize) -> Expr {
        (0..self.columns).map(|column| self.entry(row, column)).collect()
    }

    fn column(&self, column: usize) -> Expr {
        (0..self.rows).map(|row| self.entry(row, column)).collect()
    }

    /// The product with a column vector.
    pub fn times(self: &Arc<Self>, vector: &Expr) -> Expr {
        assert_eq!(vector.len(), self.columns, "a vector's length must be the matrix's number of columns");
        match (self.rows, self.columns, vector.known()) {
            (rows, _, Some(values)) => (0..rows)
                .map(|row| {
                    values.iter().enumerate().fold(0.0, |total, (k, v)| total + self.entry(row, k) * v)
                })
                .collect(),
            (0, ..) => Expr::from(Vec::new()),
            (1, ..) => (self.row(0) * vector).sum(),
            (_, 1, _) => self.column(0) * vector,
            (rows, ..) => Expr::node(Op::MatrixTimes(self.clone()), vec![vector.clone()], rows),
        }
    }

    /// The product of the transpose with a column vector. Both sizes are at least 2.
    pub(crate) fn transpose_times(self: &Arc<Self>, vector: &Expr) -> Expr {
        let Some(values) = vector.known() else {
            return Expr::node(Op::TransposeTimes(self.clone()), vec![vector.clone()], self.columns);
        };
        let mut totals = vec![0.0; self.columns];
        for (tile, values) in self.tiles.chunks(self.columns).zip(values.chunks(WIDTH)) {
            for (total, line) in totals.iter_mut().zip(tile) {
                *total += line.0.iter().zip(values).map(|(entry, value)| entry * value).sum::<f64>();
            }
        }
        Expr::from(totals)
    }
}
