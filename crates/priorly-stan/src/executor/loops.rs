//! Runs loops: traced once with the index as a vector where that is possible, or else pass by pass.

use priorly_model::{Cause, Error, Expr, Result, Tensor, readable};

use super::Executor;
use super::carries;
use super::density::shared_by_elements;
use super::indexing::Pick;
use super::trace::{Trace, untraceable};
use crate::syntax::{Expression, ForLoop, Passes, Statement};

/// How many passes of loops, and calls of functions, may be run one by one.
pub(super) const MOST_STEPS: usize = 20_000_000;
/// The same for one `while` loop, so that one which never ends is soon refused.
const MOST_WHILE_PASSES: usize = 2_000_000;
/// How many elements the library's functions may compute in all.
pub(super) const MOST_WORK: usize = 5_000_000_000;
/// The memory that the model may take while it is built by passes and calls, and that one `while` loop may add.
const MOST_BYTES: (usize, usize) = (6_000_000_000, 500_000_000);
const STATEMENT_BYTES: usize = 600;
/// Shorter loops are unrolled.
const FEWEST_TRACED: usize = 6;
/// How many passes a loop may have if each must run under a mask.
const MOST_MASKED: f64 = 100_000.0;

const OPEN_END: &str = "this loop's end can't depend on the parameters or on a random draw";

/// What a `for` loop's variable takes: `first` and the numbers after it, or those items of a container's `parts`.
struct Source {
    first: Expr,
    parts: Vec<Tensor>,
    holds_data: bool,
}

impl<'a> Executor<'a> {
    pub(super) fn take_step(&mut self) -> Result<()> {
        self.steps_left = self.steps_left.checked_sub(1).ok_or_else(|| {
            Error::new(format!(
                "loops and calls have run for {MOST_STEPS} steps one by one, which is the limit"
            ))
            .because(Cause::Fatal)
        })?;
        self.limit_growth(self.first_bytes, MOST_BYTES.0, "loops and calls have")
    }

    fn bytes(&self) -> usize {
        Expr::bytes_made() + STATEMENT_BYTES * self.model.statements().len()
    }

    fn limit_growth(&self, start: usize, most: usize, subject: &str) -> Result<()> {
        let error = || {
            Error::new(format!("{subject} added {} MB to the model, which is the limit", most / 1_000_000))
                .because(Cause::Fatal)
        };
        (self.bytes().saturating_sub(start) <= most).then_some(()).ok_or_else(error)
    }

    pub(super) fn do_work(&mut self, result: &Tensor) -> Result<()> {
        let past = || {
            Error::new(format!("{MOST_WORK} elements have been computed, which is the limit"))
                .because(Cause::Fatal)
        };
        self.work_left =
            self.work_left.checked_sub(result.size().saturating_mul(result.rows())).ok_or_else(past)?;
        Ok(())
    }

    /// Calls `pass` until it returns false, or all has left the loop.
    fn repeat(&mut self, mut pass: impl FnMut(&mut Self) -> Result<bool>) -> Result<()> {
        let (entry, returns, exits) = (self.mask.clone(), self.frame.returns, self.frame.exits);
        let outer = [&mut self.frame.broken, &mut self.frame.continued]
            .map(|flags| std::mem::replace(flags, 0.0.into()));
        while !self.is_unreached() && pass(self)? {
            self.take_step()?;
            if self.frame.continued.number() != Some(0.0) {
                self.mask = self.mask.or(std::mem::replace(&mut self.frame.continued, 0.0.into()));
            }
            if self.frame.returns == returns && self.frame.broken.number() == Some(0.0) {
                self.mask = entry.clone();
            }
        }
        if self.frame.returns == returns {
            (self.mask, self.frame.exits) = (entry, exits);
        } else {
            self.mask = self.mask.or(&self.frame.broken);
        }
        [self.frame.broken, self.frame.continued] = outer;
        Ok(())
    }

    pub(super) fn while_loop(&mut self, condition: &'a Expression, body: &'a Statement) -> Result<()> {
        let (entry, mut passes, bytes) = (self.mask.clone(), 0..=MOST_WHILE_PASSES, self.bytes());
        self.repeat(|executor| {
            let endless = || {
                Error::new(format!("this loop has run {MOST_WHILE_PASSES} times, which is the limit"))
                    .because(Cause::Fatal)
            };
            passes.next().ok_or_else(endless)?;
            executor.limit_growth(bytes, MOST_BYTES.1, "this loop has")?;
            let goes_on = executor.scalar(condition)?.number().filter(|_| executor.mask.is(&entry));
            let unknown = || executor.error(condition.span, OPEN_END).because(Cause::UnknownSize);
            if goes_on.ok_or_else(unknown)? == 0.0 {
                return Ok(false);
            }
            executor.statement(body).map(|()| true)
        })
    }

