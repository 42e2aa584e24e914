//! Draws variables from their statements, each after those that its distribution reads.

use priorly_graph::{Expr, Substitution, depends_on};

use super::landing::Landing;
use super::{Variable, refusal, symbols};
use crate::distribution::Distribution;
use crate::distributions::{dirichlet, lkj_corr, uniform};
use crate::domain::Domain;
use crate::error::{Error, Origin, Result};
use crate::model::{Context, Model, Stage, Subject};
use crate::statement::{Listed, Statement};
use crate::tensor::{Tensor, element_name};

pub(super) struct Simulated {
    /// Each variable's elements.
    pub values: Vec<Expr>,
    /// The logarithms of the shares of priors that lie within their variables' bounds.
    pub log_shares: Vec<Expr>,
}

/// A statement whose left side is slope × elements + offset.
struct Source<'a> {
    statement: &'a Statement,
    listed: Listed,
    landing: Landing,
    line: [Expr; 2],
}

pub(super) fn no_distribution(statement: &Statement) -> Error {
    refusal(statement, "this term is not a variable's distribution, so the model can't be simulated")
        .help("state it with `~`, or draw in `generated quantities`".to_owned())
}

impl<'a> Source<'a> {
    fn new(statement: &'a Statement, variables: &[Variable]) -> Result<Option<Source<'a>>> {
        let twice =
            || refusal(statement, "this gives one value several distributions, so it can't be simulated");
        let listed = statement.listed().ok_or_else(twice)?;
        let values = listed.variate.flat()?;
        let found =
            Landing::of(&values, variables).and_then(|own| Some((own.line(&values, variables)?, own)));
        match found {
            _ if values.is_empty() => Ok(None),
            Some((line, landing)) => Ok(Some(Source { statement, listed, landing, line })),
            None => Err(refusal(
                statement,
                "this can't be simulated: the left side must be a variable, a part of one, or one shifted and scaled by data",
            )),
        }
    }

    fn inputs(&self) -> Vec<Expr> {
        self.listed.distribution.args.iter().chain([&self.listed.mask]).map(Tensor::sum).collect()
    }
}

/// `model` gets a check, at the generated stage, wherever a draw can fail. The variables are
/// unknowns if it `is_prior`, and otherwise keep their values where no statement reaches them.
pub(super) fn simulate(
    model: &mut Model,
    variables: &[Variable],
    statements: &[&Statement],
    is_prior: bool,
) -> Result<Simulated> {
    let mut sources: Vec<Vec<Source<'_>>> = variables.iter().map(|_| Vec::new()).collect();
    for statement in statements {
        if let Some(source) = Source::new(statement, variables)? {
            sources[source.landing.variable].push(source);
        }
    }
    let symbols = symbols(variables);
    let needs = |(variable, sources): (&Variable, &Vec<Source<'_>>)| {
        let bounds = variable.domain.ends().map(|end| end.sum());
        depends_on(&sources.iter().flat_map(Source::inputs).chain(bounds).collect::<Vec<_>>(), &symbols)
    };
    let needs: Vec<Vec<bool>> = variables.iter().zip(&sources).map(needs).collect();

    let mut drawer = Drawer { model, drawn: Substitution::default(), log_shares: Vec::new(), is_prior };
    let mut values: Vec<Option<Expr>> = vec![None; variables.len()];
    while let Some(mut next) = values.iter().position(Option::is_none) {
        let mut path = Vec::new();
        while let Some(earlier) = (0..variables.len()).find(|&own| needs[next][own] && values[own].is_none())
        {
            path.push(next);
            if path.contains(&earlier) {
                return Err(cycle(&variables[next], &sources[next], &variables[earlier]));
            }
            next = earlier;
        }
        let value = drawer.variable(&variables[next], &sources[next])?;
        drawer.drawn.bind(&symbols[next], value.clone());
        values[next] = Some(value);
    }
    Ok(Simulated { values: values.into_iter().flatten().collect(), log_shares: drawer.log_shares })
}

fn cycle(variable: &Variable, sources: &[Source<'_>], earlier: &Variable) -> Error {
    let reads = |source: &&Source<'_>| depends_on(&source.inputs(), std::slice::from_ref(&earlier.symbol))[0];
    let origin =
        sources.iter().find(reads).map_or(&variable.origin, |source| &source.statement.context.origin);
    let through =
        if variable.name == earlier.name { String::new() } else { format!(", through `{}`", earlier.name) };
    Error::new(format!("`{}` feeds its own distribution{through}, so it can't be simulated", variable.name))
        .at(origin)
}

/// Fails if any item of `width` elements is only partly new, since its old elements would say something of the rest.
fn refuse_ties(variable: &Variable, is_new: &[bool], width: usize, origin: &Origin) -> Result<()> {
    if is_new.chunks(width.max(1)).any(|item| item.contains(&true) && item.contains(&false)) {
        let error = Error::new(format!(
            "this ties the groups of `{}` together, so a new one can't be drawn alone",
            variable.name
        ));
        return Err(error.at(origin).help("fit the model again with the new group in its data".to_owned()));
    }
    Ok(())
}

struct Drawer<'a> {
    model: &'a mut Model,
    drawn: Substitution,
    log_shares: Vec<Expr>,
    is_prior: bool,
}

impl Drawer<'_> {
    fn variable(&mut self, variable: &Variable, sources: &[Source<'_>]) -> Result<Expr> {
        let len = variable.symbol.len();
        let ends = variable.domain.ends().map(|end| end.rewritten(|expr| self.drawn.apply(expr)));
        let (mut value, mut uses) = (Expr::from(0.0).repeat(len), Expr::from(0.0).repeat(len));
        for source in sources {
            let ([draws, mask], elements) = (self.source(source, &ends)?, &source.landing.elements);
            if let Some(is_new) = &variable.is_new {
                let flags: Vec<bool> = elements.iter().map(|&own| is_new[own as usize]).collect();
                refuse_ties(
                    variable,
                    &flags,
                    flags.len() / source.listed.count,
                    &source.statement.context.origin,
                )?;
            }
            value = value + Expr::scatter(len, [(mask.select(draws, 0.0), elements.clone())]);
            uses = uses + Expr::scatter(len, [(mask.truth(), elements.clone())]);
            if let Some(twice) = uses.known().and_then(|uses| uses.iter().position(|&count| count > 1.0)) {
                let name = element_name(&variable.name, &variable.shape, twice);
                return Err(refusal(
                    source.statement,
                    format!("this gives `{name}` a second distribution, so it can't be simulated"),
                ));
            }
        }
        let is_new: Option<Expr> = variable.is_new.as_ref().map(|own| Expr::from(own.as_slice()));
        if let Some((flags, is_new)) = variable.is_new.as_ref().zip(is_new.as_ref()) {
            refuse_ties(
                variable,
                flags,
                variable.shape.iter().rev().take(variable.domain.rank()).product(),
                &variable.origin,
            )?;
            uses = is_new.select(uses, 1.0);
        }
        let origin = sources.first().map_or(&variable.origin, |source| &source.statement.context.origin);
        let (context, name) = (Context::at(origin.clone(), Stage::Generated), &variable.name);
        match uses.known().map(|uses| uses.iter().position(|&count| count == 0.0)) {
            Some(None) => {}
            Some(Some(left)) => value = uses.select(value, self.unstated(variable, &ends, left)?),
            None => {
                let context = Context { mask: uses.ne(1.0).sum(), ..context.clone() };
                self.model.reject(
                    &context,
                    format!("each element of `{name}` must have exactly one distribution").as_str(),
                )?;
            }
        }

        let is_alike = |source: &Source<'_>| {
            source.listed.distribution.shapes().is_ok_and(|shapes| shapes == Default::default())
                && source.line.iter().all(|part| part.number().is_some())
        };
        if let (Domain::Ordered | Domain::PositiveOrdered, [only]) = (&variable.domain, sources)
            && is_alike(only)
        {
            value = value.look_up(&Tensor::new(variable.shape.clone(), &value).order()?.flat()?);
        }
        let value = is_new.map_or(value.clone(), |is_new| is_new.select(value, &variable.symbol));
        let domain = if variable.domain.rank() > 0 {
            variable.domain.clone()
        } else {
            Domain::between(ends[0].clone(), ends[1].clone())
        };
        let (tensor, words) = (Tensor::new(variable.shape.clone(), &value), || {
            (Subject(name.clone()), " when it is simulated".to_owned())
        });
        for domain in [Domain::finite(), domain] {
            self.model.require(&context, &tensor, &domain, &words)?;
        }
        Ok(value)
    }

