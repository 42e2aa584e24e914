//! Bounds on an expression's values, which let most checks be dropped before they are ever run.

use crate::expr::{Expr, Op, Reduction};
use crate::primitive::Primitive;

/// Bounds on the exact, unrounded values of an expression. Where a value may be NaN, both are NaN,
/// so that every comparison with them is false.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    /// No value is below this. The smallest normal number stands for "above 0".
    pub low: f64,
    /// No value is above this.
    pub high: f64,
}

impl Range {
    /// Any value at all, NaN included.
    pub const ANY: Range = Range { low: f64::NAN, high: f64::NAN };
    /// Any finite value.
    pub const REAL: Range = Range { low: f64::MIN, high: f64::MAX };
    /// Any finite value above 0.
    pub const POSITIVE: Range = Range { low: f64::MIN_POSITIVE, high: f64::MAX };
    const UNIT: Range = Range { low: 0.0, high: 1.0 };

    /// From `low` to `high`, both included.
    pub fn new(low: f64, high: f64) -> Range {
        if low <= high { Range { low, high } } else { Range::ANY }
    }

    /// Whether no value is infinite or NaN.
    pub fn is_finite(self) -> bool {
        self.low.is_finite() && self.high.is_finite()
    }

    /// Whether no value is NaN.
    pub fn is_number(self) -> bool {
        !self.low.is_nan()
    }

    /// The least range that holds all these values.
    pub fn spanning(values: &[f64]) -> Range {
        if values.iter().fold(false, |any, value| any | value.is_nan()) {
            return Range::ANY;
        }
        let (mut low, mut high) = ([f64::INFINITY; 4], [f64::NEG_INFINITY; 4]);
        for chunk in values.chunks(4) {
            for (i, &value) in chunk.iter().enumerate() {
                low[i] = if value < low[i] { value } else { low[i] };
                high[i] = if value > high[i] { value } else { high[i] };
            }
        }
        Range::new(low.into_iter().fold(low[0], f64::min), high.into_iter().fold(high[0], f64::max))
    }

    /// The least range that holds both.
    pub fn union(self, other: Range) -> Range {
        Range::spanning(&[self.low, self.high, other.low, other.high])
    }

    /// Undoes overflow, and underflow too if the exact values are `positive`.
    fn exact(self, positive: bool) -> Range {
        let least = if positive { f64::MIN_POSITIVE } else { f64::MIN };
        Range::new(self.low.clamp(least, f64::MAX), self.high.clamp(least, f64::MAX))
    }

    pub(crate) fn of(op: &Op, args: &[Expr]) -> Range {
        match op {
            Op::Data(values) => Range::spanning(values),
            Op::Repeat | Op::Gather(_) => args[0].range(),
            Op::Map(primitive) => Range::of_map(*primitive, args),
            Op::Opaque(function) => function.range(args),
            _ if !args.iter().all(|arg| arg.range().is_finite()) => Range::ANY,
            Op::Reduce(Reduction::Sum) if args[0].range().low >= 0.0 => {
                Range::new(args[0].range().low, f64::MAX)
            }
            Op::Scatter(_) if args.iter().all(|arg| arg.range().low >= 0.0) => Range::new(0.0, f64::MAX),
            Op::Reduce(Reduction::Sum) | Op::Scatter(_) => Range::REAL,
            Op::MatrixTimes(matrix) if matrix.is_finite() => Range::REAL,
            _ => Range::ANY,
        }
    }

    fn of_map(primitive: Primitive, args: &[Expr]) -> Range {
        use Primitive::*;
        let (a, b) = (args[0].range(), args[args.len().min(2) - 1].range());
        let positive = a.low > 0.0 && b.low > 0.0;
        let corners = |combine: fn(f64, f64) -> f64| {
            let values = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)];
            Range::spanning(&values.map(|(a, b)| combine(a, b))).exact(positive)
        };
        let rising = |function: fn(f64) -> f64| Range::new(function(a.low), function(a.high));
        let nearest_zero = a.low.max(-a.high).max(0.0);
        match primitive {
            Less | LessOrEqual | Equal | And | Or => Range::UNIT,
            Select => args[1].range().union(args[2].range()),
            Detach => a,
            _ if !a.is_finite() || !b.is_finite() => Range::ANY,
            Add => corners(|a, b| a + b),
            Sub => Range::new(a.low - b.high, a.high - b.low).exact(false),
            Mul | GuardedMul => corners(|a, b| a * b),
            Min => corners(f64::min),
            Max => corners(f64::max),
            Div if b.low > 0.0 => corners(|a, b| a / b),
            Recip | Pow if a.low > 0.0 => Range::POSITIVE,
            Neg => Range::new(-a.high, -a.low),
            Abs | Square => Range::new(0.0, f64::MAX).exact(nearest_zero > 0.0),
            Sqrt if a.low >= 0.0 => Range::new(0.0, f64::MAX).exact(positive),
            Exp => rising(f64::exp).exact(true),
            Log if positive => Range::REAL,
            Log1p if a.low > -1.0 => Range::REAL,
            Floor => rising(f64::floor),
            Decay | Share | NormalCdf => Range::UNIT.exact(true),
            LogAddExp => Range::new(a.low.max(b.low), f64::MAX).exact(a.low.max(b.low) >= 0.0),
            Sin | Cos | Tanh | Erf | Sign => Range::new(-1.0, 1.0),
            _ => Range::ANY,
        }
    }
}
