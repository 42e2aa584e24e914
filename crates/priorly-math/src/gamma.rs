//! The log-gamma function, its derivatives, and differences of them that don't cancel.

use std::f64::consts::PI;

use crate::normal::LN_SQRT_TAU;
use crate::prelude::*;
use crate::{Wide, each, log, log1p, polynomial, splat};

/// From here up, the asymptotic series below are exact to rounding.
const LARGE: f64 = 10.0;

/// A Chebyshev interpolant of ln Γ(2 + t) / t on |t| ≤ ½.
const NEAR_TWO: [f64; 18] = [
    0.42278433509846713,
    0.3224670334241132,
    -0.06735230105319563,
    0.02058080842778338,
    -0.007385551028935545,
    0.002890510330865901,
    -0.0011927539009983087,
    0.0005096695196526673,
    -0.00022315497746292723,
    9.945761692157133e-05,
    -4.4923727564247656e-05,
    2.050601970174762e-05,
    -9.45628851510172e-06,
    4.3828545383846665e-06,
    -1.9743106888421067e-06,
    9.242852225162277e-07,
    -5.811277768921246e-07,
    2.7475390051909663e-07,
];

/// The Bernoulli numbers B₂, B₄, …, B₁₄.
pub const BERNOULLI: [f64; 7] =
    [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0, -691.0 / 2730.0, 7.0 / 6.0];

/// B₂ₖ / 2k, also divided by 2k − 1 for Stirling's series.
const fn series(for_stirling: bool) -> [f64; 7] {
    let (mut terms, mut k) = (BERNOULLI, 0);
    while k < terms.len() {
        let order = 2.0 * (k + 1) as f64;
        terms[k] /= if for_stirling { order * (order - 1.0) } else { order };
        k += 1;
    }
    terms
}

/// ln Γ(x) less Stirling's approximation, for large x.
#[inline(always)]
fn stirling_rest<S: Simd>(x: Wide<S>) -> Wide<S> {
    let inverse = x.recip();
    inverse * polynomial(inverse * inverse, const { series(true) })
}

/// ln x − ψ(x), for large x.
#[inline(always)]
fn digamma_rest<S: Simd>(x: Wide<S>) -> Wide<S> {
    let inverse = x.recip();
    inverse * inverse.mul_add(polynomial(inverse * inverse, const { series(false) }), 0.5)
}

/// ln |Γ(x)|.
#[inline(always)]
pub fn lgamma<S: Simd>(x: Wide<S>) -> Wide<S> {
    let one = splat(x.token(), 1.0);
    let nearest = x.round_ties_even();
    let t = x - nearest;
    // Γ(x) / Γ(2 + t) is `product` from 2 up, and its inverse below.
    let mut product = nearest.simd_eq(0.0).select(x * (x + 1.0), nearest.simd_eq(1.0).select(x, one));
    for step in 2..LARGE as u8 {
        product *= nearest.simd_gt(f64::from(step)).select(t + f64::from(step), one);
    }
    let is_large = x.simd_ge(LARGE);
    let logarithm = log(is_large.select(x, product));
    let small = t.mul_add(polynomial(t, NEAR_TWO), nearest.simd_lt(2.0).select(-logarithm, logarithm));
    let large = (x - 0.5).mul_add(logarithm - 1.0, stirling_rest(x) + (LN_SQRT_TAU - 0.5));
    let positive = is_large.select(large, small);
    let is_negative = x.simd_lt(0.0);
    if is_negative.any_true() { is_negative.select(each(x, libm::lgamma), positive) } else { positive }
}

/// ψ(x), the derivative of ln Γ.
#[inline(always)]
pub fn digamma<S: Simd>(x: Wide<S>) -> Wide<S> {
    let is_negative = x.simd_lt(0.0);
    let reflected = is_negative.select(-x + 1.0, x);
    // ψ(x) = ψ(x + 10) − Σ 1 / (x + k), with the sum kept as one fraction.
    let (mut above, mut below) = (splat(x.token(), 1.0), reflected);
    for step in 1..LARGE as u8 {
        let term = reflected + f64::from(step);
        (above, below) = (above.mul_add(term, below), below * term);
    }
    let is_large = reflected.simd_ge(LARGE);
    let raised = is_large.select(reflected, reflected + LARGE);
    let value = log(raised) - digamma_rest(raised) - is_large.select(splat(x.token(), 0.0), above / below);
    if is_negative.any_true() {
        is_negative.select(value - each(x, |x| PI / (PI * x.fract()).tan()), value)
    } else {
        value
    }
}

/// ψ′(x).
pub fn trigamma(x: f64) -> f64 {
    if x < 0.0 {
        return (PI / (PI * x.fract()).sin()).powi(2) - trigamma(1.0 - x);
    }
    let near: f64 = (0..LARGE as u8).map(|step| (x + f64::from(step)).powi(-2)).sum();
    let inverse = (x + LARGE).recip();
    let far = BERNOULLI.iter().rev().fold(0.0, |total, term| total * inverse * inverse + term);
    near + inverse * (1.0 + inverse * (0.5 + inverse * far))
}

/// ln Γ(x + n) − ln Γ(x), the logarithm of the rising factorial.
#[inline(always)]
pub fn log_rising<S: Simd>(x: Wide<S>, n: Wide<S>) -> Wide<S> {
    let top = x + n;
    let rest = stirling_rest(top) - stirling_rest(x);
    let large = (x - 0.5).mul_add(log1p(n / x), n.mul_add(log(top) - 1.0, rest));
    let is_large = x.simd_ge(LARGE) & top.simd_ge(LARGE);
    if is_large.all_true() { large } else { is_large.select(large, lgamma(top) - lgamma(x)) }
}

/// ψ(x + n) − ψ(x).
#[inline(always)]
pub fn digamma_gap<S: Simd>(x: Wide<S>, n: Wide<S>) -> Wide<S> {
    let top = x + n;
    let large = log1p(n / x) + (digamma_rest(x) - digamma_rest(top));
    let is_large = x.simd_ge(LARGE) & top.simd_ge(LARGE);
    if is_large.all_true() { large } else { is_large.select(large, digamma(top) - digamma(x)) }
}

/// ln B(a, b).
#[inline(always)]
pub fn lbeta<S: Simd>(a: Wide<S>, b: Wide<S>) -> Wide<S> {
    let in_order = a.simd_le(b);
    let (least, most) = (in_order.select(a, b), in_order.select(b, a));
    least.simd_lt(0.0).select(splat(a.token(), f64::NAN), lgamma(least) - log_rising(most, least))
}
