//! The battery that every family must pass. Each has one row in `tools/references.py`, which writes
//! `distributions.json`.

use priorly_graph::Evaluator;
use priorly_model::distributions::{NAMES, beta, by_name, poisson};
use priorly_model::{Distribution, Domain, Expr, Model, Rng, Tail, Tensor, Univariate};
use rand::{RngExt, SeedableRng};
use serde_json::Value;

const DRAWS: usize = 40_000;

fn tensor(value: &Value) -> Tensor {
    let Value::Array(items) = value else { return Tensor::scalar(value.as_f64().unwrap()) };
    let items: Vec<Tensor> = items.iter().map(tensor).collect();
    Tensor::concat([&[items.len()], items[0].shape()].concat(), &items).unwrap()
}

fn numbers(tensor: &Tensor) -> Vec<f64> {
    tensor.flat().unwrap().known().unwrap().into_owned()
}

struct Case {
    distribution: Distribution,
    variates: Vec<Tensor>,
    log_densities: Vec<f64>,
}

fn cases() -> Vec<Case> {
    let table: Value = serde_json::from_str(include_str!("distributions.json")).unwrap();
    let case = |name: &&str| {
        let list = |key: &str| {
            table[name][key].as_array().unwrap_or_else(|| panic!("{name} has no row")).iter().map(tensor)
        };
        let log_densities = list("log_densities").flat_map(|value| numbers(&value)).collect();
        Case {
            distribution: by_name(name).unwrap().of(list("args")),
            variates: list("variates").collect(),
            log_densities,
        }
    };
    NAMES.iter().map(case).collect()
}

/// Every draw of the model's outputs, for seeds 0, 1, 2 and so on, at these points.
fn outputs(model: &Model, points: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let outputs = model.outputs();
    let mut evaluator = Evaluator::new(outputs.program().clone(), 1);
    let draw = |(seed, point): (usize, &Vec<f64>)| {
        let mut draw = vec![0.0; outputs.columns().len()];
        *evaluator.rng(0) = Rng::seed_from_u64(seed as u64);
        evaluator.set_point(0, point);
        evaluator.run().unwrap();
        outputs.read(&evaluator, 0, &mut draw);
        draw
    };
    points.iter().enumerate().map(draw).collect()
}

fn draws(distribution: &Distribution) -> Vec<Vec<f64>> {
    let mut model = Model::new();
    model.forecast("x", distribution.clone()).unwrap();
    outputs(&model, &vec![Vec::new(); DRAWS])
}

/// Every point of a lattice with `values` along each of `dimensions`.
fn lattice(values: &[f64], dimensions: usize) -> Vec<Vec<f64>> {
    let extend = |points: Vec<Vec<f64>>, _| {
        points.iter().flat_map(|point| values.iter().map(|&x| [point.as_slice(), &[x]].concat())).collect()
    };
    (0..dimensions).fold(vec![Vec::new()], extend)
}

/// Values of the variate, each with its share of the probability. A continuous family is integrated
/// over the unconstrained scale, which tests its domain's transform too.
fn masses(distribution: &Distribution, shape: &[usize]) -> Vec<(Vec<f64>, f64)> {
    if let Domain::Interval { low, is_whole: true, .. } = &distribution.support() {
        let values: Vec<f64> = (0..if shape.is_empty() { 400 } else { 10 })
            .map(|k| numbers(&low.value)[0] + f64::from(k))
            .collect();
        let mass =
            |point: &[f64]| numbers(&distribution.log_density(&Tensor::new(shape, point)).unwrap())[0].exp();
        return lattice(&values, shape.iter().product())
            .into_iter()
            .map(|point| (mass(&point), point))
            .map(|(mass, point)| (point, mass))
            .collect();
    }
    let mut model = Model::new();
    model.param("x", distribution.clone()).unwrap();
    // The midpoint rule in t, where the unconstrained number is sinh t.
    let (count, reach) = [(60_000, 18.0), (400, 3.5), (60, 2.4)][model.dimension() - 1];
    let step = 2.0 * reach / f64::from(count);
    let points = lattice(
        &(0..count).map(|i| ((f64::from(i) + 0.5) * step - reach).sinh()).collect::<Vec<_>>(),
        model.dimension(),
    );
    let mut evaluator = model.density().evaluator(1);
    let mut mass = |point: &Vec<f64>| {
        evaluator.set_point(0, point);
        evaluator.run().unwrap();
        evaluator.read(0, &mut point.clone()).log_density.exp()
            * point.iter().map(|x| step * x.hypot(1.0)).product::<f64>()
    };
    outputs(&model, &points)
        .into_iter()
        .zip(points.iter().map(&mut mass))
        .filter(|pair| pair.1 > 0.0)
        .collect()
}

