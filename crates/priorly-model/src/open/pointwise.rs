//! The log likelihood of each observation, on the scale on which it was given.

use priorly_graph::{Expr, Indices, Substitution, gradient, terms_with};
use xxhash_rust::xxh3::xxh3_64;

use super::landing::Landing;
use super::{OpenModel, Variable, reads, refusal, symbols};
use crate::compile::Role;
use crate::error::{Error, Result};
use crate::model::{Model, Output};
use crate::statement::{About, Statement};

/// What has been found of one variable's log likelihoods.
#[derive(Default)]
struct Terms {
    /// Terms and their elements.
    parts: Vec<(Expr, Indices)>,
    /// Terms that hold no unknown. They may be the model's own Jacobian.
    constants: Vec<(Expr, Indices)>,
    /// The elements that some term is about.
    scored: Vec<u32>,
    has_jacobian: bool,
}

fn unattributed(statement: &Statement) -> Error {
    refusal(
        statement,
        "this term can't be shared out among the observations, so they have no log likelihoods",
    )
    .help("give each observation a `~`, or a `target +=` of its own with an `_lpdf` or `_lpmf`".to_owned())
}

/// Whether a variable, or an element of it, holds the log likelihoods of observations.
pub fn is_log_likelihood(name: &str) -> bool {
    let variable = name.split('[').next().unwrap_or(name);
    variable == "log_lik" || variable.ends_with("_log_lik")
}

impl Model {
    /// Reports each observation's log likelihood with each draw, as `y_log_lik` for `y`, unless some already are.
    pub fn add_log_likelihoods(&mut self) -> Result<()> {
        if self.outputs.iter().any(|own| is_log_likelihood(&own.name)) {
            return Ok(());
        }
        let scores = OpenModel::new(self.clone(), Vec::new()).fully_open()?.log_likelihoods()?;
        let mut own = scores.constraining(Substitution::of(scores.free().iter().zip(&self.symbols())));
        self.outputs.extend(
            scores.outputs.into_iter().map(|output| Output { value: own.apply(&output.value), ..output }),
        );
        Ok(())
    }
}

impl OpenModel {
    /// Each open variable's name, and a checksum of its given values that a number holds exactly. Files of draws record these.
    pub fn checksums(&self) -> Vec<(String, f64)> {
        let checksum = |variable: &Variable| {
            let bytes: Vec<u8> =
                variable.values.as_ref()?.known()?.iter().flat_map(|own| (own + 0.0).to_le_bytes()).collect();
            Some((variable.name.clone(), (xxh3_64(&bytes) >> 16) as f64))
        };
        self.observed.iter().filter_map(checksum).collect()
    }

    /// Each open variable's log likelihoods, as a model whose point is the unknowns' own values. A vector
    /// that is one draw has one, at its first element.
    pub fn log_likelihoods(&self) -> Result<Model> {
        let (observed, unknowns) = (symbols(&self.observed), self.model.symbols());
        let mut terms: Vec<Terms> = observed.iter().map(|_| Terms::default()).collect();
        for statement in &self.model.statements {
            let total = statement.total();
            match &statement.about {
                About::Variate(variate) if reads(&variate.sum(), &observed) => {
                    self.add_variate(statement, &mut terms).ok_or_else(|| unattributed(statement))?;
                }
                About::Variate(variate) if !variate.is_known() => {}
                About::Unsaid | About::Jacobian | About::Mention(_) if !reads(&total, &observed) => {}
                _ => {
                    let (own, rest) = terms_with(&total, &observed);
                    let added = own
                        .iter()
                        .try_for_each(|rows| self.add_rows(rows, &mut terms, !reads(rows, &unknowns)));
                    added.filter(|()| !reads(&rest, &unknowns)).ok_or_else(|| unattributed(statement))?;
                }
            }
        }
        let mut model = self.bare();
        for (variable, mut own) in self.observed.iter().zip(terms) {
            own.parts.extend(own.constants.into_iter().filter(|_| !own.has_jacobian));
            own.scored.sort_unstable();
            own.scored.dedup();
            let value = Expr::scatter(variable.symbol.len(), own.parts).gather(&*own.scored);
            let (name, shape) = (format!("{}_log_lik", variable.name), variable.shape.clone());
            model.outputs.push(Output {
                axes: Vec::new(),
                name,
                shape,
                positions: Some(own.scored.into()),
                value,
                role: Role::Generated,
            });
        }
        if model.outputs.is_empty() {
            return Err(Error::new("there are no log likelihoods, since no data are given a distribution"));
        }
        self.filled(model)
    }

    fn add_variate(&self, statement: &Statement, terms: &mut [Terms]) -> Option<()> {
        let listed = statement.listed()?;
        let values = listed.variate.flat().ok()?;
        if values.is_empty() {
            return Some(());
        }
        let Landing { variable, elements } = Landing::of(&values, &self.observed)?;
        let (symbol, own) = (&self.observed[variable].symbol, &mut terms[variable]);
        let mut logs = listed.distribution.log_density(&listed.variate).ok()?.flat().ok()?;
        let width = values.len() / listed.count;
        if !listed.distribution.is_whole() {
            let uses = Expr::scatter(symbol.len(), [(1.0.into(), elements.clone())]);
            let slopes = (gradient(&values.sum(), std::slice::from_ref(symbol)).remove(0) / uses)
                .gather(elements.clone());
            let items: Indices = (0..values.len()).map(|at| (at / width) as u32).collect();
            own.has_jacobian |= slopes.number() != Some(1.0);
            logs = logs + Expr::scatter(listed.count, [(slopes.abs().ln(), items)]);
        }
        let (mask, firsts) =
            (listed.mask.flat().ok()?.repeat(listed.count), elements.iter().copied().step_by(width));
        let is_reached = mask.known().map_or(vec![1.0; listed.count], |mask| mask.into_owned());
        own.scored.extend(firsts.clone().zip(is_reached).filter(|pair| pair.1 != 0.0).map(|pair| pair.0));
        own.parts.push((mask.select(logs, 0.0), firsts.collect()));
        Some(())
    }

    /// Adds a bare term, each of whose rows must hold one observation.
    fn add_rows(&self, rows: &Expr, terms: &mut [Terms], is_constant: bool) -> Option<()> {
        let Landing { variable, elements } = Landing::of(rows, &self.observed)?;
        let own = &mut terms[variable];
        own.scored.extend(elements.iter().filter(|_| !is_constant));
        if is_constant { &mut own.constants } else { &mut own.parts }.push((rows.clone(), elements));
        Some(())
    }
}
