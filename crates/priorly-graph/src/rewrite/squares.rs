//! Reduces a sum of squares that is linear in a few unknowns to a small triangular factor.
//!
//! If the rows are A c for a known matrix A, then ‖A c‖² = ‖R c‖², where A = Q R. Going through QR,
//! and not Aᵀ A, keeps the digits of badly scaled predictors.

use faer::Mat;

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

/// Σ `weights` × `rows`², if it reduces and that makes it cheaper.
pub(super) fn reduce_squares(rows: &Expr, weights: &Expr) -> Option<Expr> {
    let pieces = linear_pieces(rows, weights.sqrt())?;
    let (height, width) = (rows.len(), pieces.iter().map(|piece| piece.coefficients.len()).sum::<usize>());
    let row_cost =
        |piece: &Piece| if matches!(piece.op, Op::MatrixTimes(_)) { piece.coefficients.len() } else { 3 };
    let is_cheaper =
        4 * width <= height && 2 * width * width <= height * pieces.iter().map(row_cost).sum::<usize>();
    if !is_cheaper
        || height * width * width > MOST_WORK
        || !pieces.iter().all(|piece| piece.weights.range().is_finite())
    {
        return None;
    }

    let columns: Vec<(&Op, &[f64], usize)> = (pieces.iter())
        .flat_map(|piece| {
            (0..piece.coefficients.len())
                .map(move |k| (&piece.op, piece.weights.stored().expect("weights are known"), k))
        })
        .collect();
    let entry = |row: usize, column: usize| {
        let (op, weights, k) = columns[column];
        weights[row.min(weights.len() - 1)]
            * match op {
                Op::Gather(indices) => f64::from(indices[row] as usize == k),
                Op::MatrixTimes(matrix) => matrix.entry(row, k),
                _ => 1.0,
            }
    };
    let (mut factor, chunk) = (Mat::<f64>::zeros(width, width), CHUNK_ROWS.max(4 * width));
    for first in (0..height).step_by(chunk) {
        let stacked =
            Mat::from_fn(width + chunk.min(height - first), width, |i, j| match i.checked_sub(width) {
                Some(row) => entry(first + row, j),
                None => factor[(i, j)],
            });
        factor = stacked.qr().thin_R().to_owned();
    }
    let factor = DataMatrix::new(width, width, |i, j| factor[(i, j)]);
    let coefficients = Expr::concat(pieces.into_iter().map(|piece| piece.coefficients));
    factor.is_finite().then(|| factor.times(&coefficients).square().sum())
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
