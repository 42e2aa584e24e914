//! Operators, constants, and functions that work element by element.

use std::f64::consts::{E, LN_2, LN_10, PI, SQRT_2};

use priorly_model::{Domain, Expr, Result, Tensor};

use super::{Builtin, Call, each, whole};

const CONSTANT: &str = "> real";
pub(super) const UNARY: &str = "any > reals";
pub(super) const BINARY: &str = "any any > reals";
const ARITHMETIC: &str = "linear linear > joint";
const COMPARISON: &str = "real real > int";

pub(super) static OPERATORS: &[Builtin] = &[
    each("+ add", ARITHMETIC, |x| &x[0] + &x[1]),
    each("- subtract", ARITHMETIC, |x| &x[0] - &x[1]),
    each("+", "linear > same", |x| x[0].clone()),
    each("- minus", "any > same", |x| -&x[0]),
    each("* multiply", "real linear > joint; linear real > joint", |x| &x[0] * &x[1]),
    each(".* elt_multiply", ARITHMETIC, |x| &x[0] * &x[1]),
    whole("/ ./ elt_divide", "int int > int", divide_integers_with_warning),
    whole("%/% divide", "int int > int", divide_integers),
    whole("%", "int int > int", |call| {
        Ok(Tensor::scalar(call[0].get(0) - divide_integers(call)?.get(0) * call[1].get(0)))
    }),
    each("/ divide", "linear real > reals", |x| &x[0] / &x[1]),
    each("./ elt_divide", "linear linear > reals", |x| &x[0] / &x[1]),
    each("^", "real real > real", |x| x[0].pow(&x[1])),
    each(".^ pow", BINARY, |x| x[0].pow(&x[1])),
    each("!", "real > int", |x| x[0].not()),
    each("==", COMPARISON, |x| x[0].eq(&x[1])),
    each("!=", COMPARISON, |x| x[0].ne(&x[1])),
    each("<", COMPARISON, |x| x[0].lt(&x[1])),
    each("<=", COMPARISON, |x| x[0].le(&x[1])),
    each(">", COMPARISON, |x| x[0].gt(&x[1])),
    each(">=", COMPARISON, |x| x[0].ge(&x[1])),
];

