//! Dense row-major matrices whose every entry is `L` lanes, so that `L` matrices are treated at once.

use crate::lanes::{multiply_add, repeated, zip};
use crate::prelude::*;
use crate::{WIDTH, load, splat};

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

/// Sets `total` to a sum of rows, which are `stride` apart in `terms`, times their factors, which are `step` apart.
/// The sums stay in registers, and whole lines are used however few the lanes are.
#[inline(always)]
fn combine<S: Simd, const L: usize>(
    simd: S,
    total: &mut [[f64; L]],
    (factors, step): (&[[f64; L]], usize),
    (terms, stride): (&[[f64; L]], usize),
) {
    const LINES: usize = 4;
    let count = factors.len().div_ceil(step);
    let Some(last) = (total.len() * L).checked_sub(WIDTH) else {
        for (place, total) in total.iter_mut().enumerate() {
            *total = [0.0; L];
            for row in 0..count {
                *total = multiply_add(simd, factors[row * step], terms[row * stride + place], *total);
            }
        }
        return;
    };
    let (total, terms) = (total.as_flattened_mut(), terms.as_flattened());
    for first in (0..total.len()).step_by(LINES * WIDTH) {
        // Lines that would pass the end overlap instead, and get the same sums twice.
        let start = |line: usize| last.min(first + line * WIDTH);
        let mut sums = [splat(simd, 0.0); LINES];
        for row in 0..count {
            let (factor, row) =
                (repeated(simd, &factors[row * step]), &terms[row * stride * L..][..last + WIDTH]);
            for line in 0..LINES {
                let terms = row[start(line)..].first_chunk().expect("a line ends within its row");
                sums[line] = factor.mul_add(load(simd, terms), sums[line]);
            }
        }
        for line in 0..LINES {
            *total[start(line)..].first_chunk_mut().expect("a line ends within its row") =
                sums[line].to_array();
        }
    }
}

#[inline(always)]
fn clear_upper_triangle<const L: usize>(matrix: &mut [[f64; L]], n: usize) {
    for (i, row) in matrix.chunks_exact_mut(n).enumerate() {
        row[i + 1..].fill([0.0; L]);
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
            combine(simd, out, (row, 1), (right, columns));
        }
    }
}

/// The lower Cholesky factor of an n × n `matrix`. Its last entry is NaN in each lane whose matrix
/// is not symmetric and positive definite.
#[inline(always)]
pub fn cholesky<S: Simd, const L: usize>(simd: S, factor: &mut [[f64; L]], matrix: &[[f64; L]], n: usize) {
    let mut asymmetry = [0.0; L];
    // Each column is found as a row of the transpose, which the upper triangle holds meanwhile.
    for j in 0..n {
        let (above, rest) = factor.split_at_mut(j * n);
        let (pivot_row, below) = rest.split_at_mut(n);
        let (known, column) = pivot_row.split_at_mut(j);
        combine(simd, column, (known, 1), (&above[j..], n));
        column[0] = zip(matrix[j * n + j], column[0], |a, b| if a > b { (a - b).sqrt() } else { f64::NAN });
        let inverse = zip([1.0; L], column[0], |a, b| a / b);
        for ((row, entry), i) in below.chunks_exact_mut(n).zip(&mut column[1..]).zip(j + 1..) {
            *entry = zip(zip(matrix[i * n + j], *entry, |a, b| a - b), inverse, |a, b| a * b);
            row[j] = *entry;
            let gap = zip(matrix[i * n + j], matrix[j * n + i], |a, b| {
                (a - b).abs() - SYMMETRY_TOLERANCE * a.abs()
            });
            asymmetry = zip(asymmetry, gap, |worst, gap| if gap > worst { gap } else { worst });
        }
    }
    clear_upper_triangle(factor, n);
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
    // What is finished is held as a symmetric matrix, with its diagonal doubled.
    for j in (0..n).rev() {
        let (above, below) = adjoint.split_at_mut((j + 1) * n);
        let (pivot, pulls) = above[j * n + j..].split_first_mut().expect("a row reaches the diagonal");
        let column = factor.get((j + 1) * n + j..).unwrap_or_default();
        combine(simd, pulls, (column, n), (below.get(j + 1..).unwrap_or_default(), n));
        let (inverse, mut pivot_pull) = (zip([1.0; L], factor[j * n + j], |a, b| a / b), [0.0; L]);
        for (i, pull) in pulls.iter_mut().enumerate() {
            *pull = zip(zip(below[i * n + j], *pull, |a, b| a - b), inverse, |a, b| a * b);
            below[i * n + j] = *pull;
            pivot_pull = multiply_add(simd, *pull, column[i * n], pivot_pull);
        }
        *pivot = zip(zip(*pivot, pivot_pull, |a, b| a - b), inverse, |a, b| a * b);
    }
    clear_upper_triangle(adjoint, n);
    for pivot in adjoint.iter_mut().step_by(n + 1) {
        *pivot = zip([0.5; L], *pivot, |a, b| a * b);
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
