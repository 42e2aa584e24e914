//! The zeta distribution: the power law on 1, 2, … whose mass is in proportion to k^−α.

use priorly_math::BERNOULLI;
use rand::RngExt;
use rand_distr::Zeta;

use crate::{Domain, Expr, Family, Univariate};

/// How many terms of a zeta function are summed before Euler and Maclaurin's formula gives the rest.
const DIRECT_TERMS: i32 = 12;

pub(super) fn family() -> Family {
    let parameters = [("alpha", Domain::above(1.0))];
    Univariate::new("zeta", Domain::integers(1, f64::INFINITY), parameters, |k, [alpha]| {
        -alpha * k.ln() - log_zeta(alpha, &1.0.into())
    })
    .log_tails(|k, args| log_above(k, args).ln_1m_exp(), log_above)
    .generator(|rng, [alpha]| Some(rng.sample(Zeta::new(alpha).ok()?)))
    .build()
}

fn log_above(k: &Expr, [alpha]: [&Expr; 1]) -> Expr {
    log_zeta(alpha, &(k + 1.0)) - log_zeta(alpha, &1.0.into())
}

/// The logarithm of Hurwitz's ζ(s, q) = Σ (q + n)^−s. Terms are taken relative to the first, so that none underflows.
fn log_zeta(s: &Expr, q: &Expr) -> Expr {
    let relative = |n: i32| (-s * (f64::from(n) / q).ln_1p()).exp();
    let far = q + DIRECT_TERMS;
    // Each correction is B₂ⱼ / (2j)! × s (s + 1) … (s + 2j − 2) / far^(2j − 1).
    let (mut rest, mut factor) = (&far / (s - 1.0) + 0.5, s / &far / 2.0);
    for (order, bernoulli) in (2..).step_by(2).map(f64::from).zip(BERNOULLI) {
        rest = rest + bernoulli * &factor;
        factor =
            factor * (s + (order - 1.0)) * (s + order) / (far.square() * ((order + 1.0) * (order + 2.0)));
    }
    ((1..DIRECT_TERMS).map(relative).sum::<Expr>() + relative(DIRECT_TERMS) * rest).ln_1p() - s * q.ln()
}
