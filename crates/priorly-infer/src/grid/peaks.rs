//! Finds a density's modes, and the directions and distances over which each one falls away.
//!
//! Newton's method runs from dispersed starts. It takes its differences of gradients along a frame
//! that it keeps whitened, so neither a narrow ridge nor a far-off scale costs it any digits.

use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Side};
use priorly_graph::{Failure, Rng};
use priorly_model::Density;
use rand::RngExt;
use rayon::prelude::*;

use super::evaluate::Probe;
use super::{MOST_UNKNOWNS, Point};
use crate::slices::dot;
use crate::streams::Stream;

/// The first starts lie within these distances of 0, in turn, for at most so many turns.
const RADII: [f64; 12] = [1.0, 2.0, 0.3, 5.0, 2.0, 10.0, 30.0, 5.0, 100.0, 1e3, 1e5, 1e8];
const MOST_ATTEMPTS: usize = 300;
/// How far a scan reaches; its fewest points, and its most for each unknown; and the counted work that it should keep within.
const WIDEST_SCAN: f64 = 1e5;
const SCAN_POINTS: (usize, usize) = (100, 2000);
const SCAN_COST: f64 = 1e9;
const MOST_ROUNDS: usize = 6;
/// The counted work that one round of climbs should keep within, and the gradients that a climb takes.
const ROUND_COST: f64 = 1e10;
const CLIMB_GRADIENTS: f64 = 400.0;
const MOST_ITERATIONS: usize = 150;
const DIFFERENCE_STEP: f64 = 1e-3;
const STEP_LENGTHS: [f64; 8] = [32.0, 4.0, 2.0, 1.0, 0.5, 0.125, 0.03, 0.005];
/// A normal density falls by this much at two standard deviations.
const FALL: f64 = 2.0;
/// A mode with e^−this of the largest one's mass is left out.
const NEGLIGIBLE: f64 = 40.0;
/// Further below the highest peak than this, flatness is more likely rounding than a fact.
const IGNORED_DEPTH: f64 = 200.0;
const OVERFLOW: std::ops::Range<f64> = 709.0..800.0;
pub(super) const MOST_PEAKS: usize = 32;

type Frame = [Point; MOST_UNKNOWNS];

#[derive(Clone)]
pub(super) struct Peak {
    pub centre: Point,
    pub log_density: f64,
    /// One standard deviation along each of its principal directions.
    axes: Frame,
    /// The rows of the inverse of `axes`.
    inverse: Frame,
    /// The logarithm of the volume that `axes` span.
    pub log_volume: f64,
}

pub(super) enum Survey {
    /// The modes that matter, with the most massive first.
    Peaks(Vec<Peak>),
    /// The density doesn't fall away as this coordinate moves.
    Unbounded(usize),
    /// No point with any density was found.
    Nothing,
}

fn moved(from: &Point, by: f64, along: &Point) -> Point {
    std::array::from_fn(|i| from[i] + by * along[i])
}

/// The coordinate that is furthest from 0.
pub(super) fn longest(point: &Point) -> usize {
    (1..MOST_UNKNOWNS).fold(0, |best, i| if point[i].abs() > point[best].abs() { i } else { best })
}

/// The sum of the frame's axes, each times its weight.
fn combined(frame: &Frame, weights: &Point) -> Point {
    frame.iter().zip(weights).fold(Point::default(), |sum, (axis, &weight)| moved(&sum, weight, axis))
}

impl Peak {
    /// The point at so many standard deviations along each axis.
    pub(super) fn point(&self, deviations: &Point) -> Point {
        moved(&self.centre, 1.0, &combined(&self.axes, deviations))
    }

    /// The inverse of [`Peak::point`].
    pub(super) fn deviations(&self, point: &Point) -> Point {
        let gap = moved(point, -1.0, &self.centre);
        self.inverse.map(|row| dot(&row, &gap))
    }

    /// The square of a point's distance from the centre, in standard deviations.
    pub(super) fn distance_squared(&self, point: &Point) -> f64 {
        let deviations = self.deviations(point);
        dot(&deviations, &deviations)
    }

    /// The logarithm of its mass, roughly.
    pub(super) fn log_mass(&self) -> f64 {
        self.log_density + self.log_volume
    }

    fn is_same(&self, other: &Peak) -> bool {
        self.distance_squared(&other.centre).max(other.distance_squared(&self.centre)) < 4.0
    }

