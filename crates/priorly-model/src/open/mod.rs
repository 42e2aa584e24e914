//! A model with its observed variables left open, from which they can be simulated and scored.

mod ancestral;
mod landing;
mod new_groups;
mod pointwise;
mod prior;

use std::sync::Arc;

use priorly_graph::{Expr, Range, Substitution, depends_on};

pub use self::pointwise::is_log_likelihood;
use crate::compile::Role;
use crate::domain::Domain;
use crate::error::{Error, Origin, Result};
use crate::model::{Model, Stage, Unknown};
use crate::statement::{About, Statement};
use crate::tensor::Tensor;

/// A model in which some observed variables are symbols. It can predict, but can't be fitted.
#[derive(Clone)]
pub struct OpenModel {
    model: Model,
    observed: Vec<Variable>,
}

/// An observed variable or an unknown, as something to simulate.
#[derive(Clone)]
pub struct Variable {
    name: String,
    origin: Origin,
    shape: Vec<usize>,
    domain: Domain,
    symbol: Expr,
    /// Its elements, if they were given.
    values: Option<Expr>,
    /// Which of its elements are to be drawn, if the rest stay as they are.
    is_new: Option<Vec<bool>>,
}

/// A number that is worked out from the data as a whole, and on which the unknowns' meaning depends.
#[derive(Clone, Debug)]
pub struct DataSummary {
    /// How it is written, such as `mean(x)`.
    pub name: String,
    /// Where it is written.
    pub origin: Origin,
    /// Its value, or a weighted sum of its values if it has several.
    pub value: f64,
    /// Whether it seems to have a value for each row instead, which new rows may change.
    pub is_by_row: bool,
}

/// How to open all of a model's observed variables.
#[derive(Clone)]
pub(crate) enum Opener {
    /// Each one's name, and its statement.
    Named(Vec<(String, usize)>),
    Rebuild(Arc<dyn Fn() -> Result<OpenModel> + Send + Sync>),
}

impl Default for Opener {
    fn default() -> Opener {
        Opener::Named(Vec::new())
    }
}

impl Variable {
    /// For front ends: a variable of this shape and domain, and the `values` that the data give it.
    pub fn new(
        name: &str,
        origin: Origin,
        shape: &[usize],
        domain: Domain,
        values: Option<Expr>,
    ) -> Variable {
        let Range { low, high } = domain.reach();
        let symbol = Expr::symbol_in(shape.iter().product(), Range::new(low, high));
        Variable {
            name: name.to_owned(),
            origin,
            shape: shape.to_vec(),
            domain,
            symbol,
            values,
            is_new: None,
        }
    }

    /// What stands for it in the model.
    pub fn tensor(&self) -> Tensor {
        Tensor::new(self.shape.clone(), &self.symbol)
    }

    /// What stands for it, and its values, if they were given.
    pub fn given(&self) -> Option<(&Expr, &Expr)> {
        Some((&self.symbol, self.values.as_ref()?))
    }

    /// An unknown, under its own symbol.
    fn of(unknown: &Unknown) -> Variable {
        let Unknown { name, origin, domain, symbol, .. } = unknown;
        Variable {
            symbol: symbol.clone(),
            ..Variable::new(name, origin.clone(), &unknown.shape(), domain.clone(), None)
        }
    }

    fn missing(&self) -> Error {
        Error::new(format!("the data have no `{}`, whose values are needed here", self.name)).at(&self.origin)
    }
}

fn symbols(variables: &[Variable]) -> Vec<Expr> {
    variables.iter().map(|variable| variable.symbol.clone()).collect()
}

fn reads(expr: &Expr, symbols: &[Expr]) -> bool {
    depends_on(std::slice::from_ref(expr), symbols).contains(&true)
}

fn refusal(statement: &Statement, message: impl Into<String>) -> Error {
    Error::new(message).at(&statement.context.origin)
}

/// For front ends.
impl Model {
    /// Says how to build the model again with all its observed variables open.
    pub fn set_opener(&mut self, rebuild: impl Fn() -> Result<OpenModel> + Send + Sync + 'static) {
        self.opener = Opener::Rebuild(Arc::new(rebuild));
    }

    /// Records something that new data must not change.
    pub fn add_summary(&mut self, summary: DataSummary) {
        self.summaries.push(summary);
    }

    /// What new data must not change, if draws from these data are to be used with them.
    pub fn summaries(&self) -> &[DataSummary] {
        &self.summaries
    }
}

impl OpenModel {
    /// A model that holds the symbols of these variables, of which there may be none.
    pub fn new(model: Model, observed: Vec<Variable>) -> OpenModel {
        OpenModel { model, observed }
    }

    /// The model, if nothing in it is open.
    pub fn closed(self) -> Result<Model> {
        self.observed.first().map_or(Ok(self.model), |missing| Err(missing.missing()))
    }

    /// As [`Model::summaries`].
    pub fn summaries(&self) -> &[DataSummary] {
        &self.model.summaries
    }

    /// As [`Model::data`].
    pub fn data(&self) -> &[(String, Tensor)] {
        self.model.data()
    }

    /// As [`Model::warnings`].
    pub fn warnings(&self) -> &[String] {
        &self.model.warnings
    }

