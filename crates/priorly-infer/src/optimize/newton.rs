//! Finishes a climb by Newton's method, which also shows whether it ended at a mode. The Hessian is
//! central differences of exact gradients, taken in lanes.

use faer::{Mat, Side};
use priorly_graph::Failure;
use priorly_model::Density;
use rayon::prelude::*;

use crate::slices::dot;
use crate::team::lanes_that_fit;

/// The fewest and the most iterations allowed, and the multiplications that they should keep within.
const ITERATIONS: (usize, usize) = (6, 200);
const MOST_WORK: usize = 10_000_000_000;
/// With a unit diagonal, an eigenvalue below this can't be told from the noise of the differences.
const SMALLEST_EIGENVALUE: f64 = 1e-10;

#[derive(Clone)]
pub(super) struct Summit {
    pub position: Vec<f64>,
    pub gradient: Vec<f64>,
    pub log_density: f64,
}

/// The density's curvature in some of the coordinates.
pub(super) struct Curvature {
    coordinates: Vec<usize>,
    /// Columns that are independent directions, each one standard deviation long. Where the density
    /// curves up, its size is used, so that Newton's step still climbs.
    root: Mat<f64>,
    /// A coordinate along which, with the others free to follow, the density doesn't curve down.
    pub flat: Option<usize>,
}

/// For each coordinate, how fast the gradient falls as it moves by its step to either side.
fn differences(
    density: &Density,
    position: &[f64],
    coordinates: &[usize],
    steps: &[f64],
) -> Result<Vec<Vec<f64>>, Failure> {
    let lanes = lanes_that_fit(density.program()).max(2);
    let groups = coordinates.par_chunks(lanes / 2).zip(steps.par_chunks(lanes / 2)).map_init(
        || (density.evaluator(lanes), position.to_vec(), [position.to_vec(), position.to_vec()]),
        |(evaluator, point, [ahead, behind]), (group, steps)| {
            for (lane, (&i, step)) in (0..).step_by(2).zip(group.iter().zip(steps)) {
                for (side, sign) in [1.0, -1.0].into_iter().enumerate() {
                    point[i] = position[i] + sign * step;
                    evaluator.set_point(lane + side, point);
                }
                point[i] = position[i];
            }
            evaluator.run()?;
            let column = |(lane, (&i, step)): (usize, (&usize, &f64))| {
                let is_usable = evaluator.read(lane, ahead).log_density.is_finite()
                    & evaluator.read(lane + 1, behind).log_density.is_finite();
                let span = if is_usable { (position[i] + step) - (position[i] - step) } else { f64::NAN };
                coordinates.iter().map(|&j| (behind[j] - ahead[j]) / span).collect()
            };
            Ok((0..).step_by(2).zip(group.iter().zip(steps)).map(column).collect::<Vec<Vec<f64>>>())
        },
    );
    Ok(groups.collect::<Result<Vec<_>, Failure>>()?.concat())
}

impl Curvature {
    /// `None` if the density isn't finite all around the point.
    fn at(density: &Density, position: &[f64], coordinates: &[usize]) -> Result<Option<Curvature>, Failure> {
        let mut steps: Vec<f64> = coordinates.iter().map(|&i| 1e-5 * position[i].abs().max(1.0)).collect();
        let mut columns = differences(density, position, coordinates, &steps)?;
        // Where the posterior is narrower than that step, take it again with a thousandth of the width.
        let suited = |k: usize| {
            (1e-3 / columns[k][k].abs().sqrt()).max(1e-13 * position[coordinates[k]].abs()).min(steps[k])
        };
        if (0..steps.len()).any(|k| suited(k) < 0.1 * steps[k]) {
            steps = (0..steps.len()).map(suited).collect();
            columns = differences(density, position, coordinates, &steps)?;
        }
        let size = coordinates.len();
        let scales: Vec<f64> = (0..size)
            .map(|k| Some(columns[k][k].abs().sqrt()).filter(|scale| scale.is_normal()).unwrap_or(1.0))
            .collect();
        let scaled =
            Mat::from_fn(size, size, |j, k| 0.5 * (columns[j][k] + columns[k][j]) / scales[j] / scales[k]);
        let Some(eigen) =
            scaled.is_all_finite().then(|| scaled.self_adjoint_eigen(Side::Lower).ok()).flatten()
        else {
            return Ok(None);
        };
        let (directions, bends) = (eigen.U(), eigen.S());
        let root = Mat::from_fn(size, size, |j, k| {
            directions[(j, k)] / scales[j] / bends[k].abs().max(SMALLEST_EIGENVALUE).sqrt()
        });
        let weakest =
            (0..size).max_by(|&j, &k| directions[(j, 0)].abs().total_cmp(&directions[(k, 0)].abs()));
        let flat = weakest.filter(|_| bends[0] < SMALLEST_EIGENVALUE).map(|k| coordinates[k]);
        Ok(Some(Curvature { coordinates: coordinates.to_vec(), root, flat }))
    }

    fn spread_out(&self, part: faer::ColRef<'_, f64>, dimension: usize) -> Vec<f64> {
        let mut whole = vec![0.0; dimension];
        self.coordinates.iter().zip(part.iter()).for_each(|(&i, value)| whole[i] = *value);
        whole
    }

    /// Newton's step for this gradient.
    pub(super) fn step(&self, gradient: &[f64]) -> Vec<f64> {
        let part = faer::Col::from_fn(self.coordinates.len(), |k| gradient[self.coordinates[k]]);
        self.spread_out((&self.root * (self.root.transpose() * part)).as_ref(), gradient.len())
    }

    /// Independent directions of the normal approximation, each one standard deviation long.
    pub(super) fn deviations(&self, dimension: usize) -> impl Iterator<Item = Vec<f64>> {
        self.root.col_iter().map(move |column| self.spread_out(column, dimension))
    }
}

impl Summit {
    pub(super) fn moved(&self, length: f64, along: &[f64]) -> Vec<f64> {
        self.position.iter().zip(along).map(|(x, along)| x + length * along).collect()
    }

    /// Moves these `coordinates` for as long as that helps, and returns the curvature where it stops.
    pub(super) fn polish(
        &mut self,
        density: &Density,
        coordinates: &[usize],
    ) -> Result<Option<Curvature>, Failure> {
        let (mut last_rise, most) =
            (f64::INFINITY, (MOST_WORK / coordinates.len().pow(3).max(1)).clamp(ITERATIONS.0, ITERATIONS.1));
        for iteration in 1.. {
            let Some(curvature) = Curvature::at(density, &self.position, coordinates)? else { break };
            let step = curvature.step(&self.gradient);
            let rise = dot(&step, &self.gradient);
            let is_settled = rise < 1e-22 || rise < 1e-10 && rise > 0.1 * last_rise;
            if is_settled || iteration == most || !self.take(density, &step)? {
                return Ok(Some(curvature));
            }
            last_rise = rise;
        }
        Ok(None)
    }

    /// Takes as much of the step as doesn't lower the density beyond rounding, and returns whether any did.
    fn take(&mut self, density: &Density, step: &[f64]) -> Result<bool, Failure> {
        for halvings in 0..40 {
            let position = self.moved(0.5f64.powi(halvings), step);
            let (log_density, gradient) = density.at(&position)?;
            if log_density >= self.log_density - self.rounding()
                && gradient.iter().all(|slope| slope.is_finite())
            {
                *self = Summit { position, gradient, log_density };
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// How much of a difference in log density here may be only rounding.
    pub(super) fn rounding(&self) -> f64 {
        1e-13 * self.log_density.abs().max(1.0)
    }
}
