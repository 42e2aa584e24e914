//! A smooth variable's cumulative distribution function, and its quantiles.

use std::ops::Range;

use priorly_model::{Pmf, linspace};
use rayon::prelude::*;

use super::lines::{Lines, Profile, crossing, root};
use super::{MARGINAL_CELLS, NEGLIGIBLE_MASS};

/// A sum over one or more strands, which between them hold all the mass.
pub(super) struct Curve<'a> {
    strands: Vec<Strand<'a>>,
    /// A mass that is too small to matter.
    slight: f64,
}

/// A share of the mass, integrated along one axis.
struct Strand<'a> {
    profile: Profile,
    /// The variable at each place.
    along: Vec<f64>,
    /// Each line that has mass, cut where the variable turns: the line, and a piece's first and last places.
    pieces: Vec<(&'a Range<usize>, usize, usize)>,
    total: f64,
}

impl<'a> Strand<'a> {
    fn new(lines: &'a Lines, values: &[f64], masses: &[f64]) -> Self {
        let (profile, along) = (lines.profile(masses), lines.along(values));
        let (mut pieces, mut total) = (Vec::new(), 0.0);
        for line in
            lines.lines.iter().filter(|line| line.len() > 1 && profile.mass_of(line) > 1e-3 * NEGLIGIBLE_MASS)
        {
            let rises = |place: usize| along[place + 1] >= along[place];
            let mut first = line.start;
            for last in (line.start + 1..line.end)
                .filter(|&place| place + 1 == line.end || rises(place) != rises(place - 1))
            {
                pieces.push((line, std::mem::replace(&mut first, last), last));
            }
            total += profile.mass_of(line);
        }
        Strand { profile, along, pieces, total }
    }

    fn mass_below(&self, level: f64, slight: f64) -> f64 {
        let below = |&(line, first, last): &(&Range<usize>, usize, usize)| {
            let (start, end) = (self.profile.mass_to(line, first), self.profile.mass_to(line, last));
            let starts_below = self.along[first] <= level;
            if starts_below == (self.along[last] <= level) {
                return if starts_below { end - start } else { 0.0 };
            }
            let place = first
                + self.along[first + 1..last].partition_point(|&value| (value <= level) == starts_below);
            let (near, far) = (self.profile.mass_to(line, place), self.profile.mass_to(line, place + 1));
            // Most lines cross far out in a tail, where a straight line is good enough.
            let reached = match far - near < slight {
                true => {
                    near + (far - near)
                        * ((level - self.along[place]) / (self.along[place + 1] - self.along[place]))
                }
                false => self.profile.mass_before(line, place, crossing(&self.along, line, place, level)),
            };
            if starts_below { reached - start } else { end - reached }
        };
        self.pieces.iter().map(below).sum()
    }
}

impl<'a> Curve<'a> {
    /// The distribution of the points' `values`, to well within `tolerance`, from each axis's share of their masses.
    pub(super) fn new(shares: &[(&'a Lines, &[f64])], values: &[f64], tolerance: f64) -> Self {
        let strands = shares.iter().map(|(lines, masses)| Strand::new(lines, values, masses));
        Curve { strands: strands.collect(), slight: 1e-4 * tolerance }
    }

    fn at(&self, level: f64) -> f64 {
        let below: f64 = self.strands.iter().map(|strand| strand.mass_below(level, self.slight)).sum();
        below / self.strands.iter().map(|strand| strand.total).sum::<f64>()
    }

    /// The mean density within `reach` of a value.
    pub(super) fn density(&self, value: f64, reach: f64) -> f64 {
        (self.at(value + reach) - self.at(value - reach)).abs() / (2.0 * reach)
    }

    /// `ordered` has the points' values in rising order with their running mass, which gives a first guess.
    pub(super) fn quantile(&self, probability: f64, ordered: &[(f64, f64)]) -> f64 {
        let (last, excess) = (ordered.len() - 1, |value: f64| self.at(value) - probability);
        let try_at = |rank: usize| (ordered[rank].0, excess(ordered[rank].0));
        let (mut rank, mut stride) =
            (ordered.partition_point(|pair| pair.1 < probability).min(last), last / 256 + 1);
        let mut tried = try_at(rank);
        loop {
            let next = if tried.1 >= 0.0 { rank.saturating_sub(stride) } else { last.min(rank + stride) };
            let further = try_at(next);
            if next == rank {
                return tried.0;
            } else if (further.1 >= 0.0) != (tried.1 >= 0.0) {
                return root(excess, tried, further, self.slight);
            }
            (rank, stride, tried) = (next, 2 * stride, further);
        }
    }

    /// The masses of even cells from `low` to `high`, with the tails in the end cells.
    pub(super) fn marginal(&self, low: f64, high: f64) -> Option<Pmf> {
        let edges = linspace(low, high, MARGINAL_CELLS + 1);
        let mut below: Vec<f64> = edges.par_iter().map(|&edge| self.at(edge)).collect();
        (below[0], below[MARGINAL_CELLS]) = (0.0, 1.0);
        Pmf::from_pairs(
            (0..MARGINAL_CELLS)
                .map(|k| (edges[k].midpoint(edges[k + 1]), (below[k + 1] - below[k]).max(0.0))),
        )
        .ok()
    }
}