pub(super) static FUNCTIONS: &[Builtin] = &[
    each("pi", CONSTANT, |_| PI.into()),
    each("e", CONSTANT, |_| E.into()),
    each("sqrt2", CONSTANT, |_| SQRT_2.into()),
    each("log2", CONSTANT, |_| LN_2.into()),
    each("log10", CONSTANT, |_| LN_10.into()),
    each("not_a_number", CONSTANT, |_| f64::NAN.into()),
    each("positive_infinity", CONSTANT, |_| f64::INFINITY.into()),
    each("negative_infinity", CONSTANT, |_| f64::NEG_INFINITY.into()),
    each("machine_precision", CONSTANT, |_| f64::EPSILON.into()),
    whole("target", CONSTANT, |call| call.executor.target()),
    // These two ask about overflow, which ranges take no account of. A truncated value has no range.
    each("is_nan", "real > int", |x| x[0].trunc().ne(x[0].trunc())),
    each("is_inf", "real > int", |x| x[0].trunc().abs().eq(f64::INFINITY)),
    each("step", "real > real", |x| x[0].ge(0.0)),
    each("int_step", "real > int", |x| x[0].gt(0.0)),
    each("to_int", "real > int; real[] > int[]; real[][] > int[][]", |x| x[0].trunc()),
    each("abs", "any > same", |x| x[0].abs()),
    each("fabs", UNARY, |x| x[0].abs()),
    each("floor", UNARY, |x| x[0].floor()),
    each("ceil", UNARY, |x| x[0].ceil()),
    each("round", UNARY, |x| x[0].round()),
    each("trunc", UNARY, |x| x[0].trunc()),
    each("fmin", BINARY, |x| x[0].min(&x[1])),
    each("fmax", BINARY, |x| x[0].max(&x[1])),
    each("min", "int int > int", |x| x[0].min(&x[1])),
    each("max", "int int > int", |x| x[0].max(&x[1])),
    each("fdim", BINARY, |x| x[0].le(&x[1]).select(0.0, &x[0] - &x[1])),
    each("fmod", BINARY, |x| x[0].remainder(&x[1])),
    each("fma", "linear linear linear > reals", |x| &x[0] * &x[1] + &x[2]),
    each("square", UNARY, |x| x[0].square()),
    each("sqrt", UNARY, |x| x[0].sqrt()),
    each("cbrt", UNARY, |x| x[0].lt(0.0).select(-1.0, 1.0) * x[0].abs().pow(1.0 / 3.0)),
    each("hypot", BINARY, |x| hypot(&x[0], &x[1])),
    each("inv", UNARY, |x| x[0].recip()),
    each("inv_sqrt", UNARY, |x| x[0].sqrt().recip()),
    each("inv_square", UNARY, |x| x[0].square().recip()),
    each("exp", UNARY, |x| x[0].exp()),
    each("exp2", UNARY, |x| Expr::from(2.0).pow(&x[0])),
    each("expm1", UNARY, |x| x[0].exp_m1()),
    each("log", UNARY, |x| x[0].ln()),
    each("log2", UNARY, |x| log_in_base(&x[0], 2.0)),
    each("log10", UNARY, |x| log_in_base(&x[0], 10.0)),
    each("log1p", UNARY, |x| x[0].ln_1p()),
    each("log1m", UNARY, |x| x[0].ln_1m()),
    each("log1p_exp", UNARY, |x| x[0].softplus()),
    each("log1m_exp", UNARY, |x| x[0].ln_1m_exp()),
    each("log_sum_exp", BINARY, |x| x[0].ln_add_exp(&x[1])),
    each("log_diff_exp", BINARY, |x| x[0].ln_diff_exp(&x[1])),
    each("lmultiply multiply_log", BINARY, |x| x[0].xlogy(&x[1])),
    whole("log_mix", "real real real > real", log_mix),
    whole("log_mix", "list list > real; list vector[] > real; list row_vector[] > real", log_mix_of_many),
    each("logit", UNARY, |x| x[0].ln() - x[0].ln_1m()),
    each("inv_logit", UNARY, |x| x[0].logistic()),
    each("log_inv_logit", UNARY, |x| x[0].ln_logistic()),
    each("log1m_inv_logit", UNARY, |x| -x[0].softplus()),
    each("inv_cloglog", UNARY, |x| -(-x[0].exp()).exp_m1()),
    each("Phi", UNARY, |x| x[0].normal_cdf()),
    each("Phi_approx", UNARY, |x| (0.07056 * x[0].pow(3.0) + 1.5976 * &x[0]).logistic()),
    each("inv_Phi std_normal_qf", UNARY, |x| x[0].normal_quantile()),
    each("erf", UNARY, |x| x[0].erf()),
    each("erfc", UNARY, |x| x[0].erfc()),
    each("lgamma", UNARY, |x| x[0].lgamma()),
    each("tgamma", UNARY, |x| gamma(&x[0])),
    each("digamma", UNARY, |x| x[0].digamma()),
    each("lbeta", BINARY, |x| x[0].lbeta(&x[1])),
    each("beta", BINARY, |x| x[0].lbeta(&x[1]).exp()),
    each("lchoose binomial_coefficient_log", BINARY, |x| x[0].ln_choose(&x[1])),
    each("choose", "ints ints > joint", |x| x[1].gt(&x[0]).select(0.0, x[0].ln_choose(&x[1]).exp().round())),
    each("log_rising_factorial", BINARY, |x| x[0].ln_rising(&x[1])),
    each("sin", UNARY, |x| x[0].sin()),
    each("cos", UNARY, |x| x[0].cos()),
    each("tan", UNARY, |x| x[0].tan()),
    each("asin", UNARY, |x| x[0].asin()),
    each("acos", UNARY, |x| x[0].acos()),
    each("atan", UNARY, |x| x[0].atan2(1.0)),
    each("atan2", BINARY, |x| x[0].atan2(&x[1])),
    each("sinh", UNARY, |x| 0.5 * (x[0].exp_m1() - (-&x[0]).exp_m1())),
    each("cosh", UNARY, |x| x[0].cosh()),
    each("tanh", UNARY, |x| x[0].tanh()),
    each("asinh", UNARY, |x| {
        let (sign, size) = (x[0].lt(0.0).select(-1.0, 1.0), x[0].lt(0.0).select(-&x[0], &x[0]));
        sign * (&size + &size * (&size / (1.0 + hypot(&size, &1.0.into())))).ln_1p()
    }),
    each("acosh", UNARY, |x| (&x[0] - 1.0 + (&x[0] - 1.0).sqrt() * (&x[0] + 1.0).sqrt()).ln_1p()),
    each("log_falling_factorial", BINARY, |x| (&x[0] - &x[1] + 1.0).ln_rising(&x[1])),
    each("log_inv_logit_diff", BINARY, |x| {
        x[0].ln_logistic() + (-&x[1]).ln_logistic() + (&x[1] - &x[0]).ln_1m_exp()
    }),
    each("ldexp", BINARY, |x| &x[0] * Expr::from(2.0).pow(&x[1])),
    each("atanh", UNARY, |x| 0.5 * (x[0].ln_1p() - x[0].ln_1m())),
];