    /// A frame that is not yet fitted to anything.
    fn at(centre: Point, log_density: f64, dimension: usize) -> Peak {
        let unit = |k: usize| std::array::from_fn(|i| f64::from(i == k && k < dimension));
        let mut peak = Peak {
            centre,
            log_density,
            axes: std::array::from_fn(unit),
            inverse: std::array::from_fn(unit),
            log_volume: 0.0,
        };
        (0..dimension).for_each(|k| peak.stretch(k, centre[k].abs().max(1.0)));
        peak
    }

    fn stretch(&mut self, axis: usize, factor: f64) {
        self.axes[axis] = self.axes[axis].map(|x| x * factor);
        self.inverse[axis] = self.inverse[axis].map(|x| x / factor);
        self.log_volume += factor.ln();
    }

    /// Turns and scales the frame to the curvature here, and returns how far it was from fitting.
    fn fit_curvature(&mut self, slopes: &mut Probe, dimension: usize) -> Result<f64, Failure> {
        // A step must also be large enough to survive being added to the centre.
        let rounding = self
            .inverse
            .iter()
            .map(|row| dot(&row.map(f64::abs), &self.centre.map(f64::abs)))
            .fold(0.0, f64::max);
        let step = DIFFERENCE_STEP.max(64.0 * f64::EPSILON * rounding);
        let points: Vec<Point> = self.axes[..dimension]
            .iter()
            .flat_map(|axis| [step, -step].map(|by| moved(&self.centre, by, axis)))
            .collect();
        let readings = slopes.read(&points)?;
        let bend = |j: usize, k: usize| {
            dot(&self.axes[j], &moved(&readings[2 * k + 1].1, -1.0, &readings[2 * k].1)) / (2.0 * step)
        };
        let curvature = Mat::from_fn(dimension, dimension, |j, k| 0.5 * (bend(j, k) + bend(k, j)));
        let is_usable =
            readings.iter().all(|reading| reading.0.log_density.is_finite()) && curvature.is_all_finite();
        let Some(eigen) = is_usable.then(|| curvature.self_adjoint_eigen(Side::Lower).ok()).flatten() else {
            (0..dimension).for_each(|axis| self.stretch(axis, 0.1));
            return Ok(f64::INFINITY);
        };
        let (axes, mut misfit) = (self.axes, 0f64);
        for k in 0..dimension {
            let turn = std::array::from_fn(|j| if j < dimension { eigen.U()[(j, k)] } else { 0.0 });
            self.axes[k] = combined(&axes, &turn);
            let factor = eigen.S()[k].abs().sqrt().recip().clamp(1e-6, 30.0);
            self.stretch(k, factor);
            misfit = misfit.max(factor.ln().abs());
        }
        self.invert(dimension);
        Ok(misfit)
    }

    /// Works out the inverse and the volume afresh. Carried through a long climb, they would drift from the axes.
    fn invert(&mut self, dimension: usize) {
        let axes = Mat::from_fn(dimension, dimension, |i, k| self.axes[k][i]);
        let factors = axes.partial_piv_lu();
        let inverse = factors.inverse();
        if !inverse.is_all_finite() {
            *self = Peak::at(self.centre, self.log_density, dimension);
            return;
        }
        self.log_volume = (0..dimension).map(|k| factors.U()[(k, k)].abs().ln()).sum();
        (0..dimension).for_each(|k| (0..dimension).for_each(|i| self.inverse[k][i] = inverse[(k, i)]));
    }

    fn climb(&mut self, slopes: &mut Probe, heights: &mut Probe, dimension: usize) -> Result<(), Failure> {
        let mut idle = 0;
        for _ in 0..MOST_ITERATIONS {
            let misfit = self.fit_curvature(slopes, dimension)?;
            let gradient = slopes.read(&[self.centre])?[0].1;
            let step = combined(&self.axes, &self.axes.map(|axis| dot(&axis, &gradient)));
            let before = self.log_density;
            for scale in [1.0, 1e-4, 1e-8] {
                let points = STEP_LENGTHS.map(|length| moved(&self.centre, scale * length, &step));
                let best = heights
                    .log_densities(&points)?
                    .into_iter()
                    .zip(points)
                    .max_by(|a, b| a.0.total_cmp(&b.0));
                if let Some(higher) =
                    best.filter(|best| best.0 > before && best.1.iter().all(|x| x.abs() < 1e100))
                {
                    (self.log_density, self.centre) = higher;
                    break;
                }
            }
            idle = if self.log_density - before < 1e-4 { idle + 1 } else { 0 };
            if idle > 0 && misfit < 0.2 || idle > 4 {
                break;
            }
        }
        Ok(())
    }

