//! The logarithms of the regularised incomplete gamma and beta functions, which are many families' tails.

use priorly_graph::{Adjoint, Call, Failure, Opaque, over_distinct_rows};
use priorly_math::incomplete::{self, Jet};

use super::extremes::{log_binomial, log_poisson, near_peak};
use crate::{Expr, Tail};

/// A number beside its logarithm, which may be finite where the number has underflowed.
pub(super) struct Logged(pub Expr, pub Expr);

impl Logged {
    pub(super) fn of(value: Expr) -> Logged {
        Logged(value.clone(), value.ln())
    }

    /// A chance and its complement.
    pub(super) fn chances(chance: &Expr) -> [Logged; 2] {
        [Logged::of(chance.clone()), Logged(1.0 - chance, chance.ln_1m())]
    }

    /// The same, from their log odds.
    pub(super) fn odds(log_odds: &Expr) -> [Logged; 2] {
        [log_odds.clone(), -log_odds].map(|own| Logged(own.logistic(), own.ln_logistic()))
    }
}

/// Its result is the value, and then the derivative in each argument.
struct Series;

impl Opaque for Series {
    fn evaluate(&self, call: Call<'_>) -> Result<(), Failure> {
        let width = 1 + call.args.len();
        call.by_row(width, |args, result| {
            let jet = match *args {
                [a, x] => incomplete::gamma(Jet::arguments([a, x])),
                [a, b, x, y] => incomplete::beta(Jet::arguments([a, b, x, y])),
                _ => unreachable!("there are two series"),
            };
            result.copy_from_slice(&jet.map_or([f64::NAN; 5], |jet| jet.0)[..width]);
        });
        Ok(())
    }

    fn pull_back(&self, args: &[Expr], result: &Expr, adjoint: &Adjoint) -> Vec<Option<Adjoint>> {
        adjoint.through_own_slopes(args.len(), result)
    }

    fn follows_rows(&self, _: usize) -> bool {
        true
    }

    fn identity(&self) -> Option<(&'static str, usize)> {
        Some(("incomplete", 0))
    }
}

fn series(args: &[Expr]) -> Expr {
    over_distinct_rows(args, |args, rows| {
        let len = (1 + args.len()) * rows;
        Expr::opaque(Series, args, len).slice(0..rows)
    })
}

/// ln Γ(x + n) − ln Γ(x), to a small relative error even where n is tiny, by the midpoint rule there.
fn log_rising(x: &Expr, n: &Expr) -> Expr {
    let is_tiny = n.lt(1e-5 * x.min(1.0));
    if is_tiny.sum().number() == Some(0.0) {
        return x.ln_rising(n);
    }
    is_tiny.select(n * (x + 0.5 * n).digamma(), x.ln_rising(n))
}

/// The `tail` that is wanted, from the `one` that is known, which is the lower where `is_lower`.
fn either(tail: Tail, is_lower: &Expr, one: &Expr) -> Expr {
    let is_wanted = if tail == Tail::Lower { is_lower.clone() } else { is_lower.not() };
    is_wanted.select(one, one.ln_1m_exp())
}

/// A tail that is `inside` unless the variate is 0, where only a shape of 1 gives the upper one a slope.
fn at_ends(tail: Tail, shape: &Expr, Logged(x, log): &Logged, scale: &Expr, inside: Expr) -> Expr {
    let at_zero = if tail == Tail::Lower { log.detach() } else { shape.eq(1.0).select(-(scale * x), 0.0) };
    log.eq(f64::NEG_INFINITY).select(at_zero, inside)
}

/// A tail of the gamma distribution with shape `a` and rate 1.
pub(super) fn log_gamma_tail(tail: Tail, a: &Expr, variate: Logged) -> Expr {
    let Logged(x, log) = &variate;
    let leading = x.lt(1.0).select(a * log - log_rising(&1.0.into(), a), log_poisson(a, x));
    let one = x.eq(f64::INFINITY).select(f64::NEG_INFINITY, leading + series(&[a.clone(), x.clone()]));
    at_ends(tail, a, &variate, &1.0.into(), either(tail, &x.lt(a.max(1.0)), &one))
}

/// A tail of the beta distribution with shapes `a` and `b`, at a chance that is given with its complement.
pub(super) fn log_beta_tail(tail: Tail, [a, b]: [&Expr; 2], [chance, other]: [Logged; 2]) -> Expr {
    let (Logged(x, log_x), Logged(y, log_y)) = (&chance, &other);
    let is_lower = (x * (b + 1.0)).le(y * (a + 1.0));
    let args = [(a, b), (b, a), (x, y), (y, x)].map(|(own, swapped)| is_lower.select(own, swapped));
    let small = |a: &Expr, b: &Expr, log: &Expr| a * log + (log_rising(b, a) - log_rising(&1.0.into(), a));
    let large = near_peak(&a.min(b), a * log_x + b * log_y - a.lbeta(b), || {
        log_binomial([a, b], [x, y]) + (a / (a + b) * b).ln()
    });
    let is_small = is_lower.select(a.lt(1.0), b.lt(1.0));
    let leading = is_small.select(is_lower.select(small(a, b, log_x), small(b, a, log_y)), large);
    let inside = either(tail, &is_lower, &(leading + series(&args)));
    at_ends(tail, a, &chance, b, at_ends(tail.opposite(), b, &other, a, inside))
}
