//! Integer unknowns, sampled and on a grid, against sums over all their values.

use priorly::distributions::{binomial, poisson};
use priorly::{Data, GridSettings, Infer, Model, OptimizeSettings, Settings, StanProgram, StepKind};

use crate::steps::example;
use crate::{assert_means, model};

/// The log total of some weights, given as logarithms, and the mean of each case's figures under them.
fn exact<const N: usize>(cases: impl Iterator<Item = (f64, [f64; N])>) -> (f64, [f64; N]) {
    let cases: Vec<_> = cases.collect();
    let top = cases.iter().map(|case| case.0).fold(f64::MIN, f64::max);
    let total = |figure: &dyn Fn(&[f64; N]) -> f64| {
        cases.iter().map(|case| (case.0 - top).exp() * figure(&case.1)).sum::<f64>()
    };
    (top + total(&|_| 1.0).ln(), std::array::from_fn(|k| total(&|own| own[k]) / total(&|_| 1.0)))
}

fn ln_factorial(count: f64) -> f64 {
    (2..=count as u32).map(|factor| f64::from(factor).ln()).sum()
}

#[track_caller]
fn assert_both_engines<const N: usize>(
    model: &Model,
    names: [&str; N],
    (log_evidence, means): (f64, [f64; N]),
) {
    let expected: Vec<(&str, f64)> = names.into_iter().zip(means).collect();
    assert_means(&model.sample(&Settings::seeded(1)).unwrap(), &expected);
    let grid = model.grid(&GridSettings { seed: Some(1), ..Default::default() }).unwrap();
    assert!(grid.is_trusted(), "{:?}", grid.failures);
    for (name, mean) in expected {
        let allowed = grid[name].mcse_mean.map_or(1e-5, |error| 4.0 * error);
        assert!((grid[name].mean - mean).abs() < allowed, "{name} is {}, not {mean}", grid[name].mean);
    }
    assert!(
        (grid.log_evidence.as_ref().unwrap() - log_evidence).abs() < 1e-5,
        "{:?}, not {log_evidence}",
        grid.log_evidence
    );
}

#[test]
fn a_change_point_agrees_with_the_exact_sum() {
    let (model, data) = example("change_point");
    let faults: Vec<f64> = data.get("faults").unwrap().cells().filter_map(|cell| cell.number()).collect();
    // Each rate is conjugate: its log marginal likelihood, and its mean.
    let run = |counts: &[f64]| {
        let (total, rate) = (counts.iter().sum::<f64>(), counts.len() as f64 + 0.25);
        let constant = 0.25f64.ln() - counts.iter().map(|&count| ln_factorial(count)).sum::<f64>();
        (constant + ln_factorial(total) - (total + 1.0) * rate.ln(), (total + 1.0) / rate)
    };
    let case = |day: usize| {
        let (early, late) = (run(&faults[..day]), run(&faults[day..]));
        (early.0 + late.0 - 99f64.ln(), [day as f64, early.1, late.1])
    };
    let expected = exact((1..100).map(case));
    assert_both_engines(&model, ["last_early_day", "early", "late"], expected);

    let sliced = "data { int N; array[N] int faults; } parameters { int<lower=1, upper=N - 1> k; vector<lower=0>[2] rate; }
        model { rate ~ exponential(0.25); faults[1:k] ~ poisson(rate[1]); target += poisson_lpmf(tail(faults, N - k) | rate[2]); }";
    let sliced = StanProgram::parse("sliced.stan", sliced).unwrap().bind(&data, 1).unwrap();
    assert_means(
        &sliced.sample(&Settings::seeded(1)).unwrap(),
        &[("k", expected.1[0]), ("rate[2]", expected.1[2])],
    );

    let ranged = model
        .grid(&GridSettings::default().range("early", 2.0, 7.0, 60).range("late", 0.5, 3.5, 60))
        .unwrap();
    assert!((ranged["last_early_day"].mean - expected.1[0]).abs() < 1e-4);
}

