//! One warm-up for all chains: windows of iterations, at whose ends their tuning is pooled.
//!
//! Short windows come first, until every chain has stopped climbing. Longer ones then measure the
//! posterior's shape, and grow until the chains agree and the metric has settled. The last try paths of a set
//! length, and tune the step size.

mod low_rank;
mod paths;
mod pool;
mod step_size;
mod window;

use std::sync::Arc;

pub(crate) use pool::disagreement;
use priorly_graph::Rng;
use serde::{Deserialize, Serialize};
pub(crate) use step_size::StepTuner;
pub(crate) use window::{Moments, Window};

use crate::chain::Chain;
use crate::diagnostics::{mean, median};
use crate::error::InferError;
use crate::improper::runaway_coordinates;
use crate::nuts::Metric;

use crate::settings::Phase;
use crate::steps::{Mover, pool_shapes};
use crate::team::{Member, Team};

const CLIMBING: [usize; 15] = [6, 6, 6, 6, 8, 8, 10, 10, 15, 20, 20, 20, 40, 40, 80];
const FEWEST_CLIMBING: usize = 2;
const MEASURING: [usize; 7] = [12, 15, 30, 60, 120, 200, 350];
/// The measuring windows that always run, and those that run if the last one revised a scale by more than `SETTLED`.
const FEWEST_MEASURING: (usize, usize) = (2, 3);
const SETTLED: f64 = 0.2;
/// The windows that tune the step size: for paths of a set length, which have two, and for NUTS.
const FINAL: (usize, usize) = (10, 30);
/// While the metric is still poor, long trajectories would only waste gradients.
const CLIMBING_DEPTH: u32 = 5;
/// Chains agree when their means vary by less than this share of the variance within them.
const MOST_DISAGREEMENT: f64 = 0.5;
/// The limits on what is kept for finding correlations: draws in all, and numbers in all.
const MOST_KEPT: (usize, usize) = (1000, 4_000_000);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Aim {
    Climb,
    Measure,
    /// Paths of a set length are on trial.
    Try,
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
    /// The greatest change that the last window made in the logarithm of a scale.
    revision: f64,
}

