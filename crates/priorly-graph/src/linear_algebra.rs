//! Products and factorisations of unknown matrices, which are expressions in row-major order.

use priorly_math::lanes::{rows, rows_mut};
use priorly_math::{Simd, matrix, with_lanes, with_simd};

use crate::derivative::Adjoint;
use crate::expr::{Expr, Indices};
use crate::opaque::{Call, Failure, Opaque};

/// The transpose of a matrix with `columns` columns.
pub fn transpose(matrix: &Expr, columns: usize) -> Expr {
    let height = matrix.len().checked_div(columns).unwrap_or(0);
    matrix.gather((0..matrix.len()).map(|i| (i % height * columns + i / height) as u32).collect::<Indices>())
}

/// The product of two matrices, of which `left` has `inner` columns. `inner` is not 0.
pub fn multiply(left: &Expr, right: &Expr, inner: usize) -> Expr {
    let len = left.len() / inner * (right.len() / inner);
    Expr::opaque(Routine::Multiply(inner), vec![left.clone(), right.clone()], len)
}

/// The lower Cholesky factor of a square matrix. Its last entry is NaN unless the matrix is
/// symmetric and positive definite.
pub fn cholesky(matrix: &Expr) -> Expr {
    Expr::opaque(Routine::Cholesky, vec![matrix.clone()], matrix.len())
}

/// T⁻¹ × `right`, where T is the lower triangle of `lower`, or that triangle `transposed`.
pub fn solve_triangle(lower: &Expr, right: &Expr, transposed: bool) -> Expr {
    Expr::opaque(Routine::Solve { transposed }, vec![lower.clone(), right.clone()], right.len())
}

#[derive(Clone, Copy)]
enum Routine {
    Multiply(usize),
    Cholesky,
    CholeskyAdjoint,
    Solve { transposed: bool },
}

impl Routine {
    #[inline(always)]
    fn run<S: Simd, const L: usize>(self, simd: S, args: &[&[f64]], result: &mut [[f64; L]]) {
        let first = rows::<L>(args[0]);
        let side = first.len().isqrt();
        match self {
            Routine::Multiply(inner) => matrix::multiply(simd, result, first, rows(args[1]), inner),
            Routine::Cholesky => matrix::cholesky(simd, result, first, side),
            Routine::CholeskyAdjoint => {
                result.copy_from_slice(rows(args[1]));
                matrix::cholesky_adjoint(simd, result, first, side);
            }
            Routine::Solve { transposed } => {
                result.copy_from_slice(rows(args[1]));
                matrix::solve_triangle(simd, result, first, side, transposed);
            }
        }
    }
}

impl Opaque for Routine {
    fn evaluate(&self, Call { level, lanes, args, result, .. }: Call<'_>) -> Result<(), Failure> {
        with_lanes!(lanes, L => with_simd!(level, simd => self.run::<_, L>(simd, args, rows_mut(result))));
        Ok(())
    }

    fn pull_back(&self, args: &[Expr], result: &Expr, adjoint: &Adjoint) -> Vec<Option<Adjoint>> {
        let pulled = &adjoint.value;
        let shares = match *self {
            Routine::Multiply(inner) => {
                let (height, width) = (args[0].len() / inner, args[1].len() / inner);
                vec![
                    multiply(pulled, &transpose(&args[1], width), width),
                    multiply(&transpose(&args[0], inner), pulled, height),
                ]
            }
            Routine::Cholesky => {
                vec![Expr::opaque(
                    Routine::CholeskyAdjoint,
                    vec![result.clone(), pulled.clone()],
                    result.len(),
                )]
            }
            Routine::Solve { transposed } => {
                let side = args[0].len().isqrt();
                let width = result.len() / side;
                let right = solve_triangle(&args[0], pulled, !transposed);
                let (down, across) = if transposed { (result, &right) } else { (&right, result) };
                let outer = multiply(&-down, &transpose(across, width), width);
                let is_lower: Expr = (0..side * side).map(|i| f64::from(i % side <= i / side)).collect();
                vec![is_lower.select(outer, 0.0), right]
            }
            Routine::CholeskyAdjoint => unreachable!("derivatives are not differentiated again"),
        };
        shares.into_iter().map(|share| Some(adjoint.with(share))).collect()
    }

    fn identity(&self) -> Option<(&'static str, usize)> {
        Some(match *self {
            Routine::Multiply(inner) => ("multiply", inner),
            Routine::Cholesky => ("cholesky", 0),
            Routine::CholeskyAdjoint => ("cholesky adjoint", 0),
            Routine::Solve { transposed } => ("solve", usize::from(transposed)),
        })
    }
}