#[test]
fn a_mixture_with_labels_agrees_with_the_exact_sum_however_it_is_spelt() {
    let y = [-1.8, -0.9, 0.1, 0.4, 1.1, 2.2, 2.9, 3.3];
    // Given the labels, each mean is conjugate. Their priors are normal(0, 1) and normal(2, 1).
    let case = |labels: u32| {
        let group = |label: u32| {
            let own = (0..8).filter(|n| labels >> n & 1 == label).map(|n| y[n] - 2.0 * f64::from(label));
            let (count, sum, squares) =
                own.fold((0.0, 0.0, 0.0), |all, y: f64| (all.0 + 1.0, all.1 + y, all.2 + y * y));
            let log = count * ([0.4f64, 0.6][label as usize].ln() - 0.5 * std::f64::consts::TAU.ln());
            (log - 0.5 * (squares - sum * sum / (count + 1.0) + (count + 1.0f64).ln()), sum / (count + 1.0))
        };
        let label = |n: u32| f64::from(1 + (labels >> n & 1));
        (
            group(0).0 + group(1).0,
            [group(0).1, 2.0 + group(1).1, label(2), label(4), f64::from(labels.count_ones())],
        )
    };
    let spellings = [
        "z ~ categorical([0.4, 0.6]'); y ~ normal(mu[z], 1);",
        "for (n in 1:8) { z[n] ~ categorical([0.4, 0.6]'); y[n] ~ normal(mu[z[n]], 1); }",
        "z ~ categorical([0.4, 0.6]'); for (n in 1:8) { if (z[n] == 1) y[n] ~ normal(mu[1], 1); else y[n] ~ normal(mu[2], 1); }",
    ];
    for statements in spellings {
        let text = format!(
            "data {{ vector[8] y; }} parameters {{ array[8] int<lower=1, upper=2> z; vector[2] mu; }}
             model {{ mu ~ normal([0, 2], 1); {statements} }} generated quantities {{ int second = sum(z) - 8; }}"
        );
        let model =
            StanProgram::parse("mixture.stan", &text).unwrap().bind(&Data::new().with("y", y), 1).unwrap();
        assert_eq!(model.labelling(0).groups.len(), 1);
        assert_both_engines(&model, ["mu[1]", "mu[2]", "z[3]", "z[5]", "second"], exact((0..256).map(case)));
    }
}

#[test]
fn labels_that_share_terms_are_drawn_apart() {
    let spins = |term: &str| {
        model(&format!(
            "parameters {{ array[20] int<lower=0, upper=1> z; }} model {{ {term} }} generated quantities {{ int same = z[7] == z[8]; int total = sum(z); }}"
        ))
    };
    let chain = spins("for (n in 2:20) target += z[n] == z[n - 1];");
    assert_eq!(chain.labelling(0).groups.len(), 2);
    assert_means(&chain.sample(&Settings::seeded(1)).unwrap(), &[("same", 1.0 / (1.0 + (-1f64).exp()))]);

    let crowd = spins("target += -0.1 * square(sum(z));");
    assert_eq!(crowd.labelling(0).groups.len(), 20);
    let case =
        |total: f64| (-ln_factorial(total) - ln_factorial(20.0 - total) - 0.1 * total * total, [total]);
    assert_means(
        &crowd.sample(&Settings::seeded(1)).unwrap(),
        &[("total", exact((0..=20).map(f64::from).map(case)).1[0])],
    );
}

#[test]
fn labels_start_where_they_are_possible() {
    // Wherever the bird was seen, it must be present. A random start would almost never have that.
    let text = "data { array[200] int seen; } parameters { array[200] int<lower=0, upper=1> z; real<lower=0, upper=1> psi; }
        model { z ~ bernoulli(psi); for (n in 1:200) seen[n] ~ bernoulli(z[n] * 0.8); }";
    let seen: Vec<f64> = (0..200).map(|n| f64::from(n < 80)).collect();
    let model =
        StanProgram::parse("birds.stan", text).unwrap().bind(&Data::new().with("seen", seen), 1).unwrap();
    let case = |psi: f64| (80.0 * psi.ln() + 120.0 * (1.0 - 0.8 * psi).ln(), [psi]);
    let psi = exact((1..2000).map(|step| case(f64::from(step) / 2000.0))).1[0];
    let fit = model.sample(&Settings::seeded(1)).unwrap();
    assert_means(&fit, &[("psi", psi)]);
    assert_eq!((fit.summary["z[1]"].mean, fit.summary["z[1]"].sd), (1.0, 0.0));
}

#[test]
fn bounds_may_depend_on_other_integers_and_ranges_may_be_wide() {
    let nested = model("parameters { int<lower=1, upper=4> a; int<lower=a, upper=4> b; } model { }");
    assert_both_engines(&nested, ["a", "b"], (0.0, [2.0, 3.0]));

    // Of a Poisson number, a quarter are seen, so the rest are Poisson too.
    let mut model = Model::new();
    let all = model.param("all", poisson(4000.0).truncated(0.0, 1e5)).unwrap();
    model.observe("seen", binomial(all, 0.25), 950).unwrap();
    for settings in [Settings::seeded(1), Settings::seeded(1).step(["all"], StepKind::Metropolis)] {
        assert_means(&model.sample(&settings).unwrap(), &[("all", 3950.0)]);
    }
    assert!(
        model
            .grid(&GridSettings::default())
            .unwrap_err()
            .to_string()
            .contains("more than 20000 combinations")
    );
    assert!(
        model.optimize(&OptimizeSettings::default()).unwrap_err().to_string().contains("`all` is an integer")
    );
    assert!(
        model
            .grid(&GridSettings::default().range("all", 0.0, 9.0, 10))
            .unwrap_err()
            .to_string()
            .contains("takes no range")
    );
}
