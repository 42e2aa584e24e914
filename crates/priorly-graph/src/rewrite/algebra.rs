//! Local algebra: shares equal expressions, settles comparisons by their ranges, skips needless
//! copies, and hoists scalar factors out of vectors until a sum absorbs them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::intern::Interner;
use super::lookups::{before_choice, before_lookup};
use crate::expr::{Expr, Id, Indices, Op, Reduction};
use crate::primitive::Primitive::{self, *};
use crate::walk::{ordered, ordered_until};

/// Whether a rewrite may change how a result is rounded.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rounding {
    Kept,
    Free,
}

pub(crate) fn simplify(roots: &[Expr], rounding: Rounding) -> Vec<Expr> {
    let mut simplifier = Simplifier {
        rounding,
        compared: compared(roots),
        interner: Interner::default(),
        done: FxHashMap::default(),
        owners: FxHashMap::default(),
    };
    simplifier.simplify(roots)
}

/// What is compared or rounded, where a last bit can decide: 49 × (1 / 49) is not 1.
fn compared(roots: &[Expr]) -> FxHashSet<Id> {
    let mut found = FxHashSet::default();
    for expr in ordered(roots).into_iter().rev() {
        let Op::Map(primitive) = expr.op() else { continue };
        if matches!(primitive, Less | LessOrEqual | Equal | Floor | Trunc | Round | Remainder)
            || found.contains(&expr.id())
        {
            found.extend(expr.args().iter().map(Expr::id));
        }
    }
    found
}

struct Simplifier {
    rounding: Rounding,
    compared: FxHashSet<Id>,
    interner: Interner,
    done: FxHashMap<Id, Expr>,
    /// For each scatter, what is added to each of its rows.
    owners: FxHashMap<Id, Vec<Owner>>,
}

#[derive(Clone, Copy)]
enum Owner {
    Nobody,
    One { part: u32, row: u32 },
    Several,
}

impl Simplifier {
    fn simplify(&mut self, roots: &[Expr]) -> Vec<Expr> {
        for expr in ordered_until(roots, |expr| self.done.contains_key(&expr.id())) {
            let rebuilt = expr.rebuilt(expr.args().iter().map(|arg| self.done[&arg.id()].clone()).collect());
            let is_free = self.rounding == Rounding::Free && !self.compared.contains(&expr.id());
            let result = match self.done.get(&rebuilt.id()) {
                Some(result) => result.clone(),
                None => match settle(&rebuilt)
                    .or_else(|| self.bypass_scatter(&rebuilt))
                    .or_else(|| is_free.then(|| rearrange(&rebuilt))?)
                {
                    Some(better) => self.simplify(&[better]).remove(0),
                    None => self.interner.intern(rebuilt),
                },
            };
            self.done.insert(result.id(), result.clone());
            self.done.insert(expr.id(), result);
        }
        roots.iter().map(|root| self.done[&root.id()].clone()).collect()
    }

    /// A gather from a scatter, as a gather from the one part that fills those rows.
    fn bypass_scatter(&mut self, expr: &Expr) -> Option<Expr> {
        let (Op::Gather(indices), [source]) = (expr.op(), expr.args()) else { return None };
        let Op::Scatter(places) = source.op() else { return None };
        let owners = self.owners.entry(source.id()).or_insert_with(|| {
            let mut owners = vec![Owner::Nobody; source.len()];
            for (part, places) in (0..).zip(places.iter()) {
                for (row, &place) in (0..).zip(places.iter()) {
                    let owner = &mut owners[place as usize];
                    *owner = if matches!(owner, Owner::Nobody) {
                        Owner::One { part, row }
                    } else {
                        Owner::Several
                    };
                }
            }
            owners
        });
        let Owner::One { part: first, .. } = owners[indices[0] as usize] else { return None };
        let rows = indices.iter().map(|&index| match owners[index as usize] {
            Owner::One { part, row } if part == first => Some(row),
            _ => None,
        });
        Some(source.args()[first as usize].gather(rows.collect::<Option<Indices>>()?))
    }
}

