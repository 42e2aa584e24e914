//! Many power laws at once, each with its own xmin and exponent, compiled from the built-in distributions.
//!
//! A *slope* is α − 1: how steeply the upper tail falls on logarithmic axes.

use std::sync::Arc;

use priorly_graph::{Evaluator, Expr, Program, gradient};
use priorly_model::Tensor;

use super::family::{LEAST_SLOPE, Span, power_law};

/// How many rows one run of a program serves.
pub(super) const BATCH: usize = 32;
const MOST_ITERATIONS: usize = 60;

/// The compiled programs, which threads can share.
pub(super) struct PowerLaws {
    pub span: Span,
    chances: Arc<Program>,
    mean_log: Arc<Program>,
}

/// One thread's working memory for [`PowerLaws`].
pub(super) struct Calculator {
    span: Span,
    chances: Evaluator,
    mean_log: Evaluator,
}

impl PowerLaws {
    /// Power laws of the kind of `span`, and with its upper end.
    pub(super) fn new(span: Span) -> PowerLaws {
        let [low, slope, at] = [(); 3].map(|()| Expr::symbol(BATCH));
        let law = power_law(span, &low, &slope);
        let flat =
            |rows: priorly_model::Result<Tensor>| rows.and_then(|rows| rows.flat()).expect("sizes match");
        let log_from = |from: &Expr| flat(law.log_probability_between(from, span.high));
        let chance = |from: &Expr| (log_from(from) - log_from(&low)).exp();
        let chances = [chance(&at), chance(&(&at + span.step()))];
        // The log density is −α ln x less a normaliser, so its derivative in α is E[ln X] − ln x.
        let at_low = flat(law.log_density(&(&low).into())) - log_from(&low);
        let mean_log = gradient(&at_low.sum(), std::slice::from_ref(&slope));
        PowerLaws {
            span,
            chances: Program::new(&[low.clone(), slope.clone(), at], &chances).into(),
            mean_log: Program::new(&[low, slope], &mean_log).into(),
        }
    }

    pub(super) fn calculator(&self) -> Calculator {
        let [chances, mean_log] = [&self.chances, &self.mean_log].map(|own| Evaluator::new(own.clone(), 1));
        Calculator { span: self.span, chances, mean_log }
    }
}

/// A program's `M` outputs for each row of its `N` inputs.
fn run<const N: usize, const M: usize>(
    evaluator: &mut Evaluator,
    mut rows: impl ExactSizeIterator<Item = [f64; N]>,
) -> Vec<[f64; M]> {
    let mut results = Vec::with_capacity(rows.len());
    let (mut inputs, mut outputs) = ([[1.0; BATCH]; N], [[0.0; BATCH]; M]);
    while rows.len() > 0 {
        let filled = rows.len().min(BATCH);
        for (row, values) in rows.by_ref().take(BATCH).enumerate() {
            inputs.iter_mut().zip(values).for_each(|(input, value)| input[row] = value);
        }
        evaluator.set_point(0, inputs.as_flattened());
        evaluator.run().expect("a power law calls nothing that can fail");
        evaluator.read_outputs(0..M, 0, outputs.as_flattened_mut());
        results.extend((0..filled).map(|row| std::array::from_fn(|output| outputs[output][row])));
    }
    results
}

/// The secant method's state, on logarithmic axes, where the mean logarithm is nearly straight in the slope.
struct Secant {
    row: usize,
    log_slope: f64,
    /// The last logarithm of the slope, and by how much it missed.
    last: Option<(f64, f64)>,
}

impl Secant {
    /// Moves on from a point that missed by this much, and returns whether it is still moving.
    fn advance(&mut self, miss: f64) -> bool {
        let rate = self.last.map_or(-1.0, |last| (miss - last.1) / (self.log_slope - last.0));
        let step =
            if rate < 0.0 && rate.is_finite() { -miss / rate } else { miss.signum() * miss.abs().min(1.0) };
        self.last = Some((self.log_slope, miss));
        let before = self.log_slope;
        self.log_slope = (before + step.clamp(-1.0, 1.0)).max(LEAST_SLOPE.ln());
        (self.log_slope - before).abs() > 1e-9
    }
}

impl Calculator {
    /// [P(X ≥ x), P(X > x)] for each [xmin, slope, x].
    pub(super) fn chances(&mut self, rows: impl ExactSizeIterator<Item = [f64; 3]>) -> Vec<[f64; 2]> {
        run(&mut self.chances, rows)
    }

    /// The likeliest slope for each [xmin, mean of ln(x / xmin)]: the one under which that mean is expected.
    pub(super) fn slopes(&mut self, tails: &[[f64; 2]]) -> Vec<f64> {
        // Exact for continuous values with no xmax, and otherwise Clauset, Shalizi and Newman's shortcut.
        let half = 0.5 * self.span.step();
        let guess =
            |&[low, mean]: &[f64; 2]| (if half > 0.0 { mean - (-half / low).ln_1p() } else { mean }).recip();
        let mut slopes: Vec<f64> = tails.iter().map(guess).collect();
        if half == 0.0 && self.span.high == f64::INFINITY {
            return slopes;
        }
        let mut moving: Vec<Secant> =
            (0..tails.len()).map(|row| Secant { row, log_slope: slopes[row].ln(), last: None }).collect();
        for _ in 0..MOST_ITERATIONS {
            let means =
                run(&mut self.mean_log, moving.iter().map(|own| [tails[own.row][0], slopes[own.row]]));
            let mut means = means.into_iter();
            moving.retain_mut(|own| {
                let [mean] = means.next().expect("each has a result");
                let is_moving = own.advance((mean.max(0.0) / tails[own.row][1]).ln());
                slopes[own.row] = own.log_slope.exp();
                is_moving
            });
        }
        slopes
    }

    /// The Fisher information about the slope in one value.
    pub(super) fn information(&mut self, low: f64, slope: f64) -> f64 {
        let step = 1e-3 * slope;
        let means: Vec<[f64; 1]> =
            run(&mut self.mean_log, [[low, slope - step], [low, slope + step]].into_iter());
        (means[0][0] - means[1][0]) / (2.0 * step)
    }
}
