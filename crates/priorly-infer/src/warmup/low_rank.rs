//! Finds the directions in which the posterior, after diagonal scaling, is still much wider or
//! narrower than 1, and keeps those that repay their cost.
//!
//! The best dense metric S solves S Cov(g) S = Cov(x) (Seyboldt and others, arXiv 2603.18845). With
//! many unknowns it is solved only within the leading directions of the draws and of the gradients.

use faer::{Mat, MatRef, Side};
use priorly_graph::Rng;
use rand::RngExt;

use super::Window;
use crate::nuts::Metric;

const MOST_DENSE: usize = 100;
/// How many leading directions are taken from the draws, and again from the gradients.
const LEADING: usize = 12;
const POWER_ITERATIONS: usize = 2;
/// Added to both covariances, so that a direction that neither has seen gets a variance of 1.
const RIDGE: f64 = 1e-6;
/// In the units of `Program::cost`: a leapfrog step apart from its gradient, and what each direction adds.
const STEP_COST: (f64, f64) = (2500.0, 30.0);
const DIRECTION_COST: (f64, f64) = (100.0, 4.0);

/// For each unknown, the part of a draw's own cost that an uneven posterior wastes.
const UNEVEN_COST: f64 = 1000.0;

/// The counted cost of a leapfrog step with a diagonal metric.
pub(super) fn step_cost(gradient_cost: f64, dimension: usize) -> f64 {
    gradient_cost + STEP_COST.0 + STEP_COST.1 * dimension as f64
}

/// Adds directions to a diagonal `metric`, for a density whose gradient costs `gradient_cost`.
pub(super) fn stretch(
    metric: &mut Metric,
    windows: &[&Window],
    gradient_cost: f64,
    rng: &mut Rng,
) -> Option<()> {
    let scales: Vec<f64> = metric.variances().iter().map(|variance| variance.sqrt()).collect();
    let kept: Vec<_> =
        windows.iter().flat_map(|&window| window.kept.iter().map(move |pair| (window, pair))).collect();
    let (dimension, count) = (scales.len(), kept.len());
    if dimension < 2 || count < 4 * LEADING {
        return None;
    }
    let positions =
        Mat::from_fn(dimension, count, |i, j| (kept[j].1.0[i] - kept[j].0.positions.means[i]) / scales[i]);
    let gradients =
        Mat::from_fn(dimension, count, |i, j| (kept[j].1.1[i] - kept[j].0.gradients.means[i]) * scales[i]);

    let is_dense = dimension <= 2 * LEADING || dimension <= MOST_DENSE && 3 * dimension <= count;
    let (directions, variances) = if is_dense {
        balance(positions.as_ref(), gradients.as_ref())?
    } else {
        let (wide, narrow) = (leading(positions.as_ref(), rng), leading(gradients.as_ref(), rng));
        let basis = faer::concat![[wide, narrow]].qr().compute_thin_Q();
        let (within, variances) =
            balance((basis.transpose() * positions).as_ref(), (basis.transpose() * gradients).as_ref())?;
        (basis * within, variances)
    };
    for k in worth_keeping(&variances, dimension, count, gradient_cost) {
        metric.stretch(directions.col(k).iter().copied().collect(), variances[k]);
    }
    Some(())
}

/// An orthonormal basis near the leading left singular vectors (Halko, Martinsson and Tropp, 2011).
fn leading(samples: MatRef<'_, f64>, rng: &mut Rng) -> Mat<f64> {
    let mut basis = samples * Mat::from_fn(samples.ncols(), LEADING, |_, _| rng.random_range(-1.0..1.0));
    for _ in 0..POWER_ITERATIONS {
        basis = samples * (samples.transpose() * basis.qr().compute_thin_Q());
    }
    basis.qr().compute_thin_Q()
}

/// The eigenvectors and eigenvalues of S. With Cov(g) = L Lᵀ, S = L⁻ᵀ (Lᵀ Cov(x) L)^½ L⁻¹.
fn balance(positions: MatRef<'_, f64>, gradients: MatRef<'_, f64>) -> Option<(Mat<f64>, Vec<f64>)> {
    let side = positions.nrows();
    let covariance = |samples: MatRef<'_, f64>| {
        samples * samples.transpose() * (1.0 / samples.ncols() as f64)
            + Mat::<f64>::identity(side, side) * RIDGE
    };
    let factor = covariance(gradients).llt(Side::Lower).ok()?.L().to_owned();
    let middle =
        (factor.transpose() * covariance(positions) * &factor).self_adjoint_eigen(Side::Lower).ok()?;
    let mut root = Mat::from_fn(side, side, |i, j| middle.U()[(i, j)] * middle.S()[j].powf(0.25));
    factor.transpose().solve_upper_triangular_in_place(&mut root);
    let whole = (&root * root.transpose()).self_adjoint_eigen(Side::Lower).ok()?;
    let variances: Vec<f64> = whole.S().column_vector().iter().copied().collect();
    variances
        .iter()
        .all(|variance| variance.is_normal() && *variance > 0.0)
        .then(|| (whole.U().to_owned(), variances))
}

/// The directions that give the least expected work for each independent draw.
fn worth_keeping(variances: &[f64], dimension: usize, count: usize, gradient_cost: f64) -> Vec<usize> {
    let mut order: Vec<usize> = (0..variances.len()).collect();
    order.sort_by(|&a, &b| variances[b].ln().abs().total_cmp(&variances[a].ln().abs()));
    let noise = 0.07 + 0.7 * (dimension as f64 / count as f64).sqrt();
    let candidates = order.iter().take_while(|&&k| variances[k].ln().abs() > noise).count();
    let size = dimension as f64;
    let work = |kept: usize| {
        // A trajectory must cross the widest direction, in steps that the narrow ones limit (Beskos and others, 2013).
        let left = order[kept..].iter().map(|&k| variances[k]);
        let stiffness =
            left.clone().map(|variance| variance.powi(-2)).sum::<f64>() + size - left.len() as f64;
        let unevenness = left.fold(1.0, f64::max).sqrt() * (stiffness / size).powf(0.25);
        let step =
            step_cost(gradient_cost, dimension) + kept as f64 * (DIRECTION_COST.0 + DIRECTION_COST.1 * size);
        unevenness * (size.powf(0.25) * step + UNEVEN_COST * size)
    };
    order.truncate((0..=candidates).min_by(|&a, &b| work(a).total_cmp(&work(b))).unwrap_or(0));
    order
}
