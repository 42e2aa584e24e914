//! Random counts.

use priorly_graph::Rng;
use rand::RngExt;
use rand_distr::Binomial;

pub(super) fn binomial(trials: f64, chance: f64, rng: &mut Rng) -> f64 {
    Binomial::new(trials as u64, chance.min(1.0)).map_or(0.0, |binomial| rng.sample(binomial) as f64)
}

/// Deals `items` at random among rows, whose weights are the steps down from each of `at_least` to the next.
pub(super) fn deal(mut items: f64, at_least: &[f64], rng: &mut Rng) -> Vec<f64> {
    let floor = at_least[at_least.len() - 1];
    let counts = at_least.windows(2).map(|pair| {
        let count =
            if items > 0.0 { binomial(items, (pair[0] - pair[1]) / (pair[0] - floor), rng) } else { 0.0 };
        items -= count;
        count
    });
    counts.collect()
}

/// [`deal`] where the weights are counts, which is faster item by item if they are small.
pub(super) fn resample(items: f64, at_least: &[f64], rng: &mut Rng) -> Vec<f64> {
    let floor = at_least[at_least.len() - 1];
    let originals = (at_least[0] - floor) as usize;
    if originals == 0 || originals > 8 * at_least.len() {
        return deal(items, at_least, rng);
    }
    let mut copies = vec![0u32; originals];
    (0..items as usize).for_each(|_| copies[rng.random_range(0..originals)] += 1);
    let count =
        |pair: &[f64]| copies[(pair[1] - floor) as usize..(pair[0] - floor) as usize].iter().sum::<u32>();
    at_least.windows(2).map(|pair| f64::from(count(pair))).collect()
}
