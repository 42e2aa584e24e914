//! A family with its arguments, and the formulas that follow from them.

use priorly_graph::Expr;

use crate::domain::Domain;
use crate::error::{Error, Result};
use crate::family::{Family, Form, Formula};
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

impl Distribution {
    /// Its family.
    pub fn family(&self) -> &Family {
        &self.family
    }

    /// Its arguments.
    pub fn args(&self) -> &[Tensor] {
        &self.args
    }

    /// The arguments, each with the number of dimensions of its parameter.
    fn ranked_args(&self) -> Result<Vec<(&Tensor, usize)>> {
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
                ["vector", "matrix"][rank - 1]
            ))),
        });
        ranked.collect()
    }

    /// The shapes of the array of draws that the arguments call for, and of each draw.
    pub(crate) fn shapes(&self) -> Result<(Vec<usize>, Vec<usize>)> {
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
        match &self.family.0.form {
            Form::Elementwise { .. } => Ok((array, Vec::new())),
            Form::Itemwise { shape, .. } => Ok((array, shape(&items)?)),
        }
    }

    /// The interval to which the arguments confine the variate, if they do.
    pub(crate) fn bounds(&self) -> Option<Domain> {
        let [low, high] = self.family.0.bounds.as_ref()?(&self.args);
        Some(Domain::between(low, high))
    }

    /// The values that its draws can take.
    pub fn support(&self) -> Domain {
        match self.bounds() {
            Some(Domain::Interval { low, high, .. }) => {
                Domain::Interval { low, high, is_whole: self.family.variate().domain.is_whole() }
            }
            _ => self.family.variate().domain.clone(),
        }
    }

    fn elementwise(&self, formula: &Formula, variate: &Tensor) -> Result<Tensor> {
        let args: Vec<&Tensor> = std::iter::once(variate).chain(&self.args).collect();
        Tensor::zip(&args, &**formula).map_err(|_| {
            let sizes: Vec<String> = args.iter().map(|arg| arg.describe_shape()).collect();
            let (name, variate, rest) = (self.family.name(), &sizes[0], sizes[1..].join(", "));
            Error::new(format!(
                "a variate of size {variate} doesn't match {name}'s arguments, of sizes {rest}"
            ))
        })
    }

    /// The log density of each element or item of `variate`, which is −∞ for a number outside the
    /// support. The arguments are not checked.
    pub fn log_density(&self, variate: &Tensor) -> Result<Tensor> {
        let (_, item) = self.shapes()?;
        let terms = match &self.family.0.form {
            Form::Elementwise { log_density, .. } => self.elementwise(log_density, variate)?,
            Form::Itemwise { log_density, .. } => {
                if !variate.shape().ends_with(&item) {
                    let (name, size) = (self.family.name(), variate.describe_shape());
                    return Err(Error::new(format!(
                        "the variate has size {size}, but {name}'s arguments call for {item:?}"
                    )));
                }
                let args = [vec![(variate, item.len())], self.ranked_args()?].concat();
                over_items(&args, |items| Ok(vec![Tensor::scalar(log_density(items)?)]))?.remove(0)
            }
        };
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
        let Form::Elementwise { log_tails: Some(formulas), .. } = &self.family.0.form else {
            return Err(Error::new(format!("the cdf of {} is not supported", self.family.name())));
        };
        self.shapes()?;
        let inside = self.elementwise(&formulas[tail as usize], variate)?;
        let Domain::Interval { low, high, is_whole } = self.support() else { return Ok(inside) };
        // At and beyond the ends of the support, the formulas' derivatives are not to be trusted.
        let (none, all) = (f64::NEG_INFINITY, 0.0);
        let (below, above) = if tail == Tail::Lower { (none, all) } else { (all, none) };
        Tensor::zip(&[variate, &low.value, &high.value, &inside], |args| {
            let [x, low, high, inside] = [&args[0], &args[1], &args[2], &args[3]];
            let is_below = if is_whole { x.lt(low) } else { x.le(low) };
            is_below.select(below, x.ge(high).select(above, inside))
        })
    }

    /// ln P(`low` ≤ X ≤ `high`), from whichever tail keeps its digits. A missing bound is infinite.
    pub fn log_probability_between(&self, low: Option<&Tensor>, high: Option<&Tensor>) -> Result<Tensor> {
        let step = f64::from(self.family.variate().domain.is_whole());
        match (low.map(|low| low.map(|low| low - step)), high) {
            (None, None) => Ok(Tensor::scalar(0.0)),
            (Some(low), None) => self.log_tail(Tail::Upper, &low),
            (None, Some(high)) => self.log_tail(Tail::Lower, high),
            (Some(low), Some(high)) => {
                let (upper, lower) =
                    (|at| self.log_tail(Tail::Upper, at), |at| self.log_tail(Tail::Lower, at));
                Tensor::zip(
                    &[&upper(&low)?, &upper(high)?, &lower(high)?, &lower(&low)?],
                    |tails: &[Expr]| {
                        tails[0]
                            .lt(&tails[2])
                            .select(tails[0].ln_diff_exp(&tails[1]), tails[2].ln_diff_exp(&tails[3]))
                    },
                )
            }
        }
    }
}
