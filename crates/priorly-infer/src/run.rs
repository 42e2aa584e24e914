//! A whole run: start, warm up, draw, judge, and then extend or restart if that is called for.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use priorly_model::{DataSummary, Error, Model, Outputs, Printed, Rejection};
use rand::TryRng;
use rayon::prelude::*;

use crate::diagnostics::{Standard, Summary, too_many_divergences};
use crate::draws::{Batch, Draws, SAMPLER_COLUMNS, Sink, summary_column};
use crate::error::InferError;
use crate::improper::runaway_coordinates;

use crate::settings::{Phase, Settings};
use crate::start::start_all;
use crate::steps::{Plan, StepKind};
use crate::streams::Stream;
use crate::team::{Group, Team, on_threads};
use crate::warmup::Warmup;

const DEFAULT_DRAWS: usize = 500;
const MOST_DOUBLINGS: usize = 4;
const MOST_RESTARTS: usize = 2;
/// Enough to show where an improper posterior is heading.
const IMPROPER_DRAWS: usize = 20;
/// A batch holds about this many numbers, and at least so many draws of each chain.
const BATCH: (usize, usize) = (500_000, 16);
/// A restart's step is at most this share of the last run's.
const RESTART_SHARE: f64 = 0.6;

/// The draws of a run, and whether to trust them.
#[derive(Clone, Debug)]
pub struct Fit {
    /// The draws.
    pub draws: Draws,
    /// Each variable's estimates and diagnostics, and the verdict on the whole.
    pub summary: Summary,
    /// The seed, which was chosen at random unless one was given.
    pub seed: u64,
    /// The iterations that each chain spent on tuning.
    pub warmup: usize,
    /// The names in each block of unknowns, and the step that moved it.
    pub steps: Vec<(Vec<String>, StepKind)>,
    /// For each chain, the diagonal part of NUTS's inverse metric.
    pub inverse_metrics: Vec<Vec<f64>>,
    /// How long the first warm-up took, and then the rest.
    pub durations: [Duration; 2],
    /// Whether the run was stopped early.
    pub is_interrupted: bool,
}

pub(crate) fn sample(
    model: &Model,
    settings: &Settings,
    sink: Option<&mut dyn Sink>,
) -> Result<Fit, InferError> {
    settings.validate()?;
    let seed = settings.seed.map_or_else(Settings::random_seed, Ok)?;
    on_threads(settings.threads, || {
        let (plan, outputs) = rayon::join(|| Plan::new(model, &settings.steps), || model.printing_outputs());
        let plan = plan?;
        let outputs = if plan.untransformed.is_empty() { outputs } else { plan.model.printing_outputs() };
        if outputs.columns().is_empty() {
            return Err(Error::new(
                "the model has no parameters and no generated quantities, so there is nothing to sample",
            )
            .into());
        }
        let team = Team::new(&plan, &outputs, settings, seed);
        let (draws, generated_failures) =
            (no_draws(model, &outputs, settings), vec![0; outputs.rejections().len()]);
        Run {
            model: &plan.model,
            settings,
            seed,
            outputs: &outputs,
            team,
            sink,
            draws,
            generated_failures,
            printed: Printed::default(),
            divergences: 0,
        }
        .finish()
    })?
}

impl Settings {
    /// A seed from the operating system, short enough to type again.
    pub fn random_seed() -> Result<u64, priorly_graph::Failure> {
        Ok(u64::from(rand::rngs::SysRng.try_next_u32()?))
    }
}

/// The summaries of the data that the draws record, so that predictions can tell if they have changed.
fn recorded(model: &Model) -> impl Iterator<Item = &DataSummary> {
    model.summaries().iter().filter(|summary| !summary.is_by_row)
}

fn no_draws(model: &Model, outputs: &Outputs, settings: &Settings) -> Draws {
    let summaries = recorded(model).map(|summary| summary_column(&summary.name));
    Draws::new(
        SAMPLER_COLUMNS.map(str::to_owned).into_iter().chain(summaries).collect(),
        outputs.columns().to_vec(),
        vec![Vec::new(); settings.chains],
    )
}

