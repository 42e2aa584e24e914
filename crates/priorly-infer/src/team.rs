//! Divides the chains into groups, each of which shares one thread and one set of SIMD lanes.

use priorly_graph::{Evaluator, Failure, MOST_LANES, Program};
use priorly_model::{Density, Outputs};
use rayon::prelude::*;

use crate::chain::Chain;
use crate::coroutines::Lanes;
use crate::error::InferError;
use crate::nuts::Nuts;
use crate::settings::Monitor;

/// Lanes are narrowed to keep a group's working memory within this.
const MOST_GROUP_BYTES: usize = 128 << 20;
const MOST_THREADS: usize = 1024;

/// Runs `work` in a thread pool of its own, since a global one would hang after a fork. Without a
/// number of `threads`, there is one for each core.
pub(crate) fn on_threads<T: Send>(
    threads: Option<usize>,
    work: impl FnOnce() -> T + Send,
) -> Result<T, Failure> {
    let threads = threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    Ok(rayon::ThreadPoolBuilder::new().num_threads(threads.clamp(1, MOST_THREADS)).build()?.install(work))
}

/// The most lanes that one thread should give a program.
pub(crate) fn lanes_that_fit(program: &Program) -> usize {
    1 << (MOST_GROUP_BYTES / program.bytes_per_lane().max(1)).clamp(1, MOST_LANES).ilog2()
}

/// A chain, and the scratch space that its transitions use.
pub(crate) struct Member {
    pub chain: Chain,
    pub nuts: Nuts,
    /// The chain's table of draws, which is lent to it for each batch.
    pub rows: Vec<f64>,
}

pub(crate) struct Group<'a> {
    pub members: Vec<Member>,
    pub lanes: Lanes<'a>,
    pub outputs: Evaluator,
}

pub(crate) struct Team<'a> {
    pub groups: Vec<Group<'a>>,
    pub monitor: Option<&'a Monitor>,
}

impl<'a> Team<'a> {
    /// Cores are filled before lanes. How the chains are grouped changes no bit of their draws.
    pub(crate) fn new(
        density: &'a Density,
        outputs: &Outputs,
        chains: usize,
        seed: u64,
        monitor: Option<&'a Monitor>,
    ) -> Self {
        let threads = rayon::current_num_threads();
        let count = chains.div_ceil(lanes_that_fit(density.program())).next_multiple_of(threads).min(chains);
        let member = |index| Member {
            chain: Chain::new(index, seed, density.dimension(), density.rejections().len()),
            nuts: Nuts::default(),

            rows: Vec::new(),
        };
        let group = |group: usize| Group {
            members: (group * chains / count..(group + 1) * chains / count).map(member).collect(),
            lanes: Lanes::new(density),
            outputs: Evaluator::new(outputs.program().clone(), lanes_that_fit(outputs.program())),
        };
        Team { groups: (0..count).map(group).collect(), monitor }
    }

    /// Runs `task` for every chain.
    pub(crate) fn each(
        &mut self,
        task: impl AsyncFn(&mut Member, &Lanes<'_>) + Sync,
    ) -> Result<(), InferError> {
        let monitor = self.monitor;
        let run = |Group { members, lanes, .. }: &mut Group<'_>| {
            lanes.drive(members.iter_mut().map(|member| task(member, lanes)), monitor)
        };
        self.groups.par_iter_mut().with_max_len(1).map(run).collect::<Vec<_>>().into_iter().collect()
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = &Member> {
        self.groups.iter().flat_map(|group| &group.members)
    }

    pub(crate) fn chains(&self) -> Vec<&Chain> {
        self.members().map(|member| &member.chain).collect()
    }

    pub(crate) fn chains_mut(&mut self) -> impl Iterator<Item = &mut Chain> {
        self.groups.iter_mut().flat_map(|group| &mut group.members).map(|member| &mut member.chain)
    }
}
