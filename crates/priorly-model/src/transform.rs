//! Maps from unconstrained numbers to each domain. They are those of the Stan Reference Manual, in
//! Stan's order, so that a point means the same to both programs.

use std::f64::consts::LN_2;

use priorly_graph::{Expr, Range};

use crate::domain::{Bound, Domain, span};
use crate::error::{Error, Result};
use crate::tensor::{Tensor, over_items};

/// A constrained value and the logarithm of its transform's Jacobian determinant.
type Transformed = (Tensor, Expr);

impl Domain {
    /// How many unconstrained numbers make one item of this shape.
    pub(crate) fn freedom(&self, item: &[usize]) -> Result<usize> {
        use Domain::*;
        let triangle = |side: usize| side * side.saturating_sub(1) / 2;
        Ok(match (self, item) {
            (Interval { .. } | Scaled { .. }, _) => item.iter().product(),
            (Ordered | PositiveOrdered, &[len]) | (UnitVector, &[len @ (1..)]) => len,
            (Simplex | SumToZero, &[len @ (1..)]) => len - 1,
            (CholeskyCorrelation | Correlation, &[side, width]) if side == width => triangle(side),
            (Covariance, &[side, width]) if side == width => triangle(side + 1),
            (CholeskyFactor, &[height, width]) if height >= width => {
                triangle(width + 1) + (height - width) * width
            }
            (RowStochastic, &[height, width @ (1..)]) => height * (width - 1),
            (ColumnStochastic, &[height @ (1..), width]) => (height - 1) * width,
            (SumToZeroMatrix, &[height @ (1..), width @ (1..)]) => (height - 1) * (width - 1),
            _ => return Err(Error::new(format!("no value of size {item:?} meets this constraint"))),
        })
    }

    /// Whether the constraint alone decides the element at `position` of an item.
    pub(crate) fn fixes(&self, item: &[usize], position: usize) -> bool {
        match (self, item) {
            (Domain::Simplex | Domain::SumToZero, [1]) => true,
            (Domain::RowStochastic | Domain::SumToZeroMatrix, [_, 1]) => true,
            (Domain::ColumnStochastic | Domain::SumToZeroMatrix, [1, _]) => true,
            (Domain::CholeskyFactor, [_, width]) => position % width > position / width,
            (Domain::CholeskyCorrelation, [_, width]) => position == 0 || position % width > position / width,
            (Domain::Correlation, [_, width]) => position % width == position / width,
            _ => false,
        }
    }

    /// The range of its values, with the ends included, since a grid may put a point on a bound.
    pub(crate) fn reach(&self) -> Range {
        match self {
            Domain::Interval { low, high, .. } => {
                Range::new(span(&low.value).low.max(f64::MIN), span(&high.value).high.min(f64::MAX))
            }
            Domain::Simplex | Domain::RowStochastic | Domain::ColumnStochastic => Range::new(0.0, 1.0),
            Domain::PositiveOrdered => Range::new(0.0, f64::MAX),
            _ => Range::REAL,
        }
    }

    /// An array of items from `free`, which has [`Domain::freedom`] rows for each, a matrix's by columns.
    pub(crate) fn constrain(&self, free: &Expr, array: &[usize], item: &[usize]) -> Result<Transformed> {
        let free = match *item {
            _ if self.rank() > 0 => Tensor::new([array, &[self.freedom(item)?]].concat(), free),
            [height, width] => Tensor::new([array, &[width, height]].concat(), free).transposed(),
            _ => Tensor::new([array, item].concat(), free),
        };
        self.transform(&free, item)
    }

    /// The constrained value of `free`, and the logarithm of the Jacobian determinant. If whole items are
    /// constrained, they have the shape `item`, and the last dimension of `free` holds each one's numbers.
    pub fn transform(&self, free: &Tensor, item: &[usize]) -> Result<(Tensor, Expr)> {
        if self.rank() > 0 {
            let (needed, given) = (self.freedom(item)?, free.shape().last().copied().unwrap_or(1));
            if needed != given {
                return Err(Error::new(format!(
                    "a size of {item:?} calls for {needed} free numbers, not {given}"
                )));
            }
            let results = over_items(&[(free, 1)], |free| {
                let (value, log_jacobian) = self.constrain_item(&free[0], item)?;
                Ok(vec![value, Tensor::scalar(log_jacobian)])
            })?;
            return Ok((results[0].clone(), results[1].sum()));
        }
        match self {
            Domain::Interval { is_whole: true, .. } => {
                let [low, high] = self.ends();
                Ok((free.map(Expr::detach), Domain::between(low, high).log_indicator(free)?))
            }
            Domain::Interval { low, high, .. } => bounded(free, low, high),
            Domain::Scaled { offset, multiplier } => {
                let value = Tensor::zip(&[free, offset, multiplier], |args| &args[1] + &args[2] * &args[0])?;
                Ok((value, free.combine(multiplier, |_, multiplier| multiplier.ln())?.sum()))
            }
            _ => unreachable!("the rest constrain whole items"),
        }
    }

