//! Draws the unknowns' elements that a fit didn't have, given those that it did.

use priorly_graph::Expr;

use super::ancestral::{no_distribution, simulate};
use super::{OpenModel, Variable, reads, symbols};
use crate::compile::Role;
use crate::error::Result;
use crate::model::Model;
use crate::statement::About;
use crate::tensor::Tensor;

impl OpenModel {
    /// A model whose point is the unknowns' own values, and whose outputs are the same but where `is_new`.
    /// There they are drawn from their priors.
    pub fn with_new_elements(&self, mut is_new: &[bool]) -> Result<Model> {
        let mut variables = Vec::new();
        for unknown in &self.model.unknowns {
            let own = is_new.split_off(..unknown.symbol.len()).expect("there is a flag for each element");
            variables.extend(
                own.contains(&true).then(|| Variable { is_new: Some(own.to_vec()), ..Variable::of(unknown) }),
            );
        }
        let (grown, observed, mut statements) = (symbols(&variables), symbols(&self.observed), Vec::new());
        for statement in &self.model.statements {
            match &statement.about {
                About::Variate(variate)
                    if reads(&variate.sum(), &grown) && !reads(&variate.sum(), &observed) =>
                {
                    statements.push(statement)
                }
                About::Unsaid | About::Jacobian if reads(&statement.total(), &grown) => {
                    return Err(no_distribution(statement));
                }
                _ => {}
            }
        }
        let mut model = self.bare();
        let mut drawn = simulate(&mut model, &variables, &statements, true)?.values.into_iter();
        let is_grown = |symbol: &Expr| grown.iter().any(|own| own.is(symbol));
        let values = self
            .model
            .symbols()
            .into_iter()
            .map(|own| if is_grown(&own) { drawn.next().unwrap_or(own) } else { own });
        let all = Expr::concat(values);
        model.add_output("unknowns", &Tensor::new([all.len()], all), Role::Generated)?;
        self.filled(model)
    }
}
