//! The likeliest member of a family for some bins, by Fisher's scoring.
//!
//! A G-test fits thousands of tables with the same edges. So the bins' chances are compiled once, with no
//! counts in them, and one run gives them at a point and on each side of it.

use std::sync::Arc;

use priorly_graph::{Evaluator, Expr, MOST_LANES, Program, gradient};

use super::family::{Family, Span};
use crate::error::Error;

const DIFFERENCE_STEP: f64 = 1e-3;
const MOST_ITERATIONS: usize = 200;
const MOST_HALVINGS: usize = 12;

/// A family on some bins.
pub(super) struct Scoring {
    family: Family,
    least_bend: f64,
    log_chances: Arc<Program>,
}

/// A member of the family, and how well it fits some counts.
#[derive(Clone)]
pub(super) struct Scored {
    /// Its slope and bend.
    pub point: [f64; 2],
    pub chances: Vec<f64>,
    /// Twice the log likelihood by which it falls short of a perfect fit.
    pub g_squared: f64,
    score: [f64; 2],
    /// Fisher's, in the units of [`Scoring::moved`].
    pub information: [[f64; 2]; 2],
}

impl Scoring {
    /// `edges` include the upper end of the last bin.
    pub(super) fn new(family: Family, span: Span, edges: &[f64], least_bend: f64) -> Result<Scoring, Error> {
        let (point, counts) = ([(); 2].map(|()| Expr::symbol(1)), Expr::symbol(edges.len() - 1));
        let counts = priorly_model::Tensor::new([counts.len()], &counts);
        let total = family.distribution(span, &point).binned(edges).log_density(&counts)?.sum();
        // The likelihood is linear in the counts, and each one's factor is its bin's log chance.
        let counts = counts.flat()?;
        let mut any_counts = priorly_graph::Substitution::default();
        any_counts.bind(&counts, Expr::from(1.0).repeat(counts.len()));
        let log_chances = any_counts.apply(&gradient(&total, &[counts])[0]);
        Ok(Scoring { family, least_bend, log_chances: Program::new(&point, &[log_chances]).into() })
    }

    pub(super) fn evaluator(&self) -> Evaluator {
        Evaluator::new(self.log_chances.clone(), if self.family.has_bend() { MOST_LANES } else { 4 })
    }

    /// A signed slope moves by adding, and another in its logarithm. The bend moves by a share of
    /// itself, since the likelihood is nearly quadratic in it right down to 0.
    fn moved(&self, [slope, bend]: [f64; 2], by: [f64; 2]) -> [f64; 2] {
        [
            if self.family.has_signed_slope() { slope + by[0] } else { slope * by[0].exp() },
            bend * (1.0 + by[1]),
        ]
    }

    fn score(&self, evaluator: &mut Evaluator, counts: &[f64], point: [f64; 2]) -> Result<Scored, Error> {
        // Near the power law, a small share of the bend would be lost in rounding.
        let steps = [DIFFERENCE_STEP, (10.0 * self.least_bend / point[1]).clamp(DIFFERENCE_STEP, 0.5)];
        let around = [[0.0; 2], [steps[0], 0.0], [-steps[0], 0.0], [0.0, steps[1]], [0.0, -steps[1]]];
        for lane in 0..evaluator.lanes() {
            evaluator.set_point(lane, &self.moved(point, around[lane % around.len()]));
        }
        evaluator.run()?;
        let slopes = |axis: usize| -> Vec<f64> {
            let sides = evaluator.output(0, 2 * axis + 1).zip(evaluator.output(0, 2 * axis + 2));
            sides.map(|(ahead, behind)| (ahead - behind) / (2.0 * steps[axis])).collect()
        };
        let slopes = [slopes(0), if self.family.has_bend() { slopes(1) } else { vec![0.0; counts.len()] }];
        let total: f64 = counts.iter().sum();
        let mut own = Scored {
            point,
            chances: Vec::new(),
            g_squared: 0.0,
            score: [0.0; 2],
            information: [[0.0; 2]; 2],
        };
        for (bin, (log_chance, &count)) in evaluator.output(0, 0).zip(counts).enumerate() {
            let chance = if log_chance.is_nan() { 0.0 } else { log_chance.exp() };
            own.chances.push(chance);
            // With this term, whose sum is 0, an error in the chances' total is not magnified by the counts.
            let surplus = count - total * chance;
            own.g_squared -= 2.0 * surplus;
            if count > 0.0 {
                own.g_squared += 2.0 * count * ((count / total).ln() - log_chance);
            }
            for j in (0..2).filter(|_| slopes.iter().all(|own| own[bin].is_finite())) {
                own.score[j] += surplus * slopes[j][bin];
                (0..2)
                    .for_each(|k| own.information[j][k] += total * chance * slopes[j][bin] * slopes[k][bin]);
            }
        }
        own.g_squared = if own.g_squared.is_nan() { f64::INFINITY } else { own.g_squared.max(0.0) };
        Ok(own)
    }

    /// The step to the top of the likelihood's quadratic model, with the bend kept within reach.
    fn step(&self, Scored { point, score, information: [[a, b], [_, c]], .. }: &Scored) -> [f64; 2] {
        let free = (a * score[1] - b * score[0]) / (a * c - b * b).max(1e-12 * a * c);
        let bend = if free.is_finite() {
            free.min(3.0).max((self.least_bend / point[1] - 1.0).max(-0.9))
        } else {
            0.0
        };
        let slope = (score[0] - b * bend) / a;
        let reach = 3.0 + if self.family.has_signed_slope() { 3.0 * point[0].abs() } else { 0.0 };
        [slope, bend].map(|own| own * (reach / slope.abs()).min(1.0))
    }

    /// The likeliest member, climbing from `start` until G² could fall by only about `tolerance`.
    pub(super) fn fit(
        &self,
        evaluator: &mut Evaluator,
        counts: &[f64],
        start: [f64; 2],
        tolerance: f64,
    ) -> Result<Scored, Error> {
        let mut best = self.score(evaluator, counts, start)?;
        'climb: for _ in 0..MOST_ITERATIONS {
            let step = self.step(&best);
            let mut promise = step[0] * best.score[0] + step[1] * best.score[1];
            for share in (0..MOST_HALVINGS).map(|halvings| 0.5f64.powi(halvings as i32)) {
                if promise.is_nan() || promise < tolerance {
                    break;
                }
                let trial =
                    self.score(evaluator, counts, self.moved(best.point, step.map(|own| share * own)))?;
                if trial.g_squared < best.g_squared {
                    best = trial;
                    continue 'climb;
                }
                promise /= 2.0;
            }
            break;
        }
        Ok(best)
    }
}
