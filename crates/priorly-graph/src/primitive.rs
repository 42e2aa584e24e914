//! The operations that work row by row. One entry holds each one's SIMD kernel, the plain formula
//! that the kernel is tested against, and its partial derivatives.

use std::f64::consts::FRAC_2_SQRT_PI;

use priorly_math::prelude::*;
use priorly_math::{self as math, Wide, each, each_pair, normal, splat};

use crate::expr::Expr;

/// Receives a primitive's kernel, so that one loop can be compiled around each of them.
pub(crate) trait Driver<S: Simd> {
    fn drive<const N: usize>(self, kernel: impl Fn([Wide<S>; N]) -> Wide<S>);
}

/// Unoptimised, all the kernels in one frame take megabytes of stack, so each gets a frame of its own.
#[inline(always)]
fn framed<S: Simd>(_simd: S, work: impl FnOnce()) {
    #[cfg(unoptimised)]
    _simd.vectorize(work);
    #[cfg(not(unoptimised))]
    work();
}

/// `_` marks an argument through which no derivative passes.
macro_rules! partial {
    (_) => {
        None
    };
    ($value:expr) => {
        Some(Expr::from($value))
    };
}

macro_rules! primitives {
    ($simd:ident, $y:ident; $(
        $(#[$doc:meta])*
        $name:ident($($arg:ident),+) cost $cost:literal: $kernel:expr, $plain:expr, [$($partial:tt),+];
    )+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum Primitive {
            $($(#[$doc])* $name),+
        }

        impl Primitive {
            /// Roughly how many additions it takes as long as.
            pub(crate) fn cost(self) -> f64 {
                match self {
                    $(Primitive::$name => f64::from($cost)),+
                }
            }

            #[inline(always)]
            pub(crate) fn with_kernel<S: Simd>(self, $simd: S, driver: impl Driver<S>) {
                match self {
                    $(Primitive::$name => framed($simd, #[inline(always)] || driver.drive(#[inline(always)] |[$($arg),+]| $kernel))),+
                }
            }

            #[allow(unused_variables, reason = "some arguments only save the kernel work")]
            pub(crate) fn plainly(self, args: &[f64]) -> f64 {
                match (self, args) {
                    $((Primitive::$name, &[$($arg),+]) => $plain,)+
                    _ => unreachable!("{self:?} of {} arguments", args.len()),
                }
            }

            /// The derivative of the result `y` in the argument at `position`.
            #[allow(unused_variables, unused_parens, reason = "each formula is one token tree")]
            pub(crate) fn partial(self, args: &[Expr], $y: &Expr, position: usize) -> Option<Expr> {
                match (self, args) {
                    $((Primitive::$name, [$($arg),+]) => {
                        let partials: &[&dyn Fn() -> Option<Expr>] = &[$(&|| partial!($partial)),+];
                        partials[position]()
                    })+
                    _ => unreachable!("{self:?} of {} arguments", args.len()),
                }
            }
        }
    };
}

#[inline(always)]
fn flag<S: Simd>(simd: S, mask: <Wide<S> as SimdBase<S>>::Mask) -> Wide<S> {
    mask.select(splat(simd, 1.0), splat(simd, 0.0))
}

/// |a − b|, which is 0 for equal infinities too.
#[inline(always)]
fn distance<S: Simd>(a: Wide<S>, b: Wide<S>) -> Wide<S> {
    a.simd_eq(b).select(splat(a.token(), 0.0), (a - b).abs())
}

fn plain_decay(a: f64, b: f64) -> f64 {
    if a == b { 1.0 } else { (-(a - b).abs()).exp() }
}

fn plain_digamma(x: f64) -> f64 {
    (8.0 * (libm::lgamma(x + 1e-4) - libm::lgamma(x - 1e-4)) - libm::lgamma(x + 2e-4)
        + libm::lgamma(x - 2e-4))
        / 12e-4
}

fn share(a: &Expr, b: &Expr, decay: &Expr) -> Expr {
    Expr::map(Primitive::Share, &[a, b, decay])
}

fn digamma_gap(x: &Expr, n: &Expr) -> Expr {
    Expr::map(Primitive::DigammaGap, &[x, n])
}

fn second_derivative() -> Expr {
    panic!("derivatives are not differentiated again: take differences of gradients")
}

fn normal_density(x: &Expr) -> Expr {
    (-0.5 * x.square() - normal::LN_SQRT_TAU).exp()
}

primitives! { simd, y;
    Add(a, b) cost 1: a + b, a + b, [1.0, 1.0];
    Sub(a, b) cost 1: a - b, a - b, [1.0, (-1.0)];
    Mul(a, b) cost 1: a * b, a * b, [b, a];
    Div(a, b) cost 5: a / b, a / b, [(b.recip()), (-(y / b))];
    Neg(x) cost 1: -x, -x, [(-1.0)];
    Recip(x) cost 5: x.recip(), 1.0 / x, [(-y.square())];
    Square(x) cost 1: x * x, x * x, [(2.0 * x)];
    /// Its slope at 0 is kept finite, since what is under it has usually underflowed, and has a slope of 0.
    Sqrt(x) cost 8: x.sqrt(), x.sqrt(), [(0.5 / y.max(1e-162))];
    MulAdd(a, b, c) cost 1: a.mul_add(b, c), a * b + c, [b, a, 1.0];
    MulSub(a, b, c) cost 1: a.mul_sub(b, c), a * b - c, [b, a, (-1.0)];
    SubMul(a, b, c) cost 1: (-a).mul_add(b, c), c - a * b, [(-b), (-a), 1.0];
    /// a × b, but 0 where a is 0, whatever b is.
    GuardedMul(a, b) cost 1:
        a.simd_eq(0.0).select(splat(simd, 0.0), a * b), if a == 0.0 { 0.0 } else { a * b }, [b, a];
    /// The argument, held constant by derivatives.
    Detach(x) cost 1: x, x, [_];

    Abs(x) cost 1: x.abs(), x.abs(), [(Expr::map(Primitive::Sign, &[x]))];
    Sign(x) cost 1: flag(simd, x.simd_gt(0.0)) - flag(simd, x.simd_lt(0.0)), f64::from(x > 0.0) - f64::from(x < 0.0), [_];
    /// As C's `fmin`, which passes over a NaN.
    Min(a, b) cost 1: a.min_precise(b), a.min(b), [(y.eq(a)), (y.ne(a))];
    Max(a, b) cost 1: a.max_precise(b), a.max(b), [(y.eq(a)), (y.ne(a))];
    Floor(x) cost 1: x.floor(), x.floor(), [_];
    Trunc(x) cost 1: x.trunc(), x.trunc(), [_];
    Round(x) cost 2: x.round(), x.round(), [_];
    Remainder(a, b) cost 40: each_pair(a, b, |a, b| a % b), a % b, [1.0, (-(a / b).trunc())];

    Less(a, b) cost 1: flag(simd, a.simd_lt(b)), f64::from(a < b), [_, _];
    LessOrEqual(a, b) cost 1: flag(simd, a.simd_le(b)), f64::from(a <= b), [_, _];
    Equal(a, b) cost 1: flag(simd, a.simd_eq(b)), f64::from(a == b), [_, _];
    And(a, b) cost 1: flag(simd, !(a.simd_eq(0.0) | b.simd_eq(0.0))), f64::from(a != 0.0 && b != 0.0), [_, _];
    Or(a, b) cost 1: flag(simd, !(a.simd_eq(0.0) & b.simd_eq(0.0))), f64::from(a != 0.0 || b != 0.0), [_, _];
    /// The derivative pass selects its adjoints, and never multiplies by these partials.
    Select(condition, a, b) cost 1:
        condition.simd_eq(0.0).select(b, a), if condition == 0.0 { b } else { a }, [_, _, _];

    Exp(x) cost 8: math::exp(x), x.exp(), [y];
    Expm1(x) cost 9: math::expm1(x), x.exp_m1(), [(x.exp())];
    Log(x) cost 10: math::log(x), x.ln(), [(x.recip())];
    Log1p(x) cost 12: math::log1p(x), x.ln_1p(), [((x + 1.0).recip())];
    Log1mExp(x) cost 40: math::log1m_exp(x), (-x.exp_m1()).ln(), [(-(-x).exp_m1().recip())];
    Pow(a, b) cost 200: each_pair(a, b, libm::pow), a.powf(b),
        [(b * a.pow(b - 1.0).min(1e300)), (y.guarded_mul(a.ln()))];

    /// e^−|a − b|: the one exponential that `LogAddExp` and its derivatives share.
    Decay(a, b) cost 9: math::exp(-distance(a, b)), plain_decay(a, b), [_, _];
    /// ln(e^a + e^b), given the `Decay` of a and b.
    LogAddExp(a, b, decay) cost 13:
        a.max_precise(b) + math::log1p(decay), a.max(b) + plain_decay(a, b).ln_1p(),
        [(share(a, b, decay)), (share(b, a, decay)), _];
    /// e^a / (e^a + e^b), given the `Decay` of a and b.
    Share(a, b, decay) cost 6:
        a.simd_lt(b).select(decay, splat(simd, 1.0)) / (decay + 1.0), if a == b { 0.5 } else { 1.0 / (1.0 + (b - a).exp()) },
        [(y * share(b, a, decay)), (-(y * share(b, a, decay))), _];

    Lgamma(x) cost 45: math::lgamma(x), libm::lgamma(x), [(x.digamma())];
    Digamma(x) cost 40: math::digamma(x), plain_digamma(x), [(Expr::map(Primitive::Trigamma, &[x]))];
    Trigamma(x) cost 300: each(x, math::trigamma), math::trigamma(x), [(second_derivative())];
    LogRising(x, n) cost 120:
        math::log_rising(x, n), libm::lgamma(x + n) - libm::lgamma(x), [(digamma_gap(x, n)), ((x + n).digamma())];
    DigammaGap(x, n) cost 100: math::digamma_gap(x, n), plain_digamma(x + n) - plain_digamma(x),
        [(second_derivative()), (second_derivative())];
    Lbeta(a, b) cost 160:
        math::lbeta(a, b), libm::lgamma(a) + libm::lgamma(b) - libm::lgamma(a + b),
        [(-digamma_gap(a, b)), (-digamma_gap(b, a))];

    Erf(x) cost 30: math::erf(x), libm::erf(x), [(FRAC_2_SQRT_PI * (-x.square()).exp())];
    Erfc(x) cost 30: math::erfc(x), libm::erfc(x), [(-FRAC_2_SQRT_PI * (-x.square()).exp())];
    NormalCdf(x) cost 30: math::normal_cdf(x), normal::cdf(x), [(normal_density(x))];
    NormalLogCdf(x) cost 50: math::normal_log_cdf(x), normal::cdf(x).ln(), [(Expr::map(Primitive::InverseMills, &[x]))];
    InverseMills(x) cost 35: math::inverse_mills(x), normal::inverse_mills(x), [(-(y * (x + y)))];
    NormalQuantile(p) cost 500: each(p, normal::quantile), normal::quantile(p), [(normal_density(y).recip())];

    Sin(x) cost 80: each(x, libm::sin), x.sin(), [(x.cos())];
    Cos(x) cost 80: each(x, libm::cos), x.cos(), [(-x.sin())];
    Tan(x) cost 100: each(x, libm::tan), x.tan(), [(1.0 + y.square())];
    Asin(x) cost 80: each(x, libm::asin), x.asin(), [((1.0 - x.square()).sqrt().recip())];
    Acos(x) cost 80: each(x, libm::acos), x.acos(), [(-(1.0 - x.square()).sqrt().recip())];
    Atan2(a, b) cost 120:
        each_pair(a, b, libm::atan2), a.atan2(b), [(b / (a.square() + b.square())), (-a / (a.square() + b.square()))];
    Tanh(x) cost 15: tanh(x), x.tanh(), [(x.cosh().square().recip())];
}

#[inline(always)]
fn tanh<S: Simd>(x: Wide<S>) -> Wide<S> {
    let fall = math::expm1(x.abs() * -2.0);
    (fall / (fall + 2.0)).copysign(x)
}
