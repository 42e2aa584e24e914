//! Tells a model's prior from its likelihood, which its evidence depends on.

use priorly_graph::{Expr, Substitution, depends_on};

use crate::domain::Domain;
use crate::model::{Model, Unknown};
use crate::statement::{About, Statement};
use crate::tensor::{Tensor, element_name};

/// Stands for an unknown's element, so that it can be recognised in a variate. No arithmetic gives it by chance.
fn marker(element: usize) -> f64 {
    (element as f64 + 2.0).ln() / 7.0
}

impl Model {
    /// The model with only the statements of its prior, or why they can't be told from the likelihood.
    ///
    /// A statement whose variate is an unknown, or a part of one, is prior, and so is a constant.
    /// One whose variate is data is likelihood. So is a bare term that uses data, if every unknown has
    /// a stated prior; otherwise it might hold one.
    pub fn prior(&self) -> Result<Model, String> {
        let (mut marking, mut names) = (Substitution::default(), Vec::new());
        for unknown in &self.unknowns {
            let first = names.len();
            names.extend(
                (0..unknown.symbol.len())
                    .map(|position| element_name(&unknown.name, &unknown.shape(), position)),
            );
            marking.bind(&unknown.symbol, (first..names.len()).map(marker).collect());
        }
        let unclear = |statement: &Statement, why: &str| {
            format!(
                "{}: the prior can't be told from the likelihood, because {why}",
                statement.context.origin
            )
        };

        let (mut statements, mut has_prior, mut bare) = (Vec::new(), vec![false; names.len()], None);
        for statement in &self.statements {
            match (&statement.about, statement.total().number()) {
                (About::Mention(_), _) => {}
                (About::Variate(variate), _) if variate.is_known() => {}
                (About::Variate(variate), _) => {
                    for cell in variate.cells().map(|cell| marking.apply(&cell)) {
                        for value in cell.known().as_deref().unwrap_or(&[f64::NAN]) {
                            let element = (0..names.len()).find(|&element| marker(element) == *value);
                            has_prior[element.ok_or_else(|| {
                                unclear(statement, "this variate is neither data nor an unknown")
                            })?] = true;
                        }
                    }
                    statements.push(statement.clone());
                }
                (About::Unsaid | About::Jacobian, Some(_)) | (About::Data, Some(0.0)) => {
                    statements.push(statement.clone())
                }
                (About::Data, None) => bare = bare.or(Some(statement)),
                (About::Unsaid | About::Jacobian, None) | (About::Data, Some(_)) => {
                    return Err(unclear(statement, "this term could belong to either"));
                }
            }
        }
        if let (Some(statement), Some(element)) = (bare, has_prior.iter().position(|has| !has)) {
            return Err(unclear(
                statement,
                &format!("`{}` has no stated prior, and this term might hold one", names[element]),
            ));
        }
        Ok(self.part(self.unknowns.clone(), statements))
    }

    /// A model of some of these unknowns and statements, with those statements' checks and no outputs.
    fn part(&self, unknowns: Vec<Unknown>, statements: Vec<Statement>) -> Model {
        let checks = self
            .checks
            .iter()
            .filter(|check| statements.iter().any(|own| own.context.origin == check.origin));
        let symbols = self.symbols();
        let is_own = |needed: Vec<bool>| {
            symbols
                .iter()
                .zip(needed)
                .all(|(symbol, is_needed)| !is_needed || unknowns.iter().any(|own| own.symbol.is(symbol)))
        };
        let checks =
            checks.filter(|check| is_own(depends_on(&[check.failures()], &symbols))).cloned().collect();
        Model { unknowns, statements, checks, ..Model::default() }
    }

    /// Splits a prior into independent parts, the product of whose totals is its own. Unknowns whose
    /// distributions are known to integrate to 1 are left out.
    pub fn parts_to_normalise(&self) -> Vec<Model> {
        let symbols = self.symbols();
        let needs = |roots: Vec<Expr>| {
            (0..)
                .zip(depends_on(&roots, &symbols))
                .filter(|pair| pair.1)
                .map(|pair| pair.0)
                .collect::<Vec<usize>>()
        };
        // Each statement, and each unknown's bounds, ties some unknowns together.
        let mut ties: Vec<(Option<&Statement>, Vec<usize>)> = Vec::new();
        for statement in &self.statements {
            let variate: Vec<Expr> = if let About::Variate(variate) = &statement.about {
                variate.cells().collect()
            } else {
                Vec::new()
            };
            ties.push((Some(statement), needs([vec![statement.total()], variate].concat())));
        }
        ties.extend(
            self.unknowns.iter().map(|own| (None, needs(vec![own.symbol.clone(), own.value.clone()]))),
        );

        while let Some(leaf) = (0..symbols.len()).find(|leaf| {
            let mut own = ties.iter().filter(|tie| tie.1.contains(leaf));
            matches!((own.next(), own.count()), (Some((Some(statement), _)), 1) if integrates_to_one(statement, &self.unknowns[*leaf]))
        }) {
            ties.retain(|tie| !tie.1.contains(&leaf));
        }

        let mut parts = Vec::new();
        while let Some((first, mut members)) = ties.pop() {
            let mut statements: Vec<Statement> = first.into_iter().cloned().collect();
            while let Some(at) =
                ties.iter().position(|tie| tie.1.iter().any(|member| members.contains(member)))
            {
                let (statement, more) = ties.swap_remove(at);
                statements.extend(statement.cloned());
                members.extend(more);
            }
            let unknowns = self.unknowns.iter().enumerate().filter(|pair| members.contains(&pair.0));
            parts.push(self.part(unknowns.map(|pair| pair.1.clone()).collect(), statements));
        }
        parts
    }
}

/// Whether the statement gives the whole unknown, once, a distribution that its declaration doesn't cut.
fn integrates_to_one(statement: &Statement, unknown: &Unknown) -> bool {
    let Statement {
        about: About::Variate(variate), distribution: Some(distribution), terms, context, ..
    } = statement
    else {
        return false;
    };
    let args: Vec<Expr> = distribution.args().iter().flat_map(Tensor::cells).collect();
    let is_uncut = match (&unknown.domain, &distribution.support()) {
        (Domain::Interval { .. }, Domain::Interval { .. }) => {
            distribution.lies_within(&unknown.domain.ends())
        }
        (Domain::Scaled { .. }, Domain::Interval { .. }) => true,
        (declared, support) => std::mem::discriminant(declared) == std::mem::discriminant(support),
    };
    is_uncut
        && !distribution.is_custom()
        && variate.is(&unknown.symbol)
        && (context.rows, context.mask.number()) == (1, Some(1.0))
        && terms.shape() == &variate.shape()[..variate.shape().len() - distribution.family().variate().rank]
        && !depends_on(&args, std::slice::from_ref(&unknown.symbol))[0]
}
