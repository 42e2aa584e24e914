//! A family with its arguments, and the formulas that follow from them.

use std::sync::Arc;

use priorly_graph::{Expr, Substitution};

use crate::check::Condition;
use crate::distributions::by_name;
use crate::domain::{Domain, span};
use crate::error::{Error, Result};
use crate::family::{Family, Law};
use crate::tensor::{Tensor, over_items};

/// One member of a [`Family`], or one for each element of its arguments.
#[derive(Clone)]
pub struct Distribution {
    pub(crate) family: Family,
    pub(crate) args: Vec<Tensor>,
}

/// One side of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tail {
    /// At most the value.
    Lower,
    /// Above the value.
    Upper,
}

impl Tail {
    pub(crate) fn opposite(self) -> Tail {
        if self == Tail::Lower { Tail::Upper } else { Tail::Lower }
    }
}

impl Distribution {
    /// Its family.
    pub fn family(&self) -> &Family {
        &self.family
    }

    /// Its arguments.
    pub fn args(&self) -> &[Tensor] {
        &self.args
    }

    pub(crate) fn law(&self) -> &dyn Law {
        &*self.family.0.law
    }

    pub(crate) fn substituted(&self, substitution: &mut Substitution) -> Distribution {
        self.family.of(self.args.iter().map(|arg| arg.rewritten(|expr| substitution.apply(expr))))
    }

    /// What it is made of, beneath any wrappers, that is not built in.
    pub(crate) fn custom_parts(&self) -> Vec<Distribution> {
        let is_built_in =
            || by_name(self.family.name()).is_some_and(|own| Arc::ptr_eq(&own.0, &self.family.0));
        match self.law().parts(self) {
            parts if parts.is_empty() && !is_built_in() => vec![self.clone()],
            parts => parts.iter().flat_map(Distribution::custom_parts).collect(),
        }
    }

    pub(crate) fn is_custom(&self) -> bool {
        !self.custom_parts().is_empty()
    }

    /// Whether its support is sure to lie between these ends.
    pub(crate) fn lies_within(&self, [low, high]: &[Tensor; 2]) -> bool {
        let [least, most] = self.support().ends();
        let is_same = |a: &Tensor, b: &Tensor| b.flat().is_ok_and(|b| a.is(&b));
        (span(low).high <= span(&least).low || is_same(low, &least))
            && (span(high).low >= span(&most).high || is_same(high, &most))
    }

    /// For each item, whether its arguments are in their ranges.
    pub fn validity(&self) -> Result<Tensor> {
        let is_valid = |items: &[Tensor]| {
            let mut failures = Expr::from(0.0);
            for (item, slot) in items.iter().zip(self.family.parameters()) {
                failures =
                    failures + slot.domain.conditions(item)?.iter().map(Condition::failures).sum::<Expr>();
            }
            Ok(vec![Tensor::scalar(failures.not())])
        };
        Ok(over_items(&self.ranked_args()?, is_valid)?.remove(0))
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.family.variate().domain.is_whole()
    }

    /// The arguments, each with the number of dimensions of its parameter.
    pub(crate) fn ranked_args(&self) -> Result<Vec<(&Tensor, usize)>> {
        let (name, parameters) = (self.family.name(), self.family.parameters());
        if parameters.len() != self.args.len() {
            return Err(Error::new(format!(
                "{name} takes {} arguments, not {}",
                parameters.len(),
                self.args.len()
            )));
        }
        let ranked = self.args.iter().zip(parameters).map(|(arg, slot)| match slot.rank {
            rank if rank <= arg.shape().len() => Ok((arg, rank)),
            rank => Err(Error::new(format!(
                "{name}'s {} must be a {}",
                slot.name,
                ["vector", "matrix", "larger array"][rank.min(3) - 1]
            ))),
        });
        ranked.collect()
    }

    /// The shapes of the array of draws that the arguments call for, and of each draw.
    pub fn shapes(&self) -> Result<(Vec<usize>, Vec<usize>)> {
        let args = self.ranked_args()?;
        let mut array: Vec<usize> = Vec::new();
        let mut items = Vec::new();
        for (arg, rank) in args {
            let (leading, item) = arg.shape().split_at(arg.shape().len() - rank);
            if !leading.is_empty() && !array.is_empty() && leading != array {
                return Err(Error::new(format!(
                    "{}'s arguments have sizes {array:?} and {leading:?}",
                    self.family.name()
                )));
            }
            array = array.max(leading.to_vec());
            items.push(if leading.is_empty() { arg.clone() } else { Tensor::new(item, f64::NAN) });
        }
        Ok((array, self.law().item_shape(&items)?))
    }

    /// The interval to which the arguments confine the variate, if they do.
    pub(crate) fn bounds(&self) -> Option<Domain> {
        self.law().bounds(self).map(|[low, high]| Domain::between(low, high))
    }