/// The result of a comparison that the ranges decide.
fn settle(expr: &Expr) -> Option<Expr> {
    let (Op::Map(primitive), [left, right]) = (expr.op(), expr.args()) else { return None };
    let (a, b) = (left.range(), right.range());
    let holds = match primitive {
        Less if a.high < b.low => true,
        LessOrEqual if a.high <= b.low => true,
        Equal if left.is(right) && a.is_number() => true,
        Less if a.low >= b.high => false,
        LessOrEqual if a.low > b.high => false,
        Equal if a.low > b.high || a.high < b.low => false,
        _ => return None,
    };
    Some(Expr::from(f64::from(holds)).repeat(expr.len()))
}

/// A vector as a scalar times another vector, if it is written so.
pub(super) fn scaled(expr: &Expr) -> Option<(Expr, &Expr)> {
    match (expr.op(), expr.args()) {
        _ if expr.len() == 1 => None,
        (Op::Map(Neg), [core]) => Some((Expr::from(-1.0), core)),
        (Op::Map(Mul), [scale, core] | [core, scale]) if scale.len() == 1 => Some((scale.clone(), core)),
        _ => None,
    }
}

fn rearrange(expr: &Expr) -> Option<Expr> {
    match (expr.op(), expr.args()) {
        (Op::Map(primitive), args) => cancel(*primitive, args)
            .or_else(|| before_lookup(expr))
            .or_else(|| before_choice(expr))
            .or_else(|| hoist(*primitive, args, expr.len())),
        (Op::Reduce(Reduction::Sum) | Op::TransposeTimes(_) | Op::Scatter(_), [arg])
            if arg.len() >= expr.len() =>
        {
            scaled(arg).map(|(scale, core)| scale * expr.rebuilt(vec![core.clone()]))
        }
        _ => None,
    }
}

fn cancel(primitive: Primitive, args: &[Expr]) -> Option<Expr> {
    let inner = |position: usize, undone| args[position].applies(undone).map(|args| &args[0]);
    let unsigned = |undone| inner(0, undone).filter(|x| x.range().low >= 0.0).cloned();
    match primitive {
        Log => inner(0, Exp).cloned(),
        Exp => unsigned(Log),
        Square => unsigned(Sqrt),
        // This runs in SIMD, and the logarithm of data is taken only once.
        Pow if args[0].is_known() && args[0].range().low > 0.0 && args[0].range().is_finite() => {
            Some((&args[1] * args[0].ln()).exp())
        }
        Mul if args[0].is(&args[1]) => Some(args[0].square()),
        GuardedMul if args[1].is_known() && args[1].range().is_finite() => Some(&args[0] * &args[1]),
        Add => inner(1, Neg).map(|b| &args[0] - b).or_else(|| inner(0, Neg).map(|a| &args[1] - a)),
        Sub => inner(1, Neg).map(|b| &args[0] + b),
        _ => None,
    }
}

fn hoist(primitive: Primitive, args: &[Expr], len: usize) -> Option<Expr> {
    if len == 1 {
        return None;
    }
    let parts: Vec<Option<(Expr, &Expr)>> = args.iter().map(scaled).collect();
    let squared =
        |position: usize| args[position].applies(Square).map(|args| &args[0]).filter(|root| root.len() > 1);
    Some(match (primitive, parts.as_slice()) {
        // The derivatives need the reciprocal anyway, and a scalar's is hoisted.
        (Div, _) => &args[0] * args[1].recip(),
        (Neg | Square | Recip, [Some((scale, core))]) => {
            let rest = if primitive == Neg { (*core).clone() } else { Expr::map(primitive, &[core]) };
            Expr::map(primitive, &[scale]) * rest
        }
        // These bring a density that is spelt with a variance to the same work as one with a scale.
        (Log, [Some((scale, core))]) if scale.range().low > 0.0 && core.range().low > 0.0 => {
            scale.ln() + core.ln()
        }
        (Log, [None]) => 2.0 * squared(0).filter(|root| root.range().low > 0.0)?.ln(),
        (Recip, [None]) => squared(0)?.recip().square(),
        (Mul, [None, None]) => (squared(0)? * squared(1)?).square(),
        (Mul, [Some((a, first)), Some((b, second))]) => (a * b) * (*first * *second),
        (Mul, [Some((scale, core)), None] | [None, Some((scale, core))]) => {
            let other = &args[usize::from(parts[0].is_some())];
            if other.len() == 1 { (scale * other) * *core } else { scale * (*core * other) }
        }
        (Add | Sub, [Some((a, first)), Some((b, second))]) if a.is(b) => {
            a * Expr::map(primitive, &[first, second])
        }
        _ => return None,
    })
}
