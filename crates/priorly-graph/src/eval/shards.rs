//! Runs a long stage that leaves only totals in shards of rows, which threads can share.
//!
//! Each shard has a copy of the memory, and their totals are added in order. The program fixes the shards, so
//! neither threads nor lanes change a bit.

use std::ops::Range;

use priorly_math::AlignedLine;
use rayon::prelude::*;

use super::{Layout, run_blocks};
use crate::program::Task;

pub(super) fn run(tasks: &[Task], rows: usize, shard_rows: usize, layout: Layout, memory: &mut [f64]) {
    // Each total's numbers, and whether they hold earlier terms.
    let total = |task: &Task| match task {
        Task::Scatter { to, .. } => Some((layout.lines(to.place, to.len), true)),
        Task::Reduce { to, .. } => Some((layout.lines(*to, 1), false)),
        Task::TransposeTimes { to, matrix, .. } => Some((layout.lines(*to, matrix.columns()), false)),
        _ => None,
    };
    let mut totals: Vec<(Range<usize>, bool)> = tasks.iter().filter_map(total).collect();
    totals.sort_by_key(|own| own.0.start);
    totals.dedup();
    let places = || totals.iter().flat_map(|own| own.0.clone());

    let shard = |copy: &mut Vec<AlignedLine>, shard: usize| -> Vec<f64> {
        let copy = AlignedLine::lines_mut(copy).as_flattened_mut();
        places().for_each(|at| copy[at] = 0.0);
        run_blocks(tasks, shard * shard_rows..rows.min((shard + 1) * shard_rows), layout, copy);
        places().map(|at| copy[at]).collect()
    };
    let (shards, copy) =
        (0..rows.div_ceil(shard_rows), || memory.as_chunks().0.iter().copied().map(AlignedLine).collect());
    // Outside a run's own pool, the global one would hang after a fork.
    let parts: Vec<Vec<f64>> = match rayon::current_thread_index() {
        Some(_) => shards.into_par_iter().map_init(copy, shard).collect(),
        None => shards.scan(copy(), |copy, own| Some(shard(copy, own))).collect(),
    };
    totals.iter().filter(|own| !own.1).for_each(|own| memory[own.0.clone()].fill(0.0));
    for (at, part) in parts.into_iter().flat_map(|part| places().zip(part)) {
        memory[at] += part;
    }
}
