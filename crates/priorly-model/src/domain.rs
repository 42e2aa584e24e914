//! Sets of values. One type describes a distribution's support, a parameter's range and an unknown's
//! constraint, and so drives the checks, the transforms and the tests.

use priorly_graph::{Expr, Range};

use crate::check::Condition;
use crate::error::Result;
use crate::tensor::{Tensor, over_items};

/// How far Stan lets a sum be from the value that a constraint fixes.
const TOLERANCE: f64 = 1e-8;

/// One end of an interval.
#[derive(Clone, Debug)]
pub struct Bound {
    /// Where it is: a scalar, or one for each element.
    pub value: Tensor,
    /// Whether the value itself is outside.
    pub is_open: bool,
}

/// A set of values.
#[derive(Clone, Debug)]
pub enum Domain {
    /// Each element lies between the bounds.
    Interval {
        /// The lower end.
        low: Bound,
        /// The upper end.
        high: Bound,
        /// Whether only whole numbers belong.
        is_whole: bool,
    },
    /// Any numbers, which the sampler sees as (x − offset) / multiplier.
    Scaled {
        /// The value that the sampler sees as 0.
        offset: Tensor,
        /// The distance that the sampler sees as 1.
        multiplier: Tensor,
    },
    /// A vector that rises.
    Ordered,
    /// A positive vector that rises.
    PositiveOrdered,
    /// A vector of probabilities that sum to 1.
    Simplex,
    /// A vector that sums to 0.
    SumToZero,
    /// A vector of length 1.
    UnitVector,
    /// A lower triangle with a positive diagonal.
    CholeskyFactor,
    /// The Cholesky factor of a correlation matrix.
    CholeskyCorrelation,
    /// A symmetric positive definite matrix.
    Covariance,
    /// A covariance matrix with ones on its diagonal.
    Correlation,
    /// A matrix whose rows are simplexes.
    RowStochastic,
    /// A matrix whose columns are simplexes.
    ColumnStochastic,
    /// A matrix whose rows and columns all sum to 0.
    SumToZeroMatrix,
}

impl Domain {
    fn interval(
        low: impl Into<Tensor>,
        high: impl Into<Tensor>,
        [low_open, high_open]: [bool; 2],
        is_whole: bool,
    ) -> Domain {
        let (low, high) = (
            Bound { value: low.into(), is_open: low_open },
            Bound { value: high.into(), is_open: high_open },
        );
        Domain::Interval { low, high, is_whole }
    }

    /// From `low` to `high`, both included. Either may be infinite.
    pub fn between(low: impl Into<Tensor>, high: impl Into<Tensor>) -> Domain {
        Domain::interval(low, high, [false, false], false)
    }

    /// The whole numbers from `low` to `high`, both included. Either may be infinite.
    pub fn integers(low: impl Into<Tensor>, high: impl Into<Tensor>) -> Domain {
        Domain::interval(low, high, [false, false], true)
    }

    /// Any number, infinities included.
    pub fn real() -> Domain {
        Domain::between(f64::NEG_INFINITY, f64::INFINITY)
    }

    /// Any finite number.
    pub fn finite() -> Domain {
        Domain::interval(f64::NEG_INFINITY, f64::INFINITY, [true, true], false)
    }

    /// Any finite number above 0.
    pub fn positive() -> Domain {
        Domain::above(0.0)
    }

    /// Any finite number above `low`.
    pub fn above(low: f64) -> Domain {
        Domain::interval(low, f64::INFINITY, [true, true], false)
    }

    /// 0 and above.
    pub fn non_negative() -> Domain {
        Domain::between(0.0, f64::INFINITY)
    }

    /// From 0 to 1.
    pub fn probability() -> Domain {
        Domain::between(0.0, 1.0)
    }

    /// 0, 1, 2 and so on.
    pub fn count() -> Domain {
        Domain::integers(0.0, f64::INFINITY)
    }

    /// Whether only whole numbers belong.
    pub fn is_whole(&self) -> bool {
        matches!(self, Domain::Interval { is_whole: true, .. })
    }

    /// The number of dimensions of what it constrains as a whole: 0, 1 for a vector or 2 for a matrix.
    pub fn rank(&self) -> usize {
        use Domain::*;
        match self {
            Interval { .. } | Scaled { .. } => 0,
            Ordered | PositiveOrdered | Simplex | SumToZero | UnitVector => 1,
            CholeskyFactor | CholeskyCorrelation | Covariance | Correlation => 2,
            RowStochastic | ColumnStochastic | SumToZeroMatrix => 2,
        }
    }

