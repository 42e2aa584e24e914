//! Draws from a grid's posterior, which show what its marginals can't.

use std::fmt;

use priorly_model::{Error, Outputs, log_sum_exp};

use super::evaluate::Tabulator;
use super::forecast::{affordable_draws, picks};
use super::{GridFit, Point};
use crate::error::InferError;
use crate::team::on_threads;

/// Multiples of the roots of these fill a cube evenly (Richtmyer's sequence).
const PRIMES: Point = [2.0, 3.0, 5.0, 7.0];

/// A finished grid.
pub(super) struct Cloud {
    pub outputs: Outputs,
    pub dimension: usize,
    /// The logarithm of each point's mass, up to a constant.
    pub logs: Vec<f64>,
    /// The point that is some steps from the one at an index.
    pub point: Box<dyn Fn(usize, Point) -> Point + Send + Sync>,
}

impl fmt::Debug for Cloud {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cloud").finish_non_exhaustive()
    }
}

/// Offsets with a triangular distribution, which interpolates the density between the points.
fn offset(draw: usize) -> Point {
    PRIMES.map(|prime| {
        let even = 2.0 * (0.5 + draw as f64 * prime.sqrt()).fract() - 1.0;
        (1.0 - (1.0 - even.abs()).sqrt()).copysign(even)
    })
}

impl GridFit {
    /// For each of these variables, its values at up to `most` joint draws, or fewer if they are costly.
    ///
    /// The draws are for pictures: they cover the posterior evenly, in no random order, and are spread
    /// between the grid's points, which widens them a little.
    pub fn draws(&self, names: &[&str], most: usize) -> Result<Vec<Vec<f64>>, InferError> {
        let cloud =
            self.cloud.as_ref().ok_or_else(|| Error::new("the grid found no posterior to draw from"))?;
        let column = |name: &&str| {
            let found = cloud.outputs.columns().iter().position(|own| own.name == *name);
            found.ok_or_else(|| Error::new(format!("there is no variable called `{name}`")))
        };
        let columns: Vec<usize> = names.iter().map(column).collect::<Result<_, _>>()?;
        let (count, total) =
            (most.min(affordable_draws(&cloud.outputs, names.len())), log_sum_exp(&cloud.logs));
        let picks = picks(cloud.logs.iter().map(|log| (log - total).exp()), count).into_iter().enumerate();
        let points: Vec<Point> = picks.map(|(draw, index)| (cloud.point)(index, offset(draw))).collect();
        let tabulator = Tabulator {
            outputs: &cloud.outputs,
            dimension: cloud.dimension,
            seed: self.seed,
            interval: crate::diagnostics::USUAL_INTERVAL,
        };
        Ok(on_threads(Some(1), || tabulator.values(&points, &columns))??)
    }
}