impl Warmup {
    pub(crate) fn new(schedule: Schedule, rng: Rng, target: f64) -> Warmup {
        let (iterations, aims, current, company, disagreement) = Default::default();
        Warmup {
            schedule,
            rng,
            target,
            iterations,
            aims,
            current,
            company,
            disagreement,
            revision: f64::INFINITY,
        }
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

    fn next_window(&self, team: &mut Team<'_>) -> Result<Option<(Aim, usize, usize)>, InferError> {
        let count = |aim: Aim| self.aims.iter().filter(|&&own| own == aim).count();
        let (climbs, measures) = (count(Aim::Climb), count(Aim::Measure));
        // The lengths suit eight chains of NUTS. Fewer see less in a window, and so do other steps.
        let (scale, fewest) = match (team.chains().len(), team.plan.blocks.len()) {
            (8.., 0) => (1, FEWEST_MEASURING.0),
            (chains, _) => (2 + usize::from(chains == 1), FEWEST_MEASURING.1),
        };
        let scaled =
            |len: usize| if len <= MEASURING[2] { scale * len } else { len.max(scale * MEASURING[2]) };
        let rest =
            |measured: usize| scale * MEASURING.iter().take(fewest).skip(measured).sum::<usize>() + FINAL.1;
        let is_climbing =
            || self.company.contains(&false) || team.chains().into_iter().any(pool::is_climbing);
        let is_unsettled = || {
            let (is_revised, agree) = (
                measures < FEWEST_MEASURING.1 && self.revision > SETTLED,
                self.disagreement < MOST_DISAGREEMENT,
            );
            Ok::<_, InferError>(
                is_revised || !agree && runaway_coordinates(team.plan, &team.chains())?.is_empty(),
            )
        };
        Ok(match self.schedule {
            _ if count(Aim::TuneStep) > 0 => None,
            Schedule::Shrinking(_) => Some((Aim::TuneStep, 2 * FINAL.1, 0)),
            Schedule::Exactly(total) => {
                let after = total - self.iterations;
                let left = after.saturating_sub(total.div_ceil(5).min(100));
                let (aim, len) = match climbs < (total / 25).clamp(FEWEST_CLIMBING, 9) {
                    true => (Aim::Climb, CLIMBING[climbs]),
                    false => (Aim::Measure, MEASURING[1] << measures),
                };
                let (aim, len) = match if left < 2 * len { left } else { len } {
                    len if len >= CLIMBING[0] => (aim, len),
                    _ if after >= 2 * FINAL.0 && self.propose_paths(team) => (Aim::Try, after / 2),
                    _ => (Aim::TuneStep, after),
                };
                (len > 0).then_some((aim, len, after - len))
            }
            _ if count(Aim::Try) > 0 => Some((
                Aim::TuneStep,
                if team.chains()[0].glide.is_some() { scaled(FINAL.0) } else { FINAL.1 },
                0,
            )),
            _ if measures == 0 && climbs < CLIMBING.len() && (climbs < FEWEST_CLIMBING || is_climbing()) => {
                Some((Aim::Climb, CLIMBING[climbs].max(scale * CLIMBING[0]), rest(0)))
            }
            _ if measures < fewest || measures < MEASURING.len() && is_unsettled()? => {
                Some((Aim::Measure, scaled(MEASURING[measures]), rest(measures + 1)))
            }
            _ if self.propose_paths(team) => Some((Aim::Try, scaled(FINAL.0), scaled(FINAL.0))),
            _ => Some((Aim::TuneStep, FINAL.1, 0)),
        })
    }

    /// Gives the chains paths of a set length, if the last window shows one.
    fn propose_paths(&self, team: &mut Team<'_>) -> bool {
        let chains = team.chains();
        let is_settled = self.aims.last() == Some(&Aim::Measure)
            && !self.company.contains(&false)
            && self.disagreement < MOST_DISAGREEMENT
            && team.plan.may_glide;
        let cost = low_rank::step_cost(team.plan.whole.program().cost(), team.plan.whole.dimension());
        let windows: Vec<&Window> = chains.iter().map(|own| &own.window).collect();
        let step = median(&chains.iter().map(|own| own.step_size).collect::<Vec<_>>());
        let Some(glide) =
            is_settled.then(|| paths::propose(&windows, &chains[0].metric, step, cost)).flatten()
        else {
            return false;
        };
        team.chains_mut()
            .for_each(|chain| (chain.glide, chain.step_size) = (Some(glide), step.min(glide.longest_step())));
        true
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
        let thinning = (aim == Aim::Measure || aim == Aim::Climb && self.iterations > 0)
            .then(|| (len * chains).div_ceil(most_kept));
        let is_near = aim == Aim::TuneStep && self.iterations > 0;
        for Member { chain, tuner, .. } in team.members_mut().filter(|_| done == 0) {
            let (most, target) = chain.glide.map_or((f64::INFINITY, self.target), |own| {
                (own.longest_step(), 1.0 - own.caution * (1.0 - self.target))
            });
            (*tuner, chain.window) =
                (Some(StepTuner::new(chain.step_size, most, target, is_near)), Window::default());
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
        if matches!(aim, Aim::Climb | Aim::Measure) && team.plan.whole.dimension() > 0 {
            let before = team.chains()[0].metric.marginal_variances();
            self.pool_metrics(team);
            let after = team.chains()[0].metric.marginal_variances();
            self.revision =
                before.iter().zip(after).map(|(a, b)| 0.5 * (a / b).ln().abs()).fold(0.0, f64::max);
        }
        let has_failed = |chain: &&Chain| {
            chain.glide.is_some_and(|own| chain.step_size < own.nuts_step.min(own.longest_step()) / 4.0)
        };
        if aim == Aim::Try && team.chains().iter().any(has_failed) {
            team.chains_mut().for_each(Chain::use_nuts);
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
