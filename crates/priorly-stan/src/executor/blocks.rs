//! Runs a program's blocks in order: binds its data, declares its unknowns and records its outputs.

use std::sync::Arc;

use priorly_model::{
    Domain, Error, Model, OpenModel, Result, Rng, Role, Stage, Subject, Tensor, Variable, element_name,
};
use rand::SeedableRng;

use super::{Executor, checked_size};
use crate::data::Data;
use crate::needs::plain_name;
use crate::on_large_stack;
use crate::source::Source;
use crate::suggest::suggest;
use crate::syntax::{Block, Constraint, Declaration, Expression, Program, Span, Statement};
use crate::types::Base;

/// Which observed variables are left as symbols.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Opening {
    None,
    Missing,
    /// The generated quantities are then left out.
    All,
}

pub(crate) fn execute(
    source: &Arc<Source>,
    program: &Arc<Program>,
    data: &Data,
    seed: u64,
    opening: Opening,
) -> Result<OpenModel> {
    let (mut model, open) = Executor::until_settled(source, program, |executor| {
        run_blocks(executor, data, seed, opening)?;
        Ok((std::mem::take(&mut executor.model), std::mem::take(&mut executor.open)))
    })?;
    let (source, program, data) = (source.clone(), program.clone(), data.clone());
    model.set_opener(move || {
        let open = on_large_stack(|| execute(&source, &program, &data, seed, Opening::All));
        open.map_err(|error| error.reworded(|message| format!("with the observed data left open, {message}")))
    });
    Ok(OpenModel::new(model, open))
}

/// Runs a program that only prints one value, with these `values` as its data, and has `model` report that value.
pub(crate) fn add_derived(
    source: &Arc<Source>,
    program: &Arc<Program>,
    model: &mut Model,
    name: &str,
    values: Vec<Tensor>,
) -> Result<()> {
    let mut executor =
        Executor { model: model.clone(), stage: Stage::Generated, ..Executor::new(source, program) };
    values.into_iter().for_each(|value| executor.push_variable(value, None));
    let written: Vec<&Expression> =
        program.block(Block::GeneratedQuantities).iter().flat_map(Statement::expressions).collect();
    let parts = written
        .iter()
        .map(|&own| executor.at(own.span, |executor| executor.evaluate_all(std::slice::from_ref(own))));
    let [value] = &parts.collect::<Result<Vec<_>>>()?.concat()[..] else {
        return Err(Error::new(format!("the expression for `{name}` must have one value")));
    };
    executor.model.add_output(name, value, Role::Generated)?;
    *model = executor.model;
    Ok(())
}

fn run_blocks(executor: &mut Executor<'_>, data: &Data, seed: u64, opening: Opening) -> Result<()> {
    let (program, mut rows) = (executor.program, Vec::new());
    data.labels.iter().for_each(|labels| executor.model.add_labels(labels.clone()));
    executor.introduce(Block::Data, |executor, declaration| {
        let (shape, is_given) =
            (executor.declared_shape(declaration)?, data.entry(&declaration.name).is_some());
        let is_observed = program.flow.observed.contains(&executor.variables.len()) && !shape.contains(&0);
        rows.extend(shape.first().filter(|_| is_observed));
        if !is_observed || opening == Opening::None || opening == Opening::Missing && is_given {
            return executor.bind(declaration, data);
        }
        let values = is_given.then(|| executor.bind(declaration, data)?.flat()).transpose()?;
        let domain = executor.whole_domain(declaration, &shape)?;
        executor.open.push(Variable::new(
            &declaration.name,
            executor.context().origin,
            &shape,
            domain,
            values,
        ));
        Ok(executor.open[executor.open.len() - 1].tensor())
    })?;
    executor.data_rng = Some(Rng::seed_from_u64(seed));
    executor.compute(Block::TransformedData, None)?;
    executor.data_rng = None;
    executor.introduce(Block::Parameters, Executor::add_unknown)?;
    executor.compute(Block::TransformedParameters, Some(Role::Derived))?;
    executor.scope(program.block(Block::Model))?;
    executor.add_summaries(&rows);
    if opening != Opening::All {
        executor.stage = Stage::Generated;
        executor.compute(Block::GeneratedQuantities, Some(Role::Generated))?;
    }
    Ok(())
}

fn declarations(statements: &[Statement]) -> impl Iterator<Item = (&Declaration, Span)> {
    statements.iter().filter_map(|statement| Some((statement.declaration()?, statement.span)))
}

