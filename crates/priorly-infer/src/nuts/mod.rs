//! The No-U-Turn sampler (Hoffman and Gelman, 2014), with multinomial sampling (Betancourt, 2017)
//! and Stan's further U-turn checks across each pair of subtrees.
//!
//! The tree is built leaf by leaf on a stack, like a binary counter, so a transition is one plain
//! loop that awaits the density and allocates nothing.

mod glide;
mod metric;
mod rush;
mod vector;

pub(crate) use glide::Glide;
pub(crate) use metric::Metric;
use metric::{Leap, State};
use rand::RngExt;
pub(crate) use vector::Vector;

use crate::chain::Chain;
use crate::coroutines::Lanes;

/// An energy error above this is a divergence.
const DIVERGENT_ERROR: f64 = 1000.0;
/// Weights are kept out of log space, so a fall in energy counts only up to this. At equilibrium,
/// a greater one has probability e^−600.
const MOST_FALL: f64 = 600.0;

/// What one transition reports.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Transition {
    /// The mean chance of accepting each point of the trajectory.
    pub acceptance: f64,
    pub depth: u32,
    pub steps: u32,
    pub is_divergent: bool,
    pub energy: f64,
}

/// A run of points, by their slots.
#[derive(Clone, Copy)]
struct Tree {
    /// The end that was reached first, and the one from which it grows.
    first: usize,
    last: usize,
    sample: usize,
    weight: f64,
}

impl Tree {
    fn leaf(slot: usize, weight: f64) -> Tree {
        Tree { first: slot, last: slot, sample: slot, weight }
    }

    fn slots(self) -> u64 {
        1 << self.first | 1 << self.last | 1 << self.sample
    }
}

/// Scratch space for transitions. Nothing in it outlives one.
#[derive(Default)]
pub(crate) struct Nuts {
    states: Vec<State>,
    /// Finished subtrees that await a sibling, each with the slots that it and those below it hold.
    stack: Vec<(Tree, u64)>,
}

impl Nuts {
    fn make_slot(&mut self, slot: usize, dimension: usize) {
        if slot == self.states.len() {
            let zeros = || Vector::zeros(dimension);
            self.states.push(State {
                position: zeros(),
                momentum: zeros(),
                gradient: zeros(),
                ..State::default()
            });
        }
    }

    /// Whether `old` followed by `new`, 2^`depth` points in all, makes a U-turn: as a whole, or either with the other's nearest point.
    fn has_turned(&self, metric: &Metric, [old, new]: [Tree; 2], depth: u32, step: f64) -> bool {
        // With d unknowns a turn takes more than d^¼ steps (Beskos and others, 2013), so trees of half as many go unchecked.
        if metric.variances().len() >> (4 * (depth + 1)).min(usize::BITS - 1) > 0 {
            return false;
        }
        let turned =
            |first: usize, last: usize| metric.has_turned(&self.states[first], &self.states[last], step);
        turned(old.first, new.last)
            || old.first != old.last && (turned(old.first, new.first) || turned(old.last, new.last))
    }

    /// Puts the chain's point in the first slot, with a fresh momentum.
    fn begin(&mut self, chain: &mut Chain) -> Transition {
        self.make_slot(0, chain.position.len());
        let start = &mut self.states[0];
        start.position.lines_mut().copy_from_slice(chain.position.lines());
        start.gradient.lines_mut().copy_from_slice(chain.gradient.lines());
        start.log_density = chain.log_density;
        chain.metric.refresh(start, &mut chain.rng);
        Transition { energy: start.energy, ..Transition::default() }
    }

    /// Takes one step between two slots, and returns the new point's error in energy unless it diverges.
    #[inline]
    async fn leap(
        &mut self,
        slots: [usize; 2],
        leap: Leap,
        chain: &mut Chain,
        lanes: &Lanes<'_>,
        report: &mut Transition,
    ) -> Option<f64> {
        self.make_slot(slots[1], chain.position.len());
        let [from, to] = self.states.get_disjoint_mut(slots).expect("the slot is free");
        chain.metric.begin_step(from, to, leap);
        let reading = lanes.evaluate(&to.position, &mut to.gradient).await;
        to.log_density = reading.log_density;
        chain.metric.end_step(to, leap);
        report.steps += 1;

        // Every kind of bad number ends up here, as an error that is infinite or NaN.
        let error = to.energy - report.energy;
        if !error.is_finite() || error > DIVERGENT_ERROR {
            chain.count_rejection(reading);
            report.is_divergent = true;
            return None;
        }
        Some(error)
    }

    /// Moves the chain to the point in a slot, and returns its energy.
    fn accept(&mut self, slot: usize, chain: &mut Chain) -> f64 {
        let sample = &mut self.states[slot];
        std::mem::swap(&mut chain.position, &mut sample.position);
        std::mem::swap(&mut chain.gradient, &mut sample.gradient);
        chain.log_density = sample.log_density;
        sample.energy
    }

    /// Moves the chain once. If this is dropped before it ends, the chain keeps its position.
    pub(crate) async fn transition(
        &mut self,
        chain: &mut Chain,
        lanes: &Lanes<'_>,
        most_depth: u32,
    ) -> Transition {
        if let Some(glide) = chain.glide {
            return self.glide(glide, chain, lanes, most_depth).await;
        }
        let mut report = self.begin(chain);
        let (mut whole, mut step) = (Tree::leaf(0, 1.0), chain.step_size);
        while report.depth < most_depth {
            if chain.rng.random() {
                (whole.first, whole.last, step) = (whole.last, whole.first, -step);
            }
            let Some(new) = self.grow(whole, step, chain, lanes, &mut report).await else { break };
            report.depth += 1;
            // Favouring the new half moves the chain further, and keeps detailed balance.
            if new.weight >= whole.weight || chain.rng.random::<f64>() * whole.weight < new.weight {
                whole.sample = new.sample;
            }
            if self.has_turned(&chain.metric, [whole, new], report.depth, step) {
                break;
            }
            whole = Tree { last: new.last, weight: whole.weight + new.weight, ..whole };
        }

        let energy = self.accept(whole.sample, chain);
        Transition { acceptance: report.acceptance / f64::from(report.steps), energy, ..report }
    }

    /// A subtree as long as `whole`, beyond its last point, unless it diverges or turns within itself.
    async fn grow(
        &mut self,
        whole: Tree,
        step: f64,
        chain: &mut Chain,
        lanes: &Lanes<'_>,
        report: &mut Transition,
    ) -> Option<Tree> {
        self.stack.clear();
        let held = |stack: &[(Tree, u64)]| stack.last().map_or(whole.slots(), |entry| entry.1);
        let mut end = whole.last;
        for leaf in 0..1u32 << report.depth {
            let slot = held(&self.stack).trailing_ones() as usize;
            let error = self.leap([end, slot], Leap::plain(step), chain, lanes, report).await?;
            let mut tree = Tree::leaf(slot, (-error).min(MOST_FALL).exp());
            report.acceptance += tree.weight.min(1.0);
            end = slot;

            for depth in 1..=leaf.trailing_ones() {
                let (old, _) = self.stack.pop().expect("each trailing 1 stands for a subtree");
                if self.has_turned(&chain.metric, [old, tree], depth, step) {
                    return None;
                }
                let weight = old.weight + tree.weight;
                let sample =
                    if chain.rng.random::<f64>() * weight < tree.weight { tree.sample } else { old.sample };
                tree = Tree { first: old.first, last: tree.last, sample, weight };
            }
            self.stack.push((tree, held(&self.stack) | tree.slots()));
        }
        self.stack.pop().map(|entry| entry.0)
    }
}
