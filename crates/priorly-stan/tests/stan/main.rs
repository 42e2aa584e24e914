//! Stan text in, and numbers or messages out.

mod constraints;
mod course;
mod empty;
mod errors;
mod language;
mod library;
mod loops;
mod matrices;
mod numbers;
mod solvers;
mod special;
mod tuples;

use priorly_model::{Model, Result};
use priorly_stan::{Data, StanProgram};

fn bind(text: &str, data: &Data) -> Result<Model> {
    StanProgram::parse("test.stan", text)?.bind(data, 1)
}

fn model(text: &str) -> Model {
    bind(text, &Data::new()).unwrap()
}

/// The value and the derivative of `statements`, which may use the unknown `x`.
fn at(statements: &str, x: f64) -> (f64, f64) {
    let (value, gradient) =
        model(&format!("parameters {{ real x; }} model {{ {statements} }}")).density().at(&[x]).unwrap();
    (value, gradient[0])
}

/// Every output of a model at an unconstrained point.
fn outputs(model: &Model, point: &[f64]) -> Vec<f64> {
    draws(model, point, 1).remove(0)
}

fn some_point(model: &Model) -> Vec<f64> {
    (0..model.dimension()).map(|i| 0.8 * (1.0 + 2.3 * i as f64).sin()).collect()
}

#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64, context: &str) {
    let is_close = |(a, b): (&f64, &f64)| a == b || (a - b).abs() <= tolerance * (b.abs() + 1e-3);
    assert!(
        actual.len() == expected.len() && actual.iter().zip(expected).all(is_close),
        "{context}: {actual:?} is not {expected:?}"
    );
}

/// Checks a model's gradient against central differences of its density.
#[track_caller]
fn assert_gradient(model: &Model, context: &str) {
    let (density, point) = (model.density(), some_point(model));
    let slope = |own: usize| {
        let at = |step: f64| {
            let mut moved = point.clone();
            moved[own] += step;
            density.at(&moved).unwrap().0
        };
        (at(1e-5) - at(-1e-5)) / 2e-5
    };
    let differences: Vec<f64> = (0..point.len()).map(slope).collect();
    assert!(differences.iter().any(|own| own.abs() > 1e-3), "{context} is level");
    assert_close(&density.at(&point).unwrap().1, &differences, 1e-5, context);
}

/// Checks that two models have the same density and gradient.
#[track_caller]
fn assert_same(first: &str, second: &str) {
    let [own, other] = [first, second].map(|text| {
        let model = model(text);
        let (value, gradient) = model.density().at(&some_point(&model)).unwrap();
        [vec![value], gradient].concat()
    });
    assert!(own[0].is_finite(), "{first}");
    assert_close(&own, &other, 1e-9, first);
}

/// The outputs of many draws at one point.
fn draws(model: &Model, point: &[f64], count: usize) -> Vec<Vec<f64>> {
    let outputs = model.outputs();
    let mut evaluator = priorly_graph::Evaluator::new(outputs.program().clone(), 1);
    evaluator.set_point(0, point);
    let draw = |_| {
        let mut draw = vec![0.0; outputs.columns().len()];
        evaluator.run().unwrap();
        outputs.read(&evaluator, 0, &mut draw);
        draw
    };
    (0..count).map(draw).collect()
}