    /// Turns the frame, by plane rotations that keep it whitened, until each coordinate of `order` is
    /// moved only by the axes up to its own. A funnel's walls then run along the lattice, not across it.
    fn align(&mut self, order: &[usize]) {
        for (k, &coordinate) in order.iter().enumerate() {
            for later in k + 1..order.len() {
                let (sine, cosine) = self.axes[later][coordinate].atan2(self.axes[k][coordinate]).sin_cos();
                for frame in [&mut self.axes, &mut self.inverse] {
                    let (own, other) = (frame[k], frame[later]);
                    frame[k] = moved(&own.map(|x| cosine * x), sine, &other);
                    frame[later] = moved(&other.map(|x| cosine * x), -sine, &own);
                }
                self.axes[later][coordinate] = 0.0;
            }
        }
    }

    /// How many of its lengths along `axis` the density takes to fall, and whether it ends at a wall.
    fn reach(&self, heights: &mut Probe, axis: &Point) -> Result<Option<(f64, bool)>, Failure> {
        let (mut near, mut far, mut is_wall) = (-200.0, None, false);
        // Each round tries eight powers of two between those that are known to be too near and too far.
        for _ in 0..4 {
            let powers: Vec<f64> =
                (1..=8).map(|k| near + (far.unwrap_or(300.0) - near) * f64::from(k) / 8.0).collect();
            let points: Vec<Point> =
                powers.iter().map(|power| moved(&self.centre, power.exp2(), axis)).collect();
            let logs = heights.log_densities(&points)?;
            let Some(first) = logs.iter().position(|&log| log < self.log_density - FALL) else {
                return Ok(None);
            };
            (far, is_wall) = (Some(powers[first]), logs[first] == f64::NEG_INFINITY);
            near = first.checked_sub(1).map_or(near, |before| powers[before]);
        }
        // The wall at which e^x overflows is all that ends a flat density on a positive unknown.
        let overflows =
            |far: f64| is_wall && moved(&self.centre, far, axis).iter().any(|x| OVERFLOW.contains(x));
        Ok(far.map(f64::exp2).filter(|&far| !overflows(far)).map(|far| (far, is_wall)))
    }

    /// Sets each axis by where the density really falls, since curvature misleads at a cusp, on a
    /// plateau and against a wall. Returns a coordinate along which it never does.
    fn calibrate(&mut self, heights: &mut Probe, dimension: usize) -> Result<Option<usize>, Failure> {
        for k in 0..dimension {
            let axis = self.axes[k];

            let (Some(ahead), Some(behind)) =
                (self.reach(heights, &axis)?, self.reach(heights, &axis.map(|x| -x))?)
            else {
                return Ok(Some(longest(&axis)));
            };
            let (near, far) = if ahead.0 < behind.0 { (ahead, behind) } else { (behind, ahead) };
            self.stretch(k, 0.5 * if near.1 { near.0.max(far.0 / 4.0) } else { near.0 });
        }
        Ok(None)
    }
}

