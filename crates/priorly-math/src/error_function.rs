//! The error function and the normal distribution's tails, all from one polynomial for e^(x²) erfc(x).

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use crate::prelude::*;
use crate::{Wide, exp, log, log1p, polynomial, splat};

/// A Chebyshev interpolant of (x + ½) e^(x²) erfc(x) in (x − 4) / (x + 4), for all x ≥ 0 (Shepherd and Laframboise, 1981).
const SCALED: [f64; 24] = [
    0.6164975593127763,
    -0.06981055842028125,
    0.007689826051305081,
    0.0340485271273431,
    -0.05051953301792647,
    0.04686641749932586,
    -0.033165182910251834,
    0.0185837577659216,
    -0.00809886698996213,
    0.0025159850162743474,
    -0.00037888685709194423,
    -9.962850206092407e-05,
    7.531155892581035e-05,
    -1.2199058971039975e-05,
    -5.612570177224829e-06,
    2.8536197868466286e-06,
    1.4902980276613844e-07,
    -4.109010327406522e-07,
    3.5559562140052115e-08,
    5.341721463372293e-08,
    -8.178691991062384e-09,
    -6.272412701927759e-09,
    7.856076819159532e-10,
    4.827704112741432e-10,
];

/// The same for erf(x) / x in x², on |x| ≤ ½.
const NEAR_ZERO: [f64; 9] = [
    FRAC_2_SQRT_PI,
    -0.37612638903183476,
    0.11283791670925353,
    -0.026866170632887928,
    0.00522397737302147,
    -0.0008548297753674966,
    0.00012053335124353741,
    -1.4845849259707869e-05,
    1.4725865480556744e-06,
];

/// e^(x²) erfc(x), for x ≥ 0.
#[inline(always)]
fn scaled_erfc<S: Simd>(x: Wide<S>) -> Wide<S> {
    polynomial((x + 4.0).recip().mul_add(-8.0, 1.0), SCALED) / (x + 0.5)
}

/// e^(−`rate` x²). The square is taken in two parts, since its rounding would cost up to three digits.
#[inline(always)]
fn bell<S: Simd>(x: Wide<S>, rate: f64) -> Wide<S> {
    let x = x.abs().min_precise(splat(x.token(), 40.0));
    let high = Wide::from_bits(x.to_bits() & (u64::MAX << 27));
    let rest = (high - x) * (high + x) * rate;
    exp(high * high * -rate) * polynomial(rest, [1.0, 1.0, 0.5, 1.0 / 6.0])
}

#[inline(always)]
fn erf_near_zero<S: Simd>(x: Wide<S>) -> Wide<S> {
    x * polynomial(x * x, NEAR_ZERO)
}

#[inline(always)]
fn erfc_given<S: Simd>(x: Wide<S>, bell: Wide<S>) -> Wide<S> {
    let tail = bell * scaled_erfc(x.abs());
    x.abs().simd_lt(0.5).select(-erf_near_zero(x) + 1.0, x.simd_lt(0.0).select(-tail + 2.0, tail))
}

/// The error function.
#[inline(always)]
pub fn erf<S: Simd>(x: Wide<S>) -> Wide<S> {
    let far = (-bell(x, 1.0)).mul_add(scaled_erfc(x.abs()), 1.0).copysign(x);
    x.abs().simd_lt(0.5).select(erf_near_zero(x), far)
}

/// 1 − erf(x).
#[inline(always)]
pub fn erfc<S: Simd>(x: Wide<S>) -> Wide<S> {
    erfc_given(x, bell(x, 1.0))
}

/// Φ(x).
#[inline(always)]
pub fn normal_cdf<S: Simd>(x: Wide<S>) -> Wide<S> {
    erfc_given(x * -FRAC_1_SQRT_2, bell(x, 0.5)) * 0.5
}

/// Φ(−|x|) e^(x² / 2).
#[inline(always)]
fn scaled_tail<S: Simd>(x: Wide<S>) -> Wide<S> {
    scaled_erfc(x.abs() * FRAC_1_SQRT_2) * 0.5
}

/// ln Φ(x).
#[inline(always)]
pub fn normal_log_cdf<S: Simd>(x: Wide<S>) -> Wide<S> {
    let tail = scaled_tail(x);
    x.simd_le(0.0).select((x * -0.5).mul_add(x, log(tail)), log1p(-tail * bell(x, 0.5)))
}

/// φ(x) / Φ(x), the derivative of [`normal_log_cdf`].
#[inline(always)]
pub fn inverse_mills<S: Simd>(x: Wide<S>) -> Wide<S> {
    let (tail, bell, is_low) = (scaled_tail(x), bell(x, 0.5), x.simd_le(0.0));
    let height = is_low.select(splat(x.token(), 1.0), bell) * (0.5 * FRAC_1_SQRT_2 * FRAC_2_SQRT_PI);
    height / is_low.select(tail, (-tail).mul_add(bell, 1.0))
}
