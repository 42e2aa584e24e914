//! The same model, with its unknowns on a scale that suits a grid or a search for the mode.

use priorly_graph::{Expr, depends_on};

use crate::check::Condition;
use crate::domain::{Domain, span};
use crate::error::{Error, Result};
use crate::model::{Model, Stage, Unknown};
use crate::statement::About;
use crate::tensor::Tensor;

impl Model {
    /// The model with each unknown declared within the constant limits that its checks put on it, as
    /// `y ~ uniform(0, theta)` does. The density then has no cliff there. The posterior is the same.
    pub fn confined(&self) -> Model {
        let mut model = self.clone();
        let checks = self
            .checks
            .iter()
            .filter(|check| check.stage == Stage::Density && check.mask.number() == Some(1.0));
        for unknown in &mut model.unknowns {
            let Domain::Interval { low, high, is_whole: false } = &unknown.domain else { continue };
            let Some((mut least, mut most)) =
                low.value.flat().ok().and_then(|low| low.number().zip(high.value.flat().ok()?.number()))
            else {
                continue;
            };
            for (limit, is_upper) in
                checks.clone().filter_map(|check| limit_on(&unknown.symbol, &check.condition))
            {
                (least, most) = if is_upper { (least, most.min(limit)) } else { (least.max(limit), most) };
            }
            let domain = Domain::between(least, most);
            if let Ok((value, log_jacobian)) = domain.constrain(&unknown.free, &unknown.array, &unknown.item)
                && let Ok(value) = value.flat()
                && least < most
            {
                (unknown.domain, unknown.value, unknown.log_jacobian) = (domain, value, log_jacobian);
            }
        }
        model
    }

    /// The model with no transforms: a point holds the unknowns' own values, in the order of their
    /// columns, and has no density outside their bounds.
    pub fn untransformed(&self) -> Result<Model> {
        if let Some(Unknown { name, .. }) = self.unknowns.iter().find(|unknown| unknown.domain.rank() > 0) {
            return Err(Error::new(format!(
                "the elements of `{name}` constrain each other, so they can't be given ranges"
            )));
        }
        let is_real = |own: &usize| !self.unknowns[*own].domain.is_whole();
        self.on_own_scale(&(0..self.unknowns.len()).filter(is_real).collect::<Vec<_>>())
    }

    /// [`Model::untransformed`] for only the unknowns at these positions. No other's bounds may depend on them.
    pub fn on_own_scale(&self, block: &[usize]) -> Result<Model> {
        let mut model = self.clone();
        let symbols: Vec<Expr> = block.iter().map(|&own| self.unknowns[own].symbol.clone()).collect();
        for (position, unknown) in model.unknowns.iter_mut().enumerate() {
            if block.contains(&position) {
                unknown.free = Expr::symbol(unknown.symbol.len());
                unknown.log_jacobian =
                    unknown.domain.log_indicator(&Tensor::new(unknown.shape(), &unknown.free))?;
                unknown.value = unknown.free.clone();
            } else if let Some(bound) =
                depends_on(std::slice::from_ref(&unknown.value), &symbols).iter().position(|&is| is)
            {
                let (name, other) = (&unknown.name, &self.unknowns[block[bound]].name);
                let error = Error::new(format!(
                    "`{name}` is declared in terms of `{other}`, so it would move with it"
                ));
                return Err(error.at(&unknown.origin).help("give both the same step".to_owned()));
            }
        }
        Ok(model)
    }

    /// The model without its transforms' Jacobians, whose mode is then on the unknowns' own scale.
    pub fn without_jacobian(&self) -> Model {
        let mut model = self.clone();
        model.unknowns.iter_mut().for_each(|unknown| unknown.log_jacobian = Expr::from(0.0));
        model.statements.retain(|statement| !matches!(statement.about, About::Jacobian));
        model
    }

    /// For each element of the unknowns, the least and the most that its declaration allows.
    pub fn declared_limits(&self) -> Vec<(f64, f64)> {
        let limits = |unknown: &Unknown| {
            [unknown.domain.reach()].map(|range| (range.low, range.high)).repeat(unknown.symbol.len())
        };
        self.unknowns.iter().flat_map(limits).collect()
    }
}

/// The constant that a condition sets on all of `symbol`, and whether it is an upper limit.
fn limit_on(symbol: &Expr, Condition { shown, limit, is_upper, .. }: &Condition) -> Option<(f64, bool)> {
    let limit = limit.as_ref()?;
    let (known, is_upper) = match (shown.is(symbol), limit.is(symbol)) {
        (true, false) if limit.is_known() => (span(limit), *is_upper),
        (false, true) if shown.is_known() => (span(shown), !is_upper),
        _ => return None,
    };
    // For a vector, different limits may fall on different elements.
    (symbol.len() == 1 || known.low == known.high)
        .then_some((if is_upper { known.low } else { known.high }, is_upper))
}
