//! Integrates between a lattice's points, along the lines of one axis.
//!
//! The chance that a quantity is below some value has a cliff in it, which a plain sum over points
//! resolves only to the step. Along each line, interpolation finds where the cliff is and how much
//! mass lies before it. That mass varies smoothly from line to line, so the lines can just be summed.

use std::ops::Range;

use rayon::prelude::*;

use super::lattice::Key;

/// The nodes of the interpolating polynomial for the cell from 0 to 1.
const NODES: Range<isize> = -3..5;
/// Their barycentric weights: alternating binomial coefficients.
const NODE_WEIGHTS: [f64; 8] = [1.0, -7.0, 21.0, -35.0, 35.0, -21.0, 7.0, -1.0];
/// The polynomial's integral over the cell, for each node's value.
const CELL_RULE: [f64; 8] = [-191.0, 1879.0, -9531.0, 68323.0, 68323.0, -9531.0, 1879.0, -191.0];
const CELL_RULE_TOTAL: f64 = 120960.0;
/// Gauss and Legendre's four points on [0, 1], which integrate that polynomial exactly.
const GAUSS: [(f64, f64); 4] = [
    (0.06943184420297371, 0.17392742256872692),
    (0.33000947820757187, 0.32607257743127305),
    (0.6699905217924281, 0.32607257743127305),
    (0.9305681557970262, 0.17392742256872692),
];

/// The lines of all a level's lattices along one axis. A *place* is a position in `order`.
pub(super) struct Lines {
    pub axis: usize,
    /// The points, line after line.
    pub order: Vec<u32>,
    /// The places of each unbroken line.
    pub lines: Vec<Range<usize>>,
}

/// Some mass, laid along [`Lines`].
pub(super) struct Profile {
    /// Each place's mass.
    pub masses: Vec<f64>,
    /// The mass of its line before each place.
    before: Vec<f64>,
}

fn interpolate(values: &[f64; 8], at: f64) -> f64 {
    let (mut above, mut below) = (0.0, 0.0);
    for ((node, weight), value) in NODES.zip(NODE_WEIGHTS).zip(values) {
        if at == node as f64 {
            return *value;
        }
        let share = weight / (at - node as f64);
        (above, below) = (above + share * value, below + share);
    }
    above / below
}

/// The values around the cell that starts at `place`, with zeros beyond the line's ends.
fn around(values: &[f64], line: &Range<usize>, place: usize) -> [f64; 8] {
    std::array::from_fn(|k| {
        place
            .checked_add_signed(NODES.start + k as isize)
            .filter(|at| line.contains(at))
            .map_or(0.0, |at| values[at])
    })
}

/// Where an increasing or decreasing `function` is 0, between two points at which it has opposite
/// signs, by the Illinois form of false position.
pub(super) fn root(
    mut function: impl FnMut(f64) -> f64,
    mut old: (f64, f64),
    mut new: (f64, f64),
    tolerance: f64,
) -> f64 {
    for _ in 0..60 {
        let at = new.0 - new.1 * ((new.0 - old.0) / (new.1 - old.1));
        if new.1.abs() <= tolerance || !at.is_finite() || at == new.0 {
            break;
        }
        let value = function(at);
        old = if value * new.1 < 0.0 { new } else { (old.0, 0.5 * old.1) };
        new = (at, value);
    }
    new.0
}

impl Lines {
    /// `keys` pairs each point's lattice with its key there.
    pub(super) fn new(keys: &[(usize, Key)], axis: usize) -> Lines {
        let across = |point: u32| {
            let (lattice, mut key) = keys[point as usize];
            let along = std::mem::take(&mut key[axis]);
            ((lattice, key), along)
        };
        let mut order: Vec<u32> = (0..keys.len() as u32).collect();
        order.par_sort_by_cached_key(|&point| across(point));
        let mut end = 0;
        let lines = order.chunk_by(|&a, &b| (across(a).0, across(a).1 + 1) == across(b)).map(|run| {
            end += run.len();
            end - run.len()..end
        });
        Lines { axis, lines: lines.collect(), order }
    }

    /// The points' `values`, in the order of the places.
    pub(super) fn along(&self, values: &[f64]) -> Vec<f64> {
        self.order.iter().map(|&point| values[point as usize]).collect()
    }

    /// How fast the points' `values` change along the lines, at each point.
    pub(super) fn slopes(&self, values: &[f64]) -> Vec<f64> {
        let (mut slopes, at) = (vec![0.0; values.len()], |place: usize| values[self.order[place] as usize]);
        for line in &self.lines {
            for place in line.clone() {
                slopes[self.order[place] as usize] =
                    (at((place + 1).min(line.end - 1)) - at(place.saturating_sub(1).max(line.start))).abs();
            }
        }
        slopes
    }

    /// Lays out the points' `masses`.
    pub(super) fn profile(&self, masses: &[f64]) -> Profile {
        let (masses, mut before) = (self.along(masses), Vec::with_capacity(self.order.len()));
        for line in &self.lines {
            // Half of each end's mass lies beyond it.
            let mut total = 0.5 * masses[line.start];
            for place in line.clone() {
                before.push(total);
                total += around(&masses, line, place)
                    .iter()
                    .zip(CELL_RULE)
                    .map(|(mass, weight)| mass * weight)
                    .sum::<f64>()
                    / CELL_RULE_TOTAL;
            }
        }
        Profile { masses, before }
    }
}

impl Profile {
    /// The mass of a line before the point that is `share` of the way from `place` to the next.
    pub(super) fn mass_before(&self, line: &Range<usize>, place: usize, share: f64) -> f64 {
        let masses = around(&self.masses, line, place);
        self.before[place]
            + share * GAUSS.iter().map(|(at, weight)| weight * interpolate(&masses, share * at)).sum::<f64>()
    }

    /// The mass of a line before a place, where its first has none and its last has all.
    pub(super) fn mass_to(&self, line: &Range<usize>, place: usize) -> f64 {
        if place == line.start {
            0.0
        } else {
            self.before[place] + if place + 1 == line.end { 0.5 * self.masses[place] } else { 0.0 }
        }
    }

    /// The mass of a whole line.
    pub(super) fn mass_of(&self, line: &Range<usize>) -> f64 {
        self.before[line.end - 1] + 0.5 * self.masses[line.end - 1]
    }
}

/// How far from `place` to the next the `values`, which are in the order of the places, pass `level`.
pub(super) fn crossing(values: &[f64], line: &Range<usize>, place: usize, level: f64) -> f64 {
    let (start, end) = (values[place] - level, values[place + 1] - level);
    if place < line.start + NODES.start.unsigned_abs() || place + NODES.end as usize > line.end {
        return start / (start - end);
    }
    let gaps = around(values, line, place).map(|value| value - level);
    root(|at| interpolate(&gaps, at), (0.0, start), (1.0, end), 1e-11 * (end - start).abs())
}
