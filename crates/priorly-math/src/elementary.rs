//! Vector exponentials and logarithms, within 2 ulp. The polynomials are Chebyshev interpolants.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use crate::prelude::*;
use crate::{Wide, polynomial, splat};

/// ln 2 in two parts. The first ends in 20 zero bits, so its product with an exponent is exact.
const LN_2_HIGH: f64 = 0.6931471804855391;
const LN_2_LOW: f64 = 7.440617110012397e-11;
/// Adding 1.5 × 2^52 rounds to a whole number, and leaves that number in the low bits.
const ROUNDER: f64 = 6755399441055744.0;
const MANTISSA_BITS: u32 = 52;

/// (e^r − 1 − r) / r² on |r| ≤ ln(2) / 2.
const EXP_TERMS: [f64; 11] = [
    0.5,
    0.1666666666666667,
    0.04166666666666667,
    0.008333333333326136,
    0.0013888888888883748,
    0.00019841269874820627,
    2.4801587325547743e-05,
    2.7557255400206422e-06,
    2.75572736431103e-07,
    2.5105217004720745e-08,
    2.0914686968086876e-09,
];

/// (2 atanh(s) / s − 2) / s², in s², on |s| ≤ 3 − 2√2.
const LOG_TERMS: [f64; 7] = [
    0.666666666666667,
    0.39999999999899444,
    0.2857142862600327,
    0.22222211130259878,
    0.18182889455674947,
    0.15331710618210773,
    0.14616585424888623,
];

/// Splits e^x as 2^k (1 + t), and returns k + `ROUNDER` and t.
#[inline(always)]
fn split_exp<S: Simd>(x: Wide<S>) -> (Wide<S>, Wide<S>) {
    let rounded = x.mul_add(LOG2_E, ROUNDER);
    let k = rounded - ROUNDER;
    let r = k.mul_add(-LN_2_LOW, k.mul_add(-LN_2_HIGH, x));
    (rounded, (r * r).mul_add(polynomial(r, EXP_TERMS), r))
}

/// x × 2^k, given k + `ROUNDER`, where the result is a normal number.
#[inline(always)]
fn scale<S: Simd>(x: Wide<S>, rounded: Wide<S>) -> Wide<S> {
    Wide::from_bits(x.to_bits() + (rounded.to_bits() << MANTISSA_BITS))
}

/// e^x.
#[inline(always)]
pub fn exp<S: Simd>(x: Wide<S>) -> Wide<S> {
    let simd = x.token();
    let (rounded, tail) = split_exp(x);
    let ordinary = scale(tail + 1.0, rounded);
    let is_ordinary = x.abs().simd_lt(707.0);
    if is_ordinary.all_true() {
        return ordinary;
    }
    // Scale in two steps, so that the result may be subnormal or overflow.
    let negative = x.simd_lt(0.0);
    let shift = negative.select(splat(simd, 128.0), splat(simd, -128.0));
    let factor = negative.select(splat(simd, 2f64.powi(-128)), splat(simd, 2f64.powi(128)));
    let near = scale(tail + 1.0, rounded + shift) * factor;
    let far = negative.select(splat(simd, 0.0), x * f64::INFINITY);
    is_ordinary.select(ordinary, x.abs().simd_lt(750.0).select(near, far))
}

/// e^x − 1.
#[inline(always)]
pub fn expm1<S: Simd>(x: Wide<S>) -> Wide<S> {
    let simd = x.token();
    let (rounded, tail) = split_exp(x);
    let power = scale(splat(simd, 1.0), rounded);
    let ordinary = power.mul_add(tail, power - 1.0);
    let is_ordinary = x.abs().simd_lt(700.0);
    if is_ordinary.all_true() { ordinary } else { is_ordinary.select(ordinary, exp(x) - 1.0) }
}

/// Splits a positive normal x as 2^k m with m in [√½, √2), and returns k and m.
#[inline(always)]
fn split_log<S: Simd>(x: Wide<S>) -> (Wide<S>, Wide<S>) {
    const ONE: u64 = 1f64.to_bits();
    const LOWEST: u64 = FRAC_1_SQRT_2.to_bits();
    let shifted = x.to_bits() + (ONE - LOWEST);
    let exponent = Wide::from_bits((shifted >> MANTISSA_BITS) | ROUNDER.to_bits()) - (ROUNDER + 1023.0);
    (exponent, Wide::from_bits((shifted & ((1 << MANTISSA_BITS) - 1)) + LOWEST))
}

/// k ln 2 + ln(1 + f), by ln(1 + f) = 2 atanh(s) with s = f / (2 + f).
#[inline(always)]
fn join_log<S: Simd>(k: Wide<S>, f: Wide<S>) -> Wide<S> {
    let s = f / (f + 2.0);
    let square = s * s;
    let beyond_f = s.mul_add(square.mul_sub(polynomial(square, LOG_TERMS), f), k * LN_2_LOW);
    k.mul_add(LN_2_HIGH, f + beyond_f)
}

/// The logarithm of a number that is zero, negative, infinite or NaN.
#[inline(always)]
fn log_at_edge<S: Simd>(x: Wide<S>) -> Wide<S> {
    let simd = x.token();
    x.simd_eq(0.0).select(splat(simd, f64::NEG_INFINITY), x.simd_lt(0.0).select(splat(simd, f64::NAN), x))
}

/// The natural logarithm.
#[inline(always)]
pub fn log<S: Simd>(x: Wide<S>) -> Wide<S> {
    let (k, mantissa) = split_log(x);
    let finite = x.simd_lt(f64::INFINITY);
    let is_ordinary = x.simd_ge(f64::MIN_POSITIVE) & finite;
    if is_ordinary.all_true() {
        return join_log(k, mantissa - 1.0);
    }
    let (raised_k, raised) = split_log(x * 2f64.powi(64));
    let inside = join_log(is_ordinary.select(k, raised_k - 64.0), is_ordinary.select(mantissa, raised) - 1.0);
    (x.simd_gt(0.0) & finite).select(inside, log_at_edge(x))
}

/// ln(1 + x).
#[inline(always)]
pub fn log1p<S: Simd>(x: Wide<S>) -> Wide<S> {
    let simd = x.token();
    let sum = x + 1.0;
    let (k, mantissa) = split_log(sum);
    // What rounding took from the sum, on the mantissa's scale.
    let lost = (x - (sum - 1.0)) * scale(splat(simd, 1.0), splat(simd, ROUNDER) - k.min(1000.0));
    let ordinary = join_log(k, (mantissa - 1.0) + lost);
    let is_ordinary = sum.simd_gt(0.0) & sum.simd_lt(f64::INFINITY);
    if is_ordinary.all_true() { ordinary } else { is_ordinary.select(ordinary, log_at_edge(sum)) }
}

/// ln(1 − e^x), switching formula at −ln 2 (Mächler, 2012).
#[inline(always)]
pub fn log1m_exp<S: Simd>(x: Wide<S>) -> Wide<S> {
    x.simd_gt(-LN_2).select(log(-expm1(x)), log1p(-exp(x)))
}
