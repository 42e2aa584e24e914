//! One warm-up for all chains: windows of iterations, at whose ends their tuning is pooled.
//!
//! Short windows come first, until every chain has stopped climbing. Longer ones then measure the
//! posterior's shape, and grow until the chains agree. The last tunes only the step size.

mod low_rank;
mod pool;
mod step_size;
mod window;

use std::sync::Arc;

pub(crate) use pool::disagreement;
use priorly_graph::Rng;
use serde::{Deserialize, Serialize};
pub(crate) use step_size::StepTuner;
pub(crate) use window::{Moments, Window};

use crate::diagnostics::{mean, median};
use crate::error::InferError;
use crate::improper::runaway_coordinates;
use crate::nuts::Metric;
use crate::settings::Phase;
use crate::steps::{Mover, pool_shapes};
use crate::team::{Member, Team};

const CLIMBING: [usize; 12] = [10, 10, 10, 10, 10, 10, 20, 20, 20, 40, 40, 80];
const FEWEST_CLIMBING: usize = 2;
const MEASURING: [usize; 6] = [20, 30, 50, 100, 200, 400];
const FEWEST_MEASURING: usize = 3;
const FINAL: usize = 30;
/// While the metric is still poor, long trajectories would only waste gradients.
const CLIMBING_DEPTH: u32 = 6;
/// Chains agree when their means vary by less than this share of the variance within them.
const MOST_DISAGREEMENT: f64 = 0.5;
/// The limits on what is kept for finding correlations: draws in all, and numbers in all.
const MOST_KEPT: (usize, usize) = (1000, 4_000_000);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Aim {
    Climb,
    Measure,
    TuneStep,
}

impl Aim {
    pub(crate) fn depth(aim: Option<Aim>, limit: u32) -> u32 {
        if aim == Some(Aim::Climb) { CLIMBING_DEPTH.min(limit) } else { limit }
    }
}

/// How long to warm up.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Schedule {
    /// For as long as the chains need.
    Adaptive,
    Exactly(usize),
    /// Only the step sizes are tuned, afresh, to at most these.
    Shrinking(Vec<f64>),
}

/// A window, of which `done` iterations have been made. `rest` more are planned after it.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Span {
    aim: Aim,
    len: usize,
    rest: usize,
    done: usize,
}

/// A warm-up between two iterations: plain data, like a chain.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Warmup {
    schedule: Schedule,
    rng: Rng,
    target: f64,
    /// The iterations that each chain has made in the windows that have ended, and their aims.
    pub iterations: usize,
    aims: Vec<Aim>,
    current: Option<Span>,
    /// Which chains kept company in the last window.
    company: Vec<bool>,
    /// How far apart the chains were in the last window.
    disagreement: f64,
}

impl Warmup {
    pub(crate) fn new(schedule: Schedule, rng: Rng, target: f64) -> Warmup {
        let (iterations, aims, current, company, disagreement) = Default::default();
        Warmup { schedule, rng, target, iterations, aims, current, company, disagreement }
    }

    /// Makes at most `most` more iterations, and returns how many that was. It is 0 once the warm-up is over.
    pub(crate) fn advance(&mut self, team: &mut Team<'_>, most: usize) -> Result<usize, InferError> {
        if self.current.is_none() {
            self.current = self.next_window(team)?.map(|(aim, len, rest)| Span { aim, len, rest, done: 0 });
        }
        let Some(span) = self.current.take() else { return Ok(0) };
        let count = most.min(span.len - span.done);
        self.iterate(team, span, count)?;
        if span.done + count < span.len {
            self.current = Some(Span { done: span.done + count, ..span });
        } else {
            self.pool(team, span);
        }
        Ok(count)
    }

    fn next_window(&self, team: &Team<'_>) -> Result<Option<(Aim, usize, usize)>, InferError> {
        let count = |aim: Aim| self.aims.iter().filter(|&&own| own == aim).count();
        let (climbs, measures) = (count(Aim::Climb), count(Aim::Measure));
        let rest =
            |measured: usize| MEASURING.iter().take(FEWEST_MEASURING).skip(measured).sum::<usize>() + FINAL;
        let is_climbing =
            || self.company.contains(&false) || team.chains().into_iter().any(pool::is_climbing);
        let are_apart = || {
            let agree = self.disagreement < MOST_DISAGREEMENT;
            Ok::<_, InferError>(!agree && runaway_coordinates(team.plan, &team.chains())?.is_empty())
        };
        Ok(match self.schedule {
            _ if count(Aim::TuneStep) > 0 => None,
            Schedule::Shrinking(_) => Some((Aim::TuneStep, 2 * FINAL, 0)),
            Schedule::Exactly(total) => {
                let left = total - total.div_ceil(5).min(100) - self.iterations;
                let (aim, len) = match climbs < (total / 50).clamp(FEWEST_CLIMBING, 6) {
                    true => (Aim::Climb, CLIMBING[climbs]),
                    false => (Aim::Measure, MEASURING[0] << measures),
                };
                let (aim, len) = match if left < 2 * len { left } else { len } {
                    len if len < CLIMBING[0] => (Aim::TuneStep, total - self.iterations),
                    len => (aim, len),
                };
                (len > 0).then_some((aim, len, total - self.iterations - len))
            }
            _ if measures == 0 && climbs < CLIMBING.len() && (climbs < FEWEST_CLIMBING || is_climbing()) => {
                Some((Aim::Climb, CLIMBING[climbs], rest(0)))
            }
            _ if measures < FEWEST_MEASURING || measures < MEASURING.len() && are_apart()? => {
                Some((Aim::Measure, MEASURING[measures], rest(measures + 1)))
            }
            Schedule::Adaptive => Some((Aim::TuneStep, FINAL, 0)),
        })
    }

