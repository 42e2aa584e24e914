//! What a run gives: its figures as JSON, its tables, and any draws.

use std::path::PathBuf;

use numpy::ndarray::Axis;
use priorly::files::DrawsFile;
use priorly::{Column, Draws, Findings, Fit, GridFit, Optimum, Prediction, Role, Summary, rate, tail};
use priorly_cli::results;
use pyo3::prelude::*;

use crate::arrays::{Array, NewArray, array};
use crate::errors::{Result, bad_input, guarded};

/// Draws from a fit or a prediction.
pub(crate) struct Sample {
    draws: Draws,
    summary: Summary,
    seed: u64,
    warmup: Option<u64>,
    is_interrupted: bool,
}

impl From<Fit> for Sample {
    fn from(Fit { draws, summary, seed, warmup, is_interrupted, .. }: Fit) -> Sample {
        Sample { draws, summary, seed, warmup: Some(warmup as u64), is_interrupted }
    }
}

impl From<Prediction> for Sample {
    fn from(Prediction { draws, summary, seed }: Prediction) -> Sample {
        Sample { draws, summary, seed, warmup: None, is_interrupted: false }
    }
}

impl Sample {
    fn facts(&self) -> Vec<(&str, u64)> {
        [("seed", self.seed)].into_iter().chain(self.warmup.map(|own| ("warmup", own))).collect()
    }
}

/// Pickles hold these names.
const ROLES: [(&str, Role); 5] = [
    ("parameter", Role::Parameter),
    ("integer", Role::Integer),
    ("fixed", Role::Fixed),
    ("derived", Role::Derived),
    ("generated", Role::Generated),
];

/// A [`Sample`] in plain data, as a pickle holds it. Its table is by chain, draw and column.
#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
struct Stored<Table> {
    statistics: Vec<String>,
    variables: Vec<(String, String)>,
    table: Table,
    seed: u64,
    warmup: Option<u64>,
    interrupted: bool,
    warnings: Vec<String>,
    failures: Vec<String>,
}

#[pyclass(frozen, module = "priorly._native")]
pub(crate) struct Outcome(Kind);

macro_rules! kinds {
    ($($kind:ident($content:ty)),+) => {
        enum Kind {
            $($kind(Box<$content>)),+
        }

        $(impl From<$content> for Outcome {
            fn from(content: $content) -> Outcome {
                Outcome(Kind::$kind(Box::new(content)))
            }
        })+
    };
}

kinds!(
    Sample(Sample),
    Grid(GridFit),
    Mode(Optimum),
    Check((Findings, u64)),
    Rate((rate::Forecast, rate::Question, Vec<String>)),
    Tail((tail::Answer, tail::Question, tail::Sizes))
);

impl Outcome {
    fn sample(&self) -> Result<&Sample> {
        if let Kind::Sample(sample) = &self.0 { Ok(sample) } else { Err(bad_input("there are no draws")) }
    }

    pub(crate) fn draws(&self) -> Result<&Draws> {
        Ok(&self.sample()?.draws)
    }
}

#[pymethods]
impl Outcome {
    /// What the command prints with `--json`.
    fn json(&self) -> Result<String> {
        guarded(|| {
            let json = match &self.0 {
                Kind::Sample(own) => results::summary_json(&own.summary, &own.facts(), true),
                Kind::Grid(own) => results::grid_json(own),
                Kind::Mode(own) => results::optimum_json(own),
                Kind::Check(own) => results::findings_json(&own.0, own.1),
                Kind::Rate(own) => results::rate_json(&own.1, &own.0, &own.2),
                Kind::Tail(own) => results::tail_json(&own.1, &own.2, &own.0),
            };
            Ok(json.to_string())
        })
    }

    fn text(&self) -> Result<String> {
        Ok(String::new())
    }

    fn html(&self) -> Result<String> {
        Ok(String::new())
    }

    /// The warnings, and the reasons not to trust it.
    fn notes(&self) -> (&[String], &[String]) {
        match &self.0 {
            Kind::Sample(own) => (&own.summary.warnings, &own.summary.failures),
            Kind::Grid(own) => (&own.warnings, &own.failures),
            Kind::Mode(own) => (&own.warnings, &own.failures),
            Kind::Check(_) => (&[], &[]),
            Kind::Rate(own) => (&own.2, &[]),
            Kind::Tail(own) => (&own.0.warnings, &own.0.failures),
        }
    }

    fn is_interrupted(&self) -> Result<bool> {
        Ok(self.sample()?.is_interrupted)
    }

    /// The names of the sampler's statistics, and of the variables' elements.
    fn columns(&self) -> Result<(&[String], Vec<&str>)> {
        let draws = self.draws()?;
        Ok((draws.statistics(), draws.variables().iter().map(|own| own.name.as_str()).collect()))
    }

    fn column<'py>(&self, py: Python<'py>, name: &str) -> Result<NewArray<'py>> {
        let draws = self.draws()?;
        Ok(array(py, &[draws.chains(), draws.len()], draws.get(name).unwrap_or_default())?)
    }

    /// The variables' elements at these positions, by chain, draw and element.
    fn select<'py>(&self, py: Python<'py>, positions: Vec<usize>) -> Result<NewArray<'py>> {
        let draws = self.draws()?;
        let numbers = guarded(|| Ok(draws.select(&positions).concat()))?;
        Ok(array(py, &[draws.chains(), draws.len(), positions.len()], numbers)?)
    }

    fn write(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        let write = || {
            let mut file = DrawsFile::create(&path)?;
            self.draws()?.write_to(&mut file, None)?;
            Ok(file.finish(true).map(drop)?)
        };
        py.detach(|| guarded(write))
    }

    fn store<'py>(&self, py: Python<'py>) -> Result<Stored<NewArray<'py>>> {
        let Sample { draws, summary, seed, warmup, is_interrupted } = self.sample()?;
        let role =
            |own: &Column| ROLES.iter().find(|role| role.1 == own.role).map_or("", |role| role.0).to_owned();
        let shape = [draws.chains(), draws.len(), draws.statistics().len() + draws.variables().len()];
        Ok(Stored {
            statistics: draws.statistics().to_vec(),
            variables: draws.variables().iter().map(|own| (own.name.clone(), role(own))).collect(),
            table: array(py, &shape, draws.rows().concat())?,
            seed: *seed,
            warmup: *warmup,
            interrupted: *is_interrupted,
            warnings: summary.warnings.clone(),
            failures: summary.failures.clone(),
        })
    }

    #[staticmethod]
    fn restore(stored: Stored<Array<'_>>) -> Result<Outcome> {
        let Stored { statistics, variables, table, seed, warmup, interrupted, warnings, failures } = stored;
        guarded(|| {
            let role =
                |name: String| ROLES.iter().find(|role| role.0 == name).map_or(Role::Derived, |role| role.1);
            let columns = variables.into_iter().map(|(name, own)| Column { name, role: role(own) }).collect();
            let chains =
                table.as_array().axis_iter(Axis(0)).map(|chain| chain.iter().copied().collect()).collect();
            let draws = Draws::new(statistics, columns, chains);
            // The verdict is the run's own, which knew of its restarts and rejections.
            let mut summary = Summary::of(&draws, None)?;
            (summary.warnings, summary.failures) = (warnings, failures);
            Ok(Sample { draws, summary, seed, warmup, is_interrupted: interrupted }.into())
        })
    }
}
