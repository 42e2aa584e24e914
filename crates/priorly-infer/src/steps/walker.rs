//! The steps that need no gradient: adaptive Metropolis (Haario and others, 2001) and slice
//! sampling (Neal, 2003). An integer is given a uniform fraction, moved as a real, and rounded again.

use std::collections::VecDeque;
use std::sync::Arc;

use priorly_graph::Rng;
use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};
use serde::{Deserialize, Serialize};

use super::shape::Shape;
use crate::coroutines::Lanes;
use crate::warmup::{Aim, Moments, disagreement};

/// A slice's first bracket, in standard deviations, and the most widths that it steps out.
const WIDTH: f64 = 3.0;
const MOST_WIDTHS: u32 = 32;
/// By then a bracket is narrower than the spacing of numbers.
const MOST_SHRINKS: usize = 400;
/// While the size of a proposal is tuned, each iteration makes so many.
const TUNING_PROPOSALS: usize = 20;
const MOST_SEEN: usize = 2000;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Walker {
    is_slice: bool,
    /// For each coordinate that is an integer, its least and greatest value.
    limits: Arc<[Option<(f64, f64)>]>,
    shape: Arc<Shape>,
    /// A proposal's size, in standard deviations, and how many proposals have tuned it.
    scale: f64,
    tunings: f64,
    /// Where it has been in this window of the warm-up.
    seen: VecDeque<Vec<f64>>,
    position: Vec<f64>,
    log_density: f64,
    trial: Vec<f64>,
    rounded: Vec<f64>,
}

impl Walker {
    pub(super) fn new(limits: Arc<[Option<(f64, f64)>]>, is_slice: bool) -> Walker {
        // The best size for a normal posterior (Roberts, Gelman and Gilks, 1997).
        let (shape, scale) = (Arc::new(Shape::new(limits.len())), 2.38 / (limits.len() as f64).sqrt());
        let (seen, position, trial, rounded) = Default::default();
        Walker {
            is_slice,
            limits,
            shape,
            scale,
            tunings: 0.0,
            seen,
            position,
            log_density: f64::NAN,
            trial,
            rounded,
        }
    }

    pub(super) async fn advance(
        &mut self,
        point: &mut [f64],
        rng: &mut Rng,
        lanes: &Lanes<'_>,
        aim: Option<Aim>,
    ) -> f64 {
        lanes.density.copy_own(point, &mut self.position);
        for (x, _) in self.position.iter_mut().zip(self.limits.iter()).filter(|pair| pair.1.is_some()) {
            *x += rng.random::<f64>() - 0.5;
        }
        if lanes.density.has_given() || self.log_density.is_nan() {
            lanes.condition_on(point);
            self.trial.clone_from(&self.position);
            self.log_density = self.try_out(lanes).await;
        }
        let mut acceptance = 1.0;
        match aim {
            None if !self.is_slice => acceptance = self.propose(rng, lanes).await,
            Some(Aim::TuneStep) if !self.is_slice => self.tune(rng, lanes).await,
            // A slice finds its own size, so it learns the shape in far fewer iterations than a random walk.
            _ => {
                for axis in 0..self.position.len() {
                    self.slice(axis, rng, lanes).await;
                }
            }
        }
        if aim.is_some() {
            self.seen.truncate(MOST_SEEN);
            self.seen.push_front(self.position.clone());
        }
        for ((coordinate, x), limits) in
            lanes.density.coordinates().zip(&self.position).zip(self.limits.iter())
        {
            point[coordinate] = if limits.is_some() { nearest(*x) } else { *x };
        }
        acceptance
    }

    /// The log density at the trial point.
    async fn try_out(&mut self, lanes: &Lanes<'_>) -> f64 {
        self.rounded.clone_from(&self.trial);
        for (x, limits) in self.rounded.iter_mut().zip(self.limits.iter()) {
            let (low, high) = limits.unwrap_or((f64::MIN, f64::MAX));
            *x = if limits.is_some() { nearest(*x) } else { *x };
            if !(low..=high).contains(x) {
                return f64::NEG_INFINITY;
            }
        }
        lanes.evaluate(&self.rounded, &mut []).await.log_density
    }

