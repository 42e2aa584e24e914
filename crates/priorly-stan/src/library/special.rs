//! Special functions. Those that are integrals or sums are totalled as densities are.

use std::f64::consts::{E, LN_2, PI, SQRT_2, TAU};

use priorly_model::distributions::{beta, gamma};
use priorly_model::{Closure, Domain, Expr, Result, Root, Tail, Tensor, Univariate};

use super::elementwise::{BINARY, UNARY};
use super::{Builtin, Call, each, whole};

pub(super) static FUNCTIONS: &[Builtin] = &[
    each("binary_log_loss", BINARY, |x| -x[0].select(x[1].ln(), x[1].ln_1m())),
    each("rising_factorial", BINARY, |x| rising(&x[0], &x[1])),
    each("falling_factorial", BINARY, |x| rising(&(&x[0] - &x[1] + 1.0), &x[1])),
    each("trigamma", UNARY, |x| {
        let positive = trigamma(&x[0].gt(0.0).select(&x[0], 1.0 - &x[0]));
        x[0].gt(0.0).select(&positive, (PI / (PI * &x[0]).sin()).square() - &positive)
    }),
    whole("lmgamma", "int any > reals", |call| {
        let side = call.size(0)? as f64;
        let terms = |x: &Expr| (0..side as u32).map(|own| (x - 0.5 * f64::from(own)).lgamma()).sum::<Expr>();
        Ok(call[1].map(|x| terms(x) + side * (side - 1.0) / 4.0 * PI.ln()))
    }),
    each("inv_erfc", UNARY, |x| (0.5 * &x[0]).normal_quantile() / -SQRT_2),
    each("std_normal_log_qf", UNARY, |x| {
        let far = newton(-(-2.0 * &x[0]).sqrt(), |z| {
            (z.normal_ln_cdf() - &x[0], -(z + z.recip() - 2.0 * z.pow(-3.0) + 10.0 * z.pow(-5.0)))
        });
        let near = x[0].lt(-LN_2).select(x[0].exp().normal_quantile(), -(-x[0].exp_m1()).normal_quantile());
        x[0].lt(-700.0).and(x[0].gt(f64::NEG_INFINITY)).select(far, near)
    }),
    each("lambert_w0", UNARY, |x| {
        let log = x[0].ln_1p();
        lambert(&x[0], 1.0, &log * (1.0 - log.ln_1p() / (&log + 2.0)))
    }),
    each("lambert_wm1", UNARY, |x| {
        let log = (-&x[0]).ln();
        lambert(&x[0], -1.0, &log - (-&log).ln() * (1.0 - log.recip()))
    }),
    whole("gamma_p", BINARY, |call| incomplete_gamma(call, Tail::Lower)),
    whole("gamma_q", BINARY, |call| incomplete_gamma(call, Tail::Upper)),
    whole("inc_beta", "real real real > real", |call| {
        require_beta(call)?;
        Ok(beta(call[0].clone(), call[1].clone()).log_tail(Tail::Lower, &call[2])?.map(Expr::exp))
    }),
    whole("inv_inc_beta", "real real real > real", beta_quantile),
    whole("owens_t", BINARY, |call| {
        // With x = a t, the integral runs from 0 to 1 whatever the sign of a.
        let log = total(call, Domain::probability(), |t, [h, a]| {
            -0.5 * h.square() * (1.0 + (a * t).square()) - (a * t).square().ln_1p()
        })?;
        log.combine(&call[1], |log, a| a * log.exp() / TAU)
    }),
    whole("log_modified_bessel_first_kind", BINARY, |call| {
        (0..2).try_for_each(|position| call.require(position, &Domain::non_negative()))?;
        log_bessel_i(call)
    }),
    whole("modified_bessel_first_kind", "ints any > reals", |call| {
        let signs =
            call[0].combine(&call[1], |order, z| z.lt(0.0).and(order.remainder(2.0)).select(-1.0, 1.0))?;
        call.args = call.args.iter().map(|arg| arg.map(Expr::abs)).collect();
        log_bessel_i(call)?.combine(&signs, |log, sign| sign * log.exp())
    }),
    whole("modified_bessel_second_kind", "ints any > reals", |call| {
        call.require(1, &Domain::positive())?;
        let log = total(call, Domain::non_negative(), |t, [order, z]| {
            (order * t).ln_add_exp(-(order * t)) - z * t.cosh()
        })?;
        Ok(log.map(|log| 0.5 * log.exp()))
    }),
    each("bessel_first_kind", "ints any > reals", |x| bessel(libm::jn, x)),
    each("bessel_second_kind", "ints any > reals", |x| bessel(libm::yn, x)),
    whole("hypergeometric_1F0", "real real > real", |call| {
        call[1].combine(&call[0], |z, a| (-a * z.ln_1m()).exp())
    }),
    whole(
        "wiener_lpdf",
        "numbers numbers numbers numbers numbers > real; real real real real real real > real",
        wiener,
    ),
];

