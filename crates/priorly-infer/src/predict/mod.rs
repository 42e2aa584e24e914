//! Predictions from saved draws, or from the prior.

mod prior;
mod saved;

use priorly_graph::{Evaluator, Failure, Rng};
use priorly_model::{Column, Error, Model, OpenModel, Outputs, Role, is_log_likelihood};
use rayon::prelude::*;

use crate::compare::checksum_columns;
use crate::diagnostics::{Standard, Summary};
use crate::draws::Draws;
use crate::error::InferError;
use crate::run::generated_warnings;
use crate::settings::Settings;
use crate::streams::Stream;
use crate::team::{lanes_that_fit, on_threads};

/// One thread takes so many draws at a time.
const TASK_DRAWS: usize = 64;

/// Where the unknowns' values come from.
#[derive(Clone, Copy)]
pub enum Unknowns<'a> {
    /// The draws of a fit, to the same data or to others.
    From(&'a Draws),
    /// The prior.
    Prior {
        /// Into how many chains the draws are divided, though all are independent.
        chains: usize,
        /// The draws of each.
        draws: usize,
    },
}

impl Unknowns<'_> {
    /// As many draws from the prior as a fit takes at first.
    pub const PRIOR: Unknowns<'static> = Unknowns::Prior { chains: 8, draws: 500 };
}

/// What to predict. By default it is the generated quantities, or else the observed variables.
#[derive(Clone, Debug, Default)]
pub struct PredictSettings {
    /// Whether to simulate the observed variables even if there are generated quantities.
    pub simulate: bool,
    /// Whether to give the log likelihood of each observation instead.
    pub log_likelihood: bool,
    /// Whether the unknowns may have elements that the saved draws lack, which are then drawn from their priors.
    pub new_groups: bool,
    /// Fixes the predictions. Without it, one is chosen.
    pub seed: Option<u64>,
    /// The number of threads. Without it, one for each core.
    pub threads: Option<usize>,
}

/// A prediction for each draw of the unknowns.
#[derive(Clone, Debug)]
pub struct Prediction {
    /// The predictions. From the prior, the unknowns come first.
    pub draws: Draws,
    /// Their estimates, and whether to trust them.
    pub summary: Summary,
    /// The seed, which was chosen at random unless one was given.
    pub seed: u64,
}

/// The values of the unknowns, on their own scale.
struct Points {
    chains: usize,
    draws: usize,
    /// One chain after another.
    rows: Vec<f64>,
}

