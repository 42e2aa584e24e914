use std::sync::Arc;

use priorly_graph::{Evaluator, Expr, Level, Program, Rng, evaluate_plainly};
use rand::{RngExt, SeedableRng};

pub fn rng(seed: u64) -> Rng {
    Rng::seed_from_u64(seed)
}

pub fn uniform(rng: &mut Rng, len: usize) -> Vec<f64> {
    (0..len).map(|_| rng.random_range(-1.0..1.0)).collect()
}

pub fn plainly(total: &Expr, symbols: &[Expr], mut point: &[f64]) -> f64 {
    let bound: Vec<_> =
        symbols.iter().map(|symbol| (symbol, point.split_off(..symbol.len()).unwrap())).collect();
    evaluate_plainly(std::slice::from_ref(total), &bound, &mut rng(0)).unwrap()[0][0]
}

/// The total and then its gradient at each point, taking the points `lanes` at a time.
fn evaluate(
    program: &Arc<Program>,
    inputs: usize,
    points: &[Vec<f64>],
    lanes: usize,
    level: Level,
) -> Vec<Vec<f64>> {
    let mut evaluator = Evaluator::with_level(program.clone(), lanes, level);
    let mut results = Vec::new();
    for group in points.chunks(lanes) {
        group.iter().enumerate().for_each(|(lane, point)| evaluator.set_point(lane, point));
        evaluator.run().unwrap();
        for (lane, point) in group.iter().enumerate() {
            let mut result = vec![0.0; 1 + point.len()];
            evaluator.read_outputs(0..1 + inputs, lane, &mut result);
            results.push(result);
        }
    }
    results
}

/// The total and then its gradient.
pub fn at(total: &Expr, symbols: &[Expr], point: &[f64]) -> Vec<f64> {
    let program = Arc::new(Program::with_gradient(symbols, total, &[]));
    evaluate(&program, symbols.len(), &[point.to_vec()], 1, Level::new()).remove(0)
}

#[track_caller]
pub fn assert_close(actual: f64, expected: f64, tolerance: f64, context: &str) {
    assert!(
        (actual - expected).abs() <= tolerance * (1.0 + expected.abs()),
        "{context}: {actual} is not {expected}"
    );
}

/// Checks `total` against `oracle`, which is another spelling of it or the same, at every lane
/// count and with every instruction set.
pub fn conforms(total: &Expr, oracle: &Expr, symbols: &[Expr], seed: u64) {
    let (mut rng, context) = (rng(seed), format!("seed {seed}"));
    let size = symbols.iter().map(Expr::len).sum();
    let mut points: Vec<Vec<f64>> = (0..8).map(|_| uniform(&mut rng, size)).collect();
    // Neighbours that send the kernels down their slow paths.
    points[3].fill(f64::NAN);
    points[6].iter_mut().for_each(|x| *x *= 1e200);
    let program = Arc::new(Program::with_gradient(symbols, total, &[]));
    let bits = |results: &[Vec<f64>]| -> Vec<u64> {
        results.iter().flatten().map(|x| if x.is_nan() { 0 } else { x.to_bits() }).collect()
    };
    for level in priorly_math::available_levels() {
        let single = evaluate(&program, symbols.len(), &points, 1, level);
        for lanes in [2, 4, 8] {
            let wide = evaluate(&program, symbols.len(), &points, lanes, level);
            assert!(bits(&wide) == bits(&single), "{context}: {lanes} lanes differ from 1 with {level:?}");
        }
        for (point, result) in points.iter().zip(&single).take(2) {
            assert_close(result[0], plainly(oracle, symbols, point), 1e-9, &context);
            let (direction, step) = (uniform(&mut rng, size), 1e-6);
            let moved = |by: f64| {
                let point: Vec<f64> = point.iter().zip(&direction).map(|(x, d)| x + by * d).collect();
                plainly(oracle, symbols, &point)
            };
            let slope: f64 = result[1..].iter().zip(&direction).map(|(g, d)| g * d).sum();
            let noise = 1e-5 * (1.0 + 1e-2 * result[0].abs());
            assert_close(
                slope,
                (moved(step) - moved(-step)) / (2.0 * step),
                noise,
                &format!("{context}, slope"),
            );
        }
    }
}
