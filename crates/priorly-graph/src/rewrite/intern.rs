//! Keeps one copy of each distinct expression.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::expr::{Expr, Id, Op};
use crate::primitive::Primitive;

#[derive(Default)]
pub(super) struct Interner(FxHashSet<Shallow>);

impl Interner {
    /// The first expression seen that does the same to the same arguments.
    pub(super) fn intern(&mut self, expr: Expr) -> Expr {
        if matches!(expr.op(), Op::Number | Op::Symbol) {
            return expr;
        }
        let key = Shallow::new(expr);
        if let Some(first) = self.0.get(&key) {
            return first.expr.clone();
        }
        let expr = key.expr.clone();
        self.0.insert(key);
        expr
    }
}

/// Compares an expression by its operation and by which arguments it has.
struct Shallow {
    expr: Expr,
    hash: u64,
}

fn arg_ids(expr: &Expr) -> impl Iterator<Item = Id> {
    let args = expr.args();
    let commutes = matches!(expr.op(), Op::Map(Primitive::Add | Primitive::Mul));
    let swap = usize::from(commutes && args[0].id() > args[1].id());
    (0..args.len()).map(move |i| args[i ^ swap].id())
}

impl Shallow {
    fn new(expr: Expr) -> Shallow {
        let mut hasher = rustc_hash::FxHasher::default();
        arg_ids(&expr).for_each(|id| id.hash(&mut hasher));
        match expr.op() {
            Op::Data(values) => {
                values.iter().for_each(|value| hasher.write_u64(value.to_bits().rotate_left(13)))
            }
            Op::Map(primitive) => primitive.hash(&mut hasher),
            Op::Gather(indices) => indices.hash(&mut hasher),
            other => std::mem::discriminant(other).hash(&mut hasher),
        }
        Shallow { hash: hasher.finish(), expr }
    }
}

impl Hash for Shallow {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

impl Eq for Shallow {}

impl PartialEq for Shallow {
    fn eq(&self, other: &Shallow) -> bool {
        let (own, other) = (&self.expr, &other.expr);
        own.len() == other.len()
            && arg_ids(own).eq(arg_ids(other))
            && match (own.op(), other.op()) {
                (Op::Data(a), Op::Data(b)) => a.iter().zip(b.iter()).all(|(a, b)| a.to_bits() == b.to_bits()),
                (Op::Repeat, Op::Repeat) => true,
                (Op::Map(a), Op::Map(b)) => a == b,
                (Op::Gather(a), Op::Gather(b)) => a == b,
                (Op::Scatter(a), Op::Scatter(b)) => a == b,
                (Op::Reduce(a), Op::Reduce(b)) => a == b,
                (Op::MatrixTimes(a), Op::MatrixTimes(b)) | (Op::TransposeTimes(a), Op::TransposeTimes(b)) => {
                    Arc::ptr_eq(a, b)
                }
                (Op::Opaque(a), Op::Opaque(b)) => {
                    Arc::ptr_eq(a, b) || a.identity().is_some() && a.identity() == b.identity()
                }
                _ => false,
            }
    }
}
