//! A model that is built call by call, or a Stan program with its data.

use std::path::PathBuf;
use std::sync::Arc;

use priorly::files::{DataSources, Group, read_model};
use priorly::{Data, Domain, OpenModel, StanProgram, Tensor};
use priorly_model::{Origin, Source};
use pyo3::prelude::*;

use crate::arrays::{Array, tensor};
use crate::broadcast;
use crate::errors::{Result, bad_input, guarded};
use crate::sources::{Found, PlainLabels, Sources, found, labels_of};
use crate::value::{Kind, Value};

#[derive(Clone)]
pub(crate) enum Description {
    Built(Box<priorly::Model>),
    Stan(Arc<StanProgram>, Data),
    /// Another, with more to report: names and their expressions.
    Deriving(Box<Description>, Vec<(String, String)>),
}

/// The run's seed also fixes a Stan program's random `transformed data`, as it does in the command.
impl Description {
    pub(crate) fn closed(self, seed: u64) -> Result<priorly::Model> {
        match self {
            Description::Built(model) => Ok(*model),
            Description::Stan(program, data) => Ok(program.bind(&data, seed)?),
            Description::Deriving(inner, quantities) => {
                let mut model = inner.closed(seed)?;
                quantities
                    .iter()
                    .try_for_each(|(name, expression)| priorly::derive(&mut model, name, expression))?;
                Ok(model)
            }
        }
    }

    pub(crate) fn open(self, seed: u64) -> Result<OpenModel> {
        match self {
            Description::Built(model) => Ok(OpenModel::new(*model, Vec::new())),
            Description::Stan(program, data) => Ok(program.bind_open(&data, seed)?),
            Description::Deriving(inner, _) => inner.open(seed),
        }
    }
}

#[pyclass(module = "priorly._native")]
pub(crate) struct Model {
    pub description: Description,
    calls: usize,
}

impl From<Description> for Model {
    fn from(description: Description) -> Model {
        Model { description, calls: 0 }
    }
}

impl Model {
    fn stan(&self) -> Result<(&Arc<StanProgram>, &Data)> {
        match &self.description {
            Description::Stan(program, data) => Ok((program, data)),
            _ => Err(bad_input("this is not a Stan program")),
        }
    }

    fn of_program(program: StanProgram) -> Model {
        Description::Stan(Arc::new(program), Data::new()).into()
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new() -> Model {
        Description::Built(Box::default()).into()
    }

    /// Makes one of the builder's calls, which is written on this `line` of a `file`, and returns its value.
    fn add(
        &mut self,
        call: &str,
        name: &str,
        shape: Vec<usize>,
        args: Vec<PyRef<'_, Value>>,
        file: String,
        line: usize,
    ) -> Result<Value> {
        let Description::Built(model) = &mut self.description else {
            return Err(bad_input("a Stan model can't be added to in Python"));
        };
        // The engine tells statements apart by their origins, and two may share a line.
        self.calls += 1;
        let source = Arc::new(Source { name: file, text: String::new() });
        let origin = Origin { source, line, span: self.calls..self.calls };
        model.set_caller(origin.clone());
        let args: Vec<&Kind> = args.iter().map(|arg| &arg.0).collect();
        guarded(|| {
            Ok(Value(add(model, call, name, &shape, &args).map_err(|error| error.at(&origin))?.into()))
        })
    }

    fn copy(&self) -> Model {
        Model { description: self.description.clone(), calls: self.calls }
    }

    /// The names of the elements that each draw reports.
    fn columns(&self, seed: u64) -> Result<Vec<String>> {
        let names =
            |model: priorly::Model| model.outputs().columns().iter().map(|own| own.name.clone()).collect();
        guarded(|| self.description.clone().closed(seed).map(names))
    }

    #[staticmethod]
    fn read(path: PathBuf) -> Result<Model> {
        guarded(|| Ok(Model::of_program(read_model(&path)?)))
    }

    #[staticmethod]
    fn parse(name: &str, text: &str) -> Result<Model> {
        guarded(|| Ok(Model::of_program(StanProgram::parse(name, text)?)))
    }

    fn text(&self) -> Result<&str> {
        Ok(self.stan()?.0.text())
    }

    fn data_names(&self) -> Result<Vec<&str>> {
        Ok(self.stan()?.0.data_names().collect())
    }

    fn deriving(&self, quantities: Vec<(String, String)>) -> Model {
        Description::Deriving(Box::new(self.description.clone()), quantities).into()
    }

    fn read_data<'py>(&self, py: Python<'py>, sources: Sources<'_>) -> Result<Found<'py>> {
        let program = self.stan()?.0;
        found(py, program, &guarded(|| Ok(DataSources::from(sources).read(program)?))?)
    }

    /// Each group's label, and its data or else what is wrong with them.
    fn read_groups<'py>(
        &self,
        py: Python<'py>,
        sources: Sources<'_>,
        column: &str,
    ) -> Result<Vec<(String, Option<Found<'py>>, String)>> {
        let program = self.stan()?.0;
        let groups = guarded(|| Ok(DataSources::from(sources).read_by(program, column)?))?;
        let group = |(label, data): Group| match data {
            Ok(data) => Ok((label, Some(found(py, program, &data)?), String::new())),
            Err(error) => Ok((label, None, error.to_string())),
        };
        groups.into_iter().map(group).collect()
    }

