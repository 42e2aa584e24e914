//! Reverse-mode derivatives, built as expressions.

use rustc_hash::FxHashMap;

use crate::expr::{Expr, Id, Indices, Op, Reduction};
use crate::primitive::Primitive;
use crate::walk::{dependents, ordered};

/// The derivative of a total in each row of some expression.
#[derive(Clone, Debug)]
pub struct Adjoint {
    /// The derivatives.
    pub value: Expr,
    /// Whether a 0 may mean that the row is unused. Such a row can hold NaN, so its 0 must be passed
    /// on by selection: multiplying would give NaN.
    pub masked: bool,
}

impl Adjoint {
    /// Another value under the same mask.
    pub fn with(&self, value: Expr) -> Adjoint {
        Adjoint { value, masked: self.masked }
    }

    /// The arguments' shares, for a function whose `result` is its rows' values, and then their derivatives in each argument.
    pub fn through_own_slopes(&self, args: usize, result: &Expr) -> Vec<Option<Adjoint>> {
        let rows = result.len() / (1 + args);
        let own = Adjoint { value: self.value.slice(0..rows), masked: true };
        (1..=args).map(|part| Some(own.times(&result.slice(part * rows..(part + 1) * rows)))).collect()
    }

    /// The adjoint times a partial derivative.
    pub fn times(&self, partial: &Expr) -> Adjoint {
        let is_safe = !self.masked || (partial.is_known() && partial.range().is_finite());
        self.with(if is_safe { &self.value * partial } else { self.value.guarded_mul(partial) })
    }
}

/// What an expression has received from those that use it.
#[derive(Default)]
struct Shares {
    whole: Vec<Expr>,
    /// Shares for some rows only. They become one scatter, so reading n rows singly costs O(n).
    parts: Vec<(Expr, Indices)>,
    /// The rows of `parts` that are certainly used.
    used_rows: Vec<Indices>,
    all_used: bool,
}

impl Shares {
    fn add(&mut self, share: Adjoint) {
        self.all_used |= !share.masked;
        self.whole.push(share.value);
    }

    fn total(self, len: usize) -> Adjoint {
        let masked = !self.all_used && {
            let mut used = vec![false; len];
            self.used_rows.iter().flat_map(|rows| rows.iter()).for_each(|&row| used[row as usize] = true);
            used.contains(&false)
        };
        let scattered = (!self.parts.is_empty()).then(|| Expr::scatter(len, self.parts));
        Adjoint { value: self.whole.into_iter().chain(scattered).sum::<Expr>().repeat(len), masked }
    }
}

/// The derivatives of the scalar `total` in each of `symbols`.
pub fn gradient(total: &Expr, symbols: &[Expr]) -> Vec<Expr> {
    assert_eq!(total.len(), 1, "only a scalar has a gradient");
    let seed = Adjoint { value: Expr::from(1.0), masked: false };
    let adjoints = pull_back(std::slice::from_ref(total), vec![seed], symbols);
    let or_zero = |(adjoint, symbol): (Option<Adjoint>, &Expr)| {
        adjoint.map_or_else(|| Expr::from(0.0).repeat(symbol.len()), |adjoint| adjoint.value)
    };
    adjoints.into_iter().zip(symbols).map(or_zero).collect()
}

/// The adjoint of each of `symbols`, given those of `results`.
pub(crate) fn pull_back(results: &[Expr], seeds: Vec<Adjoint>, symbols: &[Expr]) -> Vec<Option<Adjoint>> {
    let order = ordered(results);
    let active = dependents(&order, symbols);
    let mut shares: FxHashMap<Id, Shares> = FxHashMap::default();
    for (result, seed) in results.iter().zip(seeds) {
        shares.entry(result.id()).or_default().add(seed);
    }
    for expr in order.into_iter().rev().filter(|expr| !expr.args().is_empty()) {
        let Some(received) = shares.remove(&expr.id()) else { continue };
        let may_be_unused = !received.all_used && received.used_rows.is_empty();
        let adjoint = received.total(expr.len());
        let mut opaque_shares = match expr.op() {
            Op::Opaque(function) if active.contains(&expr.id()) => {
                let shares = function.pull_back(expr.args(), expr, &adjoint);
                if may_be_unused { only_if_used(shares, &adjoint) } else { shares }
            }
            _ => Vec::new(),
        };
        for (position, arg) in expr.args().iter().enumerate().filter(|(_, arg)| active.contains(&arg.id())) {
            let share = match expr.op() {
                Op::Gather(indices) => {
                    let source = shares.entry(arg.id()).or_default();
                    source.parts.push((adjoint.value.clone(), indices.clone()));
                    source.used_rows.extend((!adjoint.masked).then(|| indices.clone()));
                    None
                }
                Op::Map(primitive) => through_map(*primitive, expr, position, &adjoint),
                Op::Repeat => Some(adjoint.clone()),
                Op::Scatter(places) => Some(adjoint.with(adjoint.value.gather(places[position].clone()))),
                Op::Reduce(Reduction::Sum) => Some(adjoint.with(adjoint.value.repeat(arg.len()))),
                Op::MatrixTimes(matrix) => Some(adjoint.with(matrix.transpose_times(&adjoint.value))),
                Op::TransposeTimes(matrix) => Some(adjoint.with(matrix.times(&adjoint.value))),
                Op::Opaque(_) => opaque_shares[position].take(),
                Op::Reduce(_) | Op::Number | Op::Data(_) | Op::Symbol => {
                    unreachable!("has no derivative rule")
                }
            };
            if let Some(share) = share {
                let share = if arg.len() == 1 { share.with(share.value.sum()) } else { share };
                shares.entry(arg.id()).or_default().add(share);
            }
        }
    }
    symbols.iter().map(|symbol| Some(shares.remove(&symbol.id())?.total(symbol.len()))).collect()
}

fn through_map(primitive: Primitive, result: &Expr, position: usize, adjoint: &Adjoint) -> Option<Adjoint> {
    let (args, value) = (result.args(), &adjoint.value);
    let selected = |value| Some(Adjoint { value, masked: true });
    match (primitive, position) {
        (Primitive::Select, 1) => selected(args[0].select(value, 0.0)),
        (Primitive::Select, 2) => selected(args[0].select(0.0, value)),
        _ => {
            let mut share = adjoint.times(&primitive.partial(args, result, position)?);
            // These can pass over an argument that is infinite or NaN.
            share.masked |= match primitive {
                Primitive::GuardedMul if args[0].range().low > 0.0 => false,
                Primitive::GuardedMul => position == 1,
                Primitive::Min | Primitive::Max => true,
                _ => false,
            };
            Some(share)
        }
    }
}

/// An opaque function in a branch that is not taken may have any arguments, and any derivatives.
fn only_if_used(shares: Vec<Option<Adjoint>>, adjoint: &Adjoint) -> Vec<Option<Adjoint>> {
    let is_used = adjoint.value.abs().sum();
    let guard = |share: Adjoint| Adjoint { value: is_used.select(share.value, 0.0), masked: true };
    shares.into_iter().map(|share| share.map(guard)).collect()
}