    fn constrain_item(&self, free: &Tensor, item: &[usize]) -> Result<Transformed> {
        let len = item[0];
        Ok(match self {
            Domain::Ordered if len > 0 => {
                let rest = free.segment(1..len);
                (
                    Tensor::concat(item, &[free.segment(0..1), rest.map(Expr::exp)])?.cumulative_sum(),
                    rest.sum(),
                )
            }
            Domain::Ordered | Domain::PositiveOrdered => (free.map(Expr::exp).cumulative_sum(), free.sum()),
            Domain::SumToZero => (sum_to_zero(free)?, Expr::from(0.0)),
            Domain::Simplex => {
                let logs = sum_to_zero(free)?.ln_softmax()?;
                (logs.map(Expr::exp), logs.sum() + 0.5 * (len as f64).ln())
            }
            Domain::UnitVector => {
                let square = free.dot(free)?;
                (free.combine(&Tensor::scalar(square.sqrt()), |x, length| x / length)?, -0.5 * square)
            }
            Domain::CholeskyFactor => cholesky_factor(free, len, item[1], |_| 1.0),
            Domain::Covariance => {
                let (factor, log_jacobian) = cholesky_factor(free, len, len, |row| (len - row + 1) as f64);
                (factor.times_own_transpose()?, log_jacobian + len as f64 * LN_2)
            }
            Domain::CholeskyCorrelation => correlation_factor(free, len, |i, j| i * (i - 1) / 2 + j),
            Domain::Correlation => {
                let (factor, log_jacobian) =
                    correlation_factor(free, len, |i, j| j * (2 * len - j - 1) / 2 + i - j - 1);
                let to_matrix: Expr =
                    (1..len).map(|i| (len - i - 1) as f64 * factor.get(i * (len + 1)).ln()).sum();
                let product = factor.times_own_transpose()?;
                (
                    product.combine(&Tensor::identity(len), |entry, is_diagonal| {
                        is_diagonal.select(1.0, entry)
                    })?,
                    log_jacobian + to_matrix,
                )
            }
            Domain::RowStochastic => {
                Domain::Simplex.transform(&free.reshaped([item[1] - 1, len]).transposed(), &item[1..])?
            }
            Domain::ColumnStochastic => {
                let (columns, log_jacobian) =
                    Domain::Simplex.transform(&free.reshaped([item[1], len - 1]), &[len])?;
                (columns.transposed(), log_jacobian)
            }
            Domain::SumToZeroMatrix => {
                let (columns, _) =
                    Domain::SumToZero.transform(&free.reshaped([item[1] - 1, len - 1]), &[len])?;
                Domain::SumToZero.transform(&columns.transposed(), &item[1..])?
            }
            Domain::Interval { .. } | Domain::Scaled { .. } => {
                unreachable!("these constrain single elements")
            }
        })
    }
}

/// Each element takes the transform that its own bounds call for, since a vector of bounds may hold infinities.
fn bounded(free: &Tensor, low: &Bound, high: &Bound) -> Result<Transformed> {
    let choose = |args: &[Expr], [both, lower, upper, neither]: [Expr; 4]| {
        let is_finite =
            |bound: &Expr| if bound.is_known() { bound.abs().lt(f64::INFINITY) } else { Expr::from(1.0) };
        let has_high = is_finite(&args[2]);
        is_finite(&args[1]).select(has_high.select(both, lower), has_high.select(upper, neither))
    };
    let value = Tensor::zip(&[free, &low.value, &high.value], |args| {
        let [x, low, high] = [&args[0], &args[1], &args[2]];
        choose(args, [low + (high - low) * x.logistic(), low + x.exp(), high - x.exp(), x.clone()])
    })?;
    let terms = Tensor::zip(&[free, &low.value, &high.value], |args| {
        let x = &args[0];
        choose(
            args,
            [(&args[2] - &args[1]).ln() + x - 2.0 * x.softplus(), x.clone(), x.clone(), Expr::from(0.0)],
        )
    })?;
    Ok((value, terms.sum()))
}

/// An isometry from K − 1 numbers to K that sum to 0, by Helmert's basis.
fn sum_to_zero(free: &Tensor) -> Result<Tensor> {
    let len = free.size();
    let counting = Tensor::new([len], (1..=len).map(|i| i as f64).collect::<Expr>());
    let weights = free.combine(&counting, |x, i| x / (i * (i + 1.0)).sqrt())?;
    let zero = Tensor::scalar(0.0);
    let gained = Tensor::concat([len + 1], &[weights.reversed().cumulative_sum().reversed(), zero.clone()])?;
    let lost = Tensor::concat([len + 1], &[zero, weights.combine(&counting, |weight, i| weight * i)?])?;
    gained.combine(&lost, |gained, lost| gained - lost)
}

/// Fills a lower triangle row by row, with exponentials on the diagonal. `power` is how many times
/// a row's diagonal entry multiplies the Jacobian.
fn cholesky_factor(free: &Tensor, height: usize, width: usize, power: impl Fn(usize) -> f64) -> Transformed {
    let (mut factor, mut log_jacobian) = (Tensor::new([height, width], 0.0), Expr::from(0.0));
    let entries = (0..height).flat_map(|i| (0..width.min(i + 1)).map(move |j| (i, j)));
    for ((i, j), x) in entries.zip(free.cells()) {
        factor.set(i * width + j, if i == j { x.exp() } else { x.clone() });
        if i == j {
            log_jacobian = log_jacobian + power(i) * x;
        }
    }
    (factor, log_jacobian)
}

/// Each entry below the diagonal takes a share, tanh x, of what is left of its row's unit length.
fn correlation_factor(free: &Tensor, side: usize, position: impl Fn(usize, usize) -> usize) -> Transformed {
    let (mut factor, mut log_jacobian) = (Tensor::new([side, side], 0.0), Expr::from(0.0));
    let shares = free.map(Expr::tanh);
    // ln sech x, which is ½ ln(1 − tanh² x) without the cancellation.
    let shrinks = free.map(|x| x + LN_2 - (2.0 * x).softplus());
    for i in 0..side {
        let mut log_left = Expr::from(0.0);
        for j in 0..i {
            let shrink = shrinks.get(position(i, j));
            factor.set(i * side + j, shares.get(position(i, j)) * log_left.exp());
            log_jacobian = log_jacobian + &log_left + 2.0 * &shrink;
            log_left = log_left + shrink;
        }
        factor.set(i * side + i, log_left.exp());
    }
    (factor, log_jacobian)
}
