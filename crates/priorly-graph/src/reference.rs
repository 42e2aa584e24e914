//! The evaluator's plain twin: one point, one number at a time, no rewrites and no SIMD kernels.

use priorly_math::Level;
use rustc_hash::FxHashMap;

use crate::expr::{Expr, Id, Op, Reduction};
use crate::opaque::{Call, Failure, Rng};
use crate::walk::ordered;

/// The values of `roots` where each symbol has the given values. This is slow, and is meant as the
/// oracle for tests.
pub fn evaluate_plainly(
    roots: &[Expr],
    point: &[(&Expr, &[f64])],
    rng: &mut Rng,
) -> Result<Vec<Vec<f64>>, Failure> {
    let mut values: FxHashMap<Id, Vec<f64>> =
        point.iter().map(|(symbol, at)| (symbol.id(), at.to_vec())).collect();
    for expr in ordered(roots) {
        let args: Vec<&[f64]> = expr.args().iter().map(|arg| values[&arg.id()].as_slice()).collect();
        let rows = 0..expr.len();
        let dot = |entry: &dyn Fn(usize) -> f64| args[0].iter().enumerate().map(|(k, x)| entry(k) * x).sum();
        let mut result = vec![0.0; expr.len()];
        match expr.op() {
            Op::Symbol => continue,
            Op::Number | Op::Data(_) => result = expr.known().expect("data are known").into_owned(),
            Op::Repeat => result.fill(args[0][0]),
            Op::Map(primitive) => {
                let row_of = |row: usize| args.iter().map(|arg| arg[row % arg.len()]).collect::<Vec<f64>>();
                result = rows.map(|row| primitive.plainly(&row_of(row))).collect();
            }
            Op::Gather(indices) => result = indices.iter().map(|&i| args[0][i as usize]).collect(),
            Op::Scatter(places) => {
                for (part, indices) in args.iter().zip(places.iter()) {
                    indices.iter().zip(*part).for_each(|(&i, value)| result[i as usize] += value);
                }
            }
            Op::Reduce(Reduction::Sum) => result[0] = args[0].iter().sum(),
            Op::Reduce(_) => unreachable!("fused reductions exist only inside programs"),
            Op::MatrixTimes(matrix) => result = rows.map(|row| dot(&|k| matrix.entry(row, k))).collect(),
            Op::TransposeTimes(matrix) => result = rows.map(|row| dot(&|k| matrix.entry(k, row))).collect(),
            Op::Opaque(function) => {
                let rngs = std::slice::from_mut(rng);
                function.evaluate(Call {
                    level: Level::new(),
                    lanes: 1,
                    args: &args,
                    result: &mut result,
                    rngs,
                })?;
            }
        }
        values.insert(expr.id(), result);
    }
    Ok(roots.iter().map(|root| values[&root.id()].clone()).collect())
}
