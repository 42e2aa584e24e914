//! Calibration, on data whose truth is known.

use priorly::Rng;
use priorly::tail::{Answer, Conclusion, Family, Question, Sizes};
use rand::{RngExt, SeedableRng};
use rand_distr::{Binomial, LogNormal, Pareto, Zeta};

use crate::power_law_from;

const ALPHA: f64 = 2.3;
const RUNS: u64 = 150;

fn values(count: usize, rng: &mut Rng, distribution: impl rand_distr::Distribution<f64>) -> Vec<f64> {
    (0..count).map(|_| rng.sample(&distribution)).collect()
}

fn continuous(rng: &mut Rng) -> Sizes {
    Sizes::from_values(values(300, rng, Pareto::new(1.0, ALPHA - 1.0).unwrap())).unwrap()
}

/// So many items in bins that double from 1, given the chance of reaching each edge.
fn table(items: u64, bins: i32, reach: impl Fn(f64) -> f64, rng: &mut Rng) -> Sizes {
    let rows = (0..bins).map(|power| 2f64.powi(power)).scan((items, 1.0), |(left, chance), edge| {
        *left = rng.sample(Binomial::new(*left, reach(edge) / *chance).unwrap());
        *chance = reach(edge);
        Some((edge, *left as f64))
    });
    Sizes::from_at_least(rows).unwrap()
}

fn answers(question: Question, simulate: impl Fn(&mut Rng) -> Sizes) -> Vec<Answer> {
    let answer = |seed: u64| {
        let question = Question { seed: Some(seed), bootstrap: 39, threads: Some(1), ..question.clone() };
        question.answer(&simulate(&mut Rng::seed_from_u64(seed))).unwrap()
    };
    (0..RUNS).map(answer).collect()
}

/// The share of 90% intervals that hold α must be within three standard errors of `least` to `most`.
#[track_caller]
fn assert_coverage(intervals: impl Iterator<Item = [f64; 2]>, least: f64, most: f64) {
    let share = intervals.filter(|&[low, high]| (low..=high).contains(&ALPHA)).count() as f64 / RUNS as f64;
    let slack = 3.0 * (0.09 / RUNS as f64).sqrt();
    assert!((least - slack..most + slack).contains(&share), "the intervals cover {share}");
}

/// Kolmogorov's test at the 1% level.
#[track_caller]
fn assert_uniform_p_values(answers: &[Answer]) {
    let mut all: Vec<f64> = answers.iter().map(|own| own.tail[Family::PowerLaw].p_value.unwrap()).collect();
    all.sort_by(f64::total_cmp);
    let gaps = (0..).zip(&all).map(|(rank, own)| (own - (f64::from(rank) + 0.5) / RUNS as f64).abs());
    let distance = gaps.fold(0.0, f64::max);
    assert!(distance < 1.63 / (RUNS as f64).sqrt(), "the p-values are {distance} from uniform");
}

#[track_caller]
fn assert_calibrated(question: Question, simulate: impl Fn(&mut Rng) -> Sizes) {
    let answers = answers(question, simulate);
    let alphas = answers.iter().map(|own| own.tail[Family::PowerLaw]["alpha"]);
    assert_coverage(alphas.map(|alpha| [alpha.q5, alpha.q95]), 0.9, 0.9);
    assert_uniform_p_values(&answers);
}

#[test]
fn continuous_values_are_calibrated_at_the_true_xmin() {
    assert_calibrated(power_law_from(1.0), continuous);
}

#[test]
fn whole_numbers_are_calibrated_between_given_limits() {
    let zeta = |rng: &mut Rng| Sizes::from_values(values(1500, rng, Zeta::new(ALPHA).unwrap())).unwrap();
    assert_calibrated(power_law_from(2.0), zeta);
    assert_calibrated(Question { xmax: Some(12.0), ..power_law_from(1.0) }, zeta);
}

#[test]
fn sparse_bins_are_calibrated_at_the_true_xmin() {
    assert_calibrated(power_law_from(1.0), |rng| table(200, 14, |edge| edge.powf(1.0 - ALPHA), rng));
}

#[test]
fn choosing_xmin_is_allowed_for() {
    let answers = answers(power_law_from(None), continuous);
    // The values below xmin are resampled, not drawn afresh, which makes these p-values a little high.
    let share_below = |limit: f64| {
        answers.iter().filter(|own| own.tail[Family::PowerLaw].p_value <= Some(limit)).count() as f64
            / RUNS as f64
    };
    assert!((0.02..0.17).contains(&share_below(0.1)) && (0.27..0.62).contains(&share_below(0.5)));
    assert_coverage(answers.iter().map(|own| own.alpha_with_xmin.unwrap()), 0.9, 1.0);
}

#[test]
fn lognormal_tables_the_size_of_githubs_get_no_power_law_verdict() {
    let reach = |edge: f64| {
        let log = priorly::distributions::lognormal(-1.5, 2.6).log_tail(priorly::Tail::Upper, &edge.into());
        log.unwrap().get(0).number().unwrap().exp()
    };
    for seed in 0..4 {
        let families = vec![Family::PowerLaw, Family::Lognormal];
        let question = Question { families, bootstrap: 200, ..power_law_from(None) };
        let answer = question.answer(&table(2_738_541, 16, reach, &mut Rng::seed_from_u64(seed))).unwrap();
        assert_eq!(answer.conclusion, Conclusion::Rival(Family::Lognormal), "{}", answer.verdict);
    }
}

#[test]
fn raw_values_get_the_verdict_of_the_family_that_made_them() {
    let mut rng = Rng::seed_from_u64(1);
    let question = Question { families: Vec::new(), bootstrap: 200, ..power_law_from(None) };
    let answer = |question: &Question, values: Vec<f64>| {
        question.answer(&Sizes::from_values(values).unwrap()).unwrap()
    };

    let lognormal = answer(&question, values(3000, &mut rng, LogNormal::new(1.0, 1.5).unwrap()));
    assert_eq!(lognormal.conclusion, Conclusion::Rival(Family::Lognormal), "{}", lognormal.verdict);
    let power_law = answer(&question, values(3000, &mut rng, Pareto::new(1.0, 1.5).unwrap()));
    assert_eq!(power_law.conclusion, Conclusion::PowerLaw, "{}", power_law.verdict);
    let two_humps = (0..500).map(|rank| 1.0 + f64::from(rank % 2 * 20) + rng.random::<f64>()).collect();
    let neither = answer(&Question { bootstrap: 200, ..power_law_from(1.0) }, two_humps);
    assert!(neither.conclusion == Conclusion::NoPowerLaw && neither.verdict.contains("no power law"));
}

/// A table drawn from a lognormal, which by chance fails its test from every edge below the power law's.
#[test]
fn one_unlucky_bin_does_not_make_a_power_law() {
    let counts =
        [233390, 181014, 127277, 83113, 49914, 27574, 14241, 6643, 2732, 1188, 374, 164, 47, 15, 5, 1];
    let sizes = Sizes::from_bins((0..).map(|power| 2f64.powi(power)).zip(counts.map(f64::from))).unwrap();
    let question = Question { families: vec![Family::PowerLaw, Family::Lognormal], ..power_law_from(None) };
    let answer = question.answer(&sizes).unwrap();
    assert!(answer.tail[Family::PowerLaw].fits());
    assert!(answer.verdict.starts_with("A lognormal nearly fits from 1 up"), "{}", answer.verdict);
}
