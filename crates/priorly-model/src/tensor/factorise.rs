//! The inverse, the determinant, the exponential, and the eigenvalues and singular values of a matrix.

use faer::linalg::solvers::{DenseSolveCore, Solve};
use faer::{Mat, MatRef, Scale, Side};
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
    Exponential,
    /// For a matrix with this many columns, the thin U and V, and the singular values in falling order.
    Singular(usize),
}

/// By scaling and squaring a Padé approximant of degree 7, which is exact to rounding below a norm of 0.95 (Higham, 2005).
fn exponential(matrix: MatRef<'_, f64>) -> Mat<f64> {
    const DEGREE: i32 = 7;
    let norm = matrix.col_iter().map(|column| column.norm_l1()).fold(0.0, f64::max);
    let halvings = (norm / 0.95).log2().ceil().clamp(0.0, 1024.0) as i32;
    let mut term = Mat::<f64>::identity(matrix.nrows(), matrix.nrows());
    let mut parts = [term.clone(), Scale(0.0) * &term];
    for k in 1..=DEGREE {
        term = Scale(f64::from(DEGREE - k + 1) / f64::from(k * (2 * DEGREE - k + 1)) * 0.5f64.powi(halvings))
            * (term * matrix);
        parts[k as usize % 2] += &term;
    }
    let [even, odd] = parts;
    (0..halvings).fold((&even - &odd).partial_piv_lu().solve(even + odd), |power, _| &power * &power)
}

impl Routine {
    fn run(self, matrix: MatRef<'_, f64>) -> Option<Vec<f64>> {
        let side = matrix.nrows();
        let entries =
            |own: MatRef<'_, f64>| own.row_iter().flat_map(|row| row.iter().copied()).collect::<Vec<_>>();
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
            Routine::Exponential => entries(exponential(matrix).as_ref()),
            Routine::Singular(_) => {
                let found = matrix.thin_svd().ok()?;
                [found.U(), found.V(), found.S().column_vector().as_mat()].map(entries).concat()
            }
        })
    }
}

impl Opaque for Routine {
    fn evaluate(&self, Call { lanes, args, result, .. }: Call<'_>) -> Result<(), Failure> {
        for lane in 0..lanes {
            let entries: Vec<f64> = args[0].iter().skip(lane).step_by(lanes).copied().collect();
            let width = if let Routine::Singular(width) = *self { width } else { entries.len().isqrt() };
            let values = self
                .run(MatRef::from_row_major_slice(&entries, entries.len() / width, width))
                .into_iter()
                .flatten();
            let values = values.chain(std::iter::repeat(f64::NAN));
            result.iter_mut().skip(lane).step_by(lanes).zip(values).for_each(|(to, value)| *to = value);
        }
        Ok(())
    }

    fn pull_back(&self, args: &[Expr], result: &Expr, adjoint: &Adjoint) -> Vec<Option<Adjoint>> {
        if let Routine::Singular(width) = *self {
            let [parts, pulled] =
                [result, &adjoint.value].map(|all| singular_parts(all, args[0].len() / width, width));
            return vec![Some(adjoint.with(singular_share(parts, pulled).expect("the sizes fit")))];
        }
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
                // Only the skew part turns the vectors. The rest would cancel later, after division by tiny gaps.
                let within = times(&turned, &pulled);
                let mixing = (0.5 * (&within - transpose(&within, side))).guarded_mul(gaps.recip());
                let inner = is_diagonal.select(of_value(&adjoint.value, |at, side| at / side), mixing);
                times(&times(&matrix, &inner), &turned)
            }
            // The adjoint is a corner of the exponential of [[Aᵀ, G], [0, Aᵀ]], with G scaled so as not to set its norm.
            Routine::Exponential => {
                let corner = |row: usize, column: usize| -> Indices {
                    (0..area)
                        .map(|at| ((row * side + at / side) * 2 * side + column * side + at % side) as u32)
                        .collect()
                };
                let (turned, size) = (transpose(&args[0], side), pulled.abs().sum().max(f64::MIN_POSITIVE));
                let blocks =
                    [(turned.clone(), corner(0, 0)), (pulled / &size, corner(0, 1)), (turned, corner(1, 1))];
                Expr::opaque(*self, vec![Expr::scatter(4 * area, blocks)], 4 * area).gather(corner(0, 1))
                    * size
            }
            Routine::Singular(_) => unreachable!("it was handled above"),
        };
        vec![Some(adjoint.with(share))]
    }

    fn identity(&self) -> Option<(&'static str, usize)> {
        Some(match *self {
            Routine::Invert => ("invert", 0),
            Routine::Eigen => ("eigen", 0),
            Routine::Exponential => ("exponential", 0),
            Routine::Singular(width) => ("singular", width),
        })
    }
}

