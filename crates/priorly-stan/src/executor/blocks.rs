//! Runs a program's blocks in order: binds its data, declares its unknowns and records its outputs.

use std::sync::Arc;

use priorly_model::{Domain, Error, Model, Result, Rng, Role, Source, Stage, Subject, Tensor, element_name};
use rand::SeedableRng;

use super::loops::MOST_STEPS;
use super::{Executor, Frame, checked_size};
use crate::data::Data;
use crate::suggest::suggest;
use crate::syntax::{Block, Constraint, Declaration, Expression, Program, Span, Statement};
use crate::types::Base;

pub(crate) fn execute(source: &Arc<Source>, program: &Program, data: &Data, seed: u64) -> Result<Model> {
    let mut executor = Executor {
        source,
        program,
        model: Model::new(),
        data_rng: None,
        stage: Stage::Density,
        span: Span::default(),
        variables: Vec::new(),
        mask: 1.0.into(),
        frame: Frame::new(0, 0),
        trace: None,
        steps_left: MOST_STEPS,
        has_read_data: false,
    };
    executor.introduce(Block::Data, |executor, declaration| executor.bind(declaration, data))?;
    executor.data_rng = Some(Rng::seed_from_u64(seed));
    executor.compute(Block::TransformedData, None)?;
    executor.data_rng = None;
    executor.introduce(Block::Parameters, Executor::add_unknown)?;
    executor.compute(Block::TransformedParameters, Some(Role::Derived))?;
    executor.scope(program.block(Block::Model))?;
    executor.stage = Stage::Generated;
    executor.compute(Block::GeneratedQuantities, Some(Role::Generated))?;
    Ok(executor.model)
}

fn declarations(statements: &[Statement]) -> impl Iterator<Item = (&Declaration, Span)> {
    statements.iter().filter_map(|statement| Some((statement.declaration()?, statement.span)))
}

impl<'a> Executor<'a> {
    /// Runs a block that holds only declarations.
    fn introduce(
        &mut self,
        block: Block,
        value: impl Fn(&mut Self, &'a Declaration) -> Result<Tensor>,
    ) -> Result<()> {
        for (declaration, span) in declarations(self.program.block(block)) {
            let value = self.at(span, |executor| value(executor, declaration))?;
            self.has_read_data = block == Block::Data;
            self.push_variable(value);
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
                role.map_or(Ok(()), |role| executor.model.add_output(&declaration.name, &value, role))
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
        let mut domain = self.domain(declaration, &shape)?;
        if declaration.base == Base::Int {
            let [low, high] = domain.ends();
            domain = Domain::integers(low, high);
        }
        if let Domain::Scaled { multiplier, .. } = &domain {
            self.require_named("multiplier", multiplier, &Domain::positive(), "")?;
        }
        let (array, item) = shape.split_at(declaration.array_sizes.len());
        self.model.add_unknown(&self.context(), &declaration.name, array, item, domain)
    }

    fn bind(&mut self, declaration: &'a Declaration, data: &Data) -> Result<Tensor> {
        let (name, shape) = (&declaration.name, self.declared_shape(declaration)?);
        let declared = Tensor::new(shape.clone(), f64::NAN);
        let Some(entry) = data.entry(name) else {
            let is_spare = |given: &&str| {
                declarations(self.program.block(Block::Data)).all(|(own, _)| own.name != *given)
            };
            let missing = Error::new(format!("the data have no `{name}`"))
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
