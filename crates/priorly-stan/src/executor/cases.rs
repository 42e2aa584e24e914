//! Runs a statement whose sizes depend on a bounded integer, such as `y[1:k] ~ …`, once for each of its values.

use priorly_graph::Range;
use priorly_model::{Cause, Result, Tensor};

use super::Executor;
use crate::syntax::{Action, Expression, Form};
use crate::types::Type;

const MOST_CASES: f64 = 5000.0;

impl<'a> Executor<'a> {
    pub(super) fn act_by_cases(&mut self, action: &'a Action) -> Result<()> {
        let written: &[&Expression] = match action {
            _ if self.trace.is_some() => return self.act(action),
            Action::Sample { call: value, .. } | Action::AddToTarget(value) => &[value],
            Action::Assign { target, value } => &[target, value],
            _ => return self.act(action),
        };
        let (mark, variables, frame, mask) =
            (self.model.mark(), self.variables.len(), self.frame.clone(), self.mask.clone());
        let error = match self.act(action) {
            Err(error) if error.reason() == Some(Cause::UnknownSize) => error,
            other => return other,
        };
        self.model.roll_back(mark);
        self.variables.truncate(variables);
        (self.frame, self.mask) = (frame, mask);

        let assigned =
            if let Action::Assign { target, .. } = action { self.integer_in(target) } else { None };
        let mut integers =
            written.iter().flat_map(|own| own.parts()).filter_map(|part| self.integer_in(part));
        let Some((variable, Range { low, high })) =
            integers.find(|own| assigned.is_none_or(|other| other.0 != own.0))
        else {
            return Err(error);
        };
        let unknown = self.variables[variable].value.clone();
        let outcome = (low.ceil() as i64..=high as i64).try_for_each(|value| {
            self.take_step()?;
            self.variables[variable].value = Tensor::scalar(value as f64);
            self.when(&unknown.get(0).eq(value as f64), |executor| executor.act_by_cases(action)).map(drop)
        });
        self.variables[variable].value = unknown;
        outcome
    }

    /// The variable that `part` is, and its range, if it is an integer that is not known but has few values.
    fn integer_in(&self, part: &Expression) -> Option<(usize, Range)> {
        let Form::Variable { slot, .. } = part.kind else { return None };
        let variable = self.frame.first_variable + slot;
        let value = (part.ty == Type::INT).then(|| self.variables[variable].value.get(0))?;
        (!value.is_known() && value.range().high - value.range().low < MOST_CASES)
            .then(|| (variable, value.range()))
    }
}