/// U, V and the singular values, from [`Routine::Singular`]'s result.
fn singular_parts(all: &Expr, height: usize, width: usize) -> [Tensor; 3] {
    let (rank, mut end) = (height.min(width), 0);
    [vec![height, rank], vec![width, rank], vec![rank]].map(|shape| {
        let start = end;
        end = start + shape.iter().product::<usize>();
        Tensor::new(shape, all.slice(start..end))
    })
}

/// The adjoint of a matrix, from its singular value decomposition and the adjoints of that (Townsend, 2016).
fn singular_share([u, v, values]: [Tensor; 3], [u_pulled, v_pulled, pulled]: [Tensor; 3]) -> Result<Expr> {
    let rank = values.size();
    let across =
        |own: &Tensor, height: usize| own.take([height, rank], (0..height * rank).map(|at| at % rank));
    let (right, left) = (across(&values, rank), across(&values, rank).transposed());
    // How the vectors turn among themselves, and how they leave their span.
    let split = |own: &Tensor, pulled: &Tensor| -> Result<[Tensor; 2]> {
        let within = own.transposed().matmul(pulled)?;
        let beyond = Tensor::zip(&[pulled, &own.matmul(&within)?, &across(&values, own.shape()[0])], |x| {
            (&x[0] - &x[1]).guarded_mul(x[2].recip())
        });
        Ok([within.combine(&within.transposed(), |a, b| a - b)?, beyond?])
    };
    let ([u_turn, u_beyond], [v_turn, v_beyond]) = (split(&u, &u_pulled)?, split(&v, &v_pulled)?);
    let inner = Tensor::zip(
        &[&u_turn, &v_turn, &left, &right, &Tensor::identity(rank), &across(&pulled, rank)],
        |x| {
            x[4].select(
                &x[5],
                (&x[0] * &x[3] + &x[1] * &x[2]).guarded_mul((x[3].square() - x[2].square()).recip()),
            )
        },
    )?;
    let first = u.matmul(&inner)?.combine(&u_beyond, |a, b| a + b)?.matmul(&v.transposed())?;
    Ok(first.flat()? + u.matmul(&v_beyond.transposed())?.flat()?)
}

/// The inverse of a square matrix whose entries are in row-major order.
pub(crate) fn inverted(entries: &[f64]) -> Option<Vec<f64>> {
    let side = entries.len().isqrt();
    Routine::Invert.run(MatRef::from_row_major_slice(entries, side, side))
}

impl Tensor {
    fn factorised(&self, routine: Routine, more: usize) -> Result<[Tensor; 2]> {
        let area = self.side()?.pow(2);
        let all = match area {
            // Only the determinant is left, and it is 1.
            0 => Expr::from([0.0, 1.0][..more].to_vec()),
            _ => Expr::opaque(routine, vec![self.flat()?], area + more),
        };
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

    /// The exponential of a square matrix.
    pub fn exponential(&self) -> Result<Tensor> {
        self.factorised(Routine::Exponential, 0).map(|[power, _]| power)
    }

    /// The thin U and V of a matrix U S Vᵀ, and its singular values in falling order.
    pub fn singular(&self) -> Result<[Tensor; 3]> {
        let (height, width) = self.sides();
        let len = (height + width + 1) * height.min(width);
        Ok(singular_parts(&Expr::opaque(Routine::Singular(width), vec![self.flat()?], len), height, width))
    }
}
