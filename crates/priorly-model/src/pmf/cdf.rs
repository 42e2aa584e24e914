//! Cumulative distribution functions, and the maxima and minima that follow from them.

use std::cmp::Ordering;

use super::value::{Value, order};
use super::{Operand, Pmf, log_sum_exp, running_totals};

/// Sums of masses are off by rounding, so one within this share of a probability counts as reaching it.
pub(super) const ROUNDING: f64 = 1e-12;

/// A cumulative distribution function, for many look-ups in one [`Pmf`].
#[derive(Clone, Debug)]
pub struct Cdf<V = f64> {
    pmf: Pmf<V>,
    /// The mass below each value, and then all of it.
    below: Vec<f64>,
    /// The mass of the highest 0, 1, 2, … values.
    highest: Vec<f64>,
}

impl<V: Value> Cdf<V> {
    /// The chance of being at most `value`.
    pub fn at(&self, value: &V) -> f64 {
        self.below[self.pmf.values.partition_point(|own| order(own, value).is_some_and(Ordering::is_le))]
            .min(1.0)
    }

    /// The least value that has mass, and whose cumulative probability is at least `probability`.
    ///
    /// # Panics
    /// If `probability` is not from 0 to 1.
    pub fn quantile(&self, probability: f64) -> &V {
        assert!((0.0..=1.0).contains(&probability), "a probability must be from 0 to 1, not {probability}");
        let (has_mass, last) = (|log: &f64| log.is_finite(), self.pmf.values.len() - 1);
        // Each half is found from its own end, where the sums still have their digits.
        let position = match probability {
            0.0 => self.pmf.log_masses.iter().position(has_mass),
            1.0 => self.pmf.log_masses.iter().rposition(has_mass),
            ..0.5 => Some(self.below[1..].partition_point(|&total| total < probability * (1.0 - ROUNDING))),
            _ => Some(
                last - self.highest[1..]
                    .partition_point(|&total| total <= (1.0 - probability) * (1.0 + ROUNDING)),
            ),
        };
        &self.pmf.values[position.expect("some value has mass")]
    }

    /// Each value with the chance of being at most that.
    pub fn items(&self) -> impl Iterator<Item = (&V, f64)> {
        self.pmf.values.iter().zip(self.below[1..].iter().map(|total| total.min(1.0)))
    }

    /// The masses that it accumulates.
    pub fn pmf(&self) -> &Pmf<V> {
        &self.pmf
    }
}

impl<V: Value> Pmf<V> {
    /// Its cumulative distribution function.
    pub fn cdf(&self) -> Cdf<V> {
        Cdf {
            pmf: self.clone(),
            below: running_totals(self.masses()),
            highest: running_totals(self.masses().rev()),
        }
    }

    /// The distribution of the larger of this and an independent `other`.
    pub fn max_with(&self, other: impl Operand<V>) -> Pmf<V> {
        self.extreme(&other.to_pmf(), Ordering::Greater)
    }

    /// The distribution of the smaller of this and an independent `other`.
    pub fn min_with(&self, other: impl Operand<V>) -> Pmf<V> {
        self.extreme(&other.to_pmf(), Ordering::Less)
    }

    /// The distribution of the largest of `count` independent draws.
    ///
    /// # Panics
    /// If `count` is 0.
    pub fn max_of(&self, count: u64) -> Pmf<V> {
        assert!(count > 0, "no draws have no largest");
        if count == 1 {
            return self.clone();
        }
        let half = self.max_of(count / 2);
        let even = half.max_with(&half);
        if count.is_multiple_of(2) { even } else { even.max_with(self) }
    }

    /// Each value wins when the other variable is no further towards `side`. Only sums of positive
    /// terms are taken, so no mass is lost to a difference of cdfs.
    fn extreme(&self, other: &Pmf<V>, side: Ordering) -> Pmf<V> {
        let mut all: Vec<(usize, &V, f64)> = [self, other]
            .into_iter()
            .enumerate()
            .flat_map(|(own, pmf)| pmf.log_items().map(move |(value, log)| (own, value, log)))
            .collect();
        all.sort_by(|a, b| a.1.partial_cmp(b.1).expect("no value is NaN"));
        if side == Ordering::Less {
            all.reverse();
        }
        let mut passed = [f64::NEG_INFINITY; 2];
        let pairs = all.into_iter().map(|(own, value, log)| {
            passed[own] = log_sum_exp(&[passed[own], log]);
            (value.clone(), log + passed[1 - own])
        });
        Pmf::gathered(pairs.collect(), V::is_same)
    }
}
