//! Evaluates a model's programs at many points, in lanes and on all threads.

use priorly_graph::{Evaluator, Failure, MOST_LANES, Program};
use priorly_model::{Density, DensityEvaluator, Outputs, Reading};
use rayon::prelude::*;

use super::{MOST_UNKNOWNS, Point};
use crate::streams::Stream;
use crate::team::lanes_that_fit;

/// One thread takes about this much counted work at a time.
const TASK_COST: f64 = 2e5;
/// Outputs are tabulated for only as many columns at a time as keep within this many numbers.
const MOST_TABULATED: usize = 2_000_000;

fn task_points(program: &Program, points: usize) -> usize {
    let worthwhile = (TASK_COST / (program.cost() + 50.0)) as usize;
    worthwhile.max(points / (8 * rayon::current_num_threads())).max(1).next_multiple_of(MOST_LANES)
}

/// One thread's view of a density.
pub(super) struct Probe {
    evaluator: DensityEvaluator,
    dimension: usize,
}

impl Probe {
    pub(super) fn new(density: &Density) -> Probe {
        Probe {
            evaluator: density.evaluator(lanes_that_fit(density.program())),
            dimension: density.dimension(),
        }
    }

    /// The density at each point, with its gradient if it has one.
    pub(super) fn read(&mut self, points: &[Point]) -> Result<Vec<(Reading, Point)>, Failure> {
        let mut readings = Vec::with_capacity(points.len());
        for group in points.chunks(self.evaluator.lanes()) {
            group
                .iter()
                .enumerate()
                .for_each(|(lane, point)| self.evaluator.set_point(lane, &point[..self.dimension]));
            self.evaluator.run()?;
            readings.extend((0..group.len()).map(|lane| {
                let mut gradient = [0.0; MOST_UNKNOWNS];
                (self.evaluator.read(lane, &mut gradient), gradient)
            }));
        }
        Ok(readings)
    }

    pub(super) fn log_densities(&mut self, points: &[Point]) -> Result<Vec<f64>, Failure> {
        Ok(self.read(points)?.into_iter().map(|(reading, _)| reading.log_density).collect())
    }
}

/// `keep(reading)` at each of `count` points.
pub(super) fn densities(
    density: &Density,
    count: usize,
    point: impl Fn(usize) -> Point + Sync,
    keep: impl Fn(Reading) -> f64 + Sync,
) -> Result<Vec<f64>, Failure> {
    let (mut values, size) = (vec![0.0; count], task_points(density.program(), count).min(1 << 14));
    values.par_chunks_mut(size).enumerate().try_for_each_init(
        || Probe::new(density),
        |probe, (task, values)| {
            let points: Vec<Point> = (task * size..task * size + values.len()).map(&point).collect();
            values
                .iter_mut()
                .zip(probe.read(&points)?)
                .for_each(|(value, (reading, _))| *value = keep(reading));
            Ok::<(), Failure>(())
        },
    )?;
    Ok(values)
}

/// A model's outputs at points of a grid.
#[derive(Clone, Copy)]
pub(super) struct Tabulator<'a> {
    pub outputs: &'a Outputs,
    pub dimension: usize,
    pub seed: u64,
    /// The probability of the intervals that are made from them.
    pub interval: f64,
}

impl Tabulator<'_> {
    /// Each of `columns` at every point. A point's random draws depend on its position in the list.
    pub(super) fn values(self, points: &[Point], columns: &[usize]) -> Result<Vec<Vec<f64>>, Failure> {
        let (program, size) = (self.outputs.program(), task_points(self.outputs.program(), points.len()));
        let task = |(task, points): (usize, &[Point])| {
            let mut evaluator = Evaluator::new(program.clone(), lanes_that_fit(program));
            let (mut draw, mut rows) =
                (vec![0.0; self.outputs.columns().len()], Vec::with_capacity(points.len() * columns.len()));
            for (first, group) in
                (task * size..).step_by(evaluator.lanes()).zip(points.chunks(evaluator.lanes()))
            {
                for (lane, point) in group.iter().enumerate() {
                    evaluator.set_point(lane, &point[..self.dimension]);
                    *evaluator.rng(lane) = Stream::Forecast(first + lane).rng(self.seed);
                }
                evaluator.run()?;
                for lane in 0..group.len() {
                    self.outputs.read(&evaluator, lane, &mut draw);
                    rows.extend(columns.iter().map(|&column| draw[column]));
                }
            }
            Ok(rows)
        };
        let tasks: Vec<Vec<f64>> =
            points.par_chunks(size).enumerate().map(task).collect::<Result<_, Failure>>()?;
        let column = |k: usize| {
            tasks.iter().flat_map(|rows| rows.iter().skip(k).step_by(columns.len())).copied().collect()
        };
        Ok((0..columns.len()).into_par_iter().map(column).collect())
    }

    /// `summarise(column, values)` for each of `columns`, a few at a time, so that memory doesn't grow with their number.
    pub(super) fn summaries<T: Send>(
        self,
        points: &[Point],
        columns: &[usize],
        summarise: impl Fn(usize, Vec<f64>) -> Result<T, Failure> + Sync,
    ) -> Result<Vec<T>, Failure> {
        let mut summaries = Vec::new();
        for batch in columns.chunks((MOST_TABULATED / points.len().max(1)).max(1)) {
            let values = self.values(points, batch)?.into_par_iter().zip(batch);
            summaries.extend(
                values.map(|(values, &column)| summarise(column, values)).collect::<Result<Vec<T>, _>>()?,
            );
        }
        Ok(summaries)
    }
}
