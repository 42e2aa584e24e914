//! Evaluates expressions and calls.

use priorly_model::{Cause, Error, Expr, Result, Stage, Tensor};

use super::{Executor, Frame};
use crate::flow::Site;
use crate::library::Call;
use crate::syntax::{Callee, Expression, Form};
use crate::types::Base;

/// How deeply functions may call each other.
const MOST_CALL_DEPTH: usize = 500;

impl<'a> Executor<'a> {
    /// Their values, with a tensor for each part of a tuple.
    pub(super) fn evaluate_all(&mut self, expressions: &'a [Expression]) -> Result<Vec<Tensor>> {
        let mut values = Vec::with_capacity(expressions.len());
        for expression in expressions {
            match expression.ty.is_tuple() {
                true => values.extend(self.parts(expression)?),
                false => values.push(self.evaluate(expression)?),
            }
        }
        Ok(values)
    }

    /// A condition or a bound.
    pub(super) fn scalar(&mut self, expression: &'a Expression) -> Result<Expr> {
        self.evaluate(expression).map(|value| self.decided(value).get(0))
    }

    fn decided(&mut self, value: Tensor) -> Tensor {
        self.point.as_mut().map(|point| value.rewritten(|expr| point.apply(expr))).unwrap_or(value)
    }

    pub(super) fn evaluate(&mut self, expression: &'a Expression) -> Result<Tensor> {
        let site = Site::Value(expression.span.start, expression.span.end);
        let value = self.at(expression.span, |executor| match &expression.kind {
            Form::Number(value) => Ok(Tensor::scalar(*value)),
            Form::Variable { slot, .. } => executor.read(*slot, expression.span, &[]),
            Form::Index { base, indices } => match base.kind {
                Form::Variable { slot, .. } => executor
                    .read(slot, base.span, indices)
                    .inspect(|value| executor.record(site, value, None)),
                _ => {
                    let value = executor.evaluate(base)?;
                    executor.select_written(value.shape(), base.span, indices)?.read(&value)
                }
            },
            Form::Call { args: written, callee, .. } => {
                let args = executor.evaluate_all(written)?;
                let size = args.first().map(Tensor::size);
                let value = match callee {
                    Callee::Builtin(builtin) => Ok(executor.builtin(builtin, args, written)?.swap_remove(0)),
                    Callee::Distribution(distribution) => {
                        distribution.run(&mut Call { executor, args, written })
                    }
                    Callee::User(index) => {
                        if executor.program.is_density(callee)
                            && executor.frame.depth == 0
                            && executor.stage == Stage::Density
                            && executor.data_rng.is_none()
                        {
                            executor.mention(*index, &args, &written[0]);
                        }
                        executor.call(*index, args, written)
                    }
                    Callee::HigherOrder(meaning, index) => executor.higher_order(meaning, *index, args),
                    Callee::Derived(index, purpose) => executor.derived(*index, *purpose, args),
                    Callee::Unresolved => unreachable!("the checker resolves every call"),
                };
                let value = value?;
                executor.record(site, &value, size);
                executor.do_work(&value).map(|()| value)
            }
            Form::Conditional(parts) => Ok(executor.conditional(parts)?.swap_remove(0)),
            Form::Array(items) | Form::Row(items) => stacked(&executor.evaluate_all(items)?),
            Form::Field { .. } | Form::Tuple(_) => Ok(executor.parts(expression)?.swap_remove(0)),
        })?;
        Ok(if expression.ty.base == Base::Int { self.decided(value) } else { value })
    }

    pub(super) fn conditional(
        &mut self,
        [condition, branches @ ..]: &'a [Expression; 3],
    ) -> Result<Vec<Tensor>> {
        let condition = self.scalar(condition)?;
        let (first, _) = self.when(&condition, |executor| executor.evaluate_all(&branches[..1]))?;
        let (second, _) = self.when(&condition.not(), |executor| executor.evaluate_all(&branches[1..]))?;
        match (first, second) {
            (Some(first), Some(second)) => choose_parts(&condition, &first, &second),
            (first, second) => Ok(first.or(second).expect("code that is reached takes a branch")),
        }
    }

    pub(super) fn call(&mut self, index: usize, args: Vec<Tensor>, written: &[Expression]) -> Result<Tensor> {
        Ok(self.call_for_parts(index, args, written)?.swap_remove(0))
    }

    /// The arguments keep the bounds of the variables that they are `written` as.
    pub(super) fn call_for_parts(
        &mut self,
        index: usize,
        args: Vec<Tensor>,
        written: &[Expression],
    ) -> Result<Vec<Tensor>> {
        let function = &self.program.functions[index];
        self.take_step()?;
        if self.frame.depth >= MOST_CALL_DEPTH {
            let error = Error::new(format!(
                "calls of `{}` are nested more than {MOST_CALL_DEPTH} deep",
                function.name
            ));
            return Err(error.because(if self.mask.is_known() { Cause::Fatal } else { Cause::UnknownSize }));
        }
        let (first, mask) = (self.variables.len(), self.mask.clone());
        let mut bounds = written
            .iter()
            .flat_map(|arg| vec![self.declared(arg); arg.ty.parts().len()])
            .collect::<Vec<_>>()
            .into_iter();
        let is_density = self.program.is_density(&Callee::User(index));
        let inner = Frame { is_density, ..Frame::new(first, self.frame.depth + 1) };
        let outer = std::mem::replace(&mut self.frame, inner);
        args.into_iter().for_each(|value| self.push_variable(value, bounds.next().flatten()));
        self.scope(&function.body)?;
        self.variables.truncate(first);
        self.mask = mask;
        // A function that only rejects has no result, and none is needed.
        let nothing =
            || function.returns.parts().iter().map(|ty| Tensor::new(vec![0; ty.rank()], f64::NAN)).collect();
        Ok(std::mem::replace(&mut self.frame, outer).result.unwrap_or_else(nothing))
    }
}

/// An array of these items.
pub(super) fn stacked(items: &[Tensor]) -> Result<Tensor> {
    let item_shape = items.first().map_or(&[][..], Tensor::shape);
    if let Some(other) = items.iter().find(|item| item.shape() != item_shape) {
        return Err(different_sizes(&items[0], other));
    }
    Tensor::concat([&[items.len()], item_shape].concat(), items)
}

fn different_sizes(first: &Tensor, second: &Tensor) -> Error {
    Error::new(format!(
        "these must have one size, but have {} and {}",
        first.describe_shape(),
        second.describe_shape()
    ))
}

/// `first` where `condition` is not 0, and `second` elsewhere.
pub(super) fn choose(condition: &Expr, first: &Tensor, second: &Tensor) -> Result<Tensor> {
    if first.shape() != second.shape() {
        return Err(different_sizes(first, second).because(Cause::UnknownSize));
    }
    Tensor::zip(&[first, second, &Tensor::scalar(condition)], |x| x[2].select(&x[0], &x[1]))
}

pub(super) fn choose_parts(condition: &Expr, first: &[Tensor], second: &[Tensor]) -> Result<Vec<Tensor>> {
    first.iter().zip(second).map(|(first, second)| choose(condition, first, second)).collect()
}
