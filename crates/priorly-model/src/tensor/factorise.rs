//! The inverse, the determinant, and the eigendecomposition and QR factorisation of a matrix.

use faer::linalg::solvers::DenseSolveCore;
use faer::{MatRef, Side};
use priorly_graph::linear_algebra::{multiply, transpose};
use priorly_graph::{Adjoint, Call, Expr, Failure, Indices, Opaque};

use super::Tensor;
use crate::error::Result;

/// Each gives a matrix, and then some more numbers.
#[derive(Clone, Copy)]
enum Routine {
    /// The inverse, and the logarithm of the determinant's size, and its sign.
    Invert,
    /// The eigenvectors of a symmetric matrix, and its eigenvalues in rising order.
    Eigen,
}

impl Routine {
    fn run(self, matrix: MatRef<'_, f64>) -> Option<Vec<f64>> {
        let side = matrix.nrows();
        let entries =
            |own: MatRef<'_, f64>| (0..side * side).map(|at| own[(at / side, at % side)]).collect::<Vec<_>>();
        matrix.is_all_finite().then_some(())?;
        Some(match self {
            Routine::Invert => {
                let factors = matrix.partial_piv_lu();
                let (pivots, order) = ((0..side).map(|i| factors.U()[(i, i)]), factors.P().arrays().0);
                let swaps: usize =
                    (0..side).map(|i| order[..i].iter().filter(|&&own| own > order[i]).count()).sum();
                let is_singular = pivots.clone().any(|pivot| pivot == 0.0);
                let log = if is_singular {
                    f64::NEG_INFINITY
                } else {
                    pivots.clone().map(|pivot| pivot.abs().ln()).sum()
                };
                let flips = swaps + pivots.filter(|&pivot| pivot < 0.0).count();
                [
                    entries(factors.inverse().as_ref()),
                    vec![log, if flips.is_multiple_of(2) { 1.0 } else { -1.0 }],
                ]
                .concat()
            }
            Routine::Eigen => {
                let found = matrix.self_adjoint_eigen(Side::Lower).ok()?;
                [entries(found.U()), found.S().column_vector().iter().copied().collect()].concat()
            }
        })
    }
}

impl Opaque for Routine {
    fn evaluate(&self, Call { lanes, args, result, .. }: Call<'_>) -> Result<(), Failure> {
        for lane in 0..lanes {
            let entries: Vec<f64> = args[0].iter().skip(lane).step_by(lanes).copied().collect();
            let side = entries.len().isqrt();
            let values = self.run(MatRef::from_row_major_slice(&entries, side, side)).into_iter().flatten();
            let values = values.chain(std::iter::repeat(f64::NAN));
            result.iter_mut().skip(lane).step_by(lanes).zip(values).for_each(|(to, value)| *to = value);
        }
        Ok(())
    }

    fn pull_back(&self, args: &[Expr], result: &Expr, adjoint: &Adjoint) -> Vec<Option<Adjoint>> {
        let (area, side) = (args[0].len(), args[0].len().isqrt());
        let (matrix, pulled, times) =
            (result.slice(0..area), adjoint.value.slice(0..area), |a: &Expr, b: &Expr| multiply(a, b, side));
        let turned = transpose(&matrix, side);
        let share = match self {
            Routine::Invert => adjoint.value.at(area) * &turned - times(&times(&turned, &pulled), &turned),
            Routine::Eigen => {
                let of_value = |own: &Expr, index: fn(usize, usize) -> usize| {
                    own.gather((0..area).map(|at| (area + index(at, side)) as u32).collect::<Indices>())
                };
                let gaps = of_value(result, |at, side| at % side) - of_value(result, |at, side| at / side);
                let is_diagonal = Tensor::identity(side).flat().expect("it is data");
                let mixing = times(&turned, &pulled).guarded_mul(gaps.recip());
                let inner = is_diagonal.select(of_value(&adjoint.value, |at, side| at / side), mixing);
                times(&times(&matrix, &inner), &turned)
            }
        };
        vec![Some(adjoint.with(share))]
    }

    fn identity(&self) -> Option<(&'static str, usize)> {
        Some(("factorise", *self as usize))
    }
}

impl Tensor {
    fn factorised(&self, routine: Routine, more: usize) -> Result<[Tensor; 2]> {
        let area = self.side()?.pow(2);
        let all = Expr::opaque(routine, vec![self.flat()?], area + more);
        Ok([Tensor::new(self.shape(), all.slice(0..area)), Tensor::new([more], all.slice(area..area + more))])
    }

    /// The inverse of a square matrix.
    pub fn inverse(&self) -> Result<Tensor> {
        self.factorised(Routine::Invert, 2).map(|[inverse, _]| inverse)
    }

    /// The logarithm of the size of a square matrix's determinant, and its sign.
    pub fn log_determinant(&self) -> Result<[Expr; 2]> {
        self.factorised(Routine::Invert, 2).map(|[_, both]| [both.get(0), both.get(1)])
    }

    /// A symmetric matrix's eigenvectors, as columns, and its eigenvalues in rising order.
    pub fn eigen(&self) -> Result<[Tensor; 2]> {
        self.factorised(Routine::Eigen, self.side()?)
    }

    /// The thin Q and R of a tall matrix of full rank, with R's diagonal positive. Two rounds of
    /// Cholesky's method keep Q orthogonal up to a condition number of 1e7 (Yamamoto and others, 2015).
    pub fn thin_qr(&self) -> Result<[Tensor; 2]> {
        let round = |turned: &Tensor| -> Result<[Tensor; 2]> {
            let factor = turned.times_own_transpose()?.cholesky()?;
            Ok([factor.solve_triangle(turned, false)?, factor])
        };
        let [rough, first] = round(&self.transposed())?;
        let [turned, second] = round(&rough)?;
        Ok([turned.transposed(), first.matmul(&second)?.transposed()])
    }
}
