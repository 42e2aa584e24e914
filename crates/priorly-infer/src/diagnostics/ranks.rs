//! Replaces draws by the normal scores of their ranks, with ties given their mean rank.

use priorly_math::normal;
use rayon::prelude::*;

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
        let (mut scores, mut rank) = (vec![0.0; ordered.len()], 0);
        for ties in ordered.chunk_by(|a, b| a.0 == b.0) {
            let score = self.0[2 * rank + ties.len() - 1];
            ties.iter().for_each(|&(_, position)| scores[position as usize] = score);
            rank += ties.len();
        }
        scores
    }
}

/// The values in rising order, each with its position. None is NaN.
pub(super) fn ordered(values: &[f64]) -> Vec<(f64, u32)> {
    // Plain integers sort fastest, so a position takes the place of each value's last bits.
    let mask = values.len().next_power_of_two() as u64 - 1;
    let sortable = |value: f64| value.to_bits() ^ ((value.to_bits() as i64 >> 63) as u64 | 1 << 63);
    let mut keys: Vec<u64> = values
        .iter()
        .enumerate()
        .map(|(position, &value)| sortable(value) & !mask | position as u64)
        .collect();
    keys.sort_unstable();
    let mut pairs: Vec<(f64, u32)> =
        keys.into_iter().map(|key| (values[(key & mask) as usize], (key & mask) as u32)).collect();
    if !pairs.is_sorted_by(|a, b| a.0 <= b.0) {
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    }
    pairs
}

/// The distances of ordered values from `centre`, in rising order, by merging the two sides.
pub(super) fn folded(ordered: &[(f64, u32)], centre: f64) -> Vec<(f64, u32)> {
    let (mut low, mut high) = (0, ordered.len() - 1);
    let mut distances = vec![(0.0, 0); ordered.len()];
    for slot in distances.iter_mut().rev() {
        let (left, right) = ((ordered[low].0 - centre).abs(), (ordered[high].0 - centre).abs());
        let takes_left = left >= right;
        *slot = (left.max(right), ordered[if takes_left { low } else { high }].1);
        low += usize::from(takes_left);
        high = high.wrapping_sub(usize::from(!takes_left));
    }
    distances
}