fn assert_normalises_and_draws_follow(distribution: &Distribution, shape: &[usize]) {
    let (name, masses, draws) =
        (distribution.family().name(), masses(distribution, shape), draws(distribution));
    let total: f64 = masses.iter().map(|pair| pair.1).sum();
    assert!((total - 1.0).abs() < 1e-6, "{name} sums to {total}");

    // Bounded functions of every element and pair of elements, so that heavy tails are no trouble.
    let size = draws[0].len();
    for (i, j, frequency) in (0..size)
        .flat_map(|i| (i..size).flat_map(move |j| [0.3, 1.0, 2.5].map(|frequency| (i, j, frequency))))
    {
        for phase in [0.0, 1.5] {
            let probe = |x: &[f64]| (frequency * (x[i] + 0.5 * x[j]) + phase).sin();
            let expected: f64 = masses.iter().map(|(x, mass)| mass * probe(x)).sum();
            let spread =
                masses.iter().map(|(x, mass)| mass * (probe(x) - expected).powi(2)).sum::<f64>().sqrt();
            let seen = draws.iter().map(|x| probe(x)).sum::<f64>() / DRAWS as f64;
            assert!(
                (seen - expected).abs() <= 4.5 * spread / (DRAWS as f64).sqrt() + 1e-5,
                "{name}'s draws give {seen}, not {expected}"
            );
        }
    }

    if distribution.family().has_tails() {
        for draw in &draws[..10] {
            let below: f64 = masses.iter().filter(|pair| pair.0[0] <= draw[0]).map(|pair| pair.1).sum();
            let [lower, upper] = [Tail::Lower, Tail::Upper]
                .map(|tail| numbers(&distribution.log_tail(tail, &draw[0].into()).unwrap())[0].exp());
            assert!(
                (lower - below).abs() < 1e-3 && (lower + upper - 1.0).abs() < 1e-14,
                "{name}'s tails at {draw:?} are {lower} and {upper}"
            );
        }
    }
}

#[test]
fn every_family_matches_mpmath() {
    for Case { distribution, variates, log_densities } in cases() {
        for (variate, expected) in variates.iter().zip(log_densities) {
            let value = numbers(&distribution.log_density(variate).unwrap())[0];
            assert!(
                (value - expected).abs() <= 1e-12 * expected.abs(),
                "{} gives {value}, not {expected}",
                distribution.family().name()
            );
        }
    }
}

#[test]
fn every_family_normalises_and_its_draws_follow_its_density() {
    cases().iter().for_each(|Case { distribution, variates, .. }| {
        // An angle's density repeats, so only its own turn sums to 1.
        let turn = |side: f64| distribution.args()[0].map(|mu| mu + side * std::f64::consts::PI);
        let mut own = distribution.clone();
        if distribution.family().name() == "von_mises" {
            own = own.censored(turn(-1.0), turn(1.0));
        }
        assert_normalises_and_draws_follow(&own, variates[0].shape());
    });
}

fn triangle(generator: fn(f64) -> f64) -> Distribution {
    Univariate::new("triangle", Domain::non_negative(), [("top", Domain::positive())], |y, [top]| {
        (2.0 * y / top.square()).ln()
    })
    .bounds(|[top]| [0.into(), top.clone()])
    .generator(move |rng, [top]| Some(top * generator(rng.random())))
    .build()
    .of([3.0])
}

#[test]
fn a_family_from_outside_the_crate_passes_the_same_battery() {
    assert_normalises_and_draws_follow(&triangle(f64::sqrt), &[]);
}

#[test]
#[should_panic(expected = "triangle's draws give")]
fn the_battery_notices_a_generator_that_is_slightly_wrong() {
    assert_normalises_and_draws_follow(&triangle(|u| u.powf(0.53)), &[]);
}

#[test]
fn generators_hold_at_extreme_arguments() {
    let shares: Vec<f64> = draws(&beta(1e-8, 1e-8)).concat();
    assert!(shares.iter().all(|share| (0.0..=1.0).contains(share)));
    assert!((Expr::from(shares).sum().number().unwrap() / DRAWS as f64 - 0.5).abs() < 0.01);
    let counts = draws(&poisson(1e10)).concat();
    let variance = counts.iter().map(|count| (count - 1e10).powi(2)).sum::<f64>() / DRAWS as f64;
    assert!((variance / 1e10 - 1.0).abs() < 0.04, "{variance}");
}
