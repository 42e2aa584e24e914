//! Building a model in Rust.

use priorly_graph::{Expr, is_random};

use crate::compile::Role;
use crate::distribution::Distribution;
use crate::domain::Domain;
use crate::error::{Error, Origin, Result};
use crate::model::{Context, Mark, Model, Stage, Subject};
use crate::open::Opener;
use crate::statement::{About, Statement};
use crate::tensor::Tensor;

/// Runs one call of the builder, which leaves no trace if it fails, and whose errors name its caller.
#[track_caller]
fn attempt<T>(
    model: &mut Model,
    stage: Stage,
    call: impl FnOnce(&mut Model, &Context) -> Result<T>,
) -> Result<T> {
    let in_rust = Origin::caller();
    let (context, mark) = (Context::at(model.caller.clone().unwrap_or(in_rust), stage), model.mark());
    let (unknowns, outputs) = (model.unknowns.len(), model.outputs.len());
    let result =
        call(model, &context).and_then(|result| model.refuse_draws_since(mark, unknowns).map(|()| result));
    result.map_err(|error| {
        model.roll_back(mark);
        model.unknowns.truncate(unknowns);
        model.outputs.truncate(outputs);
        error.at(&context.origin)
    })
}

fn naming(name: &str, distribution: &Distribution) -> impl Fn(usize) -> Subject + use<> {
    let parameters = distribution.family.parameters().iter().map(|slot| slot.name.clone());
    let names: Vec<String> = std::iter::once(name.to_owned()).chain(parameters).collect();
    move |position| Subject(names[position].clone())
}

impl Model {
    /// A model with nothing in it.
    pub fn new() -> Model {
        Model::default()
    }

    /// For bindings: says where, in another language, the builder's next calls are written.
    pub fn set_caller(&mut self, origin: Origin) {
        self.caller = Some(origin);
    }

    /// A density that holds a forecast would change at random, which no sampler can follow.
    fn refuse_draws_since(&self, mark: Mark, unknowns: usize) -> Result<()> {
        if self.outputs.iter().all(|output| output.role != Role::Generated) {
            return Ok(());
        }
        let terms = self.statements[mark.statements..].iter().map(Statement::total);
        let roots: Vec<Expr> =
            terms.chain(self.unknowns[unknowns..].iter().map(|unknown| unknown.value.clone())).collect();
        if is_random(&roots) {
            Err(Error::new("a forecast is drawn after the fit, so the density can't depend on it"))
        } else {
            Ok(())
        }
    }

    /// Adds an unknown with this prior, confined to the prior's support. It has an element for each
    /// element of the prior's arguments.
    #[track_caller]
    pub fn param(&mut self, name: &str, prior: Distribution) -> Result<Expr> {
        self.with_prior(name, None, prior.support(), prior)
    }

    /// Adds `count` unknowns, each with this prior.
    #[track_caller]
    pub fn params(&mut self, name: &str, count: usize, prior: Distribution) -> Result<Expr> {
        self.with_prior(name, Some(vec![count]), prior.support(), prior)
    }

    /// Adds an `array` of unknowns, each with this prior, that are confined to a `domain` within its
    /// support, such as [`Domain::Ordered`].
    #[track_caller]
    pub fn params_in(
        &mut self,
        name: &str,
        array: &[usize],
        domain: Domain,
        prior: Distribution,
    ) -> Result<Expr> {
        self.with_prior(name, Some(array.to_vec()), domain, prior)
    }

    #[track_caller]
    fn with_prior(
        &mut self,
        name: &str,
        array: Option<Vec<usize>>,
        domain: Domain,
        prior: Distribution,
    ) -> Result<Expr> {
        attempt(self, Stage::Density, |model, context| {
            let (own_array, item) = prior.shapes()?;
            let shape = [array.unwrap_or(own_array).as_slice(), &item].concat();
            let (array, item) = shape.split_at(shape.len().saturating_sub(item.len().max(domain.rank())));
            let value = model.add_unknown(context, name, array, item, domain)?;
            let naming = naming(name, &prior);
            model.add_observation(context, prior, value.clone(), Some(Domain::real().ends()), &naming)?;
            value.flat()
        })
    }

    /// Adds an unknown of this shape with a flat prior over `domain`.
    #[track_caller]
    pub fn flat_param(&mut self, name: &str, shape: &[usize], domain: Domain) -> Result<Expr> {
        attempt(self, Stage::Density, |model, context| {
            let (array, item) = shape.split_at(shape.len().saturating_sub(domain.rank()));
            model.add_unknown(context, name, array, item, domain)?.flat()
        })
    }

    /// States that `values` came from `distribution`. Each is one observation: they are never
    /// repeated to match the distribution's arguments.
    #[track_caller]
    pub fn observe(
        &mut self,
        name: &str,
        distribution: Distribution,
        values: impl Into<Tensor>,
    ) -> Result<()> {
        let values = values.into();
        attempt(self, Stage::Density, |model, context| {
            let (array, _) = distribution.shapes()?;
            if !values.shape().starts_with(&array) {
                let (size, family) = (values.describe_shape(), distribution.family.name());
                return Err(Error::new(format!(
                    "`{name}` has size {size}, but {family}'s arguments have size {array:?}"
                )));
            }
            let naming = naming(name, &distribution);
            model.add_observation(
                context,
                distribution,
                values.clone(),
                Some(Domain::real().ends()),
                &naming,
            )?;
            if let Opener::Named(observations) = &mut model.opener {
                observations.push((name.to_owned(), model.statements.len() - 1));
            }
            model.add_data(name, values);
            Ok(())
        })
    }

    /// Adds the sum of `terms` to the log density.
    #[track_caller]
    pub fn factor(&mut self, terms: impl Into<Tensor>) -> Result<()> {
        self.add_terms(terms.into(), About::Unsaid)
    }

    /// [`Model::factor`] for terms that are a log likelihood, so that the model has an evidence.
    #[track_caller]
    pub fn likelihood(&mut self, terms: impl Into<Tensor>) -> Result<()> {
        self.add_terms(terms.into(), About::Data)
    }

    #[track_caller]
    fn add_terms(&mut self, terms: Tensor, about: About) -> Result<()> {
        attempt(self, Stage::Density, |model, context| {
            model.add_factor(context, terms, about);
            Ok(())
        })
    }

    /// Reports a function of the unknowns with each draw, and returns it.
    #[track_caller]
    pub fn derived(&mut self, name: &str, value: impl Into<Tensor>) -> Result<Expr> {
        let value = value.into();
        attempt(self, Stage::Density, |model, _| model.add_output(name, &value, Role::Derived))?;
        value.flat()
    }

    /// Reports a fresh random value from `distribution` with each draw, and returns it. It may be
    /// used in [`Model::derived`] and in further forecasts, but not in the density.
    #[track_caller]
    pub fn forecast(&mut self, name: &str, distribution: Distribution) -> Result<Expr> {
        attempt(self, Stage::Generated, |model, context| {
            let draw = model.add_draw(context, &distribution, &naming(name, &distribution), None)?;
            model.add_output(name, &draw, Role::Generated)?;
            draw.flat()
        })
    }
}