    /// What must hold of `value`, which may be an array of what this constrains, less what its ranges prove.
    pub(crate) fn conditions(&self, value: &Tensor) -> Result<Vec<Condition>> {
        let mut conditions = Vec::new();
        if let Domain::Interval { low, high, is_whole } = self {
            let range = span(value);
            if !range.is_number() {
                conditions.push(Condition::on(value, value.map(|x| x.eq(x)), "a number").implied());
            }
            conditions.extend(low.condition(value, range, false)?);
            conditions.extend(high.condition(value, range, true)?);
            conditions.extend(
                is_whole.then(|| Condition::on(value, value.map(|x| x.eq(x.floor())), "a whole number")),
            );
        }
        for &(aspect, requirement, measure) in self.rules() {
            let [shown, holds] = <[Tensor; 2]>::try_from(over_items(&[(value, self.rank())], |item| {
                Ok(measure(&item[0])?.into())
            })?)
            .expect("a rule measures and judges");
            conditions.push(Condition { aspect, ..Condition::on(&shown, holds, requirement) });
        }
        Ok(conditions)
    }

    /// Not 0 in the rows of `value` that lie in an interval whose bounds are single numbers.
    pub fn holds(&self, value: &Expr) -> Expr {
        let conditions = self.conditions(&Tensor::scalar(value)).unwrap_or_default();
        conditions.iter().fold(Expr::from(1.0), |all, condition| all.and(condition.failures().not()))
    }

    /// 0 if `value` belongs, and otherwise −∞, as a sum with a term for each element.
    pub(crate) fn log_indicator(&self, value: &Tensor) -> Result<Expr> {
        Ok(self.conditions(value)?.iter().map(|condition| condition.log_indicator(&1.0.into())).sum())
    }

    /// The lowest and the highest that an element can be.
    pub fn ends(&self) -> [Tensor; 2] {
        match self {
            Domain::Interval { low, high, .. } => [low.value.clone(), high.value.clone()],
            Domain::Simplex | Domain::RowStochastic | Domain::ColumnStochastic => {
                Domain::probability().ends()
            }
            Domain::PositiveOrdered => Domain::non_negative().ends(),
            _ => Domain::real().ends(),
        }
    }

    /// The least interval with fixed ends that is sure to hold the one between these.
    pub fn hull([low, high]: &[Tensor; 2], is_whole: bool) -> Domain {
        let unless_vast = |end: f64, infinity: f64| if end.abs() < f64::MAX { end } else { infinity };
        let (low, high) =
            (unless_vast(span(low).low, f64::NEG_INFINITY), unless_vast(span(high).high, f64::INFINITY));
        Domain::interval(low, high, [false, false], is_whole)
    }

