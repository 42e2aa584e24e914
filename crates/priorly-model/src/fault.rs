//! Finds why the density is not finite at a point, by putting the point's values in the model's
//! expressions until one of them is seen to go wrong.

use priorly_graph::{Expr, Substitution, gradient};

use crate::check::{Check, first_flagged, in_pass, number_at};
use crate::error::{Error, readable};
use crate::model::{Model, Stage};
use crate::statement::{About, Statement};
use crate::tensor::{Tensor, element_name};

/// A statement's gradient takes a pass over the whole graph, so only so many are tried.
const MOST_GRADIENTS: usize = 200;

fn is_not_finite(values: &Expr) -> Expr {
    values.abs().lt(f64::INFINITY).not()
}

impl Model {
    /// The first check or statement that makes the density or its gradient unusable at an unconstrained point.
    pub fn find_fault(&self, point: &[f64]) -> Option<Error> {
        let mut at_point = self.at_point(point)?;
        let checks = self.checks.iter().filter(|check| check.stage == Stage::Density);
        // A NaN that a check sees is only a fault if it reaches the density, so those checks come last.
        let (implied, explicit): (Vec<&Check>, Vec<&Check>) =
            checks.partition(|check| check.condition.is_implied);
        let mut failed = |checks: &[&Check]| {
            checks
                .iter()
                .find_map(|check| Some(check.substituted(&mut at_point).error()?.help(self.advice(check))))
        };
        failed(&explicit)
            .or_else(|| failed(&implied))
            .or_else(|| {
                self.statements
                    .iter()
                    .find_map(|statement| infinite_term(&statement.substituted(&mut at_point)))
            })
            .or_else(|| {
                self.statements
                    .iter()
                    .take(MOST_GRADIENTS)
                    .find_map(|own| self.infinite_slope(own, &mut at_point))
            })
    }

    /// The bounds to declare, where a check is on an unknown itself.
    fn advice(&self, check: &Check) -> Option<String> {
        let unknown = self.unknowns.iter().find(|unknown| check.condition.shown.is(&unknown.symbol))?;
        let on_unknown = self.checks.iter().filter(|own| own.origin == check.origin);
        let bounds = on_unknown.filter(|own| own.condition.shown.is(&unknown.symbol)).filter_map(|own| {
            let side = if own.condition.is_upper { "upper" } else { "lower" };
            let limit = own.condition.limit.as_ref()?.flat().ok()?.number();
            Some(format!("{side}={}", limit.map_or("…".to_owned(), readable)))
        });
        let bounds: Vec<String> = bounds.collect();
        (!bounds.is_empty())
            .then(|| format!("declare `{}` with the bounds <{}>", unknown.name, bounds.join(", ")))
    }

    fn infinite_slope(&self, statement: &Statement, at_point: &mut Substitution) -> Option<Error> {
        let symbols = self.symbols();
        gradient(&statement.total(), &symbols).iter().zip(&self.unknowns).find_map(|(slopes, unknown)| {
            let slopes = at_point.apply(slopes);
            let position = slopes.known()?.iter().position(|slope| !slope.is_finite())?;
            let name = element_name(&unknown.name, &unknown.shape(), position);
            let (slope, value) =
                (slopes.at(position).number()?, at_point.apply(&unknown.symbol).at(position).number()?);
            let message = format!(
                "the derivative in `{name}` is {}, where `{name}` is {}",
                readable(slope),
                readable(value)
            );
            Some(Error::new(message).at(&statement.context.origin))
        })
    }
}

pub(crate) fn infinite_term(
    Statement { about, distribution, terms, context, .. }: &Statement,
) -> Option<Error> {
    let (position, row) = first_flagged(&terms.map(is_not_finite), &context.mask)?;
    let value = readable(number_at(terms, position, row)?);
    let mut message = format!(
        "{} is {value}{}",
        element_name("the log density", terms.shape(), position),
        in_pass(row, context.rows)
    );
    if let (About::Variate(variate), Some(distribution)) = (about, distribution) {
        let slots = std::iter::once(distribution.family.variate()).chain(distribution.family.parameters());
        let scalars =
            slots.zip(std::iter::once(variate).chain(&distribution.args)).filter(|(slot, _)| slot.rank == 0);
        let describe = |(slot, arg): (&crate::Slot, &Tensor)| {
            Some(format!("{} = {}", slot.name, readable(number_at(arg, position, row)?)))
        };
        let values: Vec<String> = scalars.filter_map(describe).collect();
        if !values.is_empty() {
            message += &format!(", where {}", values.join(", "));
        }
    }
    Some(Error::new(message).at(&context.origin))
}
