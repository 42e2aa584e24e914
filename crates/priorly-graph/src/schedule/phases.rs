//! Decides when each item runs. Items of one phase and one length form a stage, which runs block by block.
//!
//! Vector items that feed each other should share a stage: then their values never leave the cache,
//! and a likelihood's forward and reverse passes run together. So each connected group of them waits
//! for as long as its most urgent member can.

use super::{Item, Work};

pub(super) fn phases(items: &[Item]) -> Vec<usize> {
    let wait = |item: &Item, arg: usize| {
        let is_ready = items[arg].is_leaf()
            || item.follows(&items[arg])
            || matches!(items[arg].work, Work::Part { .. } | Work::Slice(_));
        usize::from(!is_ready)
    };
    let as_soon_as = |not_before: &dyn Fn(usize) -> usize| {
        let mut phases: Vec<usize> = Vec::with_capacity(items.len());
        for (i, item) in items.iter().enumerate() {
            phases.push(
                item.args.iter().map(|&arg| phases[arg] + wait(item, arg)).fold(not_before(i), usize::max),
            );
        }
        phases
    };

    let horizon = as_soon_as(&|_| 0).into_iter().max().unwrap_or(0);
    let mut latest = vec![horizon; items.len()];
    let mut groups = Groups((0..items.len()).collect());
    for (i, item) in items.iter().enumerate().rev() {
        for &arg in &item.args {
            latest[arg] = latest[arg].min(latest[i] - wait(item, arg));
            if item.rows > 1 && item.follows(&items[arg]) {
                groups.join(i, arg);
            }
        }
    }
    let leaders: Vec<usize> = (0..items.len()).map(|i| groups.leader(i)).collect();
    for (i, &leader) in leaders.iter().enumerate() {
        latest[leader] = latest[leader].min(latest[i]);
    }
    as_soon_as(&|i| if items[i].rows > 1 && !items[i].is_leaf() { latest[leaders[i]] } else { 0 })
}

/// A union-find forest.
struct Groups(Vec<usize>);

impl Groups {
    fn leader(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.leader(a), self.leader(b));
        self.0[b] = a;
    }
}