/// Finds the modes of a density, which is given with its gradient and without. `order` lists its
/// coordinates, with those first that are likeliest to set the others' scale.
pub(super) fn survey(slopes: &Density, heights: &Density, order: &[usize]) -> Result<Survey, Failure> {
    let (dimension, mut rng) = (slopes.dimension(), Stream::Survey.rng(0));
    let count =
        ((ROUND_COST / CLIMB_GRADIENTS / slopes.program().cost()) as usize).clamp(6, 12 + 12 * dimension);
    let (mut peaks, mut unbounded) = (Vec::<Peak>::new(), None::<(f64, usize)>);
    for round in 0..MOST_ROUNDS {
        let starts = if peaks.is_empty() {
            first_starts(heights, count, &mut rng)?
        } else {
            stray_starts(slopes, &peaks, count, &mut rng)?
        };
        let climb = |(slopes, heights): &mut (Probe, Probe), (centre, log_density): (Point, f64)| {
            let mut peak = Peak::at(centre, log_density, dimension);
            peak.climb(slopes, heights, dimension)?;
            peak.align(order);
            Ok((peak.calibrate(heights, dimension)?, peak))
        };
        let probes = || (Probe::new(slopes), Probe::new(heights));
        let mut tops: Vec<(Option<usize>, Peak)> =
            starts.into_par_iter().map_init(probes, climb).collect::<Result<_, Failure>>()?;
        tops.sort_by(|a, b| b.1.log_density.total_cmp(&a.1.log_density));

        let known = peaks.len();
        for (runaway, peak) in tops {
            match runaway {
                Some(coordinate) => {
                    unbounded = unbounded
                        .filter(|own| own.0 >= peak.log_density)
                        .or(Some((peak.log_density, coordinate)))
                }
                None if peaks.iter().any(|own| own.is_same(&peak)) => {}
                None => peaks.push(peak),
            }
        }
        let highest = peaks.iter().map(|peak| peak.log_density).fold(f64::NEG_INFINITY, f64::max);
        if let Some((_, coordinate)) = unbounded.filter(|own| own.0 > highest - IGNORED_DEPTH) {
            return Ok(Survey::Unbounded(coordinate));
        }
        peaks.retain(|peak| peak.log_density > highest - IGNORED_DEPTH);
        peaks.sort_by(|a, b| b.log_mass().total_cmp(&a.log_mass()));
        let Some(most) = peaks.first().map(Peak::log_mass) else {
            return Ok(Survey::Nothing);
        };
        peaks.retain(|peak| peak.log_mass() > most - NEGLIGIBLE);
        if round > 0 && peaks.len() <= known || peaks.len() > MOST_PEAKS {
            break;
        }
    }
    Ok(Survey::Peaks(peaks))
}

fn noise(dimension: usize, radius: f64, rng: &mut Rng) -> Point {
    std::array::from_fn(|i| if i < dimension { rng.random_range(-radius..radius) } else { 0.0 })
}

/// Up to `count` points around the origin that have some density, each with its logarithm.
fn first_starts(heights: &Density, count: usize, rng: &mut Rng) -> Result<Vec<(Point, f64)>, Failure> {
    let (mut starts, mut probe) = (Vec::new(), Probe::new(heights));
    for _ in 0..MOST_ATTEMPTS {
        let points = RADII.map(|radius| noise(heights.dimension(), radius, rng));
        starts.extend(
            points.into_iter().zip(probe.log_densities(&points)?).filter(|start| start.1.is_finite()),
        );
        if starts.len() >= count {
            break;
        }
    }
    Ok(starts)
}

/// Scans widely, for up to `count` points from which the density rises away from the nearest peak.
/// Near a lone peak there are none, so they mark where another may be.
fn stray_starts(
    slopes: &Density,
    peaks: &[Peak],
    count: usize,
    rng: &mut Rng,
) -> Result<Vec<(Point, f64)>, Failure> {
    let dimension = slopes.dimension();
    let scatter = |k: usize| {
        let offset = noise(dimension, (rng.random::<f64>().powi(2) * WIDEST_SCAN.ln()).exp() * 2.0, rng);
        let [own, other] = [(); 2].map(|()| &peaks[rng.random_range(0..peaks.len())]);
        match k % 3 {
            0 => offset,
            1 if !std::ptr::eq(own, other) => moved(
                &own.point(&offset),
                rng.random_range(-0.5..1.5),
                &moved(&other.centre, -1.0, &own.centre),
            ),
            _ => own.point(&offset.map(|deviations| 2.0 * deviations)),
        }
    };
    let scanned =
        ((SCAN_COST / slopes.program().cost()) as usize).clamp(SCAN_POINTS.0, SCAN_POINTS.1 * dimension);
    let points: Vec<Point> = (0..scanned).map(scatter).collect();
    let readings: Vec<_> =
        points.par_chunks(64).map_init(|| Probe::new(slopes), Probe::read).collect::<Result<_, _>>()?;
    let strays = points.iter().zip(readings.into_iter().flatten()).filter(|(point, (reading, gradient))| {
        let nearest =
            peaks.iter().min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)));
        reading.log_density.is_finite()
            && nearest.is_some_and(|peak| dot(gradient, &moved(&peak.centre, -1.0, point)) < 0.0)
    });
    let mut strays: Vec<(Point, f64)> =
        strays.map(|(point, (reading, _))| (*point, reading.log_density)).collect();
    // Half as they came, and half the highest.
    let kept = strays.len().min(count / 2);
    strays[kept..].sort_by(|a, b| b.1.total_cmp(&a.1));
    strays.truncate(count);
    Ok(strays)
}