    /// A draw for each of a statement's elements, and whether it applies.
    fn source(
        &mut self,
        Source { statement, listed, landing, line: [slope, offset] }: &Source<'_>,
        ends: &[Tensor; 2],
    ) -> Result<[Expr; 2]> {
        let mask = listed.mask.rewritten(|expr| self.drawn.apply(expr));
        let mut distribution = listed.distribution.substituted(&mut self.drawn);
        let is_wanted = mask.combine(&distribution.validity()?, |mask, is_valid| mask.and(is_valid))?;
        if distribution.family.has_tails() {
            let end = |end: &Tensor| {
                end.flat().map(|end| {
                    slope * if end.len() > 1 { end.gather(landing.elements.clone()) } else { end } + offset
                })
            };
            let (first, second, rises) = (end(&ends[0])?, end(&ends[1])?, slope.gt(0.0));
            let listed =
                |end: Expr| end.number().map_or_else(|| Tensor::new([listed.count], &end), Tensor::scalar);
            distribution = self.within(
                distribution,
                [rises.select(&first, &second), rises.select(second, first)].map(listed),
                &mask,
            )?;
        }
        let draws = distribution.draw_array(vec![listed.count], &is_wanted, 1, None);
        let draws = draws.map_err(|error| error.at(&statement.context.origin))?.flat()?;
        let width = draws.len() / listed.count;
        let items: Vec<u32> = (0..draws.len()).map(|at| (at / width) as u32).collect();
        Ok([(draws - offset) / slope, mask.flat()?.repeat(listed.count).gather(items)])
    }

