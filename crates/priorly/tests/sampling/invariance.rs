//! Simulation-based calibration (Talts and others, 2018) of each step, alone and composed.
//!
//! Raising the density to a power raises every acceptance ratio, slice level and Gibbs weight to that
//! power, so that is how each step is broken to show that the test can fail.

use priorly::{Data, Failure, Infer, Rng, Settings, StanProgram, State, Step, StepKind};
use rand::{RngExt, SeedableRng};
use rand_distr::{Gamma, StandardNormal};

const FITS: u64 = 300;
const KEPT: usize = 7;
const THINNING: usize = 40;

/// The unknowns that a case doesn't name are data. Neighbouring labels share a term.
fn program(unknowns: &[&str]) -> StanProgram {
    let declarations = [
        ("a", "real a;"),
        ("s", "real<lower=0> s;"),
        ("k", "int<lower=1, upper=12> k;"),
        ("z", "array[6] int<lower=0, upper=1> z;"),
    ];
    let block = |is_unknown| {
        declarations
            .iter()
            .filter(|own| unknowns.contains(&own.0) == is_unknown)
            .map(|own| own.1)
            .collect::<String>()
    };
    let text = format!(
        "data {{ real power; vector[6] y; {} }} parameters {{ {} }} model {{
            target += power * (normal_lpdf(a | 0, 1) + gamma_lpdf(s | 4, 4));
            for (n in 2:6) target += power * bernoulli_lpmf(z[n] | z[n - 1] ? 0.8 : 0.3);
            for (n in 1:6) target += power * normal_lpdf(y[n] | a + 0.3 * k + 1.5 * z[n], s);
        }}",
        block(false),
        block(true)
    );
    StanProgram::parse("calibration.stan", &text).unwrap()
}

/// The largest z-score, over the unknowns, of the mean and the spread of the true value's rank.
fn worst_score(unknowns: &[&str], steps: &[(&[&str], StepKind)], power: f64) -> f64 {
    let (program, mut sums) = (program(unknowns), vec![[0.0; 2]; unknowns.len()]);
    for seed in 0..FITS {
        let mut rng = Rng::seed_from_u64(seed);
        let (a, s): (f64, f64) = (rng.sample(StandardNormal), rng.sample(Gamma::new(4.0, 0.25).unwrap()));
        let (k, mut z) = (f64::from(rng.random_range(1..=12)), vec![f64::from(rng.random::<bool>())]);
        for n in 1..6 {
            z.push(f64::from(rng.random_bool(if z[n - 1] == 1.0 { 0.8 } else { 0.3 })));
        }
        let y: Vec<f64> =
            z.iter().map(|z| a + 0.3 * k + 1.5 * z + s * rng.sample::<f64, _>(StandardNormal)).collect();
        let data = Data::new()
            .with("power", power)
            .with("y", y.clone())
            .with("a", a)
            .with("s", s)
            .with("k", k)
            .with("z", z.clone());

        let mut settings = Settings {
            chains: 1,
            draws: Some(KEPT * THINNING),
            threads: Some(1),
            ..Settings::seeded(seed + FITS)
        };
        for (names, kind) in steps {
            settings = settings.step(names.iter().copied(), kind.clone());
        }
        let draws = program.bind(&data, 0).unwrap().sample(&settings).unwrap().draws;
        // The labels are ranked by their misfit, which shows any error in their weights (Modrák and others, 2023).
        let of = |name: &str, truth: f64| {
            [draws.get(name).unwrap_or(vec![truth; draws.len()]), vec![truth]].concat()
        };
        let (a, k, z): (_, _, Vec<_>) =
            (of("a", a), of("k", k), (0..6).map(|n| of(&format!("z[{}]", n + 1), z[n])).collect());
        let misfit =
            |at: usize| (0..6).map(|n| (y[n] - a[at] - 0.3 * k[at] - 1.5 * z[n][at]).powi(2)).sum::<f64>();
        for (name, sums) in unknowns.iter().zip(&mut sums) {
            let (truth, values): (f64, Vec<f64>) = match *name {
                "z" => (misfit(draws.len()), (0..draws.len()).map(misfit).collect()),
                _ => (data.get(name).unwrap().get(0).number().unwrap(), draws.get(name).unwrap()),
            };
            let count = |test: fn(&f64, &f64) -> bool| {
                values.iter().step_by(THINNING).filter(|own| test(own, &truth)).count() as f64
            };
            let share =
                (count(f64::lt) + (count(f64::eq) + 1.0) * rng.random::<f64>()) / (KEPT + 1) as f64 - 0.5;
            sums[0] += share * 12f64.sqrt();
            sums[1] += (share * share - 1.0 / 12.0) * 180f64.sqrt();
        }
    }
    sums.as_flattened().iter().map(|sum| sum.abs() / (FITS as f64).sqrt()).fold(0.0, f64::max)
}

#[track_caller]
fn assert_invariant(unknowns: &[&str], steps: &[(&[&str], StepKind)]) {
    let [right, broken] = [1.0, 0.35].map(|power| worst_score(unknowns, steps, power));
    assert!(right < 3.7 && broken > 3.7, "{steps:?} scores {right}, and {broken} when broken");
}

#[test]
fn each_step_alone_is_calibrated() {
    for kind in [StepKind::Nuts, StepKind::Metropolis, StepKind::Slice] {
        assert_invariant(&["a", "s"], &[(&["a", "s"], kind)]);
    }
    for kind in [StepKind::Gibbs, StepKind::Metropolis, StepKind::Slice] {
        assert_invariant(&["k"], &[(&["k"], kind)]);
    }
    assert_invariant(&["z"], &[]);
}

/// Multiplies `s`, which is not symmetric.
#[derive(Clone)]
struct Stretch {
    has_correction: bool,
}

impl Step for Stretch {
    fn step(&mut self, state: &mut State<'_>, rng: &mut Rng) -> Result<(), Failure> {
        let log_factor = rng.random_range(-1.0..1.0f64);
        let stretched = state.get("s")?[0] * log_factor.exp();
        state
            .propose([("s", [stretched])], if self.has_correction { log_factor } else { -log_factor }, rng)
            .map(drop)
    }
}

#[test]
fn composed_steps_are_calibrated() {
    let all = ["a", "s", "k", "z"];
    assert_invariant(&all, &[]);
    assert_invariant(&all, &[(&["a", "k"], StepKind::Metropolis), (&["s"], StepKind::Slice)]);
    assert_invariant(
        &all,
        &[(&["s"], StepKind::own(Stretch { has_correction: true })), (&["k"], StepKind::Slice)],
    );
}

#[test]
fn a_users_step_is_calibrated_only_with_the_right_ratio() {
    let score =
        |has_correction| worst_score(&["s"], &[(&["s"], StepKind::own(Stretch { has_correction }))], 1.0);
    assert!(score(true) < 3.7 && score(false) > 3.7);
}
