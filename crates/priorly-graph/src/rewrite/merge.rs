//! Computes equal rows once. Two rows are equal when they read the same data values and gather the
//! same unknowns. A sum then weights the distinct rows; anything else gathers from them.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::expr::{Expr, Id, Indices, Op, Reduction, pick};
use crate::primitive::Primitive;
use crate::walk::transform;

const FEWEST_ROWS: usize = 16;
/// Rows are merged only if at most this share of them is distinct.
const MOST_DISTINCT: f64 = 0.75;
/// A gather and the scatter that is its derivative, in the units of `Primitive::cost`.
const GATHER_COST: f64 = 4.0;
/// If this many rows are nearly all distinct, the rest are not worth hashing.
const SAMPLE_ROWS: usize = 1 << 15;

/// Which rows are equal.
pub(super) struct Classes {
    /// Each row's class.
    pub of_row: Indices,
    /// One row of each class.
    pub examples: Indices,
}

/// A vector as `distinct` gathered by class.
#[derive(Clone)]
struct Merged {
    distinct: Expr,
    classes: Rc<Classes>,
    /// What each row costs when they are not merged.
    cost: f64,
}

pub(super) fn merge_rows(roots: &[Expr]) -> Vec<Expr> {
    let mut merger = Merger::default();
    transform(roots, |expr, args| merger.rewrite(expr, args))
}

#[derive(Default)]
struct Merger {
    merged: FxHashMap<Id, Option<Merged>>,
}

impl Merger {
    fn rewrite(&mut self, expr: &Expr, args: Vec<Expr>) -> Expr {
        match expr.op() {
            Op::Reduce(Reduction::Sum) => self.weighted_sum(&expr.args()[0]).unwrap_or_else(|| args[0].sum()),
            _ if expr.len() < FEWEST_ROWS => expr.rebuilt(args),
            Op::Gather(indices) => {
                let classes = classify(indices.len(), Some(args[0].len()), |row| u64::from(indices[row]));
                let merged = classes.map(|classes| Merged {
                    distinct: args[0].gather(pick(indices, &classes.examples)),
                    classes,
                    cost: GATHER_COST,
                });
                self.merged.insert(expr.id(), merged);
                expr.rebuilt(args)
            }
            Op::Map(primitive) => {
                let merged = self.merge_map(*primitive, expr, &args);
                let cheaper = merged.as_ref().and_then(|merged| {
                    let saved = merged.cost * (1.0 - merged.distinct.len() as f64 / expr.len() as f64);
                    (saved > GATHER_COST).then(|| merged.distinct.gather(merged.classes.of_row.clone()))
                });
                self.merged.insert(expr.id(), merged);
                cheaper.unwrap_or_else(|| expr.rebuilt(args))
            }
            _ => expr.rebuilt(args),
        }
    }

    /// Data are classified only when something asks.
    fn merged(&mut self, expr: &Expr) -> Option<Merged> {
        let classify_data = || {
            let Op::Data(values) = expr.op() else { return None };
            // Whole numbers differ only in their high bits, which hash poorly.
            let classes = classify(values.len(), None, |row| values[row].to_bits().swap_bytes())?;
            Some(Merged { distinct: expr.gather(classes.examples.clone()), classes, cost: 1.0 })
        };
        self.merged.entry(expr.id()).or_insert_with(classify_data).clone()
    }

    fn merge_map(&mut self, primitive: Primitive, expr: &Expr, new_args: &[Expr]) -> Option<Merged> {
        let mut vectors: Vec<&Expr> = expr.args().iter().filter(|arg| arg.len() > 1).collect();
        vectors.sort_by_key(|arg| arg.is_known());
        let parts: Vec<Merged> = vectors.into_iter().map(|arg| self.merged(arg)).collect::<Option<_>>()?;
        let classes =
            parts[1..].iter().try_fold(parts[0].classes.clone(), |all, part| join(&all, &part.classes))?;
        let args = expr.args().iter().zip(new_args).map(|(old, new)| match self.merged(old) {
            Some(part) => part.distinct.gather(pick(&part.classes.of_row, &classes.examples)),
            None => new.clone(),
        });
        let distinct = expr.rebuilt(args.collect()).repeat(classes.examples.len());
        Some(Merged {
            distinct,
            classes,
            cost: primitive.cost() + parts.iter().map(|part| part.cost).sum::<f64>(),
        })
    }

    fn weighted_sum(&mut self, terms: &Expr) -> Option<Expr> {
        let (primitive, weights, rows) = match (terms.op(), terms.args()) {
            (Op::Map(own @ (Primitive::Mul | Primitive::GuardedMul)), [data, rows]) if data.is_known() => {
                (*own, data.clone(), rows)
            }
            _ => (Primitive::Mul, Expr::from(1.0), terms),
        };
        let Merged { distinct, classes, .. } = self.merged(rows)?;
        let totals = Expr::scatter(distinct.len(), [(weights, classes.of_row.clone())]);
        Some(Expr::map(primitive, &[&totals, &distinct]).sum())
    }
}

/// The classes of rows that are equal by both `a` and `b`.
fn join(a: &Rc<Classes>, b: &Rc<Classes>) -> Option<Rc<Classes>> {
    if Rc::ptr_eq(a, b) {
        return Some(a.clone());
    }
    let width = b.examples.len();
    let key = |row: usize| u64::from(a.of_row[row]) * width as u64 + u64::from(b.of_row[row]);
    classify(a.of_row.len(), Some(a.examples.len() * width), key)
}

/// Groups rows by their keys, which are below `bound` if there is one, unless too many are distinct.
pub(super) fn classify(rows: usize, bound: Option<usize>, key: impl Fn(usize) -> u64) -> Option<Rc<Classes>> {
    let most = (rows as f64 * MOST_DISTINCT) as usize;
    let mut examples: Vec<u32> = Vec::new();
    let of_row = if let Some(bound) = bound.filter(|&bound| bound <= 4 * rows) {
        // Classes in the order of their keys, so that gathering all of a vector leaves it as it is.
        let mut table = vec![u32::MAX; bound];
        (0..rows).for_each(|row| table[key(row) as usize] = row as u32);
        for entry in table.iter_mut().filter(|entry| **entry != u32::MAX) {
            examples.push(*entry);
            *entry = examples.len() as u32 - 1;
        }
        (examples.len() <= most).then(|| (0..rows).map(|row| table[key(row) as usize]).collect())?
    } else {
        let mut table: FxHashMap<u64, u32> = FxHashMap::default();
        let class_of = |row: usize| {
            let class = *table.entry(key(row)).or_insert_with(|| {
                examples.push(row as u32);
                examples.len() as u32 - 1
            });
            let is_hopeless = examples.len() > most || row == SAMPLE_ROWS && examples.len() > row - row / 100;
            (!is_hopeless).then_some(class)
        };
        (0..rows).map(class_of).collect::<Option<Indices>>()?
    };
    Some(Rc::new(Classes { of_row, examples: examples.into() }))
}