struct Run<'a, 'b> {
    model: &'a Model,
    settings: &'a Settings,
    seed: u64,

    outputs: &'a Outputs,
    team: Team<'a>,
    sink: Option<&'b mut dyn Sink>,
    draws: Draws,
    /// How many draws have failed each check in the generated quantities.
    generated_failures: Vec<u64>,
    printed: Printed,
    divergences: usize,
}

impl Run<'_, '_> {
    fn width(&self) -> usize {
        self.draws.statistics().len() + self.outputs.columns().len()
    }

    fn fits_in_memory(&self, draws: usize) -> bool {
        draws.saturating_mul(self.settings.chains * self.width()) <= Settings::MOST_NUMBERS
    }

    fn finish(mut self) -> Result<Fit, InferError> {
        let first_goal = self.settings.draws.unwrap_or(DEFAULT_DRAWS);
        if !self.fits_in_memory(first_goal) {
            let (chains, width, most) = (self.settings.chains, self.width(), Settings::MOST_NUMBERS);
            return Err(Error::new(format!("{chains} chains of {first_goal} draws of {width} numbers are past the limit of {most} numbers")).into());
        }
        let began = Instant::now();
        let (mut warmup, warming) = (self.warm_up()?, began.elapsed());
        let mut improper: Vec<String> = runaway_coordinates(self.team.plan, &self.team.chains())?
            .into_iter()
            .map(|i| self.model.coordinate_name(i))
            .collect();
        improper.dedup();
        let is_hopeless = !improper.is_empty();
        let first_goal =
            self.settings.draws.unwrap_or(if is_hopeless { IMPROPER_DRAWS } else { DEFAULT_DRAWS });

        let (mut goal, mut restarts, mut notes) = (first_goal, 0, Vec::new());
        self.begin()?;
        let (mut summary, is_interrupted) = loop {
            let may_restart = !is_hopeless && restarts < MOST_RESTARTS;
            let is_interrupted = match self.draw_until(goal, may_restart) {
                Err(InferError::Interrupted) if !self.draws.is_empty() => true,
                other => other.map(|()| false)?,
            };
            let standard = Standard {
                is_strict: self.settings.draws.is_none(),
                was_restarted: restarts > 0,
                most_depth: self.settings.most_depth,
            };
            let summary = Summary::in_current_pool(&self.draws, standard);
            if summary.is_rough && may_restart && !is_interrupted {
                notes.push(restart_note(&summary));
                (restarts, goal) = (restarts + 1, first_goal);
                warmup += self.restart(self.settings.target(restarts))?;
                continue;
            }
            let may_extend =
                standard.is_strict && goal < first_goal << MOST_DOUBLINGS && self.fits_in_memory(2 * goal);
            if is_interrupted || is_hopeless || !may_extend || !summary.needs_more_draws {
                break (summary, is_interrupted);
            }
            goal *= 2;
        };

        summary.warnings.splice(
            0..0,
            self.model
                .warnings()
                .iter()
                .cloned()
                .chain(self.printed.messages())
                .chain(notes)
                .chain(self.rejection_warnings()),
        );
        if is_hopeless {
            summary.failures = vec![format!(
                "the posterior is probably improper in {}: the density doesn't fall however far the chains go. Add a proper prior, or bounds",
                crate::diagnostics::some_of(&improper)
            )];
        }
        let steps = self.team.plan.steps.clone();
        let inverse_metrics =
            self.team.chains().iter().map(|chain| chain.metric.variances().to_vec()).collect();
        Ok(Fit {
            draws: self.draws,
            summary,
            seed: self.seed,
            warmup,
            steps,
            inverse_metrics,
            durations: [warming, began.elapsed() - warming],
            is_interrupted,
        })
    }

