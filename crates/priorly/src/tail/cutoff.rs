//! The power law with an exponential cutoff.
//!
//! Its tail is an incomplete gamma function of any real order. A fixed rule gives that as an expression,
//! which a grid evaluates in lanes, over ten times faster than it could adapt a rule to each point.

use std::f64::consts::PI;
use std::sync::LazyLock;

use priorly_model::{Distribution, Domain, Expr, Tail, Univariate};

/// The integrand is followed until its logarithm has fallen by this much.
const DEPTH: f64 = 34.0;
/// The cutoff is a cliff in ln x, which gets a panel of at most this width to itself.
const CLIFF: f64 = 6.0;
const NODES: usize = 28;
/// How many whole numbers are summed before Gregory's formula gives the rest, and from how many more.
const DIRECT_TERMS: usize = 14;
const CORRECTIONS: usize = 10;

/// Gauss and Legendre's rule on [0, 1], as (node, weight), by Newton's method.
static GAUSS: LazyLock<[(f64, f64); NODES]> = LazyLock::new(|| {
    let order = NODES as f64;
    std::array::from_fn(|k| {
        let (mut x, mut slope) = ((PI * (k as f64 + 0.75) / (order + 0.5)).cos(), 0.0);
        for _ in 0..6 {
            let next =
                |(own, last): (f64, f64), n: f64| (((2.0 * n + 1.0) * x * own - n * last) / (n + 1.0), own);
            let (own, last) = (0..NODES).map(|n| n as f64).fold((1.0, 0.0), next);
            slope = order * (x * own - last) / (x * x - 1.0);
            x -= own / slope;
        }
        (0.5 * (1.0 + x), ((1.0 - x * x) * slope * slope).recip())
    })
});

/// The weights w for which Σ f(j) over j ≥ 0 is about ∫ f + Σ wⱼ f(j).
static GREGORY: LazyLock<[f64; CORRECTIONS]> = LazyLock::new(|| {
    let (mut coefficients, mut weights) = (vec![-1.0], [0.0; CORRECTIONS]);
    for order in 0..CORRECTIONS {
        let coefficient = -coefficients.iter().rev().zip(2..).map(|(own, k)| own / f64::from(k)).sum::<f64>();
        coefficients.push(coefficient);
        // The backward-signed difference of this order, spelt out by the binomial theorem.
        let mut term = coefficient;
        for (j, weight) in weights[..=order].iter_mut().enumerate() {
            *weight += term;
            term *= -((order - j) as f64) / (j + 1) as f64;
        }
    }
    weights
});

/// The log density, without its constant.
fn log_shape(x: &Expr, [low, _, alpha, rate]: [&Expr; 4]) -> Expr {
    -alpha * (x / low).ln() - rate * ((x - low) / low)
}

/// The logarithm of the shape's integral from `x` to `high`.
fn log_integral(x: &Expr, args @ [low, high, alpha, rate]: [&Expr; 4]) -> Expr {
    // In t = ln(size / x), the integrand's logarithm is concave, so its peak and its ends are easy to bound.
    let (slope, pull, last) = (alpha - 1.0, rate * (x / low), (high / x).ln().max(0.0));
    let log_at = |t: &Expr| -(&slope * t) - &pull * t.exp_m1();
    let peak = (-&slope / &pull).max(1.0).ln().min(&last).detach();
    let bend = &pull * peak.exp();
    let (fall, reach) = (&slope + &bend, DEPTH / &bend + (2.0 * DEPTH / &bend).sqrt());
    let start = (&peak - reach.min(DEPTH / (-&fall).max(f64::MIN_POSITIVE))).max(0.0).detach();
    let end = (&peak + reach.ln_1p().min(DEPTH / fall.max(f64::MIN_POSITIVE))).min(last).detach();
    let (middle, top) = (&end - (0.5 * (&end - &start)).min(CLIFF), log_at(&peak).detach());
    let panel = |from: &Expr, to: &Expr| {
        let width = to - from;
        let terms =
            GAUSS.iter().map(|&(node, weight)| weight * (log_at(&(from + node * &width)) - &top).exp());
        terms.sum::<Expr>() * &width
    };
    (panel(&start, &middle) + panel(&middle, &end)).ln() + top + x.ln() + log_shape(x, args)
}

