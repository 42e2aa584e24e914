//! Matrix algebra.

use priorly_model::{Domain, Error, Expr, Result, Tensor};

use super::containers::as_matrix;
use super::{Builtin, Call, whole};
use crate::executor::checked_size;

const RIGHT_DIVISION: &str = "row_vector matrix > row_vector; matrix matrix > matrix";
const DIVISION: &str = "matrix vector > vector; matrix matrix > matrix";

pub(super) static FUNCTIONS: &[Builtin] = &[
    whole("' transpose", "vector > row_vector; row_vector > vector; matrix > matrix", |call| {
        Ok(call[0].transposed())
    }),
    whole("* multiply", "row_vector vector > real", dot),
    whole("* multiply", "matrix vector > vector; matrix matrix > matrix", |call| call[0].matmul(&call[1])),
    whole("* multiply", "vector row_vector > matrix", |call| {
        checked_size(&[call[0].size(), call[1].size()])?;
        as_matrix(call, 0).matmul(&as_matrix(call, 1))
    }),
    whole("* multiply", "row_vector matrix > row_vector", |call| call[1].transposed().matmul(&call[0])),
    whole("dot_product", "list list > real", dot),
    whole("dot_self", "vec > real", |call| Ok(Tensor::scalar(call[0].map(Expr::square).sum()))),
    whole("norm2", "list > real", |call| Ok(Tensor::scalar(call[0].map(Expr::square).sum().sqrt()))),
    whole("squared_distance", "list list > real", |call| Ok(Tensor::scalar(squared_distance(call)?))),
    whole("distance", "list list > real", |call| Ok(Tensor::scalar(squared_distance(call)?.sqrt()))),
    whole("rows_dot_product", "matrix matrix > vector; vec vec > vector", |call| {
        products(call, 1)?.row_sums()
    }),
    whole("columns_dot_product", "matrix matrix > row_vector; vec vec > row_vector", |call| {
        products(call, 1)?.transposed().row_sums()
    }),
    whole("rows_dot_self", "matrix > vector; vec > vector", |call| products(call, 0)?.row_sums()),
    whole("columns_dot_self", "matrix > row_vector; vec > row_vector", |call| {
        products(call, 0)?.transposed().row_sums()
    }),
    whole("tcrossprod", "matrix > matrix", |call| call[0].times_own_transpose()),
    whole("crossprod", "matrix > matrix", |call| call[0].transposed().times_own_transpose()),
    whole("multiply_lower_tri_self_transpose", "matrix > matrix", |call| {
        call[0]
            .combine(&pattern(call[0].shape(), |i, j| j <= i)?, |x, is_lower| is_lower.select(x, 0.0))?
            .times_own_transpose()
    }),
    whole("quad_form quad_form_sym", "matrix vector > real", |call| {
        call[1].dot(&call[0].matmul(&call[1])?).map(Tensor::scalar)
    }),
    whole("quad_form quad_form_sym", "matrix matrix > matrix", |call| {
        call[1].transposed().matmul(&call[0].matmul(&call[1])?)
    }),
    whole("quad_form_diag", "matrix vec > matrix", |call| {
        let scales = |axis| along(&call[1], call[0].shape(), axis);
        Tensor::zip(&[&scales(0)?, &scales(1)?, &call[0]], |x| &x[0] * &x[1] * &x[2])
    }),
    whole("diag_pre_multiply", "vec matrix > matrix", |call| {
        along(&call[0], call[1].shape(), 0)?.combine(&call[1], |a, b| a * b)
    }),
    whole("diag_post_multiply", "matrix vec > matrix", |call| {
        along(&call[1], call[0].shape(), 1)?.combine(&call[0], |a, b| a * b)
    }),
    whole("diagonal", "matrix > vector", |call| Ok(call[0].diagonal())),
    whole("trace", "matrix > real", |call| Ok(Tensor::scalar(call[0].diagonal().sum()))),
    whole("identity_matrix", "int > matrix", |call| pattern(&[call.size(0)?; 2], |i, j| i == j)),
    whole("diag_matrix", "vector > matrix", |call| add_diagonal(&zeros(&[call[0].size(); 2])?, &call[0])),
    whole("add_diag", "matrix real > matrix; matrix vec > matrix", |call| add_diagonal(&call[0], &call[1])),
    whole("cholesky_decompose", "matrix > matrix", cholesky),
    whole("mdivide_left_tri_low", DIVISION, |call| call[0].solve_triangle(&call[1], false)),
    whole("mdivide_left_spd", DIVISION, |call| solve(&cholesky(call)?, &call[1])),
    whole("inverse_spd", "matrix > matrix", |call| {
        solve(&cholesky(call)?, &Tensor::identity(call[0].side()?))
    }),
    whole("log_determinant_spd", "matrix > real", |call| {
        Ok(Tensor::scalar(2.0 * cholesky(call)?.diagonal().map(Expr::ln).sum()))
    }),
    whole("norm1", "list > real", |call| Ok(Tensor::scalar(call[0].map(Expr::abs).sum()))),
    whole("trace_dot", "matrix matrix > real", |call| call[0].dot(&call[1].transposed()).map(Tensor::scalar)),
    whole("trace_gen_quad_form", "matrix matrix matrix > real", |call| {
        call[2].dot(&call[1].matmul(&call[2])?.matmul(&call[0])?).map(Tensor::scalar)
    }),
    whole("trace_quad_form", "matrix matrix > real; matrix vector > real", |call| {
        call[1].dot(&call[0].matmul(&call[1])?).map(Tensor::scalar)
    }),
    whole("symmetrize_from_lower_tri", "matrix > matrix", |call| {
        let is_lower = pattern(&[call[0].side()?; 2], |i, j| j <= i)?;
        Tensor::zip(&[&is_lower, &call[0], &call[0].transposed()], |x| x[0].select(&x[1], &x[2]))
    }),
    whole("chol2inv", "matrix > matrix", |call| solve(&call[0], &Tensor::identity(call[0].side()?))),
    whole("inverse", "matrix > matrix", |call| call[0].inverse()),
    whole("\\ mdivide_left", DIVISION, |call| call[0].inverse()?.matmul(&call[1])),
    whole("/ mdivide_right", RIGHT_DIVISION, |call| {
        from_right(call, |matrix, turned| matrix.transposed().inverse()?.matmul(turned))
    }),
    whole("mdivide_right_tri_low", RIGHT_DIVISION, |call| {
        from_right(call, |matrix, turned| matrix.solve_triangle(turned, true))
    }),
    whole("mdivide_right_spd", RIGHT_DIVISION, |call| {
        call.require(1, &Domain::Covariance)?;
        from_right(call, |matrix, turned| solve(&matrix.cholesky()?, turned))
    }),
    whole("determinant", "matrix > real", |call| {
        call[0].log_determinant().map(|[log, sign]| Tensor::scalar(sign.detach() * log.exp()))
    }),
    whole("log_determinant", "matrix > real", |call| {
        call[0].log_determinant().map(|[log, _]| Tensor::scalar(log))
    }),
    whole("matrix_exp", "matrix > matrix", |call| call[0].exponential()),
    whole("matrix_exp_multiply", "matrix matrix > matrix", |call| call[0].exponential()?.matmul(&call[1])),
    whole("scale_matrix_exp_multiply", "real matrix matrix > matrix", |call| {
        call[1].combine(&call[0], |entry, scale| entry * scale)?.exponential()?.matmul(&call[2])
    }),
    whole("matrix_power", "matrix int > matrix", |call| {
        let (exponent, mut power) = (call.size(1)?, Tensor::identity(call[0].side()?));
        for bit in (0..usize::BITS - exponent.leading_zeros()).rev() {
            power = power.matmul(&power)?;
            power = if exponent >> bit & 1 == 1 { power.matmul(&call[0])? } else { power };
        }
        Ok(power)
    }),
];

