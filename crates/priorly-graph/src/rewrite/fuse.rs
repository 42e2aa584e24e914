//! The last rewrite: joins an operation with its only user where one kernel can do both.

use rustc_hash::FxHashMap;

use crate::expr::{Expr, Id, Op, Reduction};
use crate::primitive::Primitive::{self, *};
use crate::walk::{ordered, transform};

/// From this many rows, it pays to take the logarithm of a product in place of a sum of logarithms.
const FEWEST_FACTORS: usize = 24;

pub(crate) fn fuse(roots: &[Expr]) -> Vec<Expr> {
    let mut uses: FxHashMap<Id, usize> = FxHashMap::default();
    for used in ordered(roots).into_iter().flat_map(Expr::args).chain(roots) {
        *uses.entry(used.id()).or_default() += 1;
    }
    transform(roots, |expr, args| {
        let own = |position: usize| (uses[&expr.args()[position].id()] == 1).then(|| &args[position]);
        let fused = match expr.op() {
            Op::Map(primitive @ (Add | Sub)) => (0..2).find_map(|position| {
                let (a, b) = factors(own(position).filter(|arg| arg.len() == expr.len())?)?;
                Some(Expr::map(with_product(*primitive, position), &[a, b, &args[1 - position]]))
            }),
            Op::Map(Detach) => Some(args[0].clone()),
            Op::Reduce(Reduction::Sum) => own(0).and_then(fuse_sum),
            _ => None,
        };
        fused.unwrap_or_else(|| expr.rebuilt(args))
    })
}

fn factors(product: &Expr) -> Option<(&Expr, &Expr)> {
    let args = product.applies(Mul).or_else(|| product.applies(Square))?;
    Some((args.first()?, args.last()?))
}

fn with_product(primitive: Primitive, position: usize) -> Primitive {
    match (primitive, position) {
        (Add, _) => MulAdd,
        (_, 0) => MulSub,
        _ => SubMul,
    }
}

fn fuse_sum(terms: &Expr) -> Option<Expr> {
    let reduce = |reduction, args: &[&Expr]| {
        Expr::node(Op::Reduce(reduction), args.iter().copied().cloned().collect(), 1)
    };
    if let Some((a, b)) = factors(terms) {
        return (a.len() == b.len()).then(|| reduce(Reduction::Dot, &[a, b]));
    }
    match (terms.op(), terms.args()) {
        _ if terms.len() < FEWEST_FACTORS => None,
        (Op::Map(Log), [x]) => Some(reduce(Reduction::Log, &[x])),
        (Op::Map(Log1p), [x]) => Some(reduce(Reduction::Log1p, &[x])),
        (Op::Map(LogAddExp), [a, b, decay]) => Some(a.max(b).sum() + reduce(Reduction::Log1p, &[decay])),
        _ => None,
    }
}
