//! The steps that compose with NUTS. Each moves one block of unknowns, given all the rest.

mod gibbs;
mod own;
mod plan;
mod shape;
mod walker;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

pub use own::{State, Step};
pub(crate) use plan::{Plan, find};
use priorly_graph::Rng;
pub(crate) use walker::{Walker, pool_shapes};

use crate::coroutines::Lanes;
use crate::warmup::Aim;

/// How to move a block of unknowns.
#[derive(Clone)]
pub enum StepKind {
    /// The No-U-Turn sampler, for real unknowns. All that have it move as one block.
    Nuts,
    /// A random walk whose normal proposal takes its shape and size from the warm-up.
    Metropolis,
    /// Slice sampling, along each axis of the posterior's shape.
    Slice,
    /// An exact draw of each integer, given everything else.
    Gibbs,
    /// A [`Step`] of your own, from [`StepKind::own`].
    Own(Arc<dyn Fn() -> Box<dyn Step> + Send + Sync>),
}

const NAMES: [(&str, StepKind); 4] = [
    ("nuts", StepKind::Nuts),
    ("metropolis", StepKind::Metropolis),
    ("slice", StepKind::Slice),
    ("gibbs", StepKind::Gibbs),
];

impl StepKind {
    /// A step of your own. Each chain gets a copy.
    pub fn own(step: impl Step + Clone + Sync) -> StepKind {
        StepKind::Own(Arc::new(move || Box::new(step.clone())))
    }
}

impl FromStr for StepKind {
    type Err = String;

    fn from_str(name: &str) -> Result<StepKind, String> {
        let found = NAMES.into_iter().find(|entry| entry.0.eq_ignore_ascii_case(name)).map(|entry| entry.1);
        found.ok_or_else(|| format!("`{name}` is not one of {}", NAMES.map(|entry| entry.0).join(", ")))
    }
}

impl fmt::Debug for StepKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_same =
            |entry: &(&str, StepKind)| std::mem::discriminant(&entry.1) == std::mem::discriminant(self);
        f.write_str(NAMES.into_iter().find(is_same).map_or("own", |entry| entry.0))
    }
}

/// One chain's step for one block.
pub(crate) enum Mover {
    Walker(Walker),
    Gibbs(gibbs::Gibbs),
    Own(own::Own),
}

impl Mover {
    /// Moves its part of `point`, and returns the chance that it had of doing so. During the warm-up, there is an `aim`.
    pub(crate) async fn advance(
        &mut self,
        point: &mut [f64],
        rng: &mut Rng,
        lanes: &Lanes<'_>,
        aim: Option<Aim>,
    ) -> f64 {
        match self {
            Mover::Walker(walker) => return walker.advance(point, rng, lanes, aim).await,
            Mover::Gibbs(gibbs) => gibbs.sweep(point, rng, lanes).await,
            Mover::Own(own) => own
                .advance(point, rng, lanes.density, aim.is_some())
                .unwrap_or_else(|failure| lanes.fail(failure)),
        }
        1.0
    }
}