fn divide_integers(call: &mut Call<'_, '_>) -> Result<Tensor> {
    let (dividend, divisor) = (call[0].get(0), call[1].get(0));
    call.executor.reject_where(&divisor.eq(0.0), "an integer is divided by 0")?;
    Ok(Tensor::scalar((dividend / divisor).trunc()))
}

fn divide_integers_with_warning(call: &mut Call<'_, '_>) -> Result<Tensor> {
    let quotient = divide_integers(call)?;
    if (quotient.get(0) * call[1].get(0)).ne(call[0].get(0)).sum().number() != Some(0.0) {
        let written = call.executor.quote(call.written[0].span.to(call.written[1].span));
        call.executor.warn(&format!("{written} is integer division, which drops the remainder; make one side real, or use `%/%` if you mean it"));
    }
    Ok(quotient)
}

fn log_mix(call: &mut Call<'_, '_>) -> Result<Tensor> {
    call.require(0, &Domain::probability())?;
    let weight = call[0].get(0);
    Ok(Tensor::scalar((weight.ln() + call[1].get(0)).ln_add_exp(weight.ln_1m() + call[2].get(0))))
}

fn log_mix_of_many(call: &mut Call<'_, '_>) -> Result<Tensor> {
    call.require(0, &Domain::probability())?;
    let totals = call[1].for_each_vector(|logs| {
        logs.combine(&call[0], |log, weight| log + weight.ln())?.ln_sum_exp().map(Tensor::scalar)
    });
    Ok(Tensor::scalar(totals?.sum()))
}

fn hypot(a: &Expr, b: &Expr) -> Expr {
    let scale = a.abs().max(b.abs()).max(f64::MIN_POSITIVE).min(f64::MAX).detach();
    ((a / &scale).square() + (b / &scale).square()).sqrt() * scale
}

/// Exact at the powers of the base, where people round it down to count digits.
fn log_in_base(x: &Expr, base: f64) -> Expr {
    let estimate = x.ln() / base.ln();
    let is_power = Expr::from(base).pow(estimate.round()).eq(x).and(estimate.abs().lt(f64::INFINITY));
    is_power.select(estimate.round() + (&estimate - estimate.detach()), &estimate)
}

fn gamma(x: &Expr) -> Expr {
    let is_negative = x.lt(0.0).and(x.floor().remainder(2.0));
    is_negative.select(-1.0, 1.0) * x.lgamma().exp()
}
