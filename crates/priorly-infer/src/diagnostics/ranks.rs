//! Replaces draws by the normal scores of their ranks, with ties given their mean rank.

use std::hint::select_unpredictable;

use priorly_graph::Range;
use priorly_math::normal;
use rayon::prelude::*;

const DIGIT_BITS: usize = 11;

/// The normal score of every whole and half rank, for the draws of split chains.
pub(super) struct Scores(Vec<f64>);

impl Scores {
    pub(super) fn new(chains: usize, draws: usize) -> Scores {
        let count = chains * (draws - draws % 2);
        // Blom's offset of 3/8. Entry k is for the rank k / 2 + 1.
        let score = |k: usize| normal::quantile((k as f64 / 2.0 + 0.625) / (count as f64 + 0.25));
        let mut scores: Vec<f64> = (0..count).into_par_iter().with_min_len(512).map(score).collect();
        scores.extend_from_within(..count.saturating_sub(1));
        scores[count..].reverse();
        scores[count..].iter_mut().for_each(|score| *score = -*score);
        Scores(scores)
    }

    /// The score of each draw, given the draws in rising order with their positions.
    pub(super) fn of(&self, ordered: &[(f64, u32)]) -> Vec<f64> {
        // Ties come at random, so their ends are found without branching.
        let (mut firsts, mut first) = (vec![0; ordered.len()], 0);
        for (rank, (own, pair)) in (1..).zip(firsts[1..].iter_mut().zip(ordered.windows(2))) {
            first = select_unpredictable(pair[0].0 == pair[1].0, first, rank);
            *own = first;
        }
        let (mut scores, mut last, mut above) = (vec![0.0; ordered.len()], 0, u32::MAX);
        for (rank, (&(_, position), &first)) in ordered.iter().zip(&firsts).enumerate().rev() {
            (last, above) = (select_unpredictable(first == above, last, rank), first);
            scores[position as usize] = self.0[first as usize + last];
        }
        scores
    }
}

/// The values in rising order, each with its position. None is NaN.
///
/// A radix sort on where each lies in their range is three times as fast as comparing, and leaves few out of order.
pub(super) fn ordered(values: &[f64]) -> Vec<(f64, u32)> {
    let Range { low: least, high: most } = Range::spanning(values);
    let scale = ((1 << (2 * DIGIT_BITS)) - 1) as f64 / (most - least);
    // Adding 2^52 leaves a whole number in the low bits. If the range is not finite, all keys are equal.
    let key = |value: f64| match scale.is_normal() {
        true => ((value - least) * scale + (1u64 << 52) as f64).to_bits() as u32,
        false => 0,
    };
    let digit = |key: u32, place: usize| (key >> (place * DIGIT_BITS)) as usize % (1 << DIGIT_BITS);
    let (keys, mut starts) =
        (values.iter().map(|&own| key(own)).collect::<Vec<_>>(), [[0u32; 2]; 1 << DIGIT_BITS]);
    for &key in &keys {
        (0..2).for_each(|place| starts[digit(key, place)][place] += 1);
    }
    starts.iter_mut().fold([0, 0], |before, own| {
        let counts = std::mem::replace(own, before);
        [before[0] + counts[0], before[1] + counts[1]]
    });
    let mut next = |key: u32, place: usize| {
        let start = &mut starts[digit(key, place)][place];
        std::mem::replace(start, *start + 1) as usize
    };
    let (mut halfway, mut pairs) = (vec![0; values.len()], vec![(0.0, 0); values.len()]);
    (0..).zip(&keys).for_each(|(position, &key)| halfway[next(key, 0)] = position);
    for position in halfway {
        pairs[next(keys[position as usize], 1)] = (values[position as usize], position);
    }

    let mut done = 0;
    while let Some(fault) = pairs[done..].windows(2).position(|pair| pair[0].0 > pair[1].0) {
        let (at, shared) = (done + fault, key(pairs[done + fault].0));
        let is_shared = |own: &&(f64, u32)| key(own.0) == shared;
        let first = at - pairs[..at].iter().rev().take_while(is_shared).count();
        done = at + pairs[at..].iter().take_while(is_shared).count();
        pairs[first..done].sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::ordered;

    #[test]
    fn values_of_any_range_are_put_in_order() {
        let spread = (0..3000).map(|own| f64::from(own * own % 701).tan());
        for ends in [[0.0, -0.0], [1e300, 1e9], [f64::MIN, f64::MAX], [f64::INFINITY, f64::NEG_INFINITY]] {
            for unit in [1.0, 1e-320, 0.0] {
                let values: Vec<f64> = spread.clone().map(|own| own * unit).chain(ends).collect();
                let mut pairs = ordered(&values);
                assert!(pairs.is_sorted_by(|a, b| a.0 <= b.0), "{ends:?} and {unit}");
                pairs.sort_by_key(|pair| pair.1);
                assert!(pairs.into_iter().eq(values.into_iter().zip(0..)), "{ends:?} and {unit}");
            }
        }
    }
}