/// The first argument divided by the second, given how to divide its transpose.
fn from_right(call: &Call<'_, '_>, divide: impl Fn(&Tensor, &Tensor) -> Result<Tensor>) -> Result<Tensor> {
    Ok(divide(&call[1], &call[0].transposed())?.transposed())
}

/// The entries of the first argument times those of the one at `other`, as a matrix.
fn products(call: &Call<'_, '_>, other: usize) -> Result<Tensor> {
    as_matrix(call, 0).combine(&as_matrix(call, other), |a, b| a * b)
}

fn dot(call: &mut Call<'_, '_>) -> Result<Tensor> {
    call[0].dot(&call[1]).map(Tensor::scalar)
}

fn squared_distance(call: &Call<'_, '_>) -> Result<Expr> {
    Ok(call[0].combine(&call[1], |a, b| (a - b).square())?.sum())
}

pub(super) fn zeros(shape: &[usize]) -> Result<Tensor> {
    checked_size(shape).map(|_| Tensor::new(shape, 0.0))
}

/// A matrix of ones where `is_set(row, column)`, and zeros elsewhere.
fn pattern(shape: &[usize], is_set: impl Fn(usize, usize) -> bool) -> Result<Tensor> {
    let flags = (0..checked_size(shape)?).map(|at| f64::from(is_set(at / shape[1], at % shape[1])));
    Ok(Tensor::new(shape, flags.collect::<Expr>()))
}

/// A matrix whose entries are `vector`'s, indexed by their row (`axis` 0) or their column.
pub(super) fn along(vector: &Tensor, shape: &[usize], axis: usize) -> Result<Tensor> {
    if vector.size() != shape[axis] {
        return Err(Error::new(format!(
            "a vector of size {} doesn't match a matrix of size {shape:?}",
            vector.size()
        )));
    }
    let size = checked_size(shape)?;
    Tensor::may_vary(size, vector.rows())?;
    Ok(vector.take(shape, (0..size).map(|at| [at / shape[1], at % shape[1]][axis])))
}

pub(super) fn add_diagonal(matrix: &Tensor, addend: &Tensor) -> Result<Tensor> {
    let (diagonal, mut sum) = (matrix.diagonal().combine(addend, |a, b| a + b)?, matrix.clone());
    let positions: Vec<usize> = (0..diagonal.size()).map(|i| i * (matrix.shape()[1] + 1)).collect();
    sum.put(&positions, &diagonal);
    Ok(sum)
}

fn cholesky(call: &mut Call<'_, '_>) -> Result<Tensor> {
    call.require(0, &Domain::Covariance)?;
    call[0].cholesky()
}

fn solve(factor: &Tensor, right: &Tensor) -> Result<Tensor> {
    factor.solve_triangle(&factor.solve_triangle(right, false)?, true)
}
