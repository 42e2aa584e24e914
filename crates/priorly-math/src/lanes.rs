//! Moves numbers between the two ways of holding a tile of eight rows in `L` lanes.
//!
//! *By row*, a row's lanes are adjacent; the evaluator stores values so. *By lane*, each [`Wide`]
//! holds one lane's eight rows, which is how they meet data.

use fearless_simd::{f64x2, f64x4, f64x8};

use crate::prelude::*;
use crate::{Line, WIDTH, Wide};

/// Runs `$body` with the constant `$L` equal to `$lanes`, which is 1, 2, 4 or 8.
#[macro_export]
macro_rules! with_lanes {
    ($lanes:expr, $L:ident => $body:expr) => {
        $crate::with_lanes!(@among 1 2 4 8; $lanes, $L => $body)
    };
    (@among $($count:literal)*; $lanes:expr, $L:ident => $body:expr) => {
        match $lanes {
            $($count => {
                const $L: usize = $count;
                $body
            })*
            other => unreachable!("{other} lanes"),
        }
    };
}

/// Turns a tile held by lane into one held by row, in log₂ L perfect shuffles.
#[inline(always)]
pub fn by_row<S: Simd, const L: usize>(mut tile: [Wide<S>; L]) -> [Wide<S>; L] {
    for _ in 0..L.ilog2() {
        let before = tile;
        for i in 0..L / 2 {
            (tile[2 * i], tile[2 * i + 1]) = before[i].interleave(before[i + L / 2]);
        }
    }
    tile
}

/// The inverse of [`by_row`].
#[inline(always)]
pub fn by_lane<S: Simd, const L: usize>(mut tile: [Wide<S>; L]) -> [Wide<S>; L] {
    for _ in 0..L.ilog2() {
        let before = tile;
        for i in 0..L / 2 {
            (tile[i], tile[i + L / 2]) = before[2 * i].deinterleave(before[2 * i + 1]);
        }
    }
    tile
}

/// One row, repeated to fill a line. Scalars are stored so, to meet any rows of a vector.
#[inline(always)]
pub fn repeat<const L: usize>(row: &[f64; L]) -> Line {
    let mut line = [0.0; WIDTH];
    for copy in line.as_chunks_mut::<L>().0 {
        *copy = *row;
    }
    line
}

/// [`repeat`] in a register, for loops: a line that was stored in pieces is slow to load.
#[inline(always)]
pub fn repeated<S: Simd, const L: usize>(simd: S, row: &[f64; L]) -> Wide<S> {
    Wide::from_fn(simd, |i| row[i % L])
}

/// Views numbers as rows of `L` lanes.
#[inline(always)]
pub fn rows<const L: usize>(numbers: &[f64]) -> &[[f64; L]] {
    numbers.as_chunks().0
}

/// Views numbers as rows of `L` lanes, to change them.
#[inline(always)]
pub fn rows_mut<const L: usize>(numbers: &mut [f64]) -> &mut [[f64; L]] {
    numbers.as_chunks_mut().0
}

/// Combines two rows lane by lane. The compiler turns this into one instruction.
#[inline(always)]
pub fn zip<const L: usize>(mut a: [f64; L], b: [f64; L], combine: impl Fn(f64, f64) -> f64) -> [f64; L] {
    for lane in 0..L {
        a[lane] = combine(a[lane], b[lane]);
    }
    a
}

/// `a × b + c`, lane by lane. Left to itself, the compiler would vectorise loops of this across rows, with slow gathers.
#[inline(always)]
pub fn multiply_add<S: Simd, const L: usize>(simd: S, a: [f64; L], b: [f64; L], mut c: [f64; L]) -> [f64; L] {
    macro_rules! within {
        ($register:ident) => {{
            let result = $register::from_fn(simd, |i| a[i % L])
                .mul_add($register::from_fn(simd, |i| b[i % L]), $register::from_fn(simd, |i| c[i % L]));
            c.copy_from_slice(&result.as_slice()[..L]);
        }};
    }
    match L {
        8 => within!(f64x8),
        4 => within!(f64x4),
        _ => within!(f64x2),
    }
    c
}
