//! Runs statements.

use std::slice::from_ref;

use priorly_model::{About, Cause, Error, Expr, Message, Result, Tensor};

use super::expressions::choose_parts;
use super::trace::untraceable;
use super::{Executor, subject};
use crate::flow::Site;
use crate::syntax::{Action, Declaration, Printable, Saying, Statement};

impl<'a> Executor<'a> {
    pub(super) fn scope(&mut self, statements: &'a [Statement]) -> Result<()> {
        let outer = self.variables.len();
        for statement in statements {
            if !self.is_unreached() {
                self.statement(statement)?;
            }
        }
        self.variables.truncate(outer);
        Ok(())
    }

    pub(super) fn statement(&mut self, statement: &'a Statement) -> Result<()> {
        // Inside a function, what the calling statement has read still counts.
        self.has_read_data &= self.frame.depth > 0;
        self.at(statement.span, |executor| executor.act_or_defer(statement))
    }

    pub(super) fn act(&mut self, action: &'a Action) -> Result<()> {
        match action {
            Action::Declare(declaration) => self.declare(declaration)?,
            Action::Assign { target, value } => {
                for (place, part) in target.places().into_iter().zip(self.evaluate_all(from_ref(value))?) {
                    self.assign(place, target.span, part)?;
                }
            }
            Action::Sample { call, truncation } => self.sample(call, truncation.as_deref())?,
            Action::AddToTarget(terms) => self.add_to_target(terms, 1.0)?,
            Action::AddToJacobian(terms) => {
                let terms = self.evaluate(terms)?;
                self.model.add_factor(&self.context(), terms, About::Jacobian);
            }
            Action::Call(call) => drop(self.evaluate(call)?),
            Action::If { condition, then, otherwise } => {
                let (condition, exits) = (self.scalar(condition)?, self.frame.exits);
                let after_then = self.branch(&condition, Some(then))?;
                let after_otherwise = self.branch(&condition.not(), otherwise.as_deref())?;
                if self.frame.exits != exits {
                    self.mask = after_then.or(after_otherwise);
                }
            }
            Action::For(for_loop) => {
                self.for_loop(for_loop)?;
                for &slot in for_loop.assigns.iter().filter(|_| !self.program.flow.summaries.is_empty()) {
                    let value = self.variables[self.frame.first_variable + slot].value.clone();
                    self.record(Site::Loop(self.span.start, slot), &value, None);
                }
            }
            Action::While { condition, body } => self.while_loop(condition, body)?,
            Action::Scope(statements) => self.scope(statements)?,
            Action::Return(value) => {
                if let Some(value) = value {
                    let value = self.evaluate_all(from_ref(value))?;
                    let earlier = self.frame.result.take();
                    self.frame.result =
                        Some(earlier.map_or(Ok(value.clone()), |earlier| {
                            choose_parts(&self.mask, &value, &earlier)
                        })?);
                }
                self.frame.returns += 1;
                self.exit();
            }
            Action::Break => self.frame.broken = self.exit().or(&self.frame.broken),
            Action::Continue => self.frame.continued = self.exit().or(&self.frame.continued),
            Action::Say(saying, items) => self.say(*saying, items)?,
        }
        Ok(())
    }

    /// Runs a branch, and returns the mask that it ends with.
    fn branch(&mut self, condition: &Expr, body: Option<&'a Statement>) -> Result<Expr> {
        Ok(self.when(condition, |executor| body.map_or(Ok(()), |body| executor.statement(body)))?.1)
    }

    /// Leaves the code that follows unreached, and returns the mask that was in force.
    fn exit(&mut self) -> Expr {
        self.frame.exits += 1;
        std::mem::replace(&mut self.mask, Expr::from(0.0))
    }

    fn declare(&mut self, declaration: &'a Declaration) -> Result<()> {
        let had_read_data = self.has_read_data;
        let mut value = Tensor::new(self.declared_shape(declaration)?, f64::NAN);
        self.has_read_data = had_read_data;
        if let Some(written) = &declaration.value {
            let given = self.evaluate(written)?;
            same_size(&format!("`{}`", declaration.name), value.shape(), &given)?;
            value = given;
        }
        self.push_variable(value, None);
        Ok(())
    }

    fn say(&mut self, saying: Saying, items: &'a [Printable]) -> Result<()> {
        let mut message = Message::from(["print: ", "rejected: ", "fatal error: "][saying as usize]);
        for item in items {
            match item {
                Printable::Text(text) => message.push_text(text),
                Printable::Value(written) => {
                    for (position, part) in self.evaluate_all(from_ref(written))?.iter().enumerate() {
                        message.push_text(if position > 0 { ", " } else { "" });
                        message.push_value(subject(self.text(), written.span), part);
                    }
                }
            }
        }
        let (context, is_density) = (self.context(), self.frame.is_density);
        match saying {
            Saying::Print if self.trace.is_some() => return Err(untraceable()),
            Saying::Print => self.model.print(&context, message),
            Saying::Reject => (self.model.reject(&context, message))
                .map_err(|error| if is_density { error.because(Cause::OutsideSupport) } else { error })?,
            Saying::FatalError => self.model.stop(&context, message)?,
        }
        Ok(())
    }
}

pub(super) fn same_size(name: &str, shape: &[usize], given: &Tensor) -> Result<()> {
    if shape == given.shape() {
        return Ok(());
    }
    let own = Tensor::new(shape, 0.0).describe_shape();
    Err(Error::new(format!("{name} has size {own}, but is given a value of size {}", given.describe_shape())))
}
