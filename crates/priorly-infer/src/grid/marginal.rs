//! One variable's posterior, from its values at the points of some lattices.

use std::ops::Range;

use priorly_graph::Failure;
use priorly_model::{Column, Role, log_sum_exp};
use rayon::prelude::*;

use super::curve::Curve;
use super::evaluate::Tabulator;
use super::forecast::{from_masses, undefined};
use super::lattice::{Lattice, point_near};
use super::lines::Lines;
use super::{GridVariable, NEGLIGIBLE_MASS, Point};
use crate::diagnostics::{USUAL_INTERVAL, ends};

/// The outermost points are those within this of the floor, in log density.
const RIM: f64 = 4.0;
/// The halvings that place a jump between two points.
const BISECTIONS: usize = 24;

/// The lattices of one step, as one weighted set of points.
pub(super) struct Level {
    pub lattices: Vec<Lattice>,
    pub points: Vec<Point>,
    /// Each point's share of the posterior.
    pub masses: Vec<f64>,
    /// The logarithm of the density's integral.
    pub log_total: f64,
    /// A point with less mass than this is on the rim.
    rim_mass: f64,
    axes: Vec<Lines>,
    /// The error that its figures aim at.
    tolerance: f64,
}

/// A variable's figures at one level.
pub(super) struct Estimate {
    pub variable: GridVariable,
    /// The shares of its first and second absolute moments that come from the rim. A share that
    /// doesn't shrink as the rim moves out means that the moment is infinite.
    pub rim_shares: [f64; 2],
    /// The density at each of its three quantiles.
    pub densities: [f64; 3],
}

impl Level {
    pub(super) fn new(lattices: Vec<Lattice>, dimension: usize, floor: f64) -> Level {
        let logs: Vec<f64> = lattices.iter().flat_map(|lattice| lattice.logs.iter().copied()).collect();
        let log_sum = log_sum_exp(&logs);
        let masses: Vec<f64> = logs.iter().map(|log| (log - log_sum).exp()).collect();
        let total: f64 = masses.iter().sum();
        Level {
            points: lattices.iter().flat_map(Lattice::points).collect(),
            log_total: log_sum + dimension as f64 * lattices[0].step.ln(),
            rim_mass: (floor + RIM - log_sum).exp(),
            masses: masses.into_iter().map(|mass| mass / total).collect(),
            axes: Vec::new(),
            tolerance: 0.0,
            lattices,
        }
    }

    /// Prepares it for [`Level::estimate`].
    pub(super) fn with_lines(self, dimension: usize, tolerance: f64) -> Level {
        let keys: Vec<_> = self
            .lattices
            .iter()
            .enumerate()
            .flat_map(|(own, lattice)| lattice.keys.iter().map(move |key| (own, *key)))
            .collect();
        Level {
            axes: (0..dimension).into_par_iter().map(|axis| Lines::new(&keys, axis)).collect(),
            tolerance,
            ..self
        }
    }

    /// The figures of an output that is not random, from its `values` at the points.
    pub(super) fn estimate(
        &self,
        tabulator: Tabulator<'_>,
        column: usize,
        mut values: Vec<f64>,
        with_marginal: bool,
    ) -> Result<Estimate, Failure> {
        let heading = &tabulator.outputs.columns()[column];
        let lost: f64 =
            values.iter().zip(&self.masses).filter(|pair| !pair.0.is_finite()).map(|pair| pair.1).sum();
        let heaviest =
            values.iter().zip(&self.masses).max_by(|a, b| a.1.total_cmp(b.1)).map_or(0.0, |pair| *pair.0);
        if lost > 1e3 * NEGLIGIBLE_MASS {
            return Ok(Estimate {
                variable: undefined(heading),
                rim_shares: [0.0; 2],
                densities: [f64::NAN; 3],
            });
        }
        values.iter_mut().filter(|value| !value.is_finite()).for_each(|value| *value = heaviest);

        let rim_shares = [1, 2].map(|power| {
            let moments = values
                .iter()
                .zip(&self.masses)
                .map(|(value, &mass)| (mass, mass * (value - heaviest).abs().powi(power)));
            let (rim, all) = moments.fold((0.0, 0.0), |(rim, all), (mass, own)| {
                (if mass < self.rim_mass { rim + own } else { rim }, all + own)
            });
            if all == f64::INFINITY { 1.0 } else { rim / all }
        });
        let is_stepped = heading.role != Role::Parameter && values.iter().all(|value| value.fract() == 0.0)
            || values.iter().all(|&value| value == heaviest);
        let (variable, densities) = match is_stepped {
            true => (
                from_masses(heading, self.steps(tabulator, column, &values)?, tabulator.interval),
                [f64::NAN; 3],
            ),
            false => self.smooth(heading, &values, heaviest, with_marginal.then_some(tabulator.interval)),
        };
        Ok(Estimate { variable, rim_shares, densities })
    }

