//! Von Mises's distribution of an angle, with location μ and concentration κ.

use std::f64::consts::{PI, TAU};

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::{Domain, Expr, Family, Rng, Tail, Tensor, Univariate};

pub(super) fn family() -> Family {
    // Its density repeats, and its tails are those of the one turn around μ.
    let tail = |tail| {
        move |y: &Expr, args: [&Expr; 2]| {
            let turn = definition().bounds(|[mu, _]| [mu.map(|mu| mu - PI), mu.map(|mu| mu + PI)]).build();
            turn.of(args.map(Tensor::scalar))
                .log_tail(tail, &Tensor::scalar(y))
                .expect("scalars fit together")
                .get(0)
        }
    };
    definition().periodic().log_tails(tail(Tail::Lower), tail(Tail::Upper)).generator(draw).build()
}

fn definition() -> Univariate<2> {
    let parameters = [("mu", Domain::finite()), ("kappa", Domain::non_negative())];
    Univariate::new("von_mises", Domain::real(), parameters, |y, [mu, kappa]| {
        -2.0 * kappa * (0.5 * (y - mu)).sin().square() - (log_scaled_bessel(kappa) + TAU.ln())
    })
}

/// ln(e^−x I₀(x)), by its power series up to 30 and by its asymptotic series beyond.
fn log_scaled_bessel(x: &Expr) -> Expr {
    let series = |terms: i32, argument: Expr, ratio: fn(f64) -> f64| {
        (1..=terms).rev().fold(Expr::from(0.0), |rest, k| ratio(k.into()) * &argument * (rest + 1.0)).ln_1p()
    };
    let near = series(45, x.square(), |k| 0.25 / (k * k)) - x;
    x.lt(30.0)
        .select(near, series(14, x.recip(), |k| (2.0 * k - 1.0).powi(2) / (8.0 * k)) - 0.5 * (TAU * x).ln())
}

/// By rejection from a normal that lies above the density, since sin(x / 2) ≥ x / π, or from a uniform if it is wide.
fn draw(rng: &mut Rng, [mu, kappa]: [f64; 2]) -> Option<f64> {
    let proposals = std::iter::repeat_with(|| {
        let z: f64 = rng.sample(StandardNormal);
        let (angle, bound) = if kappa < 1.0 {
            (rng.random_range(-PI..PI), 0.0)
        } else {
            (0.5 * PI * z / kappa.sqrt(), 0.5 * z * z)
        };
        let log_ratio = bound - 2.0 * kappa * (0.5 * angle).sin().powi(2);
        (angle.abs() <= PI && rng.random::<f64>() < log_ratio.exp()).then_some(mu + angle)
    });
    proposals.take(1000).flatten().next()
}