    pub(super) fn for_loop(&mut self, for_loop: &'a ForLoop) -> Result<()> {
        let (source, count) = match &for_loop.over {
            Passes::Range(low, high) => {
                let (first, last) = (self.scalar(low)?, self.scalar(high)?);
                (Source { first: first.clone(), parts: Vec::new(), holds_data: false }, last - first + 1.0)
            }
            Passes::Elements(written) => {
                let mut parts = self.evaluate_all(std::slice::from_ref(written))?;
                if written.ty.dimensions == 0 {
                    parts[0] = parts[0].transposed().reshaped([parts[0].size()]);
                }
                let count = Expr::from(parts[0].shape()[0] as f64);
                (Source { first: 1.0.into(), parts, holds_data: self.has_read_data }, count)
            }
        };
        let most = count.range().high;
        if !count.is_known() && (most.is_nan() || most > MOST_MASKED) {
            return Err(Error::new(OPEN_END).because(Cause::UnknownSize));
        } else if most.is_nan() {
            return Err(Error::new("a loop's bounds must be set"));
        }
        let most = most as usize;
        if self.trace.is_some() {
            Tensor::may_vary(most, self.rows())?;
        } else if most >= FEWEST_TRACED
            && count.number().is_some()
            && !for_loop.can_exit
            && self.try_trace(for_loop, &source, most)
        {
            return Ok(());
        }

        let mut steps = 0..most;
        self.repeat(|executor| {
            let Some(step) = steps.next() else { return Ok(false) };
            let (is_due, exits) = (count.gt(step as f64), executor.frame.exits);
            let (_, after) =
                executor.when(&is_due, |executor| executor.pass(for_loop, &source, (step as f64).into()))?;
            if executor.frame.exits != exits {
                executor.mask = after.or(executor.mask.and(is_due.not()));
            }
            Ok(true)
        })
    }

    /// Runs the body for the pass, or the passes, `step` after the first.
    fn pass(&mut self, for_loop: &'a ForLoop, source: &Source, step: Expr) -> Result<()> {
        let index = &source.first + step;
        let (outer, picks) = (self.variables.len(), [(Pick::Listed(Tensor::scalar(&index)), None)]);
        let items = source.parts.iter().map(|part| self.select(part.shape(), self.span, &picks)?.read(part));
        let mut values: Vec<Tensor> = items.collect::<Result<_>>()?;
        values.extend(source.parts.is_empty().then(|| Tensor::scalar(&index)));
        self.has_read_data = source.holds_data || self.has_read_data && self.frame.depth > 0;
        let bounds =
            if let Passes::Elements(written) = &for_loop.over { self.declared(written) } else { None };
        values
            .into_iter()
            .for_each(|value| self.push_variable(value, bounds.clone().filter(shared_by_elements)));
        self.statement(&for_loop.body).map_err(|error| {
            match index.number().filter(|_| source.parts.is_empty()) {
                Some(index) => error.reworded(|message| {
                    format!("{message} (when {} is {})", for_loop.variable, readable(index))
                }),
                None => error,
            }
        })?;
        self.variables.truncate(outer);
        Ok(())
    }

    /// Traces all the passes at once. If anything goes wrong, even by the user's fault, it undoes
    /// its work: running pass by pass is always right, and gives the more exact error.
    fn try_trace(&mut self, for_loop: &'a ForLoop, source: &Source, rows: usize) -> bool {
        let (mark, variables, frame, mask) =
            (self.model.mark(), self.variables.len(), self.frame.clone(), self.mask.clone());
        let records = self.records.len();
        self.trace = Some(Trace::new(rows, frame.first_variable, &for_loop.assigns));
        let traced = super::checked_size(&[rows])
            .and_then(|_| self.pass(for_loop, source, (0..rows).map(|step| step as f64).collect()));
        let trace = self.trace.take().expect("it was set above");
        self.variables.truncate(variables);
        (self.frame, self.mask) = (frame, mask);

        let results = traced.and_then(|()| {
            let mut outcome = carries::resolve(&trace, &|variable| &self.variables[variable].value)
                .ok_or_else(untraceable)?;
            outcome
                .substitutions
                .iter_mut()
                .try_for_each(|substitution| self.model.substitute_since(mark, substitution))?;
            Ok(outcome.variables)
        });
        let Ok(results) = results else {
            self.model.roll_back(mark);
            self.records.truncate(records);
            return false;
        };
        results.into_iter().for_each(|(variable, value)| self.variables[variable].value = value);
        true
    }
}