    /// Starts and tunes the chains, and returns how many iterations that took.
    fn warm_up(&mut self) -> Result<usize, InferError> {
        start_all(&mut self.team, &self.settings.starts, self.seed)?;
        let mut warmup = Warmup::new(&mut self.team, Stream::Metric.rng(self.seed), self.settings.target(0));
        match self.settings.warmup {
            _ if self.model.dimension() == 0 => {}
            Some(total) => warmup.run_exactly(total)?,
            None => warmup.run()?,
        }
        Ok(warmup.iterations)
    }

    /// Begins again with a smaller step, and returns how many iterations its tuning took.
    fn restart(&mut self, target: f64) -> Result<usize, InferError> {
        let mut retuning = Warmup::new(&mut self.team, Stream::Metric.rng(self.seed), target);
        retuning.shrink_steps(RESTART_SHARE)?;
        let iterations = retuning.iterations;
        self.begin().map(|()| iterations)
    }

    /// Forgets all draws so far.
    fn begin(&mut self) -> Result<(), InferError> {
        (self.draws, self.divergences) = (no_draws(self.model, self.outputs, self.settings), 0);
        self.generated_failures.fill(0);
        self.printed = Printed::default();
        self.team.chains_mut().for_each(|chain| chain.rejections.fill(0));
        Ok(self
            .sink
            .as_mut()
            .map_or(Ok(()), |sink| sink.begin(self.draws.statistics(), self.outputs.columns()))?)
    }

    /// Draws batches until each chain has `goal` draws or, if it `may_restart`, too many have diverged.
    fn draw_until(&mut self, goal: usize, may_restart: bool) -> Result<(), InferError> {
        let chains = self.settings.chains;
        if let Some(monitor) = self.team.monitor {
            let iterations = |draws: usize| (chains * draws).saturating_mul(self.settings.thinning);
            monitor.plan(Phase::Sampling, iterations(self.draws.len()), iterations(goal));
        }
        let most = (BATCH.0 / (chains * self.width())).max(BATCH.1);
        while self.draws.len() < goal
            && !(may_restart && too_many_divergences(self.divergences, goal * chains))
        {
            let left = goal - self.draws.len();
            self.draw_batch(left.div_ceil(left.div_ceil(most)), goal)?;
        }
        Ok(())
    }

    /// If it is interrupted, it still keeps as many draws as every chain has made.
    fn draw_batch(&mut self, len: usize, goal: usize) -> Result<(), InferError> {
        let (first, width, model) = (self.draws.len(), self.width(), self.model);
        self.exchange_tables();
        self.team.members_mut().for_each(|member| member.rows.reserve_exact((goal - first) * width));
        let thinning = self.settings.thinning;
        let drawn = self.team.iterate(len.saturating_mul(thinning), None, |member, iteration, report| {
            member.has_diverged |= report.is_divergent;
            if iteration % thinning != 0 {
                return;
            }
            let (chain, end) = (&member.chain, member.rows.len() + width);
            let (depth, steps, is_divergent) =
                (report.depth.into(), report.steps.into(), std::mem::take(&mut member.has_diverged).into());
            let step_size = if report.steps > 0 { chain.step_size } else { 0.0 };
            member.rows.extend([
                chain.log_density,
                report.acceptance,
                step_size,
                depth,
                steps,
                is_divergent,
                report.energy,
            ]);
            member.rows.extend(recorded(model).map(|summary| summary.value));
            // The point waits in the place of its variables, which are never fewer.
            member.rows.extend_from_slice(chain.whole_point());
            member.rows.resize(end, 0.0);
        });
        if matches!(drawn, Err(InferError::Failed(_))) {
            return drawn;
        }

        let end = self.team.members().map(|member| member.rows.len() / width).min().unwrap_or(first);
        let (outputs, seed) = (self.outputs, self.seed);
        let filled: Vec<_> = self
            .team
            .groups
            .par_iter_mut()
            .map(|group| fill_variables(group, outputs, seed, first..end, width))
            .collect::<Result<_, _>>()?;
        for (failed, printed) in filled {
            failed.into_iter().for_each(|check| self.generated_failures[check] += 1);
            self.printed.extend(printed);
        }
        self.exchange_tables();

        let batch = Batch {
            first,
            width,
            chains: self.draws.tables().iter().map(|rows| &rows[first * width..]).collect(),
        };
        let column = SAMPLER_COLUMNS.iter().position(|&name| name == "divergent__").expect("it is listed");
        self.divergences +=
            batch.chains.iter().flat_map(|rows| rows.chunks(width)).filter(|row| row[column] != 0.0).count();
        self.sink.as_mut().map_or(Ok(()), |sink| sink.write(&batch))?;
        drawn
    }