    fn rules(&self) -> &'static [Rule] {
        use Domain::*;
        const RISES: Rule = ("each step in ", "above 0", |x| {
            let steps = x.size().saturating_sub(1);
            Ok(judged(
                x.segment(x.size() - steps..x.size()).combine(&x.segment(0..steps), |b, a| b - a)?,
                |step| step.gt(0.0),
            ))
        });
        const NOT_NEGATIVE: Rule = ("", "at least 0", |x| Ok(judged(x.clone(), |x| x.ge(0.0))));
        const SUMS_TO_ONE: Rule = ("the sum of ", "1", |x| Ok(near(Tensor::scalar(x.sum()), 1.0)));
        const SUMS_TO_ZERO: Rule = ("the sum of ", "0", |x| Ok(near(Tensor::scalar(x.sum()), 0.0)));
        const HAS_UNIT_LENGTH: Rule =
            ("the squared length of ", "1", |x| Ok(near(Tensor::scalar(x.dot(x)?), 1.0)));
        const IS_TRIANGLE: Rule = ("the sum of squares above the diagonal of ", "0", |x| {
            let above: Vec<usize> =
                (0..x.size()).filter(|at| at % x.shape()[1] > at / x.shape()[1]).collect();
            Ok(judged(Tensor::scalar(x.take([above.len()], above).map(Expr::square).sum()), |sum| {
                sum.eq(0.0)
            }))
        });
        const HAS_POSITIVE_DIAGONAL: Rule =
            ("the diagonal of ", "above 0", |x| Ok(judged(x.diagonal(), |x| x.gt(0.0))));
        const HAS_UNIT_ROWS: Rule = ("the squared length of row ", "1", |x| {
            x.side().and(Ok(near(x.map(Expr::square).row_sums()?, 1.0)))
        });
        const ROW: &str = "the sum of row ";
        const COLUMN: &str = "the sum of column ";
        const ROWS_SUM_TO_ONE: Rule = (ROW, "1", |x| Ok(near(x.row_sums()?, 1.0)));
        const COLUMNS_SUM_TO_ONE: Rule = (COLUMN, "1", |x| Ok(near(x.transposed().row_sums()?, 1.0)));
        const ROWS_SUM_TO_ZERO: Rule = (ROW, "0", |x| Ok(near(x.row_sums()?, 0.0)));
        const COLUMNS_SUM_TO_ZERO: Rule = (COLUMN, "0", |x| Ok(near(x.transposed().row_sums()?, 0.0)));
        const HAS_UNIT_DIAGONAL: Rule = ("the diagonal of ", "1", |x| Ok(near(x.diagonal(), 1.0)));
        const IS_DEFINITE: Rule = (
            "the last Cholesky pivot of ",
            "above 0, as it is when a matrix is symmetric and positive definite",
            |x| {
                let pivot = if x.size() == 0 { Expr::from(1.0) } else { x.cholesky()?.get(x.size() - 1) };
                Ok(judged(Tensor::scalar(pivot), |pivot| pivot.gt(0.0)))
            },
        );
        match self {
            Interval { .. } | Scaled { .. } => &[],
            Ordered => &[RISES],
            PositiveOrdered => &[NOT_NEGATIVE, RISES],
            Simplex => &[NOT_NEGATIVE, SUMS_TO_ONE],
            SumToZero => &[SUMS_TO_ZERO],
            UnitVector => &[HAS_UNIT_LENGTH],
            CholeskyFactor => &[HAS_POSITIVE_DIAGONAL, IS_TRIANGLE],
            CholeskyCorrelation => &[HAS_POSITIVE_DIAGONAL, IS_TRIANGLE, HAS_UNIT_ROWS],
            Covariance => &[IS_DEFINITE],
            Correlation => &[HAS_UNIT_DIAGONAL, IS_DEFINITE],
            RowStochastic => &[NOT_NEGATIVE, ROWS_SUM_TO_ONE],
            ColumnStochastic => &[NOT_NEGATIVE, COLUMNS_SUM_TO_ONE],
            SumToZeroMatrix => &[ROWS_SUM_TO_ZERO, COLUMNS_SUM_TO_ZERO],
        }
    }
}

/// What is measured, what it must be, and a function that gives the measure and whether it passes.
type Rule = (&'static str, &'static str, fn(&Tensor) -> Result<[Tensor; 2]>);

fn judged(measure: Tensor, holds: impl Fn(&Expr) -> Expr) -> [Tensor; 2] {
    let holds = measure.map(holds);
    [measure, holds]
}

fn near(measure: Tensor, target: f64) -> [Tensor; 2] {
    judged(measure, |x| (x - target).abs().le(TOLERANCE))
}

/// The range of all a tensor's elements.
pub(crate) fn span(tensor: &Tensor) -> Range {
    match tensor.flat() {
        Ok(flat) => flat.range(),
        Err(_) => tensor.cells().map(|cell| cell.range()).reduce(Range::union).unwrap_or(Range::ANY),
    }
}

impl Bound {
    /// Whether it is known to be infinite everywhere.
    pub(crate) fn is_infinite(&self) -> bool {
        let range = span(&self.value);
        range.low == range.high && range.low.is_infinite()
    }

    fn condition(&self, value: &Tensor, range: Range, is_upper: bool) -> Result<Option<Condition>> {
        let own = span(&self.value);
        let (below, above) = if is_upper { (range.high, own.low) } else { (own.high, range.low) };
        let fits = self.value.shape().is_empty() || self.value.shape() == value.shape();
        if fits && (below < above || !self.is_open && (below == above || self.is_infinite())) {
            return Ok(None);
        }
        let (below, above) = if is_upper { (value, &self.value) } else { (&self.value, value) };
        let holds = below.combine(above, |a, b| if self.is_open { a.lt(b) } else { a.le(b) })?;
        if self.is_infinite() {
            return Ok(Some(Condition::on(value, holds, "finite").implied()));
        }
        let requirement =
            [["at least", "above"], ["at most", "below"]][usize::from(is_upper)][usize::from(self.is_open)];
        Ok(Some(Condition {
            limit: Some(self.value.clone()),
            is_upper,
            ..Condition::on(value, holds, requirement)
        }))
    }
}
