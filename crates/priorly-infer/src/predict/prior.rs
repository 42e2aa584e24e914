//! Independent draws from a prior, by proposing them and keeping some.

use priorly_model::{Error, Model};
use rand::RngExt;

use super::tabulate;
use crate::error::InferError;
use crate::run::by_line;
use crate::streams::Stream;

/// The proposals of one round.
const ROUND: usize = 2048;
/// A prior that keeps a smaller share of them is refused.
const LEAST_KEPT: f64 = 5e-4;
const FEWEST_ROUNDS: usize = 10;

/// `count` draws of `dimension` numbers, from [`OpenModel::prior_proposals`](priorly_model::OpenModel::prior_proposals).
pub(super) fn draw(
    proposals: &Model,
    dimension: usize,
    count: usize,
    seed: u64,
    warnings: &mut Vec<String>,
) -> Result<Vec<f64>, InferError> {
    let outputs = proposals.outputs();
    let (width, mut rng) = (outputs.columns().len().max(1), Stream::Survey.rng(seed));
    let (mut rows, mut kept, mut moving) = (Vec::with_capacity(count * dimension), 0, None);
    let mut failures = vec![0; outputs.rejections().len()];
    for round in 0.. {
        let (table, failed) =
            tabulate(&outputs, &[], ROUND, |row| Stream::Prior(round * ROUND + row).rng(seed))?;
        let passed: Vec<&[f64]> =
            table.chunks(width).zip(&failed).filter(|pair| pair.1.is_none()).map(|pair| pair.0).collect();
        // A chance that is the same for every proposal, such as a half-normal's, favours none.
        let moves = |&column: &usize| {
            passed.len() < 20 || passed.iter().any(|row| (row[column] - passed[0][column]).abs() > 1e-7)
        };
        let moving: &Vec<usize> = moving.get_or_insert_with(|| (dimension..width).filter(moves).collect());
        let is_kept =
            |row: &&&[f64]| rng.random::<f64>() < moving.iter().map(|&column| row[column]).sum::<f64>().exp();
        for row in passed.iter().filter(is_kept).take(count - kept) {
            rows.extend_from_slice(&row[..dimension]);
            kept += 1;
        }
        failed.iter().flatten().for_each(|&check| failures[check] += 1);
        let proposed = (round + 1) * ROUND;
        if kept == count {
            let effect = |count: u64| format!("{count} of {proposed} draws from the prior were discarded");
            warnings.extend(by_line(outputs.rejections(), failures.into_iter(), effect));
            break;
        } else if round >= FEWEST_ROUNDS && (kept as f64) < LEAST_KEPT * proposed as f64 {
            let error = format!("only {kept} of {proposed} draws from the prior keep its constraints");
            return Err(match failed.iter().flatten().next().map(|&check| &outputs.rejections()[check]) {
                Some(check) => Error::new(format!("{error}: {}", check.requirement)).at(&check.origin),
                None => {
                    Error::new(error).help("truncate the priors whose bounds cut off most of them".to_owned())
                }
            }
            .into());
        }
    }
    Ok(rows)
}