/// Newton's method, given a residual and its slope. Only the last step has derivatives, and they are the root's.
fn newton(start: Expr, at: impl Fn(&Expr) -> (Expr, Expr)) -> Expr {
    (0..7).fold(start, |x, _| {
        let (residual, slope) = at(&x.detach());
        x.detach() - residual.guarded_mul(slope.recip().detach())
    })
}

/// The root of w eʷ = x above −1 or, if `branch` is −1, below. Away from where they meet, it starts at `far`.
fn lambert(x: &Expr, branch: f64, far: Expr) -> Expr {
    let gap = branch * (2.0 * (E * x + 1.0)).sqrt();
    let start = x.lt(-0.25).select(&gap - gap.square() / 3.0 - 1.0, far);
    gap.eq(0.0).select(-1.0, newton(start, |w| (w - x * (-w).exp(), w + 1.0)))
}

/// x (x + 1) … (x + n − 1). The factors below 0 are taken from the other end.
fn rising(x: &Expr, n: &Expr) -> Expr {
    let negatives = (-x).ceil().max(0.0).min(n);
    let (first, rest) = (x + &negatives, n - &negatives);
    let below = negatives.select((1.0 - &first).ln_rising(&negatives).exp(), 1.0);
    let above = rest.select(&first * (&first + 1.0).ln_rising(&rest - 1.0).exp(), 1.0);
    n.lt(0.0).select(f64::NAN, negatives.remainder(2.0).select(-1.0, 1.0) * below * above)
}

/// By recurrence up to x + 12, and by the asymptotic series there.
fn trigamma(x: &Expr) -> Expr {
    let inverse = (x + 12.0).recip();
    let series = priorly_math::BERNOULLI
        .iter()
        .rev()
        .fold(Expr::from(0.0), |rest, own| (rest + *own) * inverse.square());
    (0..12).map(|step| (x + step).square().recip()).sum::<Expr>() + &inverse * (1.0 + 0.5 * &inverse + series)
}

fn incomplete_gamma(call: &mut Call<'_, '_>, tail: Tail) -> Result<Tensor> {
    call.require(0, &Domain::positive())?;
    call.require(1, &Domain::non_negative())?;
    Ok(gamma(call[0].clone(), 1.0).log_tail(tail, &call[1])?.map(Expr::exp))
}

fn require_beta(call: &mut Call<'_, '_>) -> Result<()> {
    (0..2).try_for_each(|position| call.require(position, &Domain::positive()))?;
    call.require(2, &Domain::probability())
}

