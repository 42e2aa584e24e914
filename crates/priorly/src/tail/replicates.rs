//! Runs random replicates on all threads, with the same results on any number of them.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use priorly_graph::Rng;
use rand::{Rng as _, SeedableRng};
use rayon::prelude::*;

/// What some replicates are for.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Bootstrap,
    Resampling,
    GTest,
}

/// Is told what is being done, how many of its steps are done, and how many there are.
pub type Progress<'a> = &'a (dyn Fn(&str, usize, usize) + Sync);

#[derive(Clone, Copy)]
pub(super) struct Replicates<'a> {
    pub count: usize,
    pub seed: u64,
    pub progress: Progress<'a>,
}

impl Replicates<'_> {
    /// The result of `run` for each replicate, which has a random stream of its own and a thread's `scratch`.
    pub(super) fn each<S, T: Send>(
        &self,
        purpose: Purpose,
        scratch: impl Fn() -> S + Send + Sync,
        run: impl Fn(&mut S, &mut Rng) -> T + Send + Sync,
    ) -> impl ParallelIterator<Item = T> {
        let key = Rng::seed_from_u64(self.seed).next_u64() ^ (purpose as u64) << 60;
        let (task, done) = (["bootstrap", "resampling", "G-test"][purpose as usize], AtomicUsize::new(0));
        (0..self.count).into_par_iter().map_init(scratch, move |scratch, replicate| {
            (self.progress)(task, done.fetch_add(1, Relaxed), self.count);
            run(scratch, &mut Rng::seed_from_u64(key ^ replicate as u64))
        })
    }

    /// From whether each replicate fitted as badly as the data. They count as one more, so it is never 0.
    pub(super) fn p_value(are_as_bad: Vec<bool>) -> f64 {
        (1 + are_as_bad.iter().filter(|&&is_as_bad| is_as_bad).count()) as f64 / (1 + are_as_bad.len()) as f64
    }
}
