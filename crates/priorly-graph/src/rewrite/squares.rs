//! Reduces a sum of squares that is linear in a few unknowns to a small triangular factor.
//!
//! If the rows are A c for a known matrix A, then ‖A c‖² = ‖R c‖², where A = Q R. Going through QR,
//! and not Aᵀ A, keeps the digits of badly scaled predictors.
//! The effects of many groups are taken out first, and leave a row for each group.

mod groups;

use std::sync::Arc;

use faer::Mat;
use groups::Groups;

use super::algebra::scaled;
use crate::data_matrix::DataMatrix;
use crate::expr::{Expr, Op};
use crate::primitive::Primitive::{Add, Mul, Sub};

const MOST_PIECES: usize = 400;
/// The most multiplications that a factorisation may take: about a second's worth.
const MOST_WORK: usize = 2_000_000_000;
/// Rows are factorised this many at a time, so that A is never held whole.
const CHUNK_ROWS: usize = 512;

/// Some columns of A, each multiplied by the known `weights`, and their part of c.
struct Piece {
    /// A gather's columns are indicators, a matrix product's are the matrix's, and any other has ones.
    op: Op,
    weights: Expr,
    coefficients: Expr,
}

impl Piece {
    fn entry(&self, row: usize, column: usize) -> f64 {
        let weights = self.weights.stored().expect("weights are known");
        weights[row.min(weights.len() - 1)]
            * match &self.op {
                Op::Gather(indices) => f64::from(indices[row] as usize == column),
                Op::MatrixTimes(matrix) => matrix.entry(row, column),
                _ => 1.0,
            }
    }
}

fn width_of<'a>(pieces: impl IntoIterator<Item = &'a Piece>) -> usize {
    pieces.into_iter().map(|piece| piece.coefficients.len()).sum()
}

/// Σ `weights` × `rows`², if it reduces and that makes it cheaper.
pub(super) fn reduce_squares(rows: &Expr, weights: &Expr) -> Option<Expr> {
    let (pieces, height) = (linear_pieces(rows, weights.sqrt())?, rows.len());
    if !pieces.iter().all(|piece| piece.weights.range().is_finite()) {
        return None;
    }
    let row_cost =
        |piece: &Piece| if matches!(piece.op, Op::MatrixTimes(_)) { piece.coefficients.len() } else { 3 };
    let plain_cost = height * pieces.iter().map(row_cost).sum::<usize>();
    let cost_with = |groups: &Option<Groups>| {
        let width =
            width_of(pieces.iter().filter(|piece| !groups.as_ref().is_some_and(|own| own.hold(piece))));
        let (new_rows, work) = groups.as_ref().map_or((0, 0), |own| own.size(&pieces, width));
        let (cost, is_short) = (2 * width * width + work, 4 * width + 2 * new_rows <= height);
        (is_short && cost <= plain_cost && height.saturating_mul(width * width) <= MOST_WORK).then_some(cost)
    };
    let choices = [None, Groups::finest(&pieces)].into_iter().filter_map(|own| Some((cost_with(&own)?, own)));
    let (_, mut groups) = choices.min_by_key(|own| own.0)?;

    let (grouped, narrow): (Vec<Piece>, Vec<Piece>) =
        pieces.into_iter().partition(|piece| groups.as_ref().is_some_and(|own| own.hold(piece)));
    let columns: Vec<(&Piece, usize)> =
        narrow.iter().flat_map(|piece| (0..piece.coefficients.len()).map(move |k| (piece, k))).collect();
    let entry = |row: usize, column: usize| columns[column].0.entry(row, columns[column].1);
    let coefficients = Expr::concat(narrow.iter().map(|piece| piece.coefficients.clone()));
    let between =
        groups.as_mut().map_or(Some(Expr::from(0.0)), |own| own.take_out(&grouped, entry, &coefficients))?;
    if columns.is_empty() {
        return Some(between);
    }
    let factor = triangular_factor(height, columns.len(), |row, column| {
        let whole = entry(row, column);
        groups.as_ref().map_or(whole, |own| own.left_of(whole, row, column))
    });
    factor.is_finite().then(|| between + factor.times(&coefficients).square().sum())
}

fn triangular_factor(height: usize, width: usize, entry: impl Fn(usize, usize) -> f64) -> Arc<DataMatrix> {
    let (mut factor, chunk) = (Mat::<f64>::zeros(width, width), CHUNK_ROWS.max(4 * width));
    for first in (0..height).step_by(chunk) {
        let stacked =
            Mat::from_fn(width + chunk.min(height - first), width, |i, j| match i.checked_sub(width) {
                Some(row) => entry(first + row, j),
                None => factor[(i, j)],
            });
        factor = stacked.qr().thin_R().to_owned();
    }
    DataMatrix::new(width, width, |i, j| factor[(i, j)])
}

/// Writes `weights` × `rows` as A c, if it is linear in scalars and short vectors.
fn linear_pieces(rows: &Expr, weights: Expr) -> Option<Vec<Piece>> {
    let (mut pending, mut pieces) = (vec![(rows.clone(), Expr::from(1.0), weights)], Vec::new());
    for _ in 0..MOST_PIECES {
        let Some((expr, scale, weights)) = pending.pop() else { return Some(pieces) };
        if let Some((factor, core)) = scaled(&expr) {
            pending.push((core.clone(), scale * factor, weights));
            continue;
        }
        let mut found = |weights: Expr, coefficients: Expr| {
            pieces.push(Piece { op: expr.op().clone(), weights, coefficients })
        };
        match (expr.op(), expr.args()) {
            _ if expr.is_known() => found(weights * &expr, scale),
            _ if expr.len() == 1 => {
                pieces.push(Piece { op: Op::Number, weights, coefficients: scale * &expr })
            }
            (Op::Gather(_) | Op::MatrixTimes(_), [source]) => found(weights, scale * source),
            (Op::Map(Add), [a, b]) => {
                pending.extend([a, b].map(|arg| (arg.clone(), scale.clone(), weights.clone())))
            }
            (Op::Map(Sub), [a, b]) => {
                pending.extend([(a.clone(), scale.clone(), weights.clone()), (b.clone(), -scale, weights)])
            }
            (Op::Map(Mul), [data, rest] | [rest, data]) if data.is_known() => {
                pending.push((rest.clone(), scale, weights * data))
            }
            _ => return None,
        }
    }
    None
}
