//! Decides whether the highest point found is a finite mode, and reports it.

use priorly_graph::{Evaluator, Failure};
use priorly_model::{Density, Model, Outputs, Role};

use super::newton::{Curvature, Summit};
use super::{MOST_CURVED, ModeVariable, OptimizeSettings, Optimum};
use crate::diagnostics::some_of;
use crate::slices::dot;

/// A point is a mode if it could rise by no more than this, which puts it within a thousandth of a deviation.
const MOST_RISE: f64 = 1e-6;
/// A coordinate beyond this may be running away, and is tried so much further out.
const FAR: f64 = 10.0;

/// How another unconstrained point compares with the highest one.
enum Elsewhere {
    Lower,
    /// As high, and with the unknowns as good as unchanged, as they are against a bound.
    Same,
    /// As high, though this unknown has moved.
    Moved(String),
}

/// Decides what the highest point is.
pub(super) struct Inspector<'a> {
    pub model: &'a Model,
    pub density: &'a Density,
    pub outputs: &'a Outputs,
    pub evaluator: Evaluator,
    pub summit: Summit,
}

impl Inspector<'_> {
    fn values(&mut self, point: &[f64]) -> Result<Vec<f64>, Failure> {
        let mut values = vec![0.0; self.outputs.columns().len()];
        self.evaluator.set_point(0, point);
        self.evaluator.run()?;
        self.outputs.read(&self.evaluator, 0, &mut values);
        Ok(values)
    }

    fn probe(&mut self, point: &[f64]) -> Result<Elsewhere, Failure> {
        if self.density.at(point)?.0 < self.summit.log_density - self.summit.rounding() {
            return Ok(Elsewhere::Lower);
        }
        let (here, there) = (self.values(&self.summit.position.clone())?, self.values(point)?);
        let mut changes = self.outputs.columns().iter().zip(here.iter().zip(there));
        let moved = changes.find(|(column, (here, there))| {
            column.role == Role::Parameter && (*here - there).abs() > 1e-3 * (1.0 + here.abs())
        });
        Ok(moved.map_or(Elsewhere::Same, |(column, _)| Elsewhere::Moved(column.name.clone())))
    }

    /// The coordinates that have come to rest against a bound, and an unknown that has none to rest against.
    fn far_coordinates(&mut self) -> Result<(Vec<usize>, Option<String>), Failure> {
        let far: Vec<usize> = (0..self.summit.position.len())
            .filter(|&i| self.summit.position[i].abs() > FAR)
            .take(MOST_CURVED)
            .collect();
        let (mut at_bounds, mut runaway) = (Vec::new(), None);
        for i in far {
            let mut point = self.summit.position.clone();
            point[i] += (FAR + 0.1 * point[i].abs()).copysign(point[i]);
            match self.probe(&point)? {
                Elsewhere::Moved(name) => runaway = Some(name),
                // A density that still rises steeply towards a bound has no top there.
                Elsewhere::Same if self.summit.gradient[i].abs() < 1e-3 => at_bounds.push(i),
                Elsewhere::Same | Elsewhere::Lower => {}
            }
        }
        Ok((at_bounds, runaway))
    }

    /// Polishes the summit, and returns its curvature and the coordinates at bounds, or why it is no mode.
    fn settle(&mut self) -> Result<Result<(Curvature, Vec<usize>), String>, Failure> {
        let endless = |name: &str| {
            format!(
                "there is no finite mode: the density keeps rising, or stays level, as `{name}` runs away"
            )
        };
        let (at_bounds, runaway) = self.far_coordinates()?;
        if let Some(name) = runaway {
            return Ok(Err(endless(&name)));
        }
        let gradient = &self.summit.gradient;
        let mut free: Vec<usize> = (0..gradient.len()).filter(|i| !at_bounds.contains(i)).collect();
        free.sort_by(|&i, &j| gradient[j].abs().total_cmp(&gradient[i].abs()));
        free.truncate(MOST_CURVED);
        free.sort_unstable();

        let Some(curvature) = self.summit.polish(self.density, &free)? else {
            return Ok(Err(self.unsettled()));
        };
        let step = curvature.step(&self.summit.gradient);
        if dot(&step, &self.summit.gradient) > MOST_RISE {
            return Ok(Err(self.unsettled()));
        }
        if let Some(flat) = curvature.flat {
            let name = self.model.coordinate_name(flat);
            return Ok(Err(format!(
                "there is no single mode: the density is level along a direction that moves `{name}`. Give it a prior"
            )));
        }
        Ok(match self.probe(&self.summit.moved(1.0, &step))? {
            Elsewhere::Moved(name) => Err(endless(&name)),
            _ => Ok((curvature, at_bounds)),
        })
    }

    fn unsettled(&self) -> String {
        let position = &self.summit.position;
        let furthest = (0..position.len())
            .filter(|&i| self.model.is_constrained(i))
            .max_by(|&i, &j| position[i].abs().total_cmp(&position[j].abs()));
        match furthest.filter(|&i| position[i].abs() > FAR) {
            Some(i) => format!(
                "there is no finite mode: the density keeps rising as `{}` goes to the edge of its range, as a centred hierarchy's does. Use `sample`",
                self.model.coordinate_name(i)
            ),
            None => "the climb stopped while the density was still rising. Look for a cusp or a cliff in it, or for a bound that isn't declared".to_owned(),
        }
    }

    /// Each output's standard deviation under the normal approximation.
    fn deviations(&mut self, curvature: &Curvature) -> Result<Vec<f64>, Failure> {
        const SHARE: f64 = 1e-3;
        let mut variances = vec![0.0; self.outputs.columns().len()];
        for direction in curvature.deviations(self.summit.position.len()) {
            let (ahead, behind) = (
                self.values(&self.summit.moved(SHARE, &direction))?,
                self.values(&self.summit.moved(-SHARE, &direction))?,
            );
            variances.iter_mut().zip(ahead.iter().zip(behind)).for_each(|(variance, (ahead, behind))| {
                *variance += ((ahead - behind) / (2.0 * SHARE)).powi(2)
            });
        }
        Ok(variances.into_iter().map(f64::sqrt).collect())
    }

    pub(super) fn finish(mut self, settings: &OptimizeSettings, seed: u64) -> Result<Optimum, Failure> {
        let (mut warnings, mut failures, mut deviations) = (self.model.warnings().to_vec(), Vec::new(), None);
        match self.settle()? {
            Ok((curvature, at_bounds)) if at_bounds.is_empty() => {
                deviations = settings.laplace.then(|| self.deviations(&curvature)).transpose()?
            }
            Ok((_, at_bounds)) => {
                let mut names: Vec<String> =
                    at_bounds.into_iter().map(|i| self.model.coordinate_name(i)).collect();
                names.dedup();
                let on_bound = format!("the mode is on a bound of {}", some_of(&names));
                if settings.laplace {
                    failures.push(format!(
                        "{on_bound}, where there is no normal approximation. Include the Jacobian"
                    ));
                } else {
                    warnings.push(on_bound);
                }
            }
            Err(failure) => failures.push(failure),
        }
        let (values, is_random) = (self.values(&self.summit.position.clone())?, self.model.random_columns());
        let variable = |k: usize| ModeVariable {
            name: self.outputs.columns()[k].name.clone(),
            mode: values[k],
            sd: deviations.as_ref().map(|all: &Vec<f64>| all[k]),
        };
        let variables = (0..values.len()).filter(|&k| !is_random[k]).map(variable).collect();
        Ok(Optimum {
            variables,
            log_density: self.summit.log_density,
            jacobian: settings.jacobian,
            seed,
            warnings,
            failures,
        })
    }
}