/// Solved in log odds on both sides, where it is nearly a straight line.
fn beta_quantile(call: &mut Call<'_, '_>) -> Result<Tensor> {
    require_beta(call)?;
    let (chance, guess) = (call[2].get(0), (call[0].get(0) / call[1].get(0)).ln());
    let root = Root { tolerance: 1e-7, most_steps: 200 }.solve(
        &Tensor::from_cells([1], [guess]),
        &call.args,
        |x, args| {
            let tail = |a: usize, sign: f64| {
                beta(args[a].clone(), args[1 - a].clone())
                    .log_tail(Tail::Lower, &Tensor::scalar((sign * x.get(0)).logistic()))
            };
            let target = args[2].get(0).ln() - args[2].get(0).ln_1m();
            Ok(Tensor::from_cells([1], [tail(0, 1.0)?.get(0) - tail(1, -1.0)?.get(0) - target]))
        },
    )?;
    Ok(Tensor::scalar(chance.eq(0.0).or(chance.eq(1.0)).select(&chance, root.get(0).logistic())))
}

/// The logarithm of the total over `domain` of what has this logarithm, for each of a call's pairs of arguments.
fn total(call: &Call<'_, '_>, domain: Domain, log: fn(&Expr, [&Expr; 2]) -> Expr) -> Result<Tensor> {
    let family =
        Univariate::new("integrand", domain, [("first", Domain::real()), ("second", Domain::real())], log)
            .build();
    family.of(call.args.clone()).log_probability_between(f64::NEG_INFINITY, f64::INFINITY)
}

fn log_bessel_i(call: &Call<'_, '_>) -> Result<Tensor> {
    total(call, Domain::count(), |k, [order, z]| {
        (2.0 * k + order).xlogy(&(0.5 * z)) - (k + 1.0).lgamma() - (k + order + 1.0).lgamma()
    })
}

fn bessel(function: fn(i32, f64) -> f64, args: &[Expr]) -> Expr {
    // It takes a step for each order.
    let at = move |order: f64, x: f64| if order.abs() <= 1e6 { function(order as i32, x) } else { f64::NAN };
    let slopes = move |args: &[f64], slopes: &mut [f64]| {
        slopes[1] = 0.5 * (at(args[0] - 1.0, args[1]) - at(args[0] + 1.0, args[1]))
    };
    Closure::new(move |args| at(args[0], args[1])).gradient(slopes).by_row(args)
}

/// The time at which a diffusion first reaches its upper boundary, by the series of Navarro and Fuss (2009).
fn wiener(call: &mut Call<'_, '_>) -> Result<Tensor> {
    let (after, finite) = (Domain::between(call[2].clone(), f64::INFINITY), Domain::finite());
    let domains = [
        after,
        Domain::positive(),
        Domain::non_negative(),
        Domain::probability(),
        finite,
        Domain::non_negative(),
    ];
    (0..call.args.len()).try_for_each(|position| call.require(position, &domains[position]))?;
    let terms = Tensor::zip(&call.args.iter().collect::<Vec<_>>(), |x| {
        let (time, width, start, drift) = (&x[0] - &x[2], &x[1], 1.0 - &x[3], &x[4]);
        let (scaled, variance) = (&time / width.square(), x.get(5).map_or(0.0.into(), Expr::square));
        let image = |k: i32| (&start + 2 * k) * (-2.0 * f64::from(k) * (&start + k) / &scaled).exp();
        let early = (-3..=3).map(image).sum::<Expr>().ln()
            - start.square() / (2.0 * &scaled)
            - 0.5 * TAU.ln()
            - 1.5 * scaled.ln();
        let wave = |k: f64| k * (k * PI * &start).sin() * (0.5 * PI * PI * (1.0 - k * k) * &scaled).exp();
        let late = (1..=5).map(f64::from).map(wave).sum::<Expr>().ln() + PI.ln() - 0.5 * PI * PI * &scaled;
        let (distance, spread) = (width * &start, 1.0 + &variance * &time);
        let push = variance * distance.square() + 2.0 * drift * distance - drift.square() * time;
        scaled.lt(0.3).select(early, late) + push / (2.0 * &spread) - 0.5 * spread.ln() - 2.0 * width.ln()
    })?;
    Ok(Tensor::scalar(terms.sum()))
}
