//! Looks for the mistakes that people make in densities of their own.

mod formulas;
mod slopes;
mod totals;

use priorly_graph::{Expr, Substitution};

use crate::distribution::Distribution;
use crate::error::{Error, Origin, readable};
use crate::fault::infinite_term;
use crate::model::Model;
use crate::statement::{Listed, Statement};
use crate::tensor::{Tensor, item_at};

/// How many items of a statement are tried, and how many statements of a loop that was unrolled.
const MOST_ITEMS: usize = 4;
const MOST_STATEMENTS: usize = 3;

/// What a check found. Each names its line.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// Mistakes, which make the results wrong.
    pub problems: Vec<Error>,
    /// What leaves the posterior right, but may not be meant.
    pub warnings: Vec<Error>,
    /// What could not be checked, and why.
    pub unchecked: Vec<Error>,
}

impl Findings {
    /// Adds others, placed at `origin`, but for those that repeat an earlier one but for its figures.
    fn absorb(&mut self, others: Findings, origin: &Origin) {
        let gist =
            |error: &Error| (error.origin().cloned(), error.message().split(':').next().map(str::to_owned));
        let pairs = [
            (&mut self.problems, others.problems),
            (&mut self.warnings, others.warnings),
            (&mut self.unchecked, others.unchecked),
        ];
        for (all, more) in pairs {
            for error in more.into_iter().map(|error| error.at(origin)) {
                all.extend((!all.iter().any(|own| gist(own) == gist(&error))).then_some(error));
            }
        }
    }
}

/// One item of a statement, with the unknowns at one point.
#[derive(Clone)]
struct Instance {
    distribution: Distribution,
    declared: Option<[Tensor; 2]>,
}

impl Instance {
    fn of(listed: &Listed, item: usize, point: &mut Substitution) -> Option<Instance> {
        let ends = listed.declared.iter().flatten().chain([&listed.mask]).map(|end| (end, 0));
        let args: Vec<_> = listed.distribution.ranked_args().ok()?.into_iter().chain(ends).collect();
        let items = item_at(&args, item).ok()?.into_iter().map(|own| own.rewritten(|expr| point.apply(expr)));
        let mut items: Vec<Tensor> = items.collect();
        items.pop()?.get(0).number().filter(|&mask| mask != 0.0)?;
        let declared = items.split_off(listed.distribution.args.len()).try_into().ok();
        let distribution = listed.distribution.family.of(items);
        distribution.validate().is_ok().then_some(Instance { distribution, declared })
    }
}

fn number(tensor: crate::Result<Tensor>) -> f64 {
    tensor.ok().and_then(|own| own.get(0).number()).unwrap_or(f64::NAN)
}

/// To six digits, which is all that a message needs.
fn short(value: f64) -> String {
    readable(format!("{value:.5e}").parse().unwrap_or(value))
}

/// Its arguments, as in ` when rate = 0.5`.
fn when(distribution: &Distribution) -> String {
    let scalars =
        distribution.family.parameters().iter().zip(&distribution.args).filter(|pair| pair.0.rank == 0);
    let named: Vec<String> =
        scalars.map(|(slot, arg)| format!("{} = {}", slot.name, short(number(Ok(arg.clone()))))).collect();
    if named.is_empty() { String::new() } else { format!(" when {}", named.join(", ")) }
}

impl Model {
    /// Tries each statement at unconstrained points where the density is finite: some `dispersed`,
    /// and some that are `typical` of the posterior.
    pub fn audit(&self, dispersed: &[Vec<f64>], typical: &[Vec<f64>], seed: u64) -> Findings {
        let substitutions =
            |points: &[Vec<f64>]| points.iter().filter_map(|own| self.at_point(own)).collect::<Vec<_>>();
        let (mut points, mut findings) =
            ([substitutions(dispersed), substitutions(typical)], Findings::default());
        let mut lines: Vec<Vec<&Statement>> = Vec::new();
        for statement in &self.statements {
            match lines.iter_mut().find(|own| own[0].context.origin == statement.context.origin) {
                Some(line) => line.push(statement),
                None => lines.push(vec![statement]),
            }
        }
        for statement in
            lines.iter().flat_map(|line| line.iter().step_by(line.len().div_ceil(MOST_STATEMENTS)))
        {
            let mut own = Findings::default();
            own.problems.extend(points[0].iter_mut().find_map(|point| self.wrong_slope(statement, point)));
            if let Some(listed) = statement.listed().filter(|listed| listed.count > 0) {
                audit_items(statement, &listed, &mut points, seed, &mut own);
            }
            findings.absorb(own, &statement.context.origin);
        }
        findings
    }

