//! A whole run: start, warm up, draw, judge, and then extend or restart if that is called for.

mod drawing;
mod keeping;
mod notes;

use std::time::{Duration, Instant};

use keeping::Pace;
use notes::restart_note;
pub(crate) use notes::{by_line, generated_warnings};
use priorly_model::{Error, Model, OpenModel, Outputs, Printed, is_log_likelihood};
use rand::TryRng;

use crate::chain::Chain;
use crate::compare::checksum_columns;
use crate::diagnostics::{Standard, Summary, mean};
use crate::draws::{Draws, SAMPLER_COLUMNS, Sink, labels_column, summary_column};
use crate::error::InferError;
use crate::improper::runaway_coordinates;
use crate::journal::{Course, Journal};
use crate::settings::Settings;
use crate::start::start_all;
use crate::steps::{Plan, StepKind};
use crate::streams::Stream;
use crate::team::{Team, on_threads};
use crate::warmup::{Schedule, Warmup, Window};

const DEFAULT_DRAWS: usize = 500;
const MOST_DOUBLINGS: usize = 4;
const MOST_RESTARTS: usize = 2;
/// Enough to show where an improper posterior is heading.
const IMPROPER_DRAWS: usize = 20;
/// A restart's step is at most this share of the last run's.
const RESTART_SHARE: f64 = 0.6;

/// Below this, paths of a set length may be missing a funnel, so their draws count only as more warm-up for NUTS.
const LEAST_GLIDING_E_BFMI: f64 = 0.55;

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

