//! The xmin whose power law is nearest to the values above it, by the two-sided Kolmogorov-Smirnov
//! distance (Clauset, Shalizi and Newman, 2009).
//!
//! The answer is that of trying every xmin at every value. But one value at which a candidate is further
//! off than the best so far rules it out, and that *witness* mostly rules out its neighbours too.

use std::collections::VecDeque;

use super::power_laws::{BATCH, Calculator};
use super::tally::{Tally, log_ratio};

/// Candidates are tried this much more closely in each pass, so that a good one is known early.
const REFINEMENT: usize = 8;
const GROUP: usize = 4 * BATCH;
const WITNESSES: usize = 4;
/// Rounding may keep computed chances from falling in order by less than this.
const ROUNDING: f64 = 1e-10;

/// The likeliest power law from some xmin up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Candidate {
    /// The first row in its tail.
    pub first: usize,
    pub low: f64,
    pub slope: f64,
}

/// A candidate, and its distance from the values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Measured {
    pub law: Candidate,
    pub distance: f64,
}

/// A row, with a power law's chances of reaching its value and of passing it.
type Probe = (usize, [f64; 2]);

pub(super) struct Search<'a> {
    tally: &'a Tally,
    calculator: &'a mut Calculator,
    /// For each row, the sum of ln(x / its value) over the items from it up.
    log_sums: Vec<f64>,
}