    /// Whether some data are declared within narrower bounds than their distribution's, which is
    /// judged at typical points.
    pub fn has_bounded_data(&self) -> bool {
        self.statements.iter().any(|own| match (own.variate(), &own.distribution, &own.declared) {
            (Some(variate), Some(distribution), Some(ends)) => {
                variate.is_known() && !distribution.lies_within(ends)
            }
            _ => false,
        })
    }

    /// The observations that are impossible at every one of these unconstrained points.
    pub fn impossible_data(&self, points: &[Vec<f64>]) -> Vec<Error> {
        let mut points: Vec<Substitution> = points.iter().filter_map(|own| self.at_point(own)).collect();
        let mut findings = Findings::default();
        for statement in self.statements.iter().filter(|own| own.variate().is_some_and(Tensor::is_known)) {
            let at_points: Vec<Statement> =
                points.iter_mut().map(|point| statement.substituted(point)).collect();
            let best = at_points.into_iter().reduce(|best, own| {
                let better = |a: &Expr, b: &Expr| a.abs().lt(f64::INFINITY).select(a, b);
                Statement { terms: best.terms.combine(&own.terms, better).unwrap_or(own.terms), ..best }
            });
            let problem = best.as_ref().and_then(infinite_term).map(|error| {
                error.reworded(|message| {
                    format!("the data are outside the support, whatever the unknowns: {message}")
                })
            });
            findings.absorb(
                Findings { problems: problem.into_iter().collect(), ..Findings::default() },
                &statement.context.origin,
            );
        }
        findings.problems
    }

    /// The line that declares the unknown to which a coordinate belongs.
    pub fn coordinate_origin(&self, coordinate: usize) -> &Origin {
        &self.owner(coordinate).0.origin
    }
}

fn audit_items(
    statement: &Statement,
    listed: &Listed,
    [dispersed, typical]: &mut [Vec<Substitution>; 2],
    seed: u64,
    findings: &mut Findings,
) {
    let (is_custom, is_data) = (listed.distribution.is_custom(), listed.variate.is_known());
    if !is_custom && listed.declared.as_ref().is_none_or(|ends| listed.distribution.lies_within(ends)) {
        return;
    }
    let mask = listed.mask.flat().ok().map(|mask| mask.repeat(listed.count));
    let reached: Vec<usize> = (0..listed.count)
        .filter(|&item| mask.as_ref().and_then(|own| own.at(item).number()) != Some(0.0))
        .collect();
    for (rank, &item) in reached.iter().step_by(reached.len().div_ceil(MOST_ITEMS).max(1)).enumerate() {
        let points = if is_data && !is_custom { &mut *typical } else { &mut *dispersed };
        let instances: Vec<Instance> =
            points.iter_mut().filter_map(|point| Instance::of(listed, item, point)).collect();
        match is_custom {
            true => totals::of_custom(&instances, is_data || statement.declared.is_none(), findings),
            false => findings.problems.extend(totals::of_cut(&instances, is_data)),
        }
        // Each item takes its turn of the points, since generators are slow to try.
        for instance in instances.iter().skip(rank).step_by(if reached.len() > 1 { MOST_ITEMS } else { 3 }) {
            instance
                .distribution
                .custom_parts()
                .iter()
                .for_each(|part| formulas::compare(part, seed, findings));
        }
    }
}