pub(crate) fn sample<'b>(
    model: &Model,
    settings: &Settings,
    sink: Option<&'b mut dyn Sink>,
    journal: Option<&'b mut dyn Journal>,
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
        let interval = journal.as_ref().and_then(|own| own.interval());
        if interval.is_some() && !plan.untransformed.is_empty() {
            return Err(
                Error::new("a step of your own has a state that can't be saved in a checkpoint").into()
            );
        }
        let (team, (names, constants)): (_, (Vec<_>, _)) =
            (Team::new(&plan, &outputs, settings, seed), recorded(model).unzip());
        let statistics = SAMPLER_COLUMNS.map(str::to_owned).into_iter().chain(names).collect();
        let draws = Draws::new(statistics, outputs.columns().to_vec(), vec![Vec::new(); settings.chains]);
        let (course, pace) = (Course::default(), Pace::new(interval));
        Run {
            model: &plan.model,
            settings,
            seed,
            outputs: &outputs,
            constants,
            team,
            sink,
            journal,
            pace,
            draws,
            course,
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

/// The constant columns that record the data's summaries and labels, so that predictions can keep to them.
fn recorded(model: &Model) -> impl Iterator<Item = (String, f64)> {
    let summaries = model.summaries().iter().filter(|summary| !summary.is_by_row);
    let open = model
        .variables()
        .any(|own| is_log_likelihood(own.0))
        .then(|| OpenModel::new(model.clone(), Vec::new()));
    let labels = model.labels().iter().map(|own| (labels_column(own), own.count as f64));
    summaries
        .map(|own| (summary_column(&own.name), own.value))
        .chain(labels)
        .chain(open.iter().flat_map(checksum_columns).collect::<Vec<_>>())
}

struct Run<'a, 'b> {
    model: &'a Model,
    settings: &'a Settings,
    seed: u64,
    outputs: &'a Outputs,
    /// The values of the recorded columns.
    constants: Vec<f64>,
    team: Team<'a>,
    sink: Option<&'b mut dyn Sink>,
    journal: Option<&'b mut dyn Journal>,
    pace: Pace,
    draws: Draws,
    course: Course,
}

impl Run<'_, '_> {
    fn most_numbers(&self) -> usize {
        if self.journal.is_some() { Settings::MOST_ON_DISK } else { Settings::MOST_NUMBERS }
    }

    fn has_room(&self, draws: usize) -> bool {
        let each = draws.saturating_mul(self.settings.chains);
        each <= Settings::MOST_DRAWS && each.saturating_mul(self.draws.width()) <= self.most_numbers()
    }

    fn first_goal(&self) -> usize {
        self.settings.draws.unwrap_or(if self.course.improper.is_empty() {
            DEFAULT_DRAWS
        } else {
            IMPROPER_DRAWS
        })
    }

    fn finish(mut self) -> Result<Fit, InferError> {
        if !self.has_room(self.first_goal()) {
            let (chains, draws, width) = (self.settings.chains, self.first_goal(), self.draws.width());
            let (most, most_draws) = (self.most_numbers(), Settings::MOST_DRAWS);
            return Err(Error::new(format!("{chains} chains of {draws} draws of {width} numbers are past the limit of {most} numbers, or of {most_draws} draws")).into());
        }
        let began = Instant::now();
        if !self.resume()? {
            start_all(&mut self.team, &self.settings.starts, self.seed)?;
            let total = if self.model.dimension() == 0 { Some(0) } else { self.settings.warmup };
            self.plan_warmup(total.map_or(Schedule::Adaptive, Schedule::Exactly));
        }
        self.warm_up()?;
        let (warming, is_hopeless) = (began.elapsed(), !self.course.improper.is_empty());

        let (mut summary, is_interrupted) = loop {
            let may_restart = !is_hopeless && self.course.restarts.len() < MOST_RESTARTS;
            let is_interrupted = match self.draw_until_goal(may_restart) {
                Err(InferError::Interrupted) if !self.draws.is_empty() => true,
                other => other.map(|()| false)?,
            };
            let standard = Standard {
                is_strict: self.settings.draws.is_none(),
                was_restarted: !self.course.restarts.is_empty(),
                most_depth: self.settings.most_depth,
                interval: self.settings.interval,
            };
            let (summary, goal) = (Summary::in_current_pool(&self.draws, standard), self.course.goal);
            if summary.is_rough && may_restart && !is_interrupted {
                self.course.restarts.push(restart_note(&summary));
                self.team.chains_mut().for_each(|chain| {
                    chain.use_nuts();
                    chain.step_size *= RESTART_SHARE
                });
                self.tune_again()?;
                continue;
            }
            let is_gliding = self.team.chains().iter().any(|chain| chain.glide.is_some());
            if is_gliding && !is_interrupted && mean(&summary.e_bfmi) < LEAST_GLIDING_E_BFMI {
                self.team.chains_mut().for_each(Chain::use_nuts);
                self.tune_again()?;
                continue;
            }
            let may_extend =
                standard.is_strict && goal < self.first_goal() << MOST_DOUBLINGS && self.has_room(2 * goal);
            if is_interrupted || is_hopeless || !may_extend || !summary.needs_more_draws {
                break (summary, is_interrupted);
            }
            if summary.is_scarce {
                self.team.chains_mut().for_each(Chain::use_nuts);
            }
            self.course.goal *= 2;
        };
        if !is_interrupted {
            self.save(None)?;
        }

        let printed = Printed(std::mem::take(&mut self.course.printed));
        let notes = self
            .model
            .warnings()
            .iter()
            .cloned()
            .chain(printed.messages())
            .chain(self.course.restarts.clone());
        summary.warnings.splice(0..0, notes.chain(self.rejection_warnings()));
        if is_hopeless {
            summary.failures = vec![format!(
                "the posterior is probably improper in {}: the density doesn't fall however far the chains go. Add a proper prior, or bounds",
                crate::diagnostics::some_of(&self.course.improper)
            )];
        }
        let steps = self.team.plan.steps.clone();
        let inverse_metrics =
            self.team.chains().iter().map(|chain| chain.metric.variances().to_vec()).collect();
        Ok(Fit {
            draws: self.draws,
            summary,
            seed: self.seed,
            warmup: self.course.warmup_iterations,
            steps,
            inverse_metrics,
            durations: [warming, began.elapsed() - warming],
            is_interrupted,
        })
    }

    fn plan_warmup(&mut self, schedule: Schedule) {
        let target = self.settings.target(self.course.restarts.len());
        self.course.warmup = Some(Warmup::new(schedule, Stream::Metric.rng(self.seed), target));
    }

    /// Discards the draws, and tunes the step sizes to at most what they are.
    fn tune_again(&mut self) -> Result<(), InferError> {
        self.plan_warmup(Schedule::Shrinking(self.team.chains().iter().map(|own| own.step_size).collect()));
        self.warm_up()
    }

    /// Carries any warm-up to its end, after which the draws begin afresh.
    fn warm_up(&mut self) -> Result<(), InferError> {
        while let Some(warmup) = &mut self.course.warmup {
            match warmup.advance(&mut self.team, self.pace.stride)? {
                0 => {
                    self.course.warmup_iterations += warmup.iterations;
                    self.begin()?;
                }
                made => self.keep(made)?,
            }
        }
        Ok(())
    }

    /// Forgets all draws so far.
    fn begin(&mut self) -> Result<(), InferError> {
        if self.course.restarts.is_empty() {
            let runaways = runaway_coordinates(self.team.plan, &self.team.chains())?;
            self.course.improper = runaways.into_iter().map(|own| self.model.coordinate_name(own)).collect();
            self.course.improper.dedup();
        }
        let (goal, Course { warmup_iterations, improper, restarts, .. }) =
            (self.first_goal(), std::mem::take(&mut self.course));
        let generated_failures = vec![0; self.outputs.rejections().len()];
        self.course =
            Course { warmup_iterations, improper, restarts, goal, generated_failures, ..Course::default() };
        self.draws.tables().iter_mut().for_each(Vec::clear);
        self.draws.shelf.iter_mut().for_each(|shelf| shelf.extent.start = shelf.extent.end);
        for chain in self.team.chains_mut() {
            chain.rejections.fill(0);
            chain.window = Window::default();
        }
        Ok(self
            .sink
            .as_mut()
            .map_or(Ok(()), |sink| sink.begin(self.draws.statistics(), self.outputs.columns()))?)
    }
}