    fn exchange_tables(&mut self) {
        let members = self.team.members_mut();
        members.zip(self.draws.tables()).for_each(|(member, table)| std::mem::swap(&mut member.rows, table));
    }

    fn rejection_warnings(&self) -> Vec<String> {
        let chains = self.team.chains();
        let rejected = (0..self.team.plan.whole.rejections().len())
            .map(|check| chains.iter().map(|chain| chain.rejections[check]).sum());
        let mut warnings = by_line(self.team.plan.whole.rejections(), rejected, |count| {
            format!("{count} points were rejected")
        });
        warnings.extend(generated_warnings(self.outputs, self.generated_failures.iter().copied()));
        warnings
    }
}

/// One warning for each line whose checks failed in generated quantities, given how often each did.
pub(crate) fn generated_warnings(outputs: &Outputs, counts: impl Iterator<Item = u64>) -> Vec<String> {
    by_line(outputs.rejections(), counts, |count| {
        format!("the generated quantities of {count} draws are NaN")
    })
}

fn restart_note(Summary { divergences, stalled_draws, chains, draws, .. }: &Summary) -> String {
    let stalled = if *stalled_draws > 0 { format!(" and {stalled_draws} stalled") } else { String::new() };
    format!(
        "{divergences} of {} draws diverged{stalled}, so all were discarded and the run restarted with a smaller step",
        chains * draws
    )
}

/// One warning for each line whose checks have failed.
pub(crate) fn by_line(
    checks: &[Rejection],
    counts: impl Iterator<Item = u64>,
    effect: impl Fn(u64) -> String,
) -> Vec<String> {
    let mut lines: BTreeMap<(&str, usize), (&Rejection, u64)> = BTreeMap::new();
    for (check, count) in checks.iter().zip(counts).filter(|pair| pair.1 > 0) {
        lines.entry((&check.origin.source.name, check.origin.line)).or_insert((check, 0)).1 += count;
    }
    lines
        .into_values()
        .map(|(check, count)| format!("{}: {} ({})", check.origin, effect(count), check.requirement))
        .collect()
}

/// Computes the variables of a group's new `draws`, and returns the checks that failed in them and what they print.
fn fill_variables(
    group: &mut Group<'_>,
    outputs: &Outputs,
    seed: u64,
    draws: std::ops::Range<usize>,
    width: usize,
) -> Result<(Vec<usize>, Printed), priorly_graph::Failure> {
    let (evaluator, statistics) = (&mut group.outputs, width - outputs.columns().len());
    let (mut failed, mut printed) = (Vec::new(), Printed::default());
    for member in &mut group.members {
        let dimension = member.chain.whole_point().len();
        member.rows.truncate(draws.end * width);
        for start in draws.clone().step_by(evaluator.lanes()) {
            let rows = start..draws.end.min(start + evaluator.lanes());
            for (lane, draw) in rows.clone().enumerate() {
                evaluator.set_point(lane, &member.rows[draw * width + statistics..][..dimension]);
                *evaluator.rng(lane) = Stream::Generated { chain: member.chain.index, draw }.rng(seed);
            }
            evaluator.run()?;
            for (lane, row) in rows.enumerate() {
                outputs.print(evaluator, lane, &mut printed);
                failed.extend(outputs.read(
                    evaluator,
                    lane,
                    &mut member.rows[row * width..][statistics..width],
                ));
            }
        }
    }
    Ok((failed, printed))
}
