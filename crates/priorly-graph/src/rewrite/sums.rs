//! Splits each sum into its terms. Constants fold, scalars leave the loop over rows, terms that are
//! linear in the unknowns collapse to sufficient statistics, and a condition on data keeps only its rows.

use rustc_hash::FxHashMap;

use super::algebra::scaled;
use super::squares::reduce_squares;
use crate::expr::{Expr, Indices, Op, Reduction};
use crate::primitive::Primitive::*;
use crate::walk::{ordered_until, transform};

/// A shared sum of sums can have exponentially many terms.
const MOST_SPLITS: usize = 1000;

pub(super) fn split_sums(roots: &[Expr]) -> Vec<Expr> {
    transform(roots, |expr, args| match expr.op() {
        Op::Reduce(Reduction::Sum) => split(&args[0]),
        _ => expr.rebuilt(args),
    })
}

/// `scale` × Σ `weights` × `rows`, where the weights are known, and a row of weight 0 is left out.
struct Term {
    scale: Expr,
    weights: Expr,
    rows: Expr,
}

impl Term {
    fn of(&self, rows: &Expr, weights: Expr) -> Term {
        Term { scale: self.scale.clone(), weights, rows: rows.clone() }
    }

    fn alike(&self, rows: &Expr, scale: impl Into<Expr>) -> Term {
        Term { scale: &self.scale * scale, weights: self.weights.clone(), rows: rows.clone() }
    }

    /// The term over only the rows where the known `condition` holds.
    fn only_where(&self, condition: &Expr, rows: &Expr) -> Term {
        let flags = condition.known().expect("the condition is data");
        let kept: Indices = (0..flags.len() as u32).filter(|&row| flags[row as usize] != 0.0).collect();
        self.of(&restrict(rows, &kept), self.weights.gather(kept))
    }

    fn total(self) -> Expr {
        if let Some(reduced) =
            self.rows.applies(Square).and_then(|args| reduce_squares(&args[0], &self.weights))
        {
            return self.scale * reduced;
        }
        let total = match self.weights.number() {
            _ if self.rows.unrepeated().len() == 1 => self.weights.sum().guarded_mul(self.rows.unrepeated()),
            Some(weight) => weight * self.rows.sum(),
            None if self.weights.known().is_some_and(|all| all.contains(&0.0)) => {
                self.weights.guarded_mul(self.rows).sum()
            }
            None => (self.weights * self.rows).sum(),
        };
        self.scale * total
    }

    fn split(&self) -> Option<Vec<Term>> {
        let (rows, weights) = (&self.rows, &self.weights);
        if let Some((scale, core)) = scaled(rows) {
            return Some(vec![self.alike(core, scale)]);
        }
        Some(match (rows.op(), rows.args()) {
            _ if rows.len() == 1 => return None,
            (Op::Map(Add), [a, b]) => vec![self.alike(a, 1.0), self.alike(b, 1.0)],
            (Op::Map(Sub), [a, b]) => vec![self.alike(a, 1.0), self.alike(b, -1.0)],
            (Op::Map(GuardedMul), [data, rest]) | (Op::Map(Mul), [data, rest] | [rest, data])
                if data.is_known() =>
            {
                vec![self.of(rest, weights.guarded_mul(data))]
            }
            (Op::Map(Select), [data, a, b]) if data.is_known() => {
                vec![self.only_where(data, a), self.only_where(&data.not(), b)]
            }
            (Op::Gather(indices), [source]) if source.len() <= rows.len() => {
                vec![self.of(source, Expr::scatter(source.len(), [(weights.clone(), indices.clone())]))]
            }
            (Op::Scatter(places), parts) if parts.len() <= MOST_SPLITS => parts
                .iter()
                .zip(places.iter())
                .map(|(part, at)| self.of(part, weights.gather(at.clone())))
                .collect(),
            (Op::MatrixTimes(matrix), [vector]) if matrix.is_finite() => {
                vec![self.of(vector, matrix.transpose_times(weights))]
            }
            _ => return None,
        })
    }
}

fn split(rows: &Expr) -> Expr {
    let whole =
        Term { scale: Expr::from(1.0), weights: Expr::from(1.0).repeat(rows.len()), rows: rows.clone() };
    let (mut pending, mut totals, mut splits) = (vec![whole], Vec::new(), 0);
    while let Some(term) = pending.pop() {
        if term.weights.is_empty() || term.weights.number() == Some(0.0) {
            continue;
        }
        splits += 1;
        match term.split().filter(|_| splits <= MOST_SPLITS) {
            Some(terms) => pending.extend(terms),
            None => totals.push(term.total()),
        }
    }
    // Known terms first, so that they fold into one.
    totals.sort_by_key(|total| !total.is_known());
    totals.into_iter().sum()
}

/// Computes only the `kept` rows of `root`, as far down as it works row by row.
fn restrict(root: &Expr, kept: &Indices) -> Expr {
    let is_leaf = |expr: &Expr| expr.len() == 1 || !matches!(expr.op(), Op::Map(_));
    let mut done: FxHashMap<_, Expr> = FxHashMap::default();
    let narrowed = |done: &FxHashMap<_, Expr>, expr: &Expr| match done.get(&expr.id()) {
        Some(narrow) => narrow.clone(),
        None if expr.len() == 1 => expr.clone(),
        None => expr.gather(kept.clone()),
    };
    for expr in ordered_until(std::slice::from_ref(root), is_leaf) {
        let narrow = expr.rebuilt(expr.args().iter().map(|arg| narrowed(&done, arg)).collect());
        done.insert(expr.id(), narrow);
    }
    narrowed(&done, root)
}
