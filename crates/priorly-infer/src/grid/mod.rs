//! The posterior of up to four unknowns, by adding it up over a grid.
//!
//! Given ranges, the grid is exactly those points ([`fixed`]). Otherwise [`peaks`] finds the modes,
//! [`lattice`] lays points along each one's curvature, and [`refine`] moves them closer until
//! the answers settle.

mod cloud;
mod curve;
mod evaluate;
mod fixed;
mod forecast;
mod integers;
mod lattice;
mod lines;
mod marginal;
mod peaks;
mod refine;

use std::sync::Arc;

use priorly_model::{Error, Model, Pmf, Role};

use crate::diagnostics::{USUAL_INTERVAL, check_interval, some_of};
use crate::error::InferError;
use crate::settings::Settings;
use crate::team::on_threads;

/// The most unconstrained numbers that a grid can have.
const MOST_UNKNOWNS: usize = 4;
/// A marginal with no natural values of its own is given in this many cells.
const MARGINAL_CELLS: usize = 100;

/// Points with less mass than this in all can't move any result.
const NEGLIGIBLE_MASS: f64 = 1e-12;

/// A point of a grid. With fewer unknowns, its last numbers are 0.
type Point = [f64; MOST_UNKNOWNS];

/// How to lay a grid. By default it is chosen for the model.
#[derive(Clone, Debug, Default)]
pub struct GridSettings {
    /// The exact points of some or all of the unknowns.
    pub ranges: Vec<GridRange>,
    /// The probability of each variable's central interval. Without it, 0.9.
    pub interval: Option<f64>,
    /// Fixes the forecasts that are random. Without it, one is chosen.
    pub seed: Option<u64>,
    /// The number of threads. Without it, one for each core.
    pub threads: Option<usize>,
}

/// Evenly spaced values of an unknown, on its own scale, with both ends included.
#[derive(Clone, Debug, PartialEq)]
pub struct GridRange {
    /// An element such as `beta[2]`, or a variable such as `beta` for all its elements.
    pub name: String,
    /// The first value.
    pub low: f64,
    /// The last value.
    pub high: f64,
    /// How many values there are.
    pub points: usize,
}

impl GridSettings {
    /// These settings with one more range.
    pub fn range(mut self, name: &str, low: f64, high: f64, points: usize) -> GridSettings {
        self.ranges.push(GridRange { name: name.to_owned(), low, high, points });
        self
    }
}

/// A posterior from a grid, and whether to trust it.
#[derive(Clone, Debug)]
pub struct GridFit {
    /// The unknowns, and the derived and generated quantities. There are none if no mass was found.
    pub variables: Vec<GridVariable>,
    /// The probability of each variable's interval.
    pub interval: f64,
    /// The logarithm of the data's probability under the normalised prior, or why there is none.
    pub log_evidence: Result<f64, String>,
    /// For a grid that chose itself: the largest estimated error in the log evidence or, as a share of
    /// its standard deviation, in an unknown's mean, standard deviation or quantiles.
    pub error: Option<f64>,
    /// The number of points in the final grid.
    pub points: usize,
    /// The seed of the forecasts.
    pub seed: u64,
    /// What to know, though the results can still be used.
    pub warnings: Vec<String>,
    /// Why the results can't be trusted, and what to try.
    pub failures: Vec<String>,
    /// What [`GridFit::draws`] draws from.
    cloud: Option<Arc<cloud::Cloud>>,
}

/// One variable's posterior. What is undefined, such as a Cauchy's mean, is NaN.
#[derive(Clone, Debug)]
pub struct GridVariable {
    /// Its name, such as `z[1,2]`.
    pub name: String,
    /// What it is to the model.
    pub role: Role,
    /// The mean.
    pub mean: f64,
    /// The standard deviation.
    pub sd: f64,
    /// The 5% quantile.
    pub q5: f64,
    /// The median.
    pub median: f64,
    /// The 95% quantile.
    pub q95: f64,
    /// The ends of the central interval whose probability is [the fit's](GridFit::interval).
    pub interval: [f64; 2],
    /// For a grid that chose itself: the largest estimated error in the five figures above.
    pub error: Option<f64>,
    /// For a variable that is random: the Monte Carlo standard error of its mean.
    pub mcse_mean: Option<f64>,
    /// Its marginal distribution: on its own values if they are few, or else on even cells.
    pub marginal: Option<Pmf>,
}

impl GridFit {
    fn new(points: usize, (seed, interval): (u64, f64)) -> GridFit {
        let log_evidence = Err("the posterior has no finite total".to_owned());
        GridFit {
            variables: Vec::new(),
            interval,
            log_evidence,
            error: None,
            points,
            seed,
            warnings: Vec::new(),
            failures: Vec::new(),
            cloud: None,
        }
    }

    /// Whether the results can be relied on.
    pub fn is_trusted(&self) -> bool {
        self.failures.is_empty()
    }

    /// The variable of this name.
    pub fn get(&self, name: &str) -> Option<&GridVariable> {
        self.variables.iter().find(|variable| variable.name == name)
    }

    /// Warns of the variables of which `is_meant` holds, with their names after `start`.
    fn warn_of(&mut self, is_meant: impl Fn(&GridVariable) -> bool, start: &str) {
        let names: Vec<String> = self
            .variables
            .iter()
            .filter(|variable| is_meant(variable))
            .map(|variable| variable.name.clone())
            .collect();
        self.warnings.extend((!names.is_empty()).then(|| format!("{start} {}", some_of(&names))));
    }
}

impl std::ops::Index<&str> for GridFit {
    type Output = GridVariable;

    fn index(&self, name: &str) -> &GridVariable {
        self.get(name).unwrap_or_else(|| panic!("there is no variable called `{name}`"))
    }
}

pub(crate) fn grid(model: &Model, settings: &GridSettings) -> Result<GridFit, InferError> {
    let (integers, reals): (Vec<_>, Vec<_>) =
        model.places().into_iter().partition(|own| own.limits.is_some());
    let is_integer =
        |range: &&GridRange| integers.iter().any(|own| range.name.split('[').next() == Some(&own.name));
    if let Some(GridRange { name, .. }) = settings.ranges.iter().find(is_integer) {
        let error =
            Error::new(format!("`{name}` is an integer, so all its values are summed and it takes no range"));
        return Err(error.help("declare narrower bounds".to_owned()).into());
    }
    let dimension: usize = reals.iter().map(|own| own.coordinates.len()).sum();
    if dimension > MOST_UNKNOWNS {
        let error = Error::new(format!(
            "the model has {dimension} unknowns, but a grid can have at most {MOST_UNKNOWNS}"
        ));
        return Err(error.help("use `sample`, which takes any number".to_owned()).into());
    }
    let (seed, summed) = (settings.seed.map_or_else(Settings::random_seed, Ok)?, model.summed_out()?);
    let interval = settings.interval.unwrap_or(USUAL_INTERVAL);
    check_interval(interval)?;
    let mut fit = on_threads(settings.threads, || match settings.ranges.is_empty() && dimension > 0 {
        true => refine::fit(model, &summed, (seed, interval)),
        false => fixed::fit(model, &summed, &settings.ranges, (seed, interval)),
    })??;
    fit.warnings.splice(0..0, model.warnings().iter().cloned());
    fit.warn_of(
        |variable| variable.median.is_nan(),
        "some values are infinite or NaN, so there are no results for",
    );
    Ok(fit)
}
