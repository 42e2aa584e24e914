//! Draws of the unknowns from their prior.

use priorly_graph::{Expr, Substitution};

use super::ancestral::{no_distribution, simulate};
use super::{OpenModel, Variable, reads, symbols};
use crate::check::Check;
use crate::compile::Role;
use crate::error::Result;
use crate::model::{Model, Stage};
use crate::statement::About;
use crate::tensor::Tensor;

impl OpenModel {
    /// A model with no unknowns, whose outputs are a proposal for this one's, on their own scale, and
    /// then some logarithms of chances. A proposal is kept with those chances, if it passes its checks.
    pub fn prior_proposals(&self) -> Result<Model> {
        let (observed, unknowns, mut statements) =
            (symbols(&self.observed), self.model.symbols(), Vec::new());
        for statement in &self.model.statements {
            let total = statement.total();
            match &statement.about {
                About::Variate(variate) if variate.is_known() || reads(&variate.sum(), &observed) => {}
                About::Variate(_) => statements.push(statement),
                _ if reads(&total, &observed) || !reads(&total, &unknowns) => {}
                _ => return Err(no_distribution(statement).help("state each prior with `~`".to_owned())),
            }
        }
        let (variables, mut model): (Vec<Variable>, _) =
            (self.model.unknowns.iter().map(Variable::of).collect(), Model::new());
        let simulated = simulate(&mut model, &variables, &statements, true)?;

        let mut drawn = Substitution::of(unknowns.iter().zip(&simulated.values));
        let checks = self
            .model
            .checks
            .iter()
            .filter(|own| own.is_run(Stage::Density) && !reads(&own.failures(), &observed));
        model
            .checks
            .extend(checks.map(|own| Check { stage: Stage::Generated, ..own.substituted(&mut drawn) }));
        let all = Expr::concat(simulated.values.into_iter().chain(simulated.log_shares));
        model.add_output("proposal", &Tensor::new([all.len()], all), Role::Generated)?;
        self.filled(model)
    }
}
