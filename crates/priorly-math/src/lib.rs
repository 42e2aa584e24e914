//! Special functions and SIMD kernels, chosen for the CPU at run time.
//!
//! Every function on a [`Wide`] treats its eight elements independently: an element's result has the
//! same bits whatever its neighbours hold. All are `#[inline(always)]`, because a helper that is not
//! inlined into a [`with_simd!`] body loses the CPU's features and is silently slow.

mod elementary;
mod error_function;
mod gamma;
pub mod incomplete;
pub mod lanes;
pub mod matrix;
pub mod normal;

pub use elementary::{exp, expm1, log, log1m_exp, log1p};
pub use error_function::{erf, erfc, inverse_mills, normal_cdf, normal_log_cdf};
pub use fearless_simd::{self, Level, Simd, prelude};
pub use gamma::{BERNOULLI, digamma, digamma_gap, lbeta, lgamma, log_rising, trigamma};

use prelude::*;

/// How many numbers a [`Wide`] holds, and so the most lanes that an evaluator can have.
pub const WIDTH: usize = 8;

/// Eight numbers in one AVX-512 register, two AVX2 registers or four NEON registers.
pub type Wide<S> = fearless_simd::f64x8<S>;

/// A [`Wide`] at rest in memory.
pub type Line = [f64; WIDTH];

/// A line that doesn't straddle two cache lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct AlignedLine(pub Line);

impl AlignedLine {
    /// Views aligned lines as plain ones.
    #[inline(always)]
    pub fn lines(aligned: &[AlignedLine]) -> &[Line] {
        bytemuck::cast_slice(aligned)
    }

    /// Views aligned lines as plain ones, to change them.
    #[inline(always)]
    pub fn lines_mut(aligned: &mut [AlignedLine]) -> &mut [Line] {
        bytemuck::cast_slice_mut(aligned)
    }
}

/// Compiles `$body` once for each instruction set, and runs the one that `$level` names.
#[macro_export]
macro_rules! with_simd {
    ($level:expr, $simd:pat => $body:expr) => {
        $crate::fearless_simd::dispatch!($level, $simd => $body)
    };
}

/// Every instruction set that this CPU can run, best first.
pub fn available_levels() -> Vec<Level> {
    let best = Level::new();
    #[allow(unused_mut)]
    let mut levels = vec![best];
    #[cfg(target_arch = "x86_64")]
    {
        levels.extend(best.as_avx512().and(best.as_avx2()).map(Simd::level));
        levels.extend(best.as_avx2().map(|_| Level::baseline()));
    }
    levels
}

/// Loads a line.
#[inline(always)]
pub fn load<S: Simd>(simd: S, line: &Line) -> Wide<S> {
    Wide::load_array_ref(simd, line)
}

/// `value` in every element.
#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f64) -> Wide<S> {
    Wide::splat(simd, value)
}

/// Applies a scalar function to each element.
#[inline(always)]
pub fn each<S: Simd>(x: Wide<S>, function: impl Fn(f64) -> f64) -> Wide<S> {
    load(x.token(), &x.to_array().map(function))
}

/// Applies a scalar function to each pair of elements.
#[inline(always)]
pub fn each_pair<S: Simd>(x: Wide<S>, y: Wide<S>, function: impl Fn(f64, f64) -> f64) -> Wide<S> {
    let (xs, ys) = (x.to_array(), y.to_array());
    load(x.token(), &std::array::from_fn(|i| function(xs[i], ys[i])))
}

/// The polynomial with these coefficients, constant term first. Even and odd terms run side by side,
/// which halves the latency of Horner's rule.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: Wide<S>, coefficients: [f64; N]) -> Wide<S> {
    let square = x * x;
    let mut halves = [splat(x.token(), coefficients[N - 1]), splat(x.token(), coefficients[N - 2])];
    for k in 2..N {
        halves[k % 2] = halves[k % 2].mul_add(square, coefficients[N - 1 - k]);
    }
    halves[N % 2].mul_add(x, halves[(N + 1) % 2])
}
