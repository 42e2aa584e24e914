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

#[derive(Clone, Copy, PartialEq)]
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

pub(crate) struct Warmup<'a, 'b> {
    team: &'a mut Team<'b>,
    rng: Rng,
    target: f64,
    /// The iterations that each chain has made.
    pub iterations: usize,
    /// Which chains kept company in the last window.
    company: Vec<bool>,
    /// How far apart the chains were in the last window.
    disagreement: f64,
}

impl<'a, 'b> Warmup<'a, 'b> {
    pub(crate) fn new(team: &'a mut Team<'b>, rng: Rng, target: f64) -> Self {
        Warmup { team, rng, target, iterations: 0, company: Vec::new(), disagreement: 0.0 }
    }

    /// Warms up for as long as the chains need.
    pub(crate) fn run(&mut self) -> Result<(), InferError> {
        let usual_rest = MEASURING[..FEWEST_MEASURING].iter().sum::<usize>() + FINAL;
        for (count, len) in (1..).zip(CLIMBING) {
            self.window(Aim::Climb, len, usual_rest)?;
            let has_arrived =
                !self.company.contains(&false) && !self.team.chains().into_iter().any(pool::is_climbing);
            if count >= FEWEST_CLIMBING && has_arrived {
                break;
            }
        }
        for (count, len) in (1..).zip(MEASURING) {
            self.window(
                Aim::Measure,
                len,
                MEASURING.iter().take(FEWEST_MEASURING).skip(count).sum::<usize>() + FINAL,
            )?;
            if count >= FEWEST_MEASURING
                && (self.disagreement < MOST_DISAGREEMENT
                    || !runaway_coordinates(self.team.plan, &self.team.chains())?.is_empty())
            {
                break;
            }
        }
        self.window(Aim::TuneStep, FINAL, 0)
    }

    /// Warms up for exactly `total` iterations.
    pub(crate) fn run_exactly(&mut self, total: usize) -> Result<(), InferError> {
        let shaping = total - total.div_ceil(5).min(100);
        let climbing =
            CLIMBING.iter().take((total / 50).max(FEWEST_CLIMBING)).take(6).map(|&len| (Aim::Climb, len));
        let doubling = std::iter::successors(Some(MEASURING[0]), |len| len.checked_mul(2))
            .map(|len| (Aim::Measure, len));
        for (aim, len) in climbing.chain(doubling) {
            let left = shaping - self.iterations;
            let len = if left < 2 * len { left } else { len };
            if len < CLIMBING[0] {
                break;
            }
            self.window(aim, len, total - self.iterations - len)?;
        }
        if total > self.iterations { self.window(Aim::TuneStep, total - self.iterations, 0) } else { Ok(()) }
    }

    /// Tunes the step size afresh, to at most `share` of what it was.
    pub(crate) fn shrink_steps(&mut self, share: f64) -> Result<(), InferError> {
        let limits: Vec<f64> = self.team.chains().iter().map(|chain| share * chain.step_size).collect();
        self.team.chains_mut().for_each(|chain| chain.step_size *= share);
        self.window(Aim::TuneStep, 2 * FINAL, 0)?;
        self.team
            .chains_mut()
            .zip(limits)
            .for_each(|(chain, limit)| chain.step_size = chain.step_size.min(limit));
        Ok(())
    }

    /// Runs every chain for `len` iterations and pools their tuning. `rest` more are planned.
    fn window(&mut self, aim: Aim, len: usize, rest: usize) -> Result<(), InferError> {
        let (chains, monitor, target) = (self.team.chains().len(), self.team.monitor, self.target);
        if let Some(monitor) = monitor {
            monitor.plan(Phase::WarmingUp, chains * self.iterations, chains * (self.iterations + len + rest));
        }
        let most_kept = MOST_KEPT.0.min(MOST_KEPT.1 / self.team.plan.whole.dimension().max(1)).max(1);
        let thinning = (aim == Aim::Measure).then(|| (len * chains).div_ceil(most_kept));
        let is_near = aim == Aim::TuneStep && self.iterations > 0;
        for Member { chain, tuner, .. } in self.team.members_mut() {
            (*tuner, chain.window) =
                (Some(StepTuner::new(chain.step_size, target, is_near)), Window::default());
        }
        self.team.iterate(len, Some(aim), |Member { chain, tuner, .. }, iteration, transition| {
            if let Some(tuner) = tuner.as_mut().filter(|_| transition.steps > 0) {
                let next = tuner.update(transition.acceptance);
                chain.step_size = if iteration < len { next } else { tuner.settled() };
            }
            let keep = thinning.is_some_and(|every| iteration % every == 0);
            chain.window.add(&chain.position, &chain.gradient, chain.log_density, &transition, keep);
        })?;
        self.iterations += len;
        let chains = self.team.chains();
        self.company = pool::in_company(&chains);
        self.disagreement =
            disagreement(&chains.iter().map(|own| &own.window.positions).collect::<Vec<_>>(), len);
        self.pool_walkers(aim);
        self.pool_steps();
        if aim != Aim::TuneStep && self.team.plan.whole.dimension() > 0 {
            self.pool_metrics();
        }
        Ok(())
    }

    fn pool_walkers(&mut self, aim: Aim) {
        for block in 0..self.team.plan.blocks.len() {
            let walkers = self.team.members_mut().map(|member| match &mut member.movers[block] {
                Mover::Walker(walker) => Some(walker),
                _ => None,
            });
            if let Some(walkers) = walkers.collect() {
                self.disagreement = self.disagreement.max(pool_shapes(walkers, &self.company, aim));
            }
        }
    }

    /// Chains that share a metric share a step size, but for any that found it needs a much smaller one.
    fn pool_steps(&mut self) {
        let chains = self.team.chains();
        let Some(shared) =
            self.company.iter().position(|&is_in| is_in).map(|first| chains[first].metric.clone())
        else {
            return;
        };
        let mut sharing: Vec<_> =
            self.team.chains_mut().filter(|chain| Arc::ptr_eq(&chain.metric, &shared)).collect();
        let least = median(&sharing.iter().map(|chain| chain.step_size).collect::<Vec<_>>()) / 3.0;
        sharing.retain(|chain| chain.step_size >= least);
        let pooled = mean(&sharing.iter().map(|chain| chain.step_size.ln()).collect::<Vec<_>>()).exp();
        sharing.into_iter().for_each(|chain| chain.step_size = pooled);
    }

    fn pool_metrics(&mut self) {
        let chains = self.team.chains();
        let together: Vec<_> =
            chains.iter().zip(&self.company).filter(|pair| *pair.1).map(|pair| *pair.0).collect();
        let shared = together.first().map(|first| {
            let windows: Vec<&Window> = together.iter().map(|chain| &chain.window).collect();
            let mut metric = Metric::diagonal(&pool::variances(&windows, first.metric.variances()));
            low_rank::stretch(&mut metric, &windows, self.team.plan.whole.program().cost(), &mut self.rng);
            Arc::new(metric)
        });
        for (chain, &is_in) in self.team.chains_mut().zip(&self.company) {
            let own =
                || Arc::new(Metric::diagonal(&pool::variances(&[&chain.window], chain.metric.variances())));
            chain.metric = shared.clone().filter(|_| is_in).unwrap_or_else(own);
        }
    }
}