    /// The values that its draws can take.
    pub fn support(&self) -> Domain {
        match self.bounds() {
            Some(Domain::Interval { low, high, .. }) if self.is_whole() => {
                let round =
                    |end: Tensor, round: fn(&Expr) -> Expr| if end.is_known() { end.map(round) } else { end };
                Domain::integers(round(low.value, Expr::ceil), round(high.value, Expr::floor))
            }
            Some(bounds) => bounds,
            _ => self.family.variate().domain.clone(),
        }
    }

    /// The log density of each element or item of `variate`, which is −∞ for a number outside the
    /// support. The arguments are not checked.
    pub fn log_density(&self, variate: &Tensor) -> Result<Tensor> {
        self.shapes()?;
        let terms = self.law().log_density(self, variate)?;
        let slot = self.family.variate();
        let mut conditions = Vec::new();
        for support in self.bounds().iter().chain((slot.rank == 0).then_some(&slot.domain)) {
            conditions.extend(support.conditions(variate)?);
        }
        conditions.iter().filter(|condition| !condition.is_implied).try_fold(terms, |terms, condition| {
            condition.holds.combine(&terms, |is_inside, term| is_inside.select(term, f64::NEG_INFINITY))
        })
    }

    /// The logarithm of a tail's probability at each element of `variate`. The arguments are not checked.
    pub fn log_tail(&self, tail: Tail, variate: &Tensor) -> Result<Tensor> {
        if let Some(given) = self.given_tail(tail, variate)? {
            return Ok(given);
        }
        let lower = self.log_mass(&f64::NEG_INFINITY.into(), variate)?;
        let upper = self.log_mass(variate, &f64::INFINITY.into())?;
        let (own, other) = if tail == Tail::Lower { (lower, upper) } else { (upper, lower) };
        // As a share of both, a tail that holds nearly everything keeps its digits too.
        own.combine(&other, |own, other| -(other - own).softplus())
    }

    /// The tail by the family's own formula, if it has one.
    pub(crate) fn given_tail(&self, tail: Tail, variate: &Tensor) -> Result<Option<Tensor>> {
        if !self.family.has_tails() {
            return Err(Error::new(format!("{} is not a distribution of one number", self.family.name())));
        }
        self.shapes()?;
        let variate = if self.is_whole() { variate.map(Expr::floor) } else { variate.clone() };
        self.law().log_tail(self, tail, &variate)
    }

    /// ln P(`low` < X ≤ `high`), from whichever tail keeps its digits. If it has to be summed, it is
    /// the sum of the density as it stands, normalised or not.
    pub(crate) fn log_mass(&self, low: &Tensor, high: &Tensor) -> Result<Tensor> {
        if let Some(given) = self.law().log_mass(self, low, high)? {
            return Ok(given);
        }
        let is = |bound: &Tensor, end: f64| bound.shape().is_empty() && bound.get(0).number() == Some(end);
        let given = match (is(low, f64::NEG_INFINITY), is(high, f64::INFINITY)) {
            (_, true) => self.given_tail(Tail::Upper, low)?,
            (true, false) => self.given_tail(Tail::Lower, high)?,
            (false, false) if self.law().is_periodic() => None,
            (false, false) => {
                let pair = |tail, more, less| -> Result<_> {
                    let Some(more) = self.given_tail(tail, more)? else { return Ok(None) };
                    let less = self.given_tail(tail, less)?.expect("it has this tail");
                    let between = |more: &Expr, less: &Expr| {
                        less.ge(more).select(f64::NEG_INFINITY, more.ln_diff_exp(less))
                    };
                    Ok(Some((more.combine(&less, between)?, more)))
                };
                match (pair(Tail::Upper, low, high)?, pair(Tail::Lower, high, low)?) {
                    (Some(upper), Some(lower)) => {
                        let choose = |args: &[Expr]| args[0].lt(&args[1]).select(&args[2], &args[3]);
                        Some(Tensor::zip(&[&upper.1, &lower.1, &upper.0, &lower.0], choose)?)
                    }
                    (upper, lower) => upper.or(lower).map(|pair| pair.0),
                }
            }
        };
        given.map_or_else(|| self.summed_mass(low, high), Ok)
    }

    /// The highest value that leaves all of P(X ≥ `low`) above it.
    pub(crate) fn just_below(&self, low: &Tensor) -> Tensor {
        if self.is_whole() { low.map(|low| low.ceil() - 1.0) } else { low.clone() }
    }

    /// ln P(`low` ≤ X ≤ `high`). Either bound may be infinite. The arguments are not checked.
    pub fn log_probability_between(&self, low: impl Into<Tensor>, high: impl Into<Tensor>) -> Result<Tensor> {
        self.log_mass(&self.just_below(&low.into()), &high.into())
    }
}