    /// The same, with every observed variable open.
    pub fn fully_open(&self) -> Result<OpenModel> {
        let observations = match &self.model.opener {
            Opener::Rebuild(rebuild) => return rebuild(),
            Opener::Named(observations) => observations,
        };
        let mut open = self.clone();
        for (name, index) in observations {
            let statement = &mut open.model.statements[*index];
            let (Some(values), Some(distribution)) = (statement.variate(), &statement.distribution) else {
                continue;
            };
            let origin = statement.context.origin.clone();
            if open.observed.iter().any(|own| own.name == *name) {
                return Err(Error::new(format!("two observations are called `{name}`")).at(&origin));
            }
            let variable =
                Variable::new(name, origin.clone(), values.shape(), Domain::real(), Some(values.flat()?));
            statement.terms = distribution.log_density(&variable.tensor())?;
            statement.about = About::Variate(variable.tensor());
            open.model.checks.retain(|check| check.origin != origin);
            open.observed.push(variable);
        }
        Ok(open)
    }

    /// A model of no outputs, whose point is the unknowns' own values.
    fn bare(&self) -> Model {
        let unknowns = Model { unknowns: self.model.unknowns.clone(), ..Model::default() };
        unknowns.on_own_scale(&(0..unknowns.unknowns.len()).collect::<Vec<_>>()).expect("all move together")
    }

    /// Puts the data's values in `model`'s outputs and checks.
    fn filled(&self, mut model: Model) -> Result<Model> {
        let mut data = Substitution::of(self.observed.iter().filter_map(Variable::given));
        model.outputs.iter_mut().for_each(|output| output.value = data.apply(&output.value));
        model.checks.iter_mut().for_each(|check| *check = check.substituted(&mut data));
        let values = model.outputs.iter().map(|output| output.value.clone());
        let roots: Vec<Expr> = values.chain(model.checks.iter().map(|check| check.failures())).collect();
        let needed = depends_on(&roots, &symbols(&self.observed)).into_iter().position(|is_needed| is_needed);
        needed.map_or(Ok(model), |needed| Err(self.observed[needed].missing()))
    }

    /// How many numbers the open variables have.
    pub fn observed_size(&self) -> usize {
        self.observed.iter().map(|own| own.symbol.len()).sum()
    }

    /// The model of other data: the open variables' `values`, end to end. It reports only its unknowns.
    pub fn observing(&self, mut values: &[f64]) -> Result<Model> {
        if let Some(Unknown { name, origin, .. }) =
            self.model.unknowns.iter().find(|own| reads(&own.value, &symbols(&self.observed)))
        {
            return Err(Error::new(format!(
                "`{name}` is declared in terms of the observed data, so it has no prior of its own"
            ))
            .at(origin));
        }
        let (mut model, mut data) =
            (Model { prints: Vec::new(), ..self.model.clone() }, Substitution::default());
        for Variable { symbol, .. } in &self.observed {
            data.bind(symbol, Expr::from(values.split_off(..symbol.len()).expect("each has its values")));
        }
        model.outputs.retain(|own| matches!(own.role, Role::Parameter | Role::Integer));
        model.checks.retain(|own| own.stage == Stage::Density);
        model.substitute_since(Model::new().mark(), &mut data).map(|()| model)
    }

    /// Whether any variable is open.
    pub fn has_observed(&self) -> bool {
        !self.observed.is_empty()
    }

    /// The names of the open variables.
    pub fn observed(&self) -> impl Iterator<Item = &str> {
        self.observed.iter().map(|variable| variable.name.as_str())
    }

    /// Whether the model has an output in this role.
    pub fn reports(&self, role: Role) -> bool {
        self.model.outputs.iter().any(|output| output.role == role)
    }

    /// The outputs whose role is wanted, as a model whose point is the unknowns' own values.
    pub fn outputs(&self, is_wanted: impl Fn(Role) -> bool) -> Result<Model> {
        let outputs = self.model.outputs.iter().filter(|output| is_wanted(output.role)).cloned().collect();
        let checks = self
            .model
            .checks
            .iter()
            .filter(|check| check.stage == Stage::Generated && is_wanted(Role::Generated));
        self.filled(Model { outputs, checks: checks.cloned().collect(), ..self.bare() })
    }

    /// Fresh values of the open variables, as a model whose point is the unknowns' own values.
    pub fn simulated(&self) -> Result<Model> {
        let (observed, unknowns, mut statements) =
            (symbols(&self.observed), self.model.symbols(), Vec::new());
        for statement in &self.model.statements {
            let total = statement.total();
            match &statement.about {
                About::Variate(variate) if reads(&variate.sum(), &observed) => statements.push(statement),
                About::Variate(variate) if !variate.is_known() => {}
                About::Variate(_) | About::Unsaid | About::Jacobian | About::Mention(_)
                    if !reads(&total, &observed) => {}
                About::Data if !reads(&total, &observed) && !reads(&total, &unknowns) => {}
                _ => return Err(ancestral::no_distribution(statement)),
            }
        }
        if statements.is_empty() {
            return Err(Error::new(
                "there is nothing to predict: the model has no generated quantities, and no data on the left of a `~`",
            ));
        }
        let mut model = self.bare();
        let simulated = ancestral::simulate(&mut model, &self.observed, &statements, false)?;
        for (variable, value) in self.observed.iter().zip(simulated.values) {
            model.add_output(&variable.name, &Tensor::new(variable.shape.clone(), value), Role::Generated)?;
        }
        Ok(model)
    }
}