impl<'a> Search<'a> {
    pub(super) fn new(tally: &'a Tally, calculator: &'a mut Calculator) -> Search<'a> {
        let mut log_sums = vec![0.0; tally.len()];
        for row in (1..tally.len()).rev() {
            log_sums[row - 1] =
                log_sums[row] + tally.at_least[row] * log_ratio(tally.values[row], tally.values[row - 1]);
        }
        Search { tally, calculator, log_sums }
    }

    /// The likeliest power law for each (first row, xmin).
    fn fit(&mut self, starts: impl Iterator<Item = (usize, f64)> + Clone) -> Vec<Candidate> {
        let tail = |(first, low): (usize, f64)| {
            let own = self.tally.values[first];
            let lead = if own > low { log_ratio(own, low) } else { 0.0 };
            [low, lead + self.log_sums[first] / self.tally.at_least[first]]
        };
        let slopes = self.calculator.slopes(&starts.clone().map(tail).collect::<Vec<_>>());
        starts.zip(slopes).map(|((first, low), slope)| Candidate { first, low, slope }).collect()
    }

    /// The likeliest power law from `low` up, unless no value is above that.
    pub(super) fn from(&mut self, low: f64) -> Option<Measured> {
        self.tally.values.last().filter(|&&most| most > low)?;
        let law = self.fit([(self.tally.row_of(low), low)].into_iter())[0];
        Some(Measured { law, distance: self.furthest(law, f64::INFINITY).0 })
    }

    /// The nearest power law, and of equals the lowest. There is none for a single value.
    pub(super) fn best(&mut self) -> Option<Measured> {
        let tally = self.tally;
        let (mut best, candidates) = (self.from(*tally.values.first()?)?, tally.len() - 1);
        let mut witnesses = VecDeque::new();
        for stride in (0..=candidates.ilog(REFINEMENT)).rev().map(|power| REFINEMENT.pow(power)) {
            let count = candidates.div_ceil(stride);
            for start in (0..count).step_by(GROUP) {
                let rows = (start..count.min(start + GROUP)).filter(|place| place % REFINEMENT != 0);
                let mut group = self.fit(rows.map(|place| (place * stride, tally.values[place * stride])));
                witnesses.iter().for_each(|&row| self.rule_out(&mut group, row, best.distance));
                while let Some(law) = group.pop() {
                    let (distance, witness) = self.furthest(law, best.distance);
                    if (distance, law.first) < (best.distance, best.law.first) {
                        best = Measured { law, distance };
                    }
                    self.rule_out(&mut group, witness, best.distance);
                    witnesses.truncate(WITNESSES - 1);
                    witnesses.push_front(witness);
                }
            }
        }
        Some(best)
    }

    /// Drops the candidates that are further than `limit` from the data at the `witness` row.
    fn rule_out(&mut self, group: &mut Vec<Candidate>, witness: usize, limit: f64) {
        let row = |law: &Candidate| witness.max(law.first);
        let rows = group.iter().map(|law| [law.low, law.slope, self.tally.values[row(law)]]);
        let mut chances = self.calculator.chances(rows).into_iter();
        group.retain(|law| chances.next().is_some_and(|own| self.gap(law, (row(law), own)) <= limit));
    }

    /// The share of a candidate's tail that is in this row or a later one.
    fn share(&self, law: &Candidate, row: usize) -> f64 {
        self.tally.at_least[row] / self.tally.at_least[law.first]
    }

    /// The distance on either side of the data's step at one value.
    fn gap(&self, law: &Candidate, (row, [reach, pass]): Probe) -> f64 {
        (reach - self.share(law, row)).abs().max((pass - self.share(law, row + 1)).abs())
    }

    fn probe(&mut self, law: Candidate, rows: Vec<usize>) -> Vec<Probe> {
        let points = rows.iter().map(|&row| [law.low, law.slope, self.tally.values[row]]);
        let chances = self.calculator.chances(points);
        rows.into_iter().zip(chances).collect()
    }

    /// The largest gap and its row, or one above `limit` as soon as there is one.
    ///
    /// Both curves only fall, so the ends of a stretch of rows bound the gaps within it, and most
    /// stretches need no closer look.
    fn furthest(&mut self, law: Candidate, limit: f64) -> (f64, usize) {
        let mut probes = self.probe(law, vec![law.first, self.tally.len() - 1]);
        let (mut stretches, mut furthest) = (vec![[probes[0], probes[1]]], (0.0, law.first));
        loop {
            furthest = (probes.iter().map(|&probe| (self.gap(&law, probe), probe.0)))
                .fold(furthest, |most, own| if own.0 > most.0 { own } else { most });
            stretches.retain(|&[(left, [_, most]), (right, [least, _])]| {
                let bound = (most - self.share(&law, right)).max(self.share(&law, left + 1) - least);
                right > left + 1 && bound + ROUNDING > furthest.0
            });
            if stretches.is_empty() || furthest.0 > limit {
                return furthest;
            }
            let parts = (BATCH / stretches.len()).max(2);
            let cuts = |&[(left, _), (right, _)]: &[Probe; 2]| {
                let step = (right - left).div_ceil(parts);
                (left + step..right).step_by(step)
            };
            probes = self.probe(law, stretches.iter().flat_map(cuts).collect());
            let (mut inner, mut finer) = (probes.iter().copied(), Vec::new());
            for stretch in &stretches {
                let mut left = stretch[0];
                for right in inner.by_ref().take(cuts(stretch).len()).chain([stretch[1]]) {
                    finer.push([std::mem::replace(&mut left, right), right]);
                }
            }
            stretches = finer;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::tail::family::Span;
    use crate::tail::power_laws::PowerLaws;

    /// Every candidate at every value.
    fn exhaustive(search: &mut Search<'_>) -> Option<Measured> {
        let tally = search.tally;
        let measure = |first: usize| {
            let law = search.fit([(first, tally.values[first])].into_iter())[0];
            let probes = search.probe(law, (first..tally.len()).collect());
            let distance = probes.into_iter().map(|probe| search.gap(&law, probe)).fold(0.0, f64::max);
            Measured { law, distance }
        };
        (0..tally.len() - 1).map(measure).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 128,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_pruned_search_equals_the_exhaustive_one(
            uniforms in prop::collection::vec(1e-9..1.0f64, 1..700),
            // A power law, bent by these towards a lognormal and shifted to give it a body.
            (slope, bend, shift) in (0.3..4.0f64, prop_oneof![Just(1.0), 0.3..1.0f64], prop_oneof![Just(0.0), 0.0..5.0f64]),
            grain in prop_oneof![Just(1.0), Just(30.0), Just(1e9)],
            (is_discrete, has_xmax) in any::<(bool, bool)>(),
        ) {
            let size = |uniform: &f64| (((-uniform.ln() / slope).powf(bend).exp() + shift) * grain).floor();
            let mut values: Vec<f64> = uniforms.iter().map(size).collect();
            values.sort_by(f64::total_cmp);
            let high = if has_xmax { values[values.len() * 9 / 10] } else { f64::INFINITY };
            let tally = Tally::new(values.iter().filter(|&&value| value <= high).map(|&value| (value, 1.0)));
            let laws = PowerLaws::new(Span { low: values[0], high, is_discrete, is_binned: false });
            let mut calculator = laws.calculator();
            let mut search = Search::new(&tally, &mut calculator);
            prop_assert_eq!(search.best(), exhaustive(&mut search));
        }
    }
}