    /// The same program with these data, which may leave out the observed variables.
    fn with_data(
        &self,
        py: Python<'_>,
        values: Vec<(String, Array<'_>)>,
        labels: Vec<PlainLabels>,
    ) -> Result<Model> {
        let mut data = values.iter().fold(Data::new(), |data, (name, value)| data.with(name, tensor(value)));
        labels.into_iter().for_each(|own| data.add_labels(labels_of(own)));
        let description = Description::Stan(self.stan()?.0.clone(), data);
        py.detach(|| guarded(|| description.clone().open(0)))?;
        Ok(description.into())
    }

    /// The names of the observed variables.
    fn observed(&self, seed: u64) -> Result<Vec<String>> {
        guarded(|| {
            Ok(self.description.clone().open(seed)?.fully_open()?.observed().map(str::to_owned).collect())
        })
    }
}

/// The `shape` is that of an array of draws, but for a flat prior, where it is the whole unknown's.
fn add(
    model: &mut priorly::Model,
    call: &str,
    name: &str,
    shape: &[usize],
    args: &[&Kind],
) -> priorly_model::Result<Tensor> {
    broadcast::require_room(shape)?;
    let drawn = |elements| Ok(Tensor::new([shape, &args[0].distribution()?.shapes()?.1].concat(), elements));
    match (call, args) {
        ("param", [Kind::Domain(domain)]) => {
            Ok(Tensor::new(shape, model.flat_param(name, shape, domain.clone())?))
        }
        ("param", [prior, domain @ ..]) => {
            let prior = broadcast::arguments(prior.distribution()?, Some(shape))?;
            let domain = domain.first().map_or(Ok(prior.support()), |own| own.domain().cloned())?;
            let is_positive = prior.support().ends()[0].flat()?.number() == Some(0.0);
            let domain = if is_positive && matches!(domain, Domain::Ordered) {
                Domain::PositiveOrdered
            } else {
                domain
            };
            drawn(model.params_in(name, shape, domain, prior)?)
        }
        ("forecast", [distribution]) => {
            drawn(model.forecast(name, broadcast::draws(distribution.distribution()?, shape)?)?)
        }
        ("observe", [distribution, Kind::Tensor(values)]) => {
            let distribution = broadcast::for_observed(name, distribution.distribution()?, values)?;
            model.observe(name, distribution, values.clone()).map(|()| values.clone())
        }
        ("data", [Kind::Tensor(values)]) => Ok(values.clone()),
        ("derived", [Kind::Tensor(value)]) => model.derived(name, value.clone()).map(|_| value.clone()),
        ("factor", [Kind::Tensor(terms)]) => model.factor(terms.clone()).map(|()| terms.clone()),
        ("likelihood", [Kind::Tensor(terms)]) => model.likelihood(terms.clone()).map(|()| terms.clone()),
        _ => Err(priorly::ModelError::new(format!("`{call}` doesn't take these arguments"))),
    }
}