/// The logarithm of the shape's sum over the whole numbers above `k`, up to `high`.
fn log_sum(k: &Expr, args @ [_, high, ..]: [&Expr; 4]) -> Expr {
    let weights = [1.0; DIRECT_TERMS].into_iter().chain(*GREGORY);
    let mut nodes: Vec<(Expr, f64)> = (1..).map(|j| k + j).zip(weights).collect();
    if high.number() != Some(f64::INFINITY) {
        nodes.extend((0..).map(|j| high - j).zip(*GREGORY));
    }
    // If there are no more numbers than nodes, they are simply added.
    let is_short = (high - k).le(nodes.len() as f64);
    let term = |(j, (node, weight)): (i32, (Expr, f64))| {
        let node = is_short.select(k + j, node);
        (node.le(high).select(log_shape(&node, args), f64::NEG_INFINITY), is_short.select(1.0, weight))
    };
    let mut terms: Vec<(Expr, Expr)> = (1..).zip(nodes).map(term).collect();
    let rest = log_integral(&(k + (DIRECT_TERMS + 1) as f64), args);
    terms.push((is_short.select(f64::NEG_INFINITY, rest), 1.0.into()));
    let top = terms.iter().fold(terms[0].0.clone(), |top, term| top.max(&term.0)).detach();
    terms.into_iter().map(|(log, weight)| weight * (log - &top).exp()).sum::<Expr>().ln() + top
}

/// From `low` to `high`, a density in proportion to x^−α exp(−`rate` x / `low`).
pub(super) fn cutoff(is_whole: bool, low: f64, high: f64, alpha: &Expr, rate: &Expr) -> Distribution {
    let support = if is_whole { Domain::count() } else { Domain::positive() };
    let parameters = ["low", "high", "alpha", "rate"].map(|name| (name, Domain::real()));
    let log_above = if is_whole { log_sum } else { log_integral };
    let log_total = move |args: [&Expr; 4]| log_above(&(args[0] - f64::from(is_whole)), args);
    Univariate::new("cutoff_power_law", support, parameters, move |x, args| {
        log_shape(x, args) - log_total(args)
    })
    .bounds(|[low, high, ..]| [low.clone(), high.clone()])
    .log_tail(Tail::Upper, move |x, args| log_above(x, args) - log_total(args))
    .build()
    .of([&low.into(), &high.into(), alpha, rate])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Against the adaptive sum that any family gets from its density alone.
    #[test]
    fn its_tail_is_the_sum_of_its_density() {
        let endless = f64::INFINITY;
        let continuous =
            [(0.5, 0.8, endless), (3.0, 4000.0, endless), (2.0, 7.0, 50.0)].map(|own| (false, own));
        let whole = [(1.0, 2.0, endless), (20.0, 90.0, endless), (1.0, 3.0, 12.0), (2.0, 5.0, 90.0)]
            .map(|own| (true, own));
        for (is_whole, (low, size, high)) in continuous.into_iter().chain(whole) {
            let support = if is_whole { Domain::count() } else { Domain::positive() };
            let shape =
                Univariate::new("shape", support, [""; 4].map(|name| (name, Domain::real())), log_shape)
                    .build();
            for alpha in [-8.0, 0.0, 1.0, 1.3, 2.5, 9.0] {
                for rate in [1e-9, 1e-3, 0.4, 6.0] {
                    let summed = shape.of([low, high, alpha, rate]).truncated(low, high);
                    let [found, expected] =
                        [cutoff(is_whole, low, high, &alpha.into(), &rate.into()), summed].map(|own| {
                            own.log_probability_between(size, endless).unwrap().get(0).number().unwrap()
                        });
                    let case = [low, high, alpha, rate];
                    assert!(
                        (found - expected).abs() < 1e-8 * (1.0 + expected.abs()),
                        "{found} is not {expected} at {case:?}"
                    );
                }
            }
        }
    }
}
