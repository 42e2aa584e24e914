//! The constraints' transforms as functions: `_constrain`, `_jacobian` and `_unconstrain`.

use priorly_model::{About, Domain, Result, Tensor};

use super::{Builtin, Call, whole};

/// A domain, and the shape of its items.
type Target = (Domain, Vec<usize>);

macro_rules! transforms {
    ($($name:literal: $forwards:expr, $backwards:expr, $target:expr;)+) => {
        pub(super) static FUNCTIONS: &[Builtin] = &[$(
            whole(concat!($name, "_constrain"), $forwards, |call| Ok(constrain(call, $target)?.0)),
            whole(concat!($name, "_jacobian"), $forwards, |call| {
                let (value, log_jacobian) = constrain(call, $target)?;
                call.executor.model.add_factor(&call.executor.context(), log_jacobian, About::Jacobian);
                Ok(value)
            }),
            whole(concat!($name, "_unconstrain"), $backwards, |call| unconstrain(call, $target)),
        )+];
    };
}

const ONE_LIMIT: &str = "any any > reals";
const TWO_LIMITS: &str = "any any any > reals";
const VECTORS: &str = "vectors > same";
const MATRICES: &str = "matrices > same";
const SQUARE: &str = "vectors int > matrices";
const PACKED: &str = "matrices > vectors";

transforms! {
    "lower_bound": ONE_LIMIT, ONE_LIMIT, |call| Ok((Domain::between(call[1].clone(), f64::INFINITY), vec![]));
    "upper_bound": ONE_LIMIT, ONE_LIMIT, |call| Ok((Domain::between(f64::NEG_INFINITY, call[1].clone()), vec![]));
    "lower_upper_bound": TWO_LIMITS, TWO_LIMITS, |call| Ok((Domain::between(call[1].clone(), call[2].clone()), vec![]));
    "offset_multiplier": TWO_LIMITS, TWO_LIMITS,
        |call| Ok((Domain::Scaled { offset: call[1].clone(), multiplier: call[2].clone() }, vec![]));
    "ordered": VECTORS, VECTORS, |call| grown(call, Domain::Ordered, &[0]);
    "positive_ordered": VECTORS, VECTORS, |call| grown(call, Domain::PositiveOrdered, &[0]);
    "simplex": VECTORS, VECTORS, |call| grown(call, Domain::Simplex, &[1]);
    "sum_to_zero": VECTORS, VECTORS, |call| grown(call, Domain::SumToZero, &[1]);
    "unit_vector": VECTORS, VECTORS, |call| grown(call, Domain::UnitVector, &[0]);
    "sum_to_zero": MATRICES, MATRICES, |call| grown(call, Domain::SumToZeroMatrix, &[1, 1]);
    "stochastic_row": MATRICES, MATRICES, |call| grown(call, Domain::RowStochastic, &[0, 1]);
    "stochastic_column": MATRICES, MATRICES, |call| grown(call, Domain::ColumnStochastic, &[1, 0]);
    "cholesky_factor_cov": "vectors int int > matrices", PACKED, |call| Ok((Domain::CholeskyFactor, call.shape(1)?));
    "cholesky_factor_corr": SQUARE, PACKED, |call| Ok((Domain::CholeskyCorrelation, call.shape(1)?.repeat(2)));
    "corr_matrix": SQUARE, PACKED, |call| Ok((Domain::Correlation, call.shape(1)?.repeat(2)));
    "cov_matrix": SQUARE, PACKED, |call| Ok((Domain::Covariance, call.shape(1)?.repeat(2)));
}

/// A domain whose items are larger than the argument's by so much in each dimension.
fn grown(call: &Call<'_, '_>, domain: Domain, growth: &[usize]) -> Result<Target> {
    let item = &call[0].shape()[call.ty(0).dimensions..];
    Ok((domain, item.iter().zip(growth).map(|(side, more)| side + more).collect()))
}

fn constrain(
    call: &mut Call<'_, '_>,
    target: fn(&Call<'_, '_>) -> Result<Target>,
) -> Result<(Tensor, Tensor)> {
    let ((domain, item), mut free) = (target(call)?, call[0].clone());
    if let (array, &[height, width]) = free.shape().split_at(call.ty(0).dimensions)
        && domain.rank() > 0
    {
        free = free.transposed().reshaped([array, &[height * width]].concat());
    }
    match &domain {
        Domain::Scaled { .. } => call.require(2, &Domain::positive())?,
        Domain::Interval { low, high, .. } => {
            let is_reversed = low.value.combine(&high.value, |low, high| low.ge(high))?.sum();
            call.executor.reject_where(&is_reversed, "the lower bound must be below the upper one")?;
        }
        _ => {}
    }
    domain.transform(&free, &item).map(|(value, log_jacobian)| (value, Tensor::scalar(log_jacobian)))
}

fn unconstrain(call: &mut Call<'_, '_>, target: fn(&Call<'_, '_>) -> Result<Target>) -> Result<Tensor> {
    let (domain, larger) = target(call)?;
    call.require(0, &domain)?;
    let (free, (array, item)) = (domain.invert(&call[0])?, call[0].shape().split_at(call.ty(0).dimensions));
    Ok(match larger[..] {
        [height, width] => {
            let smaller = [(2 * item[1]).saturating_sub(width), (2 * item[0]).saturating_sub(height)];
            free.reshaped([array, &smaller].concat()).transposed()
        }
        _ => free,
    })
}