/// Predicts from a model whose data may leave out the observed variables. See [`Infer::predict`](crate::Infer::predict).
pub fn predict(
    model: &OpenModel,
    unknowns: Unknowns<'_>,
    settings: &PredictSettings,
) -> Result<Prediction, InferError> {
    let seed = settings.seed.map_or_else(Settings::random_seed, Ok)?;
    let is_prior = matches!(unknowns, Unknowns::Prior { .. });
    let simulates = settings.simulate || !settings.log_likelihood && !model.reports(Role::Generated);
    let open = (simulates || is_prior || settings.log_likelihood || settings.new_groups)
        .then(|| model.fully_open())
        .transpose()?;
    let open = open.as_ref().unwrap_or(model);

    let own = model.outputs(|role| matches!(role, Role::Parameter | Role::Integer))?;
    let mut parts: Vec<Model> =
        is_prior.then(|| model.outputs(|role| role != Role::Generated)).transpose()?.into_iter().collect();
    let is_all_prior = is_prior && !settings.simulate && !open.has_observed();
    match (simulates, settings.log_likelihood) {
        (true, _) if is_all_prior => {}
        (true, _) => parts.push(open.simulated()?),
        (false, false) => parts.push(model.outputs(|role| role == Role::Generated)?),
        (false, true) => {}
    }
    parts.extend(settings.log_likelihood.then(|| open.log_likelihoods()).transpose()?);

    on_threads(settings.threads, || {
        let parts: Vec<Outputs> = parts.par_iter().map(Model::outputs).collect();
        let columns = parts
            .iter()
            .flat_map(Outputs::columns)
            .map(|own| Column { name: own.name.clone(), role: Role::Generated });
        let (columns, mut warnings, mut failures): (Vec<Column>, _, _) =
            (columns.collect(), model.warnings().to_vec(), Vec::new());
        let (chains, draws) = match unknowns {
            Unknowns::From(draws) => (draws.chains(), draws.len()),
            Unknowns::Prior { chains, draws } => (chains, draws),
        };
        let numbers = chains.saturating_mul(draws).saturating_mul(columns.len());
        if !(1..=Settings::MOST_NUMBERS).contains(&numbers) {
            let (width, most) = (columns.len(), Settings::MOST_NUMBERS);
            return Err(Error::new(format!(
                "{chains} chains of {draws} draws of {width} numbers must make from 1 to {most} numbers"
            ))
            .into());
        }
        let rows = match unknowns {
            Unknowns::From(saved) => {
                let (rows, is_new) =
                    saved::read(model, &own, saved, settings.new_groups, (&mut warnings, &mut failures))?;
                if is_new.contains(&true) {
                    let outputs = open.with_new_elements(&is_new)?.outputs();
                    let (rows, failed) =
                        tabulate(&outputs, &rows, chains * draws, |row| Stream::NewGroups(row).rng(seed))?;
                    failures.extend(failure_warnings(&outputs, &failed));
                    rows
                } else {
                    rows
                }
            }
            Unknowns::Prior { .. } => {
                prior::draw(&open.prior_proposals()?, own.dimension(), chains * draws, seed, &mut warnings)?
            }
        };
        let (points, mut tables) = (Points { chains, draws, rows }, Vec::new());
        for outputs in &parts {
            let rng = |row: usize| Stream::Generated { chain: row / draws, draw: row % draws }.rng(seed);
            let (table, failed) = tabulate(outputs, &points.rows, chains * draws, rng)?;
            failures.extend(failure_warnings(outputs, &failed));
            tables.push((table, outputs.columns().len()));
        }
        let is_scored = columns.iter().any(|own| is_log_likelihood(&own.name));
        let (statistics, checksums): (Vec<String>, Vec<f64>) =
            is_scored.then(|| checksum_columns(model)).into_iter().flatten().unzip();
        tables.insert(0, (checksums.repeat(chains * draws), checksums.len()));
        let draws = Draws::new(statistics, columns, points.side_by_side(&tables));
        let mut summary = Summary::in_current_pool(&draws, Standard::plain());
        summary.warnings.splice(0..0, warnings);
        summary.failures.extend(failures);
        Ok(Prediction { draws, summary, seed })
    })?
}

fn failure_warnings(outputs: &Outputs, failed: &[Option<usize>]) -> Vec<String> {
    let count = |check| failed.iter().filter(|own| **own == Some(check)).count() as u64;
    generated_warnings(outputs, (0..outputs.rejections().len()).map(count))
}

impl Points {
    /// Each chain's rows, from tables of these widths.
    fn side_by_side(&self, tables: &[(Vec<f64>, usize)]) -> Vec<Vec<f64>> {
        let chain = |chain: usize| {
            let rows = chain * self.draws..(chain + 1) * self.draws;
            let parts =
                rows.flat_map(|row| tables.iter().map(move |(table, width)| &table[row * width..][..*width]));
            parts.collect::<Vec<_>>().concat()
        };
        (0..self.chains).into_par_iter().map(chain).collect()
    }
}

/// The outputs at each of `count` points, which lie end to end, and the check that failed at each.
fn tabulate(
    outputs: &Outputs,
    points: &[f64],
    count: usize,
    rng: impl Fn(usize) -> Rng + Sync,
) -> Result<(Vec<f64>, Vec<Option<usize>>), Failure> {
    let (dimension, width, program) = (points.len() / count, outputs.columns().len(), outputs.program());
    let (mut table, mut failed) = (vec![0.0; count * width.max(1)], vec![None; count]);
    let tasks =
        table.par_chunks_mut(TASK_DRAWS * width.max(1)).zip(failed.par_chunks_mut(TASK_DRAWS)).enumerate();
    tasks.try_for_each_init(
        || Evaluator::new(program.clone(), lanes_that_fit(program)),
        |evaluator, (task, (table, failed))| {
            for first in (0..failed.len()).step_by(evaluator.lanes()) {
                let rows = first..failed.len().min(first + evaluator.lanes());
                for (lane, row) in rows.clone().map(|row| task * TASK_DRAWS + row).enumerate() {
                    evaluator.set_point(lane, &points[row * dimension..][..dimension]);
                    *evaluator.rng(lane) = rng(row);
                }
                evaluator.run()?;
                rows.enumerate().for_each(|(lane, row)| {
                    failed[row] = outputs.read(evaluator, lane, &mut table[row * width..])
                });
            }
            Ok::<(), Failure>(())
        },
    )?;
    Ok((table, failed))
}
