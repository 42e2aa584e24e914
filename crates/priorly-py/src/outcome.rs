//! What a run gives: its figures as JSON, its tables and pictures, and any draws.

use std::path::PathBuf;

use priorly::files::DrawsFile;
use priorly::{Calibration, Comparison, Draws, Findings, Fit, GridFit, Optimum, Prediction, rate, tail};
use priorly_cli::results;
use pyo3::prelude::*;

use crate::arrays::{Array, NewArray, array, named_tensors};
use crate::errors::{Result, bad_input, guarded};
use crate::figures::{Figure, Report};
use crate::model::Model;
use crate::stored::Stored;

#[pyclass(frozen, module = "priorly._native")]
pub(crate) struct Outcome(pub Kind);

macro_rules! kinds {
    ($($kind:ident($content:ty)),+) => {
        pub(crate) enum Kind {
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
    Fit(Fit),
    Prediction(Prediction),
    Grid(GridFit),
    Mode(Optimum),
    Check((Findings, Option<Calibration>, u64)),
    Comparison(Comparison),
    Rate((rate::Forecast, rate::Question, Vec<String>)),
    Tail((tail::Answer, tail::Question, tail::Sizes))
);

impl Outcome {
    pub(crate) fn draws(&self) -> Result<&Draws> {
        match &self.0 {
            Kind::Fit(own) => Ok(&own.draws),
            Kind::Prediction(own) => Ok(&own.draws),
            _ => Err(bad_input("there are no draws")),
        }
    }
}

#[pymethods]
impl Outcome {
    /// What the command prints with `--json`.
    fn json(&self) -> Result<String> {
        guarded(|| {
            let json = match &self.0 {
                Kind::Fit(own) => results::summary_json(
                    &own.summary,
                    &[("seed", own.seed), ("warmup", own.warmup as u64)],
                    true,
                ),
                Kind::Prediction(own) => results::summary_json(&own.summary, &[("seed", own.seed)], true),
                Kind::Grid(own) => results::grid_json(own),
                Kind::Mode(own) => results::optimum_json(own),
                Kind::Check(own) => results::findings_json(&own.0, own.1.as_ref(), own.2),
                Kind::Comparison(own) => results::comparison_json(own),
                Kind::Rate(own) => results::rate_json(&own.1, &own.0, &own.2),
                Kind::Tail(own) => results::tail_json(&own.1, &own.2, &own.0),
            };
            Ok(json.to_string())
        })
    }

    fn text(&self) -> Result<String> {
        guarded(|| Ok(self.0.text()?.to_string()))
    }

    /// Its tables, and then its warnings.
    fn html(&self) -> Result<String> {
        let (warnings, failures) = self.notes();
        guarded(|| {
            Ok(priorly::plot::Report::new("")
                .text(&self.0.text()?)
                .verdict("", failures, warnings)
                .fragment()
                .to_owned())
        })
    }

    /// A prediction is held against the `data`.
    fn figure(
        &self,
        py: Python<'_>,
        kind: &str,
        names: Vec<String>,
        data: Vec<(String, Array<'_>)>,
    ) -> Result<Figure> {
        let (names, data): (Vec<&str>, _) =
            (names.iter().map(String::as_str).collect(), named_tensors(&data));
        py.detach(|| guarded(|| self.0.figure(kind, &names, &data).map(Figure)))
    }

    /// A fit's report holds predictions from its `model` against that model's data.
    fn report(
        &self,
        py: Python<'_>,
        model: Option<&Model>,
        data: Vec<(String, Array<'_>)>,
    ) -> Result<Report> {
        let (model, data) = (model.map(|own| own.description.clone()), named_tensors(&data));
        py.detach(|| guarded(|| self.0.report(model, &data).map(Report)))
    }

    /// The warnings, and the reasons not to trust it.
    pub(crate) fn notes(&self) -> (&[String], &[String]) {
        match &self.0 {
            Kind::Fit(own) => (&own.summary.warnings, &own.summary.failures),
            Kind::Prediction(own) => (&own.summary.warnings, &own.summary.failures),
            Kind::Grid(own) => (&own.warnings, &own.failures),
            Kind::Mode(own) => (&own.warnings, &own.failures),
            Kind::Check(_) => (&[], &[]),
            Kind::Comparison(own) => (&own.warnings, &own.failures),
            Kind::Rate(own) => (&own.2, &[]),
            Kind::Tail(own) => (&own.0.warnings, &own.0.failures),
        }
    }

    fn is_interrupted(&self) -> bool {
        matches!(&self.0, Kind::Fit(fit) if fit.is_interrupted)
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
        py.detach(|| guarded(|| Ok(DrawsFile::create(&path)?.save(self.draws()?, true, None).map(drop)?)))
    }

    fn store<'py>(&self, py: Python<'py>) -> Result<Stored<NewArray<'py>>> {
        Stored::of(py, self)
    }

    #[staticmethod]
    fn restore(py: Python<'_>, stored: Stored<Array<'_>>) -> Result<Outcome> {
        guarded(|| stored.restored(py))
    }
}
