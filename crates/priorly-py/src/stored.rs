//! A fit or a prediction as the plain data that a pickle holds. Later versions must read these fields and names.

use std::time::Duration;

use numpy::ndarray::Axis;
use priorly::{Column, Draws, Fit, Prediction, Role, Summary};
use pyo3::prelude::*;

use crate::arrays::{Array, NewArray, array};
use crate::errors::{Result, bad_input};
use crate::outcome::{Kind, Outcome};
use crate::step;

const ROLES: [(&str, Role); 5] = [
    ("parameter", Role::Parameter),
    ("integer", Role::Integer),
    ("fixed", Role::Fixed),
    ("derived", Role::Derived),
    ("generated", Role::Generated),
];

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Stored<Table> {
    statistics: Vec<String>,
    /// Each element's name and role.
    variables: Vec<(String, String)>,
    /// By chain, draw and column.
    table: Table,
    seed: u64,
    interval: f64,
    warnings: Vec<String>,
    failures: Vec<String>,
    /// A prediction has none.
    run: Option<Run>,
}

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
struct Run {
    warmup: usize,
    steps: Vec<(Vec<String>, String)>,
    inverse_metrics: Vec<Vec<f64>>,
    seconds: [f64; 2],
    depth_limit_hits: usize,
    interrupted: bool,
}

impl From<&Fit> for Run {
    fn from(fit: &Fit) -> Run {
        Run {
            warmup: fit.warmup,
            steps: fit.steps.iter().map(|(names, kind)| (names.clone(), format!("{kind:?}"))).collect(),
            inverse_metrics: fit.inverse_metrics.clone(),
            seconds: fit.durations.map(|own| own.as_secs_f64()),
            depth_limit_hits: fit.summary.depth_limit_hits,
            interrupted: fit.is_interrupted,
        }
    }
}

impl<'py> Stored<NewArray<'py>> {
    pub(crate) fn of(py: Python<'py>, outcome: &Outcome) -> Result<Self> {
        let (seed, interval, run) = match &outcome.0 {
            Kind::Fit(fit) => (fit.seed, fit.summary.interval, Some(Run::from(&**fit))),
            Kind::Prediction(prediction) => (prediction.seed, prediction.summary.interval, None),
            _ => return Err(bad_input("there are no draws to store")),
        };
        let (draws, (warnings, failures)) = (outcome.draws()?, outcome.notes());
        let role =
            |own: &Column| ROLES.iter().find(|role| role.1 == own.role).map_or("", |role| role.0).to_owned();
        let shape = [draws.chains(), draws.len(), draws.statistics().len() + draws.variables().len()];
        Ok(Stored {
            statistics: draws.statistics().to_vec(),
            variables: draws.variables().iter().map(|own| (own.name.clone(), role(own))).collect(),
            table: array(py, &shape, draws.rows().concat())?,
            seed,
            interval,
            warnings: warnings.to_vec(),
            failures: failures.to_vec(),
            run,
        })
    }
}

impl Stored<Array<'_>> {
    pub(crate) fn restored(self, py: Python<'_>) -> Result<Outcome> {
        let Stored { statistics, variables, table, seed, interval, warnings, failures, run } = self;
        let role =
            |name: String| ROLES.iter().find(|role| role.0 == name).map_or(Role::Derived, |role| role.1);
        let columns = variables.into_iter().map(|(name, own)| Column { name, role: role(own) }).collect();
        let chains =
            table.as_array().axis_iter(Axis(0)).map(|chain| chain.iter().copied().collect()).collect();
        let draws = Draws::new(statistics, columns, chains);
        // The verdict is the run's own, which knew of its settings, restarts and rejections.
        let mut summary = Summary::with_interval(&draws, interval, None)?;
        (summary.warnings, summary.failures) = (warnings, failures);
        let Some(run) = run else { return Ok(Prediction { draws, summary, seed }.into()) };
        summary.depth_limit_hits = run.depth_limit_hits;
        // A user's step is only named from now on, and never taken.
        let step =
            |(names, kind): (_, String)| (names, kind.parse().unwrap_or_else(|_| step::own(py.None())));
        let fit = Fit {
            draws,
            summary,
            seed,
            warmup: run.warmup,
            steps: run.steps.into_iter().map(step).collect(),
            inverse_metrics: run.inverse_metrics,
            durations: run.seconds.map(Duration::from_secs_f64),
            is_interrupted: run.interrupted,
        };
        Ok(fit.into())
    }
}