    /// Cuts a distribution to the declared bounds. In a prior, what is cut off weighs against the
    /// values that it was given, since the model doesn't normalise again.
    fn within(
        &mut self,
        distribution: Distribution,
        ends: [Tensor; 2],
        mask: &Tensor,
    ) -> Result<Distribution> {
        let (is_cut, [low, high]) = (!distribution.lies_within(&ends), ends);
        if is_cut && self.is_prior {
            let shares = distribution.log_probability_between(low.clone(), high.clone())?;
            self.log_shares.push(mask.combine(&shares, |mask, share| mask.select(share, 0.0))?.sum());
        }
        Ok(if is_cut || distribution.is_custom() { distribution.truncated(low, high) } else { distribution })
    }

    /// The values of the elements that no statement reaches, of which the first is `left`.
    fn unstated(&mut self, variable: &Variable, ends: &[Tensor; 2], left: usize) -> Result<Expr> {
        let Variable { name, origin, shape, domain, values, .. } = variable;
        if !self.is_prior {
            return values.clone().ok_or_else(|| variable.missing());
        }
        let [low, high] = Domain::hull(&domain.ends(), false).ends().map(|end| end.get(0));
        let (array, item) = shape.split_at(shape.len() - domain.rank());
        let flat = match domain {
            Domain::Simplex => dirichlet(Tensor::new(item, 1.0)),
            Domain::RowStochastic | Domain::ColumnStochastic => {
                let is_turned = matches!(domain, Domain::ColumnStochastic);
                let [count, len] = if is_turned { [item[1], item[0]] } else { [item[0], item[1]] };
                let lines = dirichlet(Tensor::new([len], 1.0)).draw_array(
                    [array, &[count]].concat(),
                    &1.0.into(),
                    1,
                    None,
                )?;
                return if is_turned { lines.transposed() } else { lines }.flat();
            }
            Domain::Correlation => lkj_corr(item[0] as f64, 1.0),
            Domain::Interval { is_whole, .. } if (&high - &low).range().is_finite() => {
                let flat = if *is_whole { uniform(low, high + 1.0).floored() } else { uniform(low, high) };
                self.within(flat, ends.clone(), &Tensor::new(array, 1.0))?
            }
            _ => {
                let name = element_name(name, shape, left);
                let error =
                    Error::new(format!("`{name}` has no proper prior, so it can't be drawn")).at(origin);
                return Err(error.help("give it one with `~`, or declare both its bounds".to_owned()));
            }
        };
        flat.draw_array(array.to_vec(), &1.0.into(), 1, None)?.flat()
    }
}