    fn iterate(
        &self,
        team: &mut Team<'_>,
        Span { aim, len, rest, done }: Span,
        count: usize,
    ) -> Result<(), InferError> {
        let chains = team.chains().len();
        if let Some(monitor) = team.monitor {
            monitor.plan(
                Phase::WarmingUp,
                chains * (self.iterations + done),
                chains.saturating_mul(self.iterations + len + rest),
            );
        }
        let most_kept = MOST_KEPT.0.min(MOST_KEPT.1 / team.plan.whole.dimension().max(1)).max(1);
        let thinning = (aim == Aim::Measure).then(|| (len * chains).div_ceil(most_kept));
        let is_near = aim == Aim::TuneStep && self.iterations > 0;
        for Member { chain, tuner, .. } in team.members_mut().filter(|_| done == 0) {
            (*tuner, chain.window) =
                (Some(StepTuner::new(chain.step_size, self.target, is_near)), Window::default());
        }
        team.iterate(count, Some(aim), |Member { chain, tuner, .. }, iteration, transition| {
            if let Some(tuner) = tuner.as_mut().filter(|_| transition.steps > 0) {
                let next = tuner.update(transition.acceptance);
                chain.step_size = if done + iteration < len { next } else { tuner.settled() };
            }
            let keep = thinning.is_some_and(|every| (done + iteration) % every == 0);
            chain.window.add(&chain.position, &chain.gradient, chain.log_density, &transition, keep);
        })
    }

    /// Ends a window, and pools the chains' tuning.
    fn pool(&mut self, team: &mut Team<'_>, Span { aim, len, .. }: Span) {
        self.iterations += len;
        self.aims.push(aim);
        let chains = team.chains();
        self.company = pool::in_company(&chains);
        self.disagreement =
            disagreement(&chains.iter().map(|own| &own.window.positions).collect::<Vec<_>>(), len);
        self.pool_walkers(team, aim);
        self.pool_steps(team);
        if aim != Aim::TuneStep && team.plan.whole.dimension() > 0 {
            self.pool_metrics(team);
        }
        if let Schedule::Shrinking(limits) = &self.schedule {
            team.chains_mut()
                .zip(limits)
                .for_each(|(chain, &limit)| chain.step_size = chain.step_size.min(limit));
        }
    }

    fn pool_walkers(&mut self, team: &mut Team<'_>, aim: Aim) {
        for block in 0..team.plan.blocks.len() {
            let walkers = team.members_mut().map(|member| match &mut member.movers[block] {
                Mover::Walker(walker) => Some(walker),
                _ => None,
            });
            if let Some(walkers) = walkers.collect() {
                self.disagreement = self.disagreement.max(pool_shapes(walkers, &self.company, aim));
            }
        }
    }

    /// Chains that share a metric share a step size, but for any that found it needs a much smaller one.
    fn pool_steps(&self, team: &mut Team<'_>) {
        let chains = team.chains();
        let Some(shared) =
            self.company.iter().position(|&is_in| is_in).map(|first| chains[first].metric.clone())
        else {
            return;
        };
        let mut sharing: Vec<_> =
            team.chains_mut().filter(|chain| Arc::ptr_eq(&chain.metric, &shared)).collect();
        let least = median(&sharing.iter().map(|chain| chain.step_size).collect::<Vec<_>>()) / 3.0;
        sharing.retain(|chain| chain.step_size >= least);
        let pooled = mean(&sharing.iter().map(|chain| chain.step_size.ln()).collect::<Vec<_>>()).exp();
        sharing.into_iter().for_each(|chain| chain.step_size = pooled);
    }

    fn pool_metrics(&mut self, team: &mut Team<'_>) {
        let chains = team.chains();
        let together: Vec<_> =
            chains.iter().zip(&self.company).filter(|pair| *pair.1).map(|pair| *pair.0).collect();
        let shared = together.first().map(|first| {
            let windows: Vec<&Window> = together.iter().map(|chain| &chain.window).collect();
            let mut metric = Metric::diagonal(&pool::variances(&windows, first.metric.variances()));
            low_rank::stretch(&mut metric, &windows, team.plan.whole.program().cost(), &mut self.rng);
            Arc::new(metric)
        });
        for (chain, &is_in) in team.chains_mut().zip(&self.company) {
            let own =
                || Arc::new(Metric::diagonal(&pool::variances(&[&chain.window], chain.metric.variances())));
            chain.metric = shared.clone().filter(|_| is_in).unwrap_or_else(own);
        }
    }
}
