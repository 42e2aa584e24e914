//! Draws integers exactly from their conditional distributions, a group at a time.
//!
//! Each value in turn replaces the one chosen so far, with its share of the weight so far. So
//! nothing is stored for each value.

use std::sync::Arc;

use priorly_graph::Rng;
use priorly_math::prelude::*;
use priorly_math::{Level, exp, load, splat, with_simd};
use priorly_model::Place;
use rand::RngExt;

use crate::coroutines::Lanes;
use crate::nuts::Vector;

#[derive(Clone)]
pub(crate) struct Gibbs {
    place: Place,
    groups: Arc<Vec<Vec<u32>>>,
    level: Level,
    /// Every element's log density at the value being tried.
    all_scores: Vector,
    /// The rest have a number for each element of the group.
    scores: Vector,
    uniforms: Vector,
    /// The highest score so far, and the total weight so far relative to it.
    tops: Vector,
    totals: Vector,
    chosen: Vector,
}

impl Gibbs {
    pub(super) fn new(place: Place, groups: Vec<Vec<u32>>, scores: usize) -> Gibbs {
        let (groups, level, all_scores) = (Arc::new(groups), Level::new(), Vector::zeros(scores));
        let [scores, uniforms, tops, totals, chosen] = Default::default();
        Gibbs { place, groups, level, all_scores, scores, uniforms, tops, totals, chosen }
    }

    /// An element that no value makes possible stays as it is.
    pub(super) async fn sweep(&mut self, point: &mut [f64], rng: &mut Rng, lanes: &Lanes<'_>) {
        let ((low, high), first) =
            (self.place.limits.expect("it is an integer"), self.place.coordinates.start);
        for (index, group) in self.groups.clone().iter().enumerate() {
            lanes.condition_on(point);
            for vector in
                [&mut self.scores, &mut self.uniforms, &mut self.tops, &mut self.totals, &mut self.chosen]
            {
                vector.resize(group.len());
            }
            self.tops.fill(f64::NEG_INFINITY);
            self.totals.fill(0.0);
            self.chosen.iter_mut().zip(group).for_each(|(own, &label)| *own = point[first + label as usize]);
            for value in (low as i64..=high as i64).map(|value| value as f64) {
                lanes.evaluate(&[index as f64, value], &mut self.all_scores).await;
                if self.all_scores.len() == group.len() {
                    std::mem::swap(&mut self.scores, &mut self.all_scores);
                } else {
                    let all = &*self.all_scores;
                    self.scores.iter_mut().zip(group).for_each(|(own, &label)| *own = all[label as usize]);
                }
                // The first value that is possible always replaces the old one.
                if value > low {
                    self.uniforms.fill_with(|| rng.random());
                }
                self.offer(value);
            }
            self.chosen.iter().zip(group).for_each(|(own, &label)| point[first + label as usize] = *own);
        }
    }

    fn offer(&mut self, value: f64) {
        let tried = self.scores.lines().iter().zip(self.uniforms.lines());
        let kept = self.tops.lines_mut().iter_mut().zip(self.totals.lines_mut()).zip(self.chosen.lines_mut());
        with_simd!(self.level, simd => {
            let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
            for ((score, uniform), ((top, total), chosen)) in tried.zip(kept) {
                let (new, old) = (load(simd, score), load(simd, top));
                let is_possible = new.abs().simd_lt(f64::INFINITY);
                let (is_higher, ratio) = (is_possible & new.simd_gt(old), is_possible.select(exp(-(new - old).abs()), zero));
                let weight = is_higher.select(one, ratio);
                let sum = load(simd, total) * is_higher.select(ratio, one) + weight;
                *chosen = (load(simd, uniform) * sum).simd_lt(weight).select(splat(simd, value), load(simd, chosen)).to_array();
                (*top, *total) = (is_higher.select(new, old).to_array(), sum.to_array());
            }
        });
    }
}