    /// The lines that cross the variable's contours most squarely.
    fn steepest(&self, values: &[f64]) -> &Lines {
        // The square root keeps a heavy tail from deciding.
        let change = |lines: &Lines| {
            lines
                .slopes(values)
                .iter()
                .zip(&self.masses)
                .map(|(slope, mass)| mass * slope.sqrt())
                .sum::<f64>()
        };
        self.axes
            .iter()
            .map(|lines| (change(lines), lines))
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .expect("there is an axis")
            .1
    }

    /// Where a contour runs along a line, that line can't place it. In two dimensions, where the aim
    /// is too fine to let that pass, each point's mass goes smoothly to the axis that crosses its contour.
    fn curve(&self, values: &[f64]) -> Curve<'_> {
        let [first, second] = self.axes.as_slice() else {
            return Curve::new(&[(self.steepest(values), &self.masses)], values, self.tolerance);
        };
        let share =
            |(own, other): (f64, f64)| if own == other { 0.5 } else { 1.0 / (1.0 + (other / own).powi(6)) };
        let shares = first.slopes(values).into_iter().zip(second.slopes(values)).map(share);
        let (own, other): (Vec<f64>, Vec<f64>) =
            shares.zip(&self.masses).map(|(share, mass)| (share * mass, (1.0 - share) * mass)).unzip();
        Curve::new(&[(first, &own), (second, &other)], values, self.tolerance)
    }

    /// Only the final figures are given an `interval`, and a marginal.
    fn smooth(
        &self,
        heading: &Column,
        values: &[f64],
        origin: f64,
        interval: Option<f64>,
    ) -> (GridVariable, [f64; 3]) {
        let curve = self.curve(values);
        let average = |term: &dyn Fn(f64) -> f64| {
            values.iter().zip(&self.masses).map(|(&value, mass)| mass * term(value)).sum::<f64>()
        };
        let mean = origin + average(&|value| value - origin);
        let mut ordered: Vec<(f64, f64)> = values
            .iter()
            .copied()
            .zip(self.masses.iter().copied())
            .filter(|pair| pair.1 > 1e-6 * NEGLIGIBLE_MASS)
            .collect();
        ordered.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        (1..ordered.len()).for_each(|rank| ordered[rank].1 += ordered[rank - 1].1);
        let [q5, median, q95] = [0.05, 0.5, 0.95].map(|probability| curve.quantile(probability, &ordered));
        let marginal = interval.and_then(|_| {
            curve.marginal(curve.quantile(1e-4, &ordered), curve.quantile(1.0 - 1e-4, &ordered))
        });
        let interval = interval
            .filter(|&own| own != USUAL_INTERVAL)
            .map_or([q5, q95], |own| ends(own).map(|end| curve.quantile(end, &ordered)));
        let sd = average(&|value| (value - mean).powi(2)).sqrt();
        let densities = [q5, median, q95].map(|quantile| curve.density(quantile, 1e-3 * (q95 - q5)));
        (GridVariable { mean, sd, q5, median, q95, interval, marginal, ..undefined(heading) }, densities)
    }

    /// The mass of each stretch of each line over which a whole-numbered variable keeps its value. Its
    /// jumps are found by evaluating it between the points.
    fn steps(
        &self,
        tabulator: Tabulator<'_>,
        column: usize,
        values: &[f64],
    ) -> Result<Vec<(f64, f64)>, Failure> {
        let lines = self.steepest(values);
        let (along, profile) = (lines.along(values), lines.profile(&self.masses));
        let jumps_of = |line: &Range<usize>| {
            (line.start..line.end - 1).filter(|&place| along[place] != along[place + 1])
        };
        let jumps: Vec<usize> = lines.lines.iter().flat_map(jumps_of).collect();
        let mut shares = vec![0.5; jumps.len()];
        let worthwhile: Vec<usize> =
            (0..jumps.len()).filter(|&jump| profile.masses[jumps[jump]] > NEGLIGIBLE_MASS).collect();
        for round in 0..BISECTIONS {
            let points: Vec<Point> =
                worthwhile.iter().map(|&jump| self.between(lines, jumps[jump], shares[jump])).collect();
            for (&jump, value) in worthwhile.iter().zip(tabulator.values(&points, &[column])?.remove(0)) {
                shares[jump] +=
                    (-2.0 - round as f64).exp2() * if value == along[jumps[jump]] { 1.0 } else { -1.0 };
            }
        }
        let (mut masses, mut shares) = (Vec::new(), shares.into_iter());
        for line in &lines.lines {
            let mut passed = 0.0;
            for (place, share) in jumps_of(line).zip(shares.by_ref()) {
                let reached = profile.mass_before(line, place, share).max(passed);
                masses.push((along[place], reached - std::mem::replace(&mut passed, reached)));
            }
            masses.push((along[line.end - 1], (profile.mass_of(line) - passed).max(0.0)));
        }
        Ok(masses)
    }

    /// The point that is `share` of the way from a place on a line to the next.
    fn between(&self, lines: &Lines, place: usize, share: f64) -> Point {
        let offset = std::array::from_fn(|axis| if axis == lines.axis { share } else { 0.0 });
        point_near(&self.lattices, lines.order[place] as usize, offset)
    }
}
