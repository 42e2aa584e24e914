//! Divides the chains into groups, each of which shares one thread and one set of SIMD lanes.

use std::sync::LazyLock;

use priorly_graph::{Evaluator, Failure, MOST_LANES, Program};
use priorly_model::Outputs;
use rayon::prelude::*;

use crate::chain::Chain;
use crate::coroutines::Lanes;
use crate::error::InferError;
use crate::nuts::{Nuts, Transition};
use crate::settings::{Monitor, Settings};
use crate::steps::{Mover, Plan};
use crate::warmup::{Aim, StepTuner};

/// Lanes are narrowed to keep a group's working memory within this.
const MOST_GROUP_BYTES: usize = 128 << 20;
/// With more unknowns than this, and less work than this for each, moving points into lanes costs more than it saves.
const UNCACHED_DIMENSION: usize = 16_000;
const LIGHT_COST: f64 = 16.0;
const MOST_THREADS: usize = 1024;
/// Threads contend for the count of iterations, so gradients that cost less than this are reported in batches.
const REPORT_COST: f64 = 20_000.0;

/// Counting them reads several files.
pub(crate) static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

/// Runs `work` in a thread pool of its own, since a global one would hang after a fork. Without a
/// number of `threads`, there is one for each core. A caller that is in such a pool keeps it.
pub fn on_threads<T: Send>(threads: Option<usize>, work: impl FnOnce() -> T + Send) -> Result<T, Failure> {
    let threads = thread_count(threads);
    if rayon::current_thread_index().is_some() && rayon::current_num_threads() == threads {
        return Ok(work());
    }
    Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(work))
}

/// Makes the calling thread one of a pool that lasts as long as the process, which spares a short
/// command a thread and two waits. Only a program that never forks should call it.
pub fn keep_threads(threads: Option<usize>) {
    // If it can't be made, each run makes its own as usual.
    let _ = rayon::ThreadPoolBuilder::new()
        .num_threads(thread_count(threads))
        .use_current_thread()
        .build_global();
}

fn thread_count(threads: Option<usize>) -> usize {
    threads.unwrap_or_else(|| *CORES).clamp(1, MOST_THREADS)
}

/// The most lanes that one thread should give a program.
pub(crate) fn lanes_that_fit(program: &Program) -> usize {
    1 << (MOST_GROUP_BYTES / program.bytes_per_lane().max(1)).clamp(1, MOST_LANES).ilog2()
}

/// A chain, and the scratch space that its transitions use.
pub(crate) struct Member {
    pub chain: Chain,
    pub nuts: Nuts,
    /// One for each of the plan's blocks.
    pub movers: Vec<Mover>,
    /// During a window of the warm-up, what tunes NUTS's step size.
    pub tuner: Option<StepTuner>,
    /// The chain's table of draws, which is lent to it for each batch.
    pub rows: Vec<f64>,
    /// The least chance that any of this iteration's other steps had of moving.
    acceptance: f64,
    /// Whether a trajectory has diverged since the last draw that was kept.
    pub has_diverged: bool,
}

pub(crate) struct Group<'a> {
    pub members: Vec<Member>,
    /// For the whole density, and for each block's.
    pub lanes: Lanes<'a>,
    block_lanes: Vec<Lanes<'a>>,
    pub outputs: Evaluator,
}

pub(crate) struct Team<'a> {
    pub plan: &'a Plan<'a>,
    pub groups: Vec<Group<'a>>,
    most_depth: u32,
    pub monitor: Option<&'a Monitor>,
}

impl Member {
    async fn advance(&mut self, block: usize, lanes: &Lanes<'_>, aim: Option<Aim>) {
        let Chain { point, rng, .. } = &mut self.chain;
        let point = point.as_mut().expect("a chain with blocks keeps its whole point");
        self.acceptance = self.acceptance.min(self.movers[block].advance(point, rng, lanes, aim).await);
    }

    /// Ends an iteration, with a transition of NUTS if it has anything to move.
    async fn finish(&mut self, lanes: &Lanes<'_>, aim: Option<Aim>, most_depth: u32) -> Transition {
        let (chain, acceptance) = (&mut self.chain, std::mem::replace(&mut self.acceptance, 1.0));
        if chain.point.is_some() {
            chain.refresh(lanes).await;
        }
        if chain.position.is_empty() {
            return Transition { acceptance, energy: -chain.log_density, ..Transition::default() };
        }
        let may_rush = aim == Some(Aim::Climb) && chain.window.may_rush();
        let rush = if may_rush { self.nuts.rush(chain, lanes).await } else { None };
        chain.window.is_rushing = rush.is_some();
        let transition = match rush {
            Some(rush) => rush,
            None => self.nuts.transition(chain, lanes, most_depth).await,
        };
        if let Some(point) = &mut chain.point {
            lanes.density.coordinates().zip(chain.position.iter()).for_each(|(at, value)| point[at] = *value);
        }
        transition
    }
}