impl<'a> Executor<'a> {
    /// Runs a block that holds only declarations.
    fn introduce(
        &mut self,
        block: Block,
        mut value: impl FnMut(&mut Self, &'a Declaration) -> Result<Tensor>,
    ) -> Result<()> {
        for (declaration, span) in declarations(self.program.block(block)) {
            let value = self.at(span, |executor| value(executor, declaration))?;
            let bounds = self.at(span, |executor| executor.domain(declaration, value.shape()))?.ends();
            self.has_read_data = block == Block::Data;
            Arc::make_mut(&mut self.declarations).push(bounds.clone());
            self.push_variable(value, Some(bounds));
        }
        Ok(())
    }

    /// Runs a block, checks its variables against their constraints, and reports them in `role`.
    fn compute(&mut self, block: Block, role: Option<Role>) -> Result<()> {
        let (first, statements) = (self.variables.len(), self.program.block(block));
        statements.iter().try_for_each(|statement| self.statement(statement))?;
        for (index, (declaration, span)) in (first..).zip(declarations(statements)) {
            self.variables[index].value.settle();
            self.variables[index].holds_data |= block == Block::TransformedData;
            let value = self.variables[index].value.clone();
            self.at(span, |executor| {
                executor.check_constraint(declaration, &value, "")?;
                executor.variables[index].bounds = Some(executor.domain(declaration, value.shape())?.ends());
                if let Some(role) = role {
                    executor.model.add_output(&declaration.name, &value, role)?;
                    executor.model.label_output(declaration.sizes().map(plain_name));
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// A declaration's array sizes followed by its item's.
    pub(super) fn declared_shape(&mut self, declaration: &'a Declaration) -> Result<Vec<usize>> {
        let mut shape = Vec::new();
        for sizes in [&declaration.array_sizes, &declaration.item_sizes] {
            let values = self.evaluate_all(sizes)?;
            shape.extend(self.shape(&values, sizes)?);
        }
        checked_size(&shape).map(|_| shape)
    }

    fn domain(&mut self, declaration: &'a Declaration, shape: &[usize]) -> Result<Domain> {
        let mut given = |value: &'a Option<Expression>, default: f64| {
            let Some(written) = value else { return Ok(Tensor::scalar(default)) };
            let value = self.evaluate(written)?;
            if !shape.ends_with(value.shape()) {
                let size = value.describe_shape();
                return Err(self.error(
                    written.span,
                    format!("this has size {size}, but `{}` has size {shape:?}", declaration.name),
                ));
            }
            let is_shared = !value.shape().is_empty() && value.shape() != shape;
            Ok(if is_shared {
                value.take(shape, (0..checked_size(shape)?).map(|at| at % value.size()))
            } else {
                value
            })
        };
        Ok(match &declaration.constraint {
            Constraint::None => Domain::real(),
            Constraint::Bounds([low, high]) => {
                Domain::between(given(low, f64::NEG_INFINITY)?, given(high, f64::INFINITY)?)
            }
            Constraint::Scaled([offset, multiplier]) => {
                Domain::Scaled { offset: given(offset, 0.0)?, multiplier: given(multiplier, 1.0)? }
            }
            Constraint::Shaped(domain) => domain.clone(),
        })
    }

    /// [`Executor::domain`], which holds only whole numbers for an `int`.
    fn whole_domain(&mut self, declaration: &'a Declaration, shape: &[usize]) -> Result<Domain> {
        let domain = self.domain(declaration, shape)?;
        let [low, high] = domain.ends();
        Ok(if declaration.base == Base::Int { Domain::integers(low, high) } else { domain })
    }

    fn require_named(&mut self, name: &str, value: &Tensor, domain: &Domain, reason: &str) -> Result<()> {
        self.model
            .require(&self.context(), value, domain, &|| (Subject(name.to_owned()), reason.to_owned()))
            .map(drop)
    }

    fn check_constraint(&mut self, declaration: &'a Declaration, value: &Tensor, reason: &str) -> Result<()> {
        if matches!(declaration.constraint, Constraint::None) {
            return Ok(());
        }
        let domain = self.domain(declaration, value.shape())?;
        self.require_named(&declaration.name, value, &domain, reason)
    }

    fn add_unknown(&mut self, declaration: &'a Declaration) -> Result<Tensor> {
        let shape = self.declared_shape(declaration)?;
        let domain = self.whole_domain(declaration, &shape)?;
        if let Domain::Scaled { multiplier, .. } = &domain {
            self.require_named("multiplier", multiplier, &Domain::positive(), "")?;
        }
        let (array, item) = shape.split_at(declaration.array_sizes.len());
        let value = self.model.add_unknown(&self.context(), &declaration.name, array, item, domain)?;
        self.model.label_output(declaration.sizes().map(plain_name));
        Ok(value)
    }

    fn bind(&mut self, declaration: &'a Declaration, data: &Data) -> Result<Tensor> {
        let (name, shape) = (&declaration.name, self.declared_shape(declaration)?);
        let declared = Tensor::new(shape.clone(), f64::NAN);
        let Some(entry) = data.entry(name) else {
            let is_spare = |given: &&str| {
                declarations(self.program.block(Block::Data)).all(|(own, _)| own.name != *given)
            };
            let columns = (!data.columns.is_empty()).then(|| {
                format!("`--column {name}=COLUMN` takes it from one of: {:.200}", data.columns.join(", "))
            });
            let missing = Error::new(format!("the data have no `{name}`"))
                .help(columns)
                .help(suggest(name, data.names().filter(is_spare)));
            return if declared.size() == 0 { Ok(declared) } else { Err(missing) };
        };
        let within = entry.source.as_ref().map_or(String::new(), |source| format!(" (in {source})"));
        // JSON can't show the other sizes of an empty array, and R writes one number and a list of one alike.
        if entry.value.shape() != shape && (entry.value.size() != declared.size() || declared.size() > 1) {
            let (declared, given) = (declared.describe_shape(), entry.value.describe_shape());
            return Err(Error::new(format!(
                "`{name}` is declared with size {declared}, but has size {given}{within}"
            )));
        }
        let flat = entry.value.flat()?;
        let values = flat
            .known()
            .ok_or_else(|| Error::new(format!("`{name}` is data, so it can't depend on unknowns")))?;
        if let Some(position) =
            values.iter().position(|value| value.is_nan()).filter(|_| !self.program.expects_nan)
        {
            let error =
                Error::new(format!("`{}` is missing or NaN{within}", element_name(name, &shape, position)));
            return Err(error.help("leave that row out, or make the value a parameter".to_owned()));
        }
        let value = Tensor::new(shape, &flat);
        if declaration.base == Base::Int {
            // Beyond 2^53, neighbouring integers are the same number.
            self.require_named(name, &value, &Domain::integers(-(2f64.powi(53)), 2f64.powi(53)), &within)?;
        }
        self.check_constraint(declaration, &value, &within)?;
        self.model.add_data(name, value.clone());
        Ok(value)
    }
}
