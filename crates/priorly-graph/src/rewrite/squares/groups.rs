//! Takes the effects of many groups out of a sum of squares, by Gram-Schmidt steps within each group.
//!
//! For a unit vector q on one group's rows, ‖r‖² = (qᵀ r)² + ‖r − q qᵀ r‖². With q along an effect's own
//! column, the second part no longer holds that effect. For intercepts, these are the sums between and within groups.

use std::collections::VecDeque;

use super::Piece;
use crate::data_matrix::DataMatrix;
use crate::expr::{Expr, Indices, Op, pick};
use crate::rewrite::merge::classify;

/// A column that shrinks to this share of itself lay within those before it, but for rounding.
const NEGLIGIBLE: f64 = 64.0 * f64::EPSILON;

pub(super) struct Groups {
    of_row: Indices,
    /// One row of each group.
    examples: Indices,
    /// Each step's q for all the rows, and for each narrow column its qᵀ r in every group.
    steps: Vec<(Vec<f64>, Vec<Vec<f64>>)>,
}

/// A column that each group has its own coefficient for.
struct Effect {
    column: Vec<f64>,
    coefficients: Expr,
    /// The column's length in each group, before any step.
    lengths: Vec<f64>,
}

impl Groups {
    /// The groups of the piece that gathers the most distinct unknowns, among those whose rows repeat.
    pub(super) fn finest(pieces: &[Piece]) -> Option<Groups> {
        let groups_of = |piece: &Piece| {
            let Op::Gather(indices) = &piece.op else { return None };
            let classes =
                classify(indices.len(), Some(piece.coefficients.len()), |row| u64::from(indices[row]))?;
            Some(Groups {
                of_row: classes.of_row.clone(),
                examples: classes.examples.clone(),
                steps: Vec::new(),
            })
        };
        pieces.iter().filter_map(groups_of).max_by_key(|own| own.examples.len())
    }

    /// Whether all the rows of a group gather the same unknown in this piece.
    pub(super) fn hold(&self, piece: &Piece) -> bool {
        let Op::Gather(indices) = &piece.op else { return false };
        let mut rows = indices.iter().zip(self.of_row.iter());
        rows.all(|(&index, &group)| index == indices[self.examples[group as usize] as usize])
    }

    /// At most how many rows the steps leave, and what they cost beside `width` narrow columns.
    pub(super) fn size(&self, pieces: &[Piece], width: usize) -> (usize, usize) {
        let effects = pieces.iter().filter(|piece| self.hold(piece)).count();
        (effects * self.examples.len(), effects * self.examples.len() * (width + 3 * effects))
    }

    fn totals(&self, term: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut totals = vec![0.0; self.examples.len()];
        self.of_row.iter().enumerate().for_each(|(row, &group)| totals[group as usize] += term(row));
        totals
    }

    fn lengths(&self, column: &[f64]) -> Vec<f64> {
        self.totals(|row| column[row] * column[row]).into_iter().map(f64::sqrt).collect()
    }

    /// What the steps so far leave of a narrow column's `entry`.
    pub(super) fn left_of(&self, entry: f64, row: usize, column: usize) -> f64 {
        let group = self.of_row[row] as usize;
        self.steps.iter().fold(entry, |left, (unit, shares)| left - unit[row] * shares[column][group])
    }

    /// The part of the sum that the `pieces` are in, unless it overflows. The narrow columns have this `entry` and these `coefficients`.
    pub(super) fn take_out(
        &mut self,
        pieces: &[Piece],
        entry: impl Fn(usize, usize) -> f64,
        coefficients: &Expr,
    ) -> Option<Expr> {
        let mut effects: VecDeque<Effect> = pieces.iter().map(|piece| self.effect(piece)).collect();
        let mut total = Expr::from(0.0);
        while let Some(effect) = effects.pop_front() {
            let lengths = self.lengths(&effect.column);
            if effect.lengths.iter().any(|length| !(length.is_normal() || *length == 0.0)) {
                return None;
            }
            if lengths.iter().zip(&effect.lengths).all(|(now, first)| *now <= NEGLIGIBLE * first) {
                continue;
            }
            let scaled = |(value, &group): (&f64, &u32)| match lengths[group as usize] {
                0.0 => 0.0,
                length => value / length,
            };
            let unit: Vec<f64> = effect.column.iter().zip(self.of_row.iter()).map(scaled).collect();
            let mut rows = Expr::from(lengths) * effect.coefficients;
            for later in &mut effects {
                let shares = self.totals(|row| unit[row] * later.column[row]);
                for ((value, unit), &group) in later.column.iter_mut().zip(&unit).zip(self.of_row.iter()) {
                    *value -= unit * shares[group as usize];
                }
                rows = rows + Expr::from(shares) * &later.coefficients;
            }
            let shares_of =
                |column| self.totals(|row| unit[row] * self.left_of(entry(row, column), row, column));
            let shares: Vec<Vec<f64>> = (0..coefficients.len()).map(shares_of).collect();
            if !shares.is_empty() {
                rows = rows
                    + DataMatrix::new(self.examples.len(), shares.len(), |i, j| shares[j][i])
                        .times(coefficients);
            }
            total = total + rows.square().sum();
            self.steps.push((unit, shares));
        }
        Some(total)
    }

    fn effect(&self, piece: &Piece) -> Effect {
        let Op::Gather(indices) = &piece.op else { unreachable!("groups hold only gathers") };
        let column = piece.weights.repeat(indices.len()).known().expect("weights are known").into_owned();
        let coefficients = piece.coefficients.gather(pick(indices, &self.examples));
        Effect { lengths: self.lengths(&column), column, coefficients }
    }
}
