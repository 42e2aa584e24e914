//! Runs the statements that add to the density, and records what each is about.

use priorly_model::{About, Cause, Domain, Result, Statement, Tensor};

use super::Executor;
use crate::library::Call;
use crate::syntax::{Callee, Expression, Form, Span};

/// The two sides of a scalar sum or difference, and the sign of the second.
fn sides(expression: &Expression) -> Option<(&Expression, &Expression, f64)> {
    let Form::Call { name, args, .. } = &expression.kind else { return None };
    match (name.as_str(), args.as_slice()) {
        (operator @ ("+" | "-"), [left, right]) if expression.ty.is_scalar() => {
            Some((left, right, if operator == "+" { 1.0 } else { -1.0 }))
        }
        _ => None,
    }
}

impl<'a> Executor<'a> {
    fn is_density(&self, expression: &Expression) -> bool {
        matches!(&expression.kind, Form::Call { callee, .. } if self.program.is_density(callee))
    }

    fn holds_density(&self, expression: &Expression) -> bool {
        self.is_density(expression)
            || sides(expression)
                .is_some_and(|(left, right, _)| self.holds_density(right) || self.holds_density(left))
    }

    /// `target += d_lpdf(y | …)` says as much as `y ~ d(…)`, also as one term of a sum.
    pub(super) fn add_to_target(&mut self, terms: &'a Expression, sign: f64) -> Result<()> {
        if sign > 0.0 && self.is_density(terms) {
            return self.sample(terms, None);
        }
        if let Some((left, right, right_sign)) = sides(terms).filter(|_| self.holds_density(terms)) {
            self.add_to_target(left, sign)?;
            return self.add_to_target(right, sign * right_sign);
        }
        self.has_read_data &= self.frame.depth > 0;
        let terms = self.evaluate(terms)?.map(|term| sign * term);
        self.model.add_factor(
            &self.context(),
            terms,
            if self.has_read_data { About::Data } else { About::Unsaid },
        );
        Ok(())
    }

    pub(super) fn sample(
        &mut self,
        call: &'a Expression,
        truncation: Option<&'a [Option<Expression>; 2]>,
    ) -> Result<()> {
        let Form::Call { args: written, callee, .. } = &call.kind else {
            unreachable!("the parser made a call")
        };
        if !self.program.is_density(callee) {
            return self.add_to_target(call, 1.0);
        }
        let args = self.evaluate_all(written)?;
        let declared = self.declared(&written[0]);
        match callee {
            Callee::Distribution(family) => {
                let (variate, mut distribution, naming) =
                    family.prepare(&mut Call { executor: self, args, written })?;
                if let Some([low, high]) = self.limits(truncation, &variate, written[0].span)? {
                    distribution = distribution.truncated(low, high);
                }
                self.model.add_observation(&self.context(), distribution, variate, declared, &naming)
            }
            &Callee::User(index) => {
                let (variate, mut distribution) =
                    (args[0].clone(), self.distribution(index, &args, declared.as_ref()));
                let mut terms = self.call(index, args, written)?;
                if let Some([low, high]) = self.limits(truncation, &variate, written[0].span)? {
                    let kept = distribution.log_probability_between(low.clone(), high.clone())?;
                    terms =
                        Tensor::scalar(terms.get(0) - variate.combine(&kept, |_, kept| kept.clone())?.sum());
                    distribution = distribution.truncated(low, high);
                }
                let (about, distribution, context) =
                    (About::Variate(variate), Some(distribution), self.context());
                self.model.add_statement(Statement { about, distribution, declared, terms, context });
                Ok(())
            }
            _ => unreachable!("the checker found a density"),
        }
    }

    /// Records that a user's density is used inside an expression, so that it can be checked.
    pub(super) fn mention(&mut self, index: usize, args: &[Tensor], variate: &Expression) {
        let declared = self.declared(variate);
        let (about, distribution) =
            (About::Mention(args[0].clone()), Some(self.distribution(index, args, declared.as_ref())));
        self.model.add_statement(Statement {
            about,
            distribution,
            declared,
            terms: 0.0.into(),
            context: self.context(),
        });
    }

    /// The bounds within which a variable, or a part of one, is declared.
    pub(super) fn declared(&self, written: &Expression) -> Option<[Tensor; 2]> {
        match &written.kind {
            Form::Variable { slot, .. } => self.variables[self.frame.first_variable + slot].bounds.clone(),
            Form::Index { base, .. } => self.declared(base).filter(shared_by_elements),
            _ => None,
        }
    }

    /// The ends of a truncation, between which `variate` is required to lie.
    fn limits(
        &mut self,
        truncation: Option<&'a [Option<Expression>; 2]>,
        variate: &Tensor,
        span: Span,
    ) -> Result<Option<[Tensor; 2]>> {
        let Some([low, high]) = truncation else { return Ok(None) };
        let mut limit = |limit: &'a Option<Expression>, infinity: f64| {
            limit.as_ref().map_or(Ok(infinity.into()), |limit| self.evaluate(limit))
        };
        let (low, high) = (limit(low, f64::NEG_INFINITY)?, limit(high, f64::INFINITY)?);
        let kept = Domain::between(low.clone(), high.clone());
        self.require(variate, &kept, span, || " to lie within its truncation".to_owned())
            .map_err(|error| error.because(Cause::OutsideSupport))?;
        Ok(Some([low, high]))
    }
}

pub(super) fn shared_by_elements(bounds: &[Tensor; 2]) -> bool {
    bounds.iter().all(|bound| bound.shape().is_empty())
}
