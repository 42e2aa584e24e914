//! What only a [`Pmf`] of numbers can do.

use super::cdf::ROUNDING;
use super::{Operand, Pmf, Value, running_totals};
use crate::error::readable;

/// A grid that leaves out more of a posterior than this cuts it off.
const MOST_LOST: f64 = 1e-3;

/// `count` evenly spaced numbers from `low` to `high`, both included.
pub fn linspace(low: f64, high: f64, count: usize) -> Vec<f64> {
    let last = (count as f64 - 1.0).max(1.0);
    (0..count).map(|i| if i as f64 == last { high } else { low + (high - low) * i as f64 / last }).collect()
}

impl<V: Value + Copy + Into<f64>> Pmf<V> {
    fn numbers(&self) -> impl DoubleEndedIterator<Item = (f64, f64)> {
        self.items().map(|(&value, mass)| (value.into(), mass)).filter(|item| item.1 > 0.0)
    }

    /// The mean.
    pub fn mean(&self) -> f64 {
        let mode: f64 = (*self.mode()).into();
        let origin = if mode.is_finite() { mode } else { 0.0 };
        origin + self.numbers().map(|(value, mass)| mass * (value - origin)).sum::<f64>()
    }

    /// The variance.
    pub fn variance(&self) -> f64 {
        let mean = self.mean();
        self.numbers().map(|(value, mass)| mass * (value - mean).powi(2)).sum()
    }

    /// The standard deviation.
    pub fn sd(&self) -> f64 {
        self.variance().sqrt()
    }

    /// The shortest interval that holds at least `probability`, or of several the one that holds most.
    ///
    /// # Panics
    /// If `probability` is not from 0 to 1.
    pub fn highest_density_interval(&self, probability: f64) -> (V, V) {
        assert!((0.0..=1.0).contains(&probability), "a probability must be from 0 to 1, not {probability}");
        let below = running_totals(self.masses());
        let needed = (probability * below[below.len() - 1] * (1.0 - ROUNDING)).max(f64::MIN_POSITIVE);
        let from = |first: usize| {
            let last = first + below[first + 1..].partition_point(|total| total - below[first] < needed);
            let width = (*self.values.get(last)?).into() - self.values[first].into();
            Some((first, last, width, below[last + 1] - below[first]))
        };
        let shortest = (0..self.values.len()).filter_map(from).reduce(|best, own| {
            let is_as_wide = (own.2 - best.2).abs() <= 1e-9 * best.2;
            if if is_as_wide { own.3 > best.3 + ROUNDING } else { own.2 < best.2 } { own } else { best }
        });
        let (first, last, ..) = shortest.expect("the whole holds everything");
        (self.values[first], self.values[last])
    }

    /// The distribution of the sum of this and an independent `other`.
    pub fn plus(&self, other: impl Operand<V>) -> Pmf {
        self.convolved(&other.to_pmf(), 1.0)
    }

    /// The distribution of this less an independent `other`.
    pub fn minus(&self, other: impl Operand<V>) -> Pmf {
        self.convolved(&other.to_pmf(), -1.0)
    }

    fn convolved(&self, other: &Pmf<V>, sign: f64) -> Pmf {
        let [own, others] = [self, other]
            .map(|pmf| pmf.log_items().map(|(&value, log)| (value.into(), log)).collect::<Vec<(f64, f64)>>());
        // Sums are off by the rounding of the largest values, but must never join what the terms keep apart.
        let size = |items: &[(f64, f64)]| items[0].0.abs().max(items[items.len() - 1].0.abs());
        let gaps = own.windows(2).chain(others.windows(2)).map(|pair| (pair[1].0 - pair[0].0) / 1024.0);
        let tolerance = gaps.fold(8.0 * f64::EPSILON * (size(&own) + size(&others)), f64::min);
        let pairs = own.iter().flat_map(|a| others.iter().map(move |b| (a.0 + sign * b.0, a.1 + b.1)));
        Pmf::gathered(pairs.collect(), |a, b| a == b || (a - b).abs() <= tolerance)
    }
}

impl Pmf {
    /// What is wrong with these values as a grid for a posterior of `name`, which can't lie outside
    /// `limits`: that they are too far apart, or stop short.
    pub fn grid_warnings(&self, name: &str, limits: (f64, f64)) -> Vec<String> {
        let (values, masses, last) = (&self.values, self.masses().collect::<Vec<_>>(), self.values.len() - 1);
        if last == 0 {
            return Vec::new();
        }
        let peak = values.partition_point(|value| value < self.mode());
        let (left, right) = (peak.saturating_sub(1), last.min(peak + 1));
        let spacing = (values[right] - values[left]) / (right - left) as f64;
        let mut warnings = Vec::new();
        if self.sd() < spacing {
            warnings.push(format!("the posterior of {name} is narrower than the grid's spacing of {}, so use more points or a smaller range", spacing as f32));
        }
        for (end, inner, limit, side) in [(0, 1, limits.0, "below"), (last, last - 1, limits.1, "above")] {
            // The tail is taken to go on falling as it does at the end, for as many steps as there is room.
            let (ratio, room) = (
                masses[end] / masses[inner],
                ((limit - values[end]) / (values[end] - values[inner])).max(0.0),
            );
            let lost = masses[end]
                * if ratio < 1.0 { room.min(ratio / (1.0 - ratio)) } else { room.min(values.len() as f64) };
            if lost > MOST_LOST {
                let share = if ratio < 1.0 && lost < 0.2 {
                    format!("about {:.1}%", 100.0 * lost)
                } else {
                    "much".to_owned()
                };
                warnings.push(format!(
                    "the grid cuts off the posterior of {name}: {share} of it may lie {side} {}",
                    readable(values[end])
                ));
            }
        }
        warnings
    }
}
