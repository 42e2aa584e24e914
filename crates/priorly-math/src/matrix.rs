//! Dense row-major matrices whose every entry is `L` lanes, so that `L` matrices are treated at once.

use crate::Simd;
use crate::lanes::{multiply_add, zip};

/// How far apart Stan lets the two halves of a symmetric matrix be.
const SYMMETRY_TOLERANCE: f64 = 1e-8;

/// Four running sums, so that each addition need not wait for the last.
#[inline(always)]
fn dot<S: Simd, const L: usize>(simd: S, a: &[[f64; L]], b: &[[f64; L]]) -> [f64; L] {
    let mut sums = [[0.0; L]; 4];
    let ((a_fours, a_rest), (b_fours, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    for (a, b) in a_fours.iter().zip(b_fours) {
        for k in 0..4 {
            sums[k] = multiply_add(simd, a[k], b[k], sums[k]);
        }
    }
    for (a, b) in a_rest.iter().zip(b_rest) {
        sums[0] = multiply_add(simd, *a, *b, sums[0]);
    }
    let add = |a, b| a + b;
    zip(zip(sums[0], sums[1], add), zip(sums[2], sums[3], add), add)
}

#[inline(always)]
fn add_multiple<S: Simd, const L: usize>(
    simd: S,
    total: &mut [[f64; L]],
    factor: [f64; L],
    terms: &[[f64; L]],
) {
    for (total, term) in total.iter_mut().zip(terms) {
        *total = multiply_add(simd, factor, *term, *total);
    }
}

/// `product` = `left` × `right`, where `left` has `inner` columns.
#[inline(always)]
pub fn multiply<S: Simd, const L: usize>(
    simd: S,
    product: &mut [[f64; L]],
    left: &[[f64; L]],
    right: &[[f64; L]],
    inner: usize,
) {
    let columns = right.len() / inner;
    for (out, row) in product.chunks_exact_mut(columns).zip(left.chunks_exact(inner)) {
        if columns == 1 {
            out[0] = dot(simd, row, right);
        } else {
            out.fill([0.0; L]);
            for (factor, terms) in row.iter().zip(right.chunks_exact(columns)) {
                add_multiple(simd, out, *factor, terms);
            }
        }
    }
}

/// The lower Cholesky factor of an n × n `matrix`. Its last entry is NaN in each lane whose matrix
/// is not symmetric and positive definite.
#[inline(always)]
pub fn cholesky<S: Simd, const L: usize>(simd: S, factor: &mut [[f64; L]], matrix: &[[f64; L]], n: usize) {
    let mut asymmetry = [0.0; L];
    // Column by column, because the entries below a pivot don't wait for each other.
    for j in 0..n {
        let (upper, lower) = factor.split_at_mut((j + 1) * n);
        let pivot_row = &mut upper[j * n..];
        let known = dot(simd, &pivot_row[..j], &pivot_row[..j]);
        pivot_row[j] = zip(matrix[j * n + j], known, |a, b| if a > b { (a - b).sqrt() } else { f64::NAN });
        pivot_row[j + 1..].fill([0.0; L]);
        let inverse = zip([1.0; L], pivot_row[j], |a, b| a / b);
        for (row, i) in lower.chunks_exact_mut(n).zip(j + 1..) {
            let rest = zip(matrix[i * n + j], dot(simd, &row[..j], &pivot_row[..j]), |a, b| a - b);
            row[j] = zip(rest, inverse, |a, b| a * b);
            let gap = zip(matrix[i * n + j], matrix[j * n + i], |a, b| {
                (a - b).abs() - SYMMETRY_TOLERANCE * a.abs()
            });
            asymmetry = zip(asymmetry, gap, |worst, gap| if gap > worst { gap } else { worst });
        }
    }
    let last = &mut factor[n * n - 1];
    *last = zip(*last, asymmetry, |entry, gap| if gap > SYMMETRY_TOLERANCE { f64::NAN } else { entry });
}

/// Turns the `adjoint` of a Cholesky `factor` into that of its matrix's lower triangle, by undoing
/// [`cholesky`] one column at a time.
#[inline(always)]
pub fn cholesky_adjoint<S: Simd, const L: usize>(
    simd: S,
    adjoint: &mut [[f64; L]],
    factor: &[[f64; L]],
    n: usize,
) {
    for j in (0..n).rev() {
        let (upper, lower) = adjoint.split_at_mut((j + 1) * n);
        let (pivot_adjoint, pivot_row) = (&mut upper[j * n..], &factor[j * n..][..=j]);
        let inverse = zip([1.0; L], pivot_row[j], |a, b| a / b);
        for (row_adjoint, i) in lower.chunks_exact_mut(n).zip(j + 1..) {
            row_adjoint[j] = zip(row_adjoint[j], inverse, |a, b| a * b);
            let pull = zip([0.0; L], row_adjoint[j], |a, b| a - b);
            add_multiple(simd, &mut pivot_adjoint[..=j], pull, &factor[i * n..][..=j]);
            add_multiple(simd, &mut row_adjoint[..j], pull, &pivot_row[..j]);
        }
        pivot_adjoint[j] = zip(pivot_adjoint[j], inverse, |a, b| 0.5 * a * b);
        let pull = zip([-2.0; L], pivot_adjoint[j], |a, b| a * b);
        add_multiple(simd, &mut pivot_adjoint[..j], pull, &pivot_row[..j]);
        pivot_adjoint[j + 1..].fill([0.0; L]);
    }
}

/// Replaces `right` by T⁻¹ × `right`, where T is the lower triangle of the n × n `matrix`, or that
/// triangle's transpose.
#[inline(always)]
pub fn solve_triangle<S: Simd, const L: usize>(
    simd: S,
    right: &mut [[f64; L]],
    matrix: &[[f64; L]],
    n: usize,
    transposed: bool,
) {
    let columns = right.len() / n;
    let negated = |entry| zip([0.0; L], entry, |a, b| a - b);
    for step in 0..n {
        let i = if transposed { n - 1 - step } else { step };
        let (before, rest) = right.split_at_mut(i * columns);
        let (row, entries) = (&mut rest[..columns], &matrix[i * n..][..i]);
        if !transposed && columns == 1 {
            row[0] = zip(row[0], dot(simd, entries, before), |a, b| a - b);
        } else if !transposed {
            for (entry, solved) in entries.iter().zip(before.chunks_exact(columns)) {
                add_multiple(simd, row, negated(*entry), solved);
            }
        }
        for value in row.iter_mut() {
            *value = zip(*value, matrix[i * n + i], |a, b| a / b);
        }
        if transposed && columns == 1 {
            add_multiple(simd, before, negated(row[0]), entries);
        } else if transposed {
            for (entry, pending) in entries.iter().zip(before.chunks_exact_mut(columns)) {
                add_multiple(simd, pending, negated(*entry), row);
            }
        }
    }
}
