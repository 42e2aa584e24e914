//! An even lattice around each peak, grown outwards for as far as there is mass.
//!
//! The trapezoid rule on a smooth density converges faster than any power of the step.
//! Each axis is stretched by a sinh, so that heavy tails take few points, and
//! the peaks share the density through a smooth partition of unity.

use priorly_graph::Failure;
use priorly_model::{Density, log_sum_exp};
use rustc_hash::FxHashSet;

use super::evaluate::densities;
use super::peaks::{Peak, longest};
use super::{MOST_UNKNOWNS, Point};

/// The degrees of freedom of the t kernels by which the peaks share the density.
const KERNEL_FREEDOM: f64 = 20.0;
/// Mass this many bends along a lattice is 10^100 deviations out, so its total is not finite.
const FURTHEST: f64 = 230.0;

pub(super) type Key = [i32; MOST_UNKNOWNS];

pub(super) struct Lattice {
    /// The peak that it is laid around.
    pub peak: Peak,
    pub step: f64,
    bend: f64,
    pub keys: Vec<Key>,
    /// Each point's density in the lattice's own coordinates.
    pub logs: Vec<f64>,
    /// The whole log density at each point, before it is shared or stretched.
    heights: Vec<f64>,
}

/// Why a lattice could not be finished.
pub(super) enum Overrun {
    Budget,
    /// Its mass goes on for ever, furthest in this coordinate.
    Endless(usize),
}

/// What to fill a lattice with.
pub(super) struct Filling<'a> {
    pub density: &'a Density,
    pub peaks: &'a [Peak],
    pub step: f64,
    /// The stretch begins at about this many standard deviations.
    pub bend: f64,
    /// Points whose log density is lower than this don't spread to their neighbours.
    pub floor: f64,
}

impl Lattice {
    /// The point at a place on the lattice, which may lie between its keys.
    pub(super) fn point(&self, place: Point) -> Point {
        self.peak.point(&place.map(|k| self.bend * (k * self.step / self.bend).sinh()))
    }

    pub(super) fn points(&self) -> impl Iterator<Item = Point> {
        self.keys.iter().map(|key| self.point(key.map(f64::from)))
    }
}

/// The point that is `offset` steps from the one at `index` among all the lattices' points.
pub(super) fn point_near(lattices: &[Lattice], mut index: usize, offset: Point) -> Point {
    for lattice in lattices {
        if let Some(key) = lattice.keys.get(index) {
            return lattice.point(std::array::from_fn(|axis| f64::from(key[axis]) + offset[axis]));
        }
        index -= lattice.keys.len();
    }
    unreachable!("every point is in a lattice")
}

/// Every key within `reach` of 0.
pub(super) fn cube(dimension: usize, reach: i32) -> Vec<Key> {
    let widen = |keys: Vec<Key>, axis: usize| {
        keys.iter()
            .flat_map(|key| {
                (-reach..=reach).map(move |k| std::array::from_fn(|i| if i == axis { k } else { key[i] }))
            })
            .collect()
    };
    (0..dimension).fold(vec![Key::default()], widen)
}

impl Filling<'_> {
    /// The logarithms of the shares of the density at `point` that fall to each peak.
    fn log_shares(&self, point: &Point) -> Vec<f64> {
        let power = 0.5 * (KERNEL_FREEDOM + self.density.dimension() as f64);
        let kernel =
            |peak: &Peak| peak.log_density - power * (peak.distance_squared(point) / KERNEL_FREEDOM).ln_1p();
        let kernels: Vec<f64> = self.peaks.iter().map(kernel).collect();
        let total = log_sum_exp(&kernels);
        kernels.into_iter().map(|kernel| kernel - total).collect()
    }

    /// The logarithm of the volume that a unit of a peak's lattice covers at `key`.
    fn log_volume(&self, peak: &Peak, key: &Key) -> f64 {
        peak.log_volume
            + key
                .iter()
                .filter(|&&k| k != 0)
                .map(|&k| (f64::from(k) * self.step / self.bend).cosh())
                .product::<f64>()
                .ln()
    }

    /// For each peak, the keys nearest to where the `coarser` lattices found mass for it. Some of its
    /// share may lie around another peak, cut off from its own, so every lattice seeds every other.
    pub(super) fn seeds(&self, coarser: &[Lattice]) -> Vec<Vec<Key>> {
        let mut seeds = vec![Vec::new(); self.peaks.len()];
        for (own, lattice) in coarser.iter().enumerate() {
            let heavy = lattice.keys.iter().zip(&lattice.logs).filter(|pair| *pair.1 > self.floor);
            seeds[own].extend(
                heavy.map(|(key, _)| key.map(|k| (f64::from(k) * lattice.step / self.step).round() as i32)),
            );
            for (point, height) in lattice.points().zip(&lattice.heights).filter(|_| coarser.len() > 1) {
                for (other, share) in
                    self.log_shares(&point).into_iter().enumerate().filter(|pair| pair.0 != own)
                {
                    let peak = &self.peaks[other];
                    let key = peak
                        .deviations(&point)
                        .map(|far| ((far / self.bend).asinh() * self.bend / self.step).round() as i32);
                    seeds[other]
                        .extend((height + share + self.log_volume(peak, &key) > self.floor).then_some(key));
                }
            }
        }
        seeds
    }

    /// The lattice of the peak at `own`, grown from `seeds` to at most `budget` points.
    pub(super) fn fill(
        &self,
        own: usize,
        mut wave: Vec<Key>,
        budget: usize,
    ) -> Result<Result<Lattice, Overrun>, Failure> {
        let dimension = self.density.dimension();
        let mut lattice = Lattice {
            peak: self.peaks[own].clone(),
            step: self.step,
            bend: self.bend,
            keys: Vec::new(),
            logs: Vec::new(),
            heights: Vec::new(),
        };
        let mut seen: FxHashSet<Key> = FxHashSet::default();
        wave.push(Key::default());
        wave.retain(|key| seen.insert(*key));
        while !wave.is_empty() {
            if seen.len() > budget {
                return Ok(Err(Overrun::Budget));
            }
            let point = |index: usize| lattice.point(wave[index].map(f64::from));
            let heights = densities(self.density, wave.len(), point, |reading| reading.log_density)?;
            let mut next = Vec::new();
            for (key, height) in wave.into_iter().zip(heights).filter(|pair| pair.1.is_finite()) {
                let point = || lattice.point(key.map(f64::from));
                let share = if self.peaks.len() > 1 { self.log_shares(&point())[own] } else { 0.0 };
                let log = height + share + self.log_volume(&lattice.peak, &key);
                if log > self.floor
                    && key.iter().any(|&k| f64::from(k).abs() * self.step > FURTHEST * self.bend)
                {
                    return Ok(Err(Overrun::Endless(longest(&point()))));
                }
                for (axis, change) in
                    (0..dimension).flat_map(|axis| [(axis, -1), (axis, 1)]).filter(|_| log > self.floor)
                {
                    let mut neighbour = key;
                    neighbour[axis] += change;
                    next.extend(seen.insert(neighbour).then_some(neighbour));
                }
                lattice.keys.push(key);
                lattice.logs.push(log);
                lattice.heights.push(height);
            }
            wave = next;
        }
        Ok(Ok(lattice))
    }
}
