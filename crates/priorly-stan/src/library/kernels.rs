//! The covariance functions of Gaussian processes.

use std::f64::consts::PI;

use priorly_model::distributions::multi_normal_cholesky;
use priorly_model::{Domain, Error, Expr, Result, Tensor};

use super::matrices::{along, zeros};
use super::{Builtin, Call, whole};

const STATIONARY: &str = "real[] real real > matrix; real[] real[] real real > matrix; vector[] real real > matrix; \
    vector[] vector[] real real > matrix; vector[] real real[] > matrix; vector[] vector[] real real[] > matrix";
const PERIODIC: &str = "real[] real real real > matrix; real[] real[] real real real > matrix; \
    vector[] real real real > matrix; vector[] vector[] real real real > matrix";
const LINEAR: &str = "real[] real > matrix; real[] real[] real > matrix; vector[] real > matrix; vector[] vector[] real > matrix";

pub(super) static FUNCTIONS: &[Builtin] = &[
    whole("gp_exp_quad_cov", STATIONARY, |call| {
        stationary(call, |squares, length| (squares * (-0.5 / length.square())).exp())
    }),
    whole("gp_exponential_cov", STATIONARY, |call| {
        stationary(call, |squares, length| (-root(squares) / length).exp())
    }),
    whole("gp_matern32_cov", STATIONARY, |call| {
        stationary(call, |squares, length| {
            let distance = root(squares) * (3f64.sqrt() / length);
            (1.0 + &distance) * (-distance).exp()
        })
    }),
    whole("gp_matern52_cov", STATIONARY, |call| {
        stationary(call, |squares, length| {
            let distance = root(squares) * (5f64.sqrt() / length);
            (1.0 + &distance + distance.square() / 3.0) * (-distance).exp()
        })
    }),
    whole("gp_periodic_cov", PERIODIC, |call| {
        let squares = over_pairs(call, 3, |_, a, b| (a - b).square())?;
        let [.., sigma, length, period] = call.args.as_slice() else {
            unreachable!("the checker counted them")
        };
        Tensor::zip(&[&squares, sigma, length, period], |x| {
            x[1].square() * (-2.0 * ((PI * root(&x[0]) / &x[3]).sin() / &x[2]).square()).exp()
        })
    }),
    whole("multi_gp_lpdf", "matrix matrix vector > real", |call| {
        call.require(1, &Domain::Covariance)?;
        multi_gp(call, &call[1].cholesky()?)
    }),
    whole("multi_gp_cholesky_lpdf", "matrix matrix vector > real", |call| {
        call.require(1, &Domain::CholeskyFactor)?;
        multi_gp(call, &call[1].clone())
    }),
    whole("gp_dot_prod_cov", LINEAR, |call| {
        over_pairs(call, 1, |_, a, b| a * b)?
            .combine(&call[call.args.len() - 1], |product, sigma| product + sigma.square())
    }),
];

/// Each row of the variate is a process of its own, with the shared covariance over its own precision.
fn multi_gp(call: &mut Call<'_, '_>, factor: &Tensor) -> Result<Tensor> {
    call.require(2, &Domain::positive())?;
    let (scales, points) = (along(&call[2], call[0].shape(), 0)?, call[0].shape()[1]);
    let scaled = call[0].combine(&scales, |own, precision| own * precision.sqrt())?;
    let terms = multi_normal_cholesky(Tensor::new([points], 0.0), factor.clone()).log_density(&scaled)?;
    Ok(Tensor::scalar(terms.sum() + 0.5 * points as f64 * call[2].map(Expr::ln).sum()))
}

/// The square root, with a derivative of 0 where a point meets itself.
fn root(squares: &Expr) -> Expr {
    squares.eq(0.0).select(0.0, squares.sqrt())
}

/// σ² × `correlation(squared distance, length scale)`. With a length for each coordinate, the points are scaled first.
fn stationary(call: &mut Call<'_, '_>, correlation: fn(&Expr, &Expr) -> Expr) -> Result<Tensor> {
    let lengths = call[call.args.len() - 1].clone();
    let (squares, length) = match lengths.shape() {
        [] => (over_pairs(call, 2, |_, a, b| (a - b).square())?, lengths),
        own if own != &call[0].shape()[1..] => {
            return Err(Error::new(format!(
                "{} length scales don't match points of size {}",
                own[0],
                call[0].describe_shape()
            )));
        }
        _ => {
            (over_pairs(call, 2, |k, a, b| (a - b).square() / lengths.get(k).square())?, Tensor::scalar(1.0))
        }
    };
    Tensor::zip(&[&squares, &call[call.args.len() - 2], &length], |x| {
        x[1].square() * correlation(&x[0], &x[2])
    })
}

/// For each pair of points, the sum of `term` over their coordinates. The last few `parameters` must be positive.
fn over_pairs(
    call: &mut Call<'_, '_>,
    parameters: usize,
    term: impl Fn(usize, &Expr, &Expr) -> Expr,
) -> Result<Tensor> {
    let other = call.args.len() - parameters - 1;
    (other + 1..call.args.len()).try_for_each(|position| call.require(position, &Domain::positive()))?;
    let (left, right) = (&call[0], &call[other]);
    if left.shape()[1..] != right.shape()[1..] {
        let (left, right) = (left.describe_shape(), right.describe_shape());
        return Err(Error::new(format!("points of sizes {left} and {right} don't match")));
    }
    let (shape, width) = ([left.shape()[0], right.shape()[0]], left.shape().get(1).copied().unwrap_or(1));
    (0..width).try_fold(zeros(&shape)?, |sums, k| {
        let coordinate = |points: &Tensor, axis: usize| {
            along(&points.take([shape[axis]], (0..shape[axis]).map(|i| i * width + k)), &shape, axis)
        };
        Tensor::zip(&[&sums, &coordinate(left, 0)?, &coordinate(right, 1)?], |x| {
            &x[0] + term(k, &x[1], &x[2])
        })
    })
}
