//! Visits and rebuilds expressions without recursion, since unrolled loops make them very deep.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::expr::{Expr, Id, Op};
use crate::opaque::Derivatives;

/// Every expression beneath `roots`, each after its arguments. Those that `skip` accepts are
/// neither listed nor entered.
pub(crate) fn ordered_until(roots: &[Expr], skip: impl Fn(&Expr) -> bool) -> Vec<&Expr> {
    let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending: Vec<(&Expr, bool)> = roots.iter().rev().map(|root| (root, false)).collect();
    while let Some((expr, entered)) = pending.pop() {
        if entered {
            order.push(expr);
        } else if !skip(expr) && seen.insert(expr.id()) {
            pending.push((expr, true));
            pending.extend(expr.args().iter().rev().map(|arg| (arg, false)));
        }
    }
    order
}

/// Every expression beneath `roots`, each after its arguments.
pub(crate) fn ordered(roots: &[Expr]) -> Vec<&Expr> {
    ordered_until(roots, |_| false)
}

/// Which expressions of `order` are among `sources`, or are computed from them.
pub(crate) fn dependents(order: &[&Expr], sources: &[Expr]) -> FxHashSet<Id> {
    let mut found: FxHashSet<Id> = sources.iter().map(Expr::id).collect();
    for expr in order {
        if expr.args().iter().any(|arg| found.contains(&arg.id())) {
            found.insert(expr.id());
        }
    }
    found
}

/// For each of `symbols`, whether any of `roots` is computed from it.
pub fn depends_on(roots: &[Expr], symbols: &[Expr]) -> Vec<bool> {
    let reached: FxHashSet<Id> = ordered(roots).into_iter().map(Expr::id).collect();
    symbols.iter().map(|symbol| reached.contains(&symbol.id())).collect()
}

/// Whether any of `roots` is computed from a random draw.
pub fn is_random(roots: &[Expr]) -> bool {
    ordered(roots).iter().any(|expr| matches!(expr.op(), Op::Opaque(function) if function.is_random()))
}

/// For each of `symbols`, whether `total`'s derivative in it passes through a function with this `kind` of them.
pub fn has_derivatives(kind: Derivatives, total: &Expr, symbols: &[Expr]) -> Vec<bool> {
    let is_such = |expr: &&Expr| matches!(expr.op(), Op::Opaque(function) if function.derivatives() == kind);
    let nodes: Vec<Expr> =
        ordered(std::slice::from_ref(total)).into_iter().filter(is_such).cloned().collect();
    depends_on(&nodes, symbols)
}

/// Rebuilds `roots` from the leaves up. `rule` is given each expression and its new arguments.
pub(crate) fn transform(roots: &[Expr], mut rule: impl FnMut(&Expr, Vec<Expr>) -> Expr) -> Vec<Expr> {
    let mut done: FxHashMap<Id, Expr> = FxHashMap::default();
    for expr in ordered(roots) {
        let args = expr.args().iter().map(|arg| done[&arg.id()].clone()).collect();
        done.insert(expr.id(), rule(expr, args));
    }
    roots.iter().map(|root| done[&root.id()].clone()).collect()
}

/// Replaces symbols by expressions. What several results share stays shared.
#[derive(Default)]
pub struct Substitution {
    done: FxHashMap<Id, Expr>,
}

impl Substitution {
    /// From now on, `symbol` becomes `value`. Bind a symbol before applying this to anything that holds it.
    pub fn bind(&mut self, symbol: &Expr, value: Expr) {
        self.done.insert(symbol.id(), value);
    }

    /// A substitution that binds each symbol to its value.
    pub fn of<'a>(bindings: impl IntoIterator<Item = (&'a Expr, &'a Expr)>) -> Substitution {
        Substitution {
            done: bindings.into_iter().map(|(symbol, value)| (symbol.id(), value.clone())).collect(),
        }
    }

    /// `root` with every bound symbol replaced.
    pub fn apply(&mut self, root: &Expr) -> Expr {
        if root.is_known() {
            return root.clone();
        }
        for expr in ordered_until(std::slice::from_ref(root), |expr| self.done.contains_key(&expr.id())) {
            let args = expr.args().iter().map(|arg| self.done[&arg.id()].clone()).collect();
            self.done.insert(expr.id(), expr.rebuilt(args));
        }
        self.done[&root.id()].clone()
    }
}