    fn accept(&mut self, log_density: f64) {
        std::mem::swap(&mut self.position, &mut self.trial);
        self.log_density = log_density;
    }

    async fn propose(&mut self, rng: &mut Rng, lanes: &Lanes<'_>) -> f64 {
        self.trial.clone_from(&self.position);
        for axis in 0..self.trial.len() {
            self.shape.shift(&mut self.trial, axis, self.scale * rng.sample::<f64, _>(StandardNormal));
        }
        let log_density = self.try_out(lanes).await;
        let chance = (log_density - self.log_density).exp().min(1.0);
        if log_density.is_finite() && rng.random::<f64>() < chance {
            self.accept(log_density);
        }
        chance
    }

    async fn tune(&mut self, rng: &mut Rng, lanes: &Lanes<'_>) {
        let target = 0.234 + 0.206 / self.position.len() as f64;
        for _ in 0..TUNING_PROPOSALS {
            let chance = self.propose(rng, lanes).await;
            self.tunings += 1.0;
            self.scale *= ((chance - target) * (10.0 + self.tunings).powf(-0.6) * 2.0).exp();
        }
    }

    async fn at_distance(&mut self, axis: usize, distance: f64, lanes: &Lanes<'_>) -> f64 {
        self.trial.clone_from(&self.position);
        self.shape.shift(&mut self.trial, axis, distance);
        self.try_out(lanes).await
    }

    /// Steps out and then shrinks, as in Neal's figures 3 and 5.
    async fn slice(&mut self, axis: usize, rng: &mut Rng, lanes: &Lanes<'_>) {
        let level = self.log_density - rng.sample::<f64, _>(Exp1);
        let (start, leftwards) = (-WIDTH * rng.random::<f64>(), rng.random_range(0..MOST_WIDTHS));
        let mut ends = [start, start + WIDTH];
        for (end, (step, most)) in
            ends.iter_mut().zip([(-WIDTH, leftwards), (WIDTH, MOST_WIDTHS - 1 - leftwards)])
        {
            for _ in 0..most {
                if self.at_distance(axis, *end, lanes).await <= level {
                    break;
                }
                *end += step;
            }
        }
        for _ in 0..MOST_SHRINKS {
            let distance = ends[0] + (ends[1] - ends[0]) * rng.random::<f64>();
            let log_density = self.at_distance(axis, distance, lanes).await;
            if log_density > level {
                return self.accept(log_density);
            }
            ends[usize::from(distance > 0.0)] = distance;
        }
    }
}

fn nearest(x: f64) -> f64 {
    (x + 0.5).floor()
}

/// Gives one block's walkers the shape that those in `company` saw in a window, and returns how
/// much they disagree with each other, or with the shape that they had.
pub(crate) fn pool_shapes(mut walkers: Vec<&mut Walker>, company: &[bool], aim: Aim) -> f64 {
    let (mut moments, mut deviations, mut freedom) = (Vec::new(), Vec::new(), 0);
    let len = walkers[0].seen.len();
    for (walker, &is_in) in walkers.iter_mut().zip(company) {
        let (mut own, seen) = (Moments::default(), std::mem::take(&mut walker.seen));
        (1..).zip(&seen).for_each(|(count, position)| own.add(position, count));
        if is_in {
            freedom += len - 1;
            deviations.extend(
                seen.iter()
                    .map(|position| position.iter().zip(&own.means).map(|(x, mean)| x - mean).collect()),
            );
        }
        moments.push(own);
    }
    let mut change = 0.0;
    if aim != Aim::TuneStep && freedom > 0 {
        let shape = Arc::new(walkers[0].shape.refitted(deviations, freedom, aim == Aim::Measure));
        change = shape.distance(&walkers[0].shape);
        walkers.into_iter().for_each(|walker| walker.shape = shape.clone());
    }
    disagreement(&moments.iter().collect::<Vec<_>>(), len).max(change)
}
