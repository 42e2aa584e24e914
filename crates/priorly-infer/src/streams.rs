//! Independent streams of random numbers from one seed.

use priorly_graph::Rng;
use rand::{Rng as _, SeedableRng};

#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Chain(usize),
    /// Keyed by the draw, so that generated quantities don't depend on the order in which they are made.
    Generated {
        chain: usize,
        draw: usize,
    },
    Metric,
    /// A draw of a grid's generated quantities.
    Forecast(usize),
    /// A proposal from the prior.
    Prior(usize),
    /// The starts of a search for modes, and which proposals from the prior are kept.
    Survey,
    /// The starting points of a pair of chains.
    Start(usize),
    /// The elements that a saved draw lacks.
    NewGroups(usize),
}

impl Stream {
    pub(crate) fn rng(self, seed: u64) -> Rng {
        let keys = match self {
            Stream::Chain(chain) => [1, chain, 0],
            Stream::Generated { chain, draw } => [2, chain, draw],
            Stream::Metric => [3, 0, 0],
            Stream::Forecast(draw) => [4, 0, draw],
            Stream::Prior(proposal) => [7, 0, proposal],
            Stream::NewGroups(row) => [8, 0, row],
            Stream::Survey => [5, 0, 0],
            Stream::Start(pair) => [6, pair, 0],
        };
        keys.iter()
            .fold(Rng::seed_from_u64(seed), |mut rng, &key| Rng::seed_from_u64(rng.next_u64() ^ key as u64))
    }
}
