//! Runs the statements that add to the density, and records what each is about.

use priorly_model::{About, Domain, Result, Tensor};

use super::Executor;
use crate::library::Call;
use crate::syntax::{Callee, Expression, Form, Span};

/// Whether this calls an `_lpdf` or an `_lpmf`.
fn is_density(expression: &Expression) -> bool {
    match &expression.kind {
        Form::Call { callee: Callee::Distribution(call), .. } => call.is_density(),
        Form::Call { callee: Callee::User(_), name, .. } => {
            ["_lpdf", "_lpmf", "_lupdf", "_lupmf"].iter().any(|end| name.ends_with(end))
        }
        _ => false,
    }
}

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

fn holds_density(expression: &Expression) -> bool {
    is_density(expression)
        || sides(expression).is_some_and(|(left, right, _)| holds_density(right) || holds_density(left))
}

impl<'a> Executor<'a> {
    /// `target += d_lpdf(y | …)` says as much as `y ~ d(…)`, also as one term of a sum.
    pub(super) fn add_to_target(&mut self, terms: &'a Expression, sign: f64) -> Result<()> {
        if sign > 0.0 && is_density(terms) {
            return self.sample(terms, None);
        }
        if let Some((left, right, right_sign)) = sides(terms).filter(|_| holds_density(terms)) {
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
        let args = self.evaluate_all(written)?;
        let family = match callee {
            Callee::Distribution(family) => family,
            Callee::User(index) => {
                let (about, terms) = (About::Variate(args[0].clone()), self.call(*index, args)?);
                self.model.add_factor(&self.context(), terms, about);
                return Ok(());
            }
            Callee::Builtin(_) | Callee::Unresolved => unreachable!("the checker found a density"),
        };
        let (variate, distribution, naming) = family.prepare(&mut Call { executor: self, args, written })?;
        let distribution = match self.limits(truncation, &variate, written[0].span)? {
            Some([low, high]) => distribution.truncated(low, high),
            None => distribution,
        };
        self.model.add_observation(&self.context(), distribution, variate, &naming)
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
        self.require(variate, &kept, span, || " to lie within its truncation".to_owned())?;
        Ok(Some([low, high]))
    }
}