impl Group<'_> {
    /// Runs one block's step for the chains that are wanted.
    pub(crate) fn advance(
        &mut self,
        block: usize,
        is_wanted: impl Fn(&Member) -> bool,
        aim: Option<Aim>,
        monitor: Option<&Monitor>,
    ) -> Result<(), InferError> {
        let (lanes, wanted) =
            (&self.block_lanes[block], self.members.iter_mut().filter(|own| is_wanted(own)));
        lanes.drive(wanted.map(|member| member.advance(block, lanes, aim)), monitor)
    }
}

impl<'a> Team<'a> {
    /// Cores are filled before lanes, unless the rows can fill them. How the chains are grouped changes no bit of their draws.
    pub(crate) fn new(plan: &'a Plan<'a>, outputs: &Outputs, settings: &'a Settings, seed: u64) -> Self {
        let (chains, most_depth, monitor) =
            (settings.chains, settings.most_depth, settings.monitor.as_deref());
        let dimension = plan.whole.dimension();
        let is_light =
            dimension > UNCACHED_DIMENSION && plan.whole.program().cost() < LIGHT_COST * dimension as f64;
        let lanes = plan.programs().map(lanes_that_fit).min().filter(|_| !is_light);
        let threads = rayon::current_num_threads();
        let busy = threads.div_ceil(plan.programs().map(Program::shards).min().unwrap_or(1));
        let count = chains.div_ceil(lanes.unwrap_or(1)).next_multiple_of(busy).min(chains);
        let member = |index| Member {
            chain: Chain::new(index, seed, dimension, plan.whole.rejections().len()),
            nuts: Nuts::default(),
            movers: plan.blocks.iter().map(|block| (block.mover)()).collect(),
            tuner: None,
            rows: Vec::new(),
            acceptance: 1.0,
            has_diverged: false,
        };
        let group = |group: usize| Group {
            members: (group * chains / count..(group + 1) * chains / count).map(member).collect(),
            lanes: Lanes::new(&plan.whole),
            block_lanes: plan.blocks.iter().map(|block| Lanes::new(&block.density)).collect(),
            outputs: Evaluator::new(outputs.program().clone(), lanes_that_fit(outputs.program())),
        };
        Team { plan, groups: (0..count).map(group).collect(), most_depth, monitor }
    }

    /// Runs `work` for every group, and reports the first one's error.
    pub(crate) fn each_group(
        &mut self,
        work: impl Fn(&mut Group<'a>) -> Result<(), InferError> + Sync + Send,
    ) -> Result<(), InferError> {
        self.groups.par_iter_mut().with_max_len(1).map(work).collect::<Vec<_>>().into_iter().collect()
    }

    /// Runs `task` for every chain.
    pub(crate) fn each(
        &mut self,
        task: impl AsyncFn(&mut Member, &Lanes<'_>) + Sync,
    ) -> Result<(), InferError> {
        let monitor = self.monitor;
        self.each_group(|Group { members, lanes, .. }| {
            lanes.drive(members.iter_mut().map(|member| task(member, lanes)), monitor)
        })
    }

    /// Makes `len` iterations of every chain, and calls `after` with each one's number, from 1.
    pub(crate) fn iterate(
        &mut self,
        len: usize,
        aim: Option<Aim>,
        after: impl Fn(&mut Member, usize, Transition) + Sync,
    ) -> Result<(), InferError> {
        let (monitor, blocks, most_depth) =
            (self.monitor, self.plan.blocks.len(), Aim::depth(aim, self.most_depth));
        // With NUTS alone no chain waits for another. With more steps they keep together, to share each one's lanes.
        let run = if blocks == 0 { len.max(1) } else { 1 };
        let unreported = (REPORT_COST / self.plan.whole.program().cost()).clamp(1.0, 32.0) as usize;
        let unreported = if blocks == 0 { unreported } else { 1 };
        let finish = async |member: &mut Member, lanes: &Lanes<'_>, done: usize| {
            for iteration in done + 1..=done + run {
                let transition = member.finish(lanes, aim, most_depth).await;
                after(member, iteration, transition);
                if iteration % unreported == 0 || iteration == len {
                    monitor.inspect(|monitor| monitor.advance((iteration - 1) % unreported + 1));
                }
            }
        };
        self.each_group(|group| {
            (0..len).step_by(run).try_for_each(|done| {
                (0..blocks).try_for_each(|block| group.advance(block, |_| true, aim, monitor))?;
                let Group { members, lanes, .. } = group;
                lanes.drive(members.iter_mut().map(|member| finish(member, lanes, done)), monitor)
            })
        })
    }

    pub(crate) fn members_mut(&mut self) -> impl Iterator<Item = &mut Member> {
        self.groups.iter_mut().flat_map(|group| &mut group.members)
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = &Member> {
        self.groups.iter().flat_map(|group| &group.members)
    }

    pub(crate) fn chains(&self) -> Vec<&Chain> {
        self.members().map(|member| &member.chain).collect()
    }

    pub(crate) fn chains_mut(&mut self) -> impl Iterator<Item = &mut Chain> {
        self.members_mut().map(|member| &mut member.chain)
    }
}
