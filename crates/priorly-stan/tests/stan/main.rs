//! Stan text in, and numbers or messages out.

mod constraints;
mod errors;
mod language;
mod library;
mod loops;
mod numbers;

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
    let outputs = model.outputs();
    let (mut evaluator, mut draw) =
        (priorly_graph::Evaluator::new(outputs.program().clone(), 1), vec![0.0; outputs.columns().len()]);
    evaluator.set_point(0, point);
    evaluator.run().unwrap();
    outputs.read(&evaluator, 0, &mut draw);
    draw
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
