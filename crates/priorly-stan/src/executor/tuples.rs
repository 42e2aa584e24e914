//! Evaluates the expressions that give tuples, as a tensor for each of their parts.

use std::slice::from_ref;

use priorly_model::{Result, Tensor};

use super::Executor;
use super::expressions::stacked;
use crate::library::{Builtin, Call};
use crate::syntax::{Callee, Expression, Form};

impl<'a> Executor<'a> {
    pub(super) fn parts(&mut self, expression: &'a Expression) -> Result<Vec<Tensor>> {
        self.at(expression.span, |executor| match &expression.kind {
            Form::Tuple(items) => executor.evaluate_all(items),
            Form::Field { base, parts, .. } => Ok(executor.parts(base)?[parts.clone()].to_vec()),
            Form::Index { base, indices } => {
                let parts = executor.parts(base)?;
                let picks = executor.picks(parts[0].shape(), indices)?;
                parts
                    .iter()
                    .map(|part| executor.select(part.shape(), base.span, &picks)?.read(part))
                    .collect()
            }
            Form::Conditional(parts) => executor.conditional(parts),
            Form::Array(items) => {
                let (all, count) = (executor.evaluate_all(items)?, expression.ty.parts().len());
                (0..count)
                    .map(|part| stacked(&all[part..].iter().step_by(count).cloned().collect::<Vec<_>>()))
                    .collect()
            }
            Form::Call { args: written, callee, .. } => {
                let args = executor.evaluate_all(written)?;
                match callee {
                    Callee::User(index) => executor.call_for_parts(*index, args, written),
                    Callee::Builtin(builtin) => executor.builtin(builtin, args, written),
                    _ => unreachable!("nothing else gives a tuple"),
                }
            }
            Form::Number(_) | Form::Variable { .. } | Form::Row(_) => {
                executor.evaluate_all(from_ref(expression))
            }
        })
    }

    /// Runs a function of the library. One of arrays of tuples is run on each of their parts.
    pub(super) fn builtin(
        &mut self,
        builtin: &Builtin,
        args: Vec<Tensor>,
        written: &[Expression],
    ) -> Result<Vec<Tensor>> {
        let Some(tuple) = written.iter().find(|arg| arg.ty.is_tuple()) else {
            return builtin.run(&mut Call { executor: self, args, written });
        };
        let count = tuple.ty.parts().len();
        let run = |part: usize| {
            let mut rest = args.as_slice();
            let own = |arg: &Expression| {
                let (skipped, taken) = if arg.ty.is_tuple() { (part, count) } else { (0, 1) };
                rest.split_off(..taken).expect("each argument has its parts")[skipped].clone()
            };
            let args = written.iter().map(own).collect();
            Ok(builtin.run(&mut Call { executor: self, args, written })?.swap_remove(0))
        };
        (0..count).map(run).collect()
    }
}
