//! Follows where a program's data go: which are observed, and which summaries of them the unknowns'
//! meaning depends on, as an intercept's does on `x - mean(x)`.

use std::collections::{BTreeMap, BTreeSet};

use crate::library::{HigherOrder, Task};
use crate::syntax::{Action, Block, Callee, Expression, Form, Index, Passes, Program, Span, Statement};

/// Functions of all of a container. The second kind make up likelihoods too, so they don't count in `model`.
const STATISTICS: [&str; 7] = ["mean", "sd", "variance", "min", "max", "sort_asc", "sort_desc"];
const TOTALS: [&str; 7] = ["sum", "prod", "log_sum_exp", "dot_self", "cumulative_sum", "crossprod", "norm2"];
/// Calls are followed into their functions only so many times.
const MOST_CALLS: usize = 10_000;

/// Where a summary is made.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Site {
    /// By the expression between these bytes.
    Value(usize, usize),
    /// In the variable of a slot, by the loop that starts at this byte.
    Loop(usize, usize),
}

#[derive(Default)]
pub(crate) struct Flow {
    /// The positions in the `data` block of the variables that are given a distribution.
    pub observed: BTreeSet<usize>,
    /// Each user's density, with each variable that it is given, by its position among the data and then the unknowns.
    pub variates: BTreeSet<(usize, usize)>,
    /// Each summary that matters, and the text that names it.
    pub summaries: BTreeMap<Site, Span>,
}

/// What a value is made from, leaving aside indices and conditions.
#[derive(Clone, Default)]
struct Origins {
    /// Its first container, or else its first scalar: whether it is one, and its position if it is data.
    lead: Option<(bool, Option<usize>)>,
    /// The position of the data or the unknown that it is, or is a part of.
    plain: Option<usize>,
    has_data: bool,
    summaries: BTreeSet<Site>,
}

impl Origins {
    fn and(mut self, other: Origins) -> Origins {
        if self.lead.is_none_or(|own| !own.0 && other.lead.is_some_and(|other| other.0)) {
            self.lead = other.lead;
        }
        self.summaries.extend(other.summaries);
        Origins { has_data: self.has_data || other.has_data, plain: None, ..self }
    }
}

struct Follower<'a> {
    program: &'a Program,
    block: Block,
    flow: Flow,
    /// The text of every summary, whether it matters or not.
    names: BTreeMap<Site, Span>,
    frame: Frame<'a>,
    /// The functions being followed.
    calls: Vec<usize>,
    calls_left: usize,
    /// How many data and unknowns there have been.
    declared: usize,
}

#[derive(Default)]
struct Frame<'a> {
    variables: Vec<Origins>,
    /// Each enclosing loop's first byte, its first slot, and the outer slots that it assigns to.
    loops: Vec<(usize, usize, &'a [usize])>,
    result: Origins,
}

pub(crate) fn follow(program: &Program) -> Flow {
    let (flow, names, frame, calls) = Default::default();
    let mut follower = Follower {
        program,
        block: Block::Data,
        flow,
        names,
        frame,
        calls,
        calls_left: MOST_CALLS,
        declared: 0,
    };
    for block in
        [Block::Data, Block::TransformedData, Block::Parameters, Block::TransformedParameters, Block::Model]
    {
        follower.block = block;
        program.block(block).iter().for_each(|statement| follower.statement(statement));
    }
    follower.flow
}

/// Whether any of `indices` reads a variable whose slot `is_meant`.
fn reads_slot(indices: &[Index], is_meant: &dyn Fn(usize) -> bool) -> bool {
    let mut parts = indices.iter().flat_map(Index::expressions).flat_map(Expression::parts);
    parts.any(|part| matches!(part.kind, Form::Variable { slot, .. } if is_meant(slot)))
}

impl<'a> Follower<'a> {
    fn scope(&mut self, statements: impl IntoIterator<Item = &'a Statement>) {
        let outer = self.frame.variables.len();
        statements.into_iter().for_each(|statement| self.statement(statement));
        self.frame.variables.truncate(outer);
    }

    fn statement(&mut self, statement: &'a Statement) {
        match &statement.kind {
            Action::Declare(declaration) => {
                let (is_container, position) = (!declaration.ty().is_scalar(), self.declared);
                self.declared += usize::from(matches!(self.block, Block::Data | Block::Parameters));
                let plain = Some(position);
                let origins = match (&declaration.value, self.block) {
                    (Some(value), _) => self.kept(value),
                    (_, Block::Data) => Origins {
                        lead: Some((is_container, Some(position))),
                        plain,
                        has_data: true,
                        ..Origins::default()
                    },
                    (_, Block::Parameters) => {
                        Origins { lead: Some((is_container, None)), plain, ..Origins::default() }
                    }
                    _ => Origins::default(),
                };
                self.frame.variables.push(origins);
            }
            Action::Assign { target, value } => {
                let origins = self.kept(value);
                target
                    .places()
                    .into_iter()
                    .for_each(|(name, indices)| self.assign(name, indices, origins.clone()));
            }
            Action::Sample { call: value, .. }
            | Action::AddToTarget(value)
            | Action::AddToJacobian(value)
            | Action::Call(value) => {
                let origins = self.value(value);
                self.matter(&origins);
            }
            Action::If { then, otherwise, .. } => {
                self.scope(std::iter::once(then).chain(otherwise).map(|own| &**own))
            }
            Action::For(own) => {
                let (variables, first) = match &own.over {
                    Passes::Elements(container) => (self.by_parts([container]), self.frame.variables.len()),
                    Passes::Range(..) => (vec![Origins::default()], self.frame.variables.len()),
                };
                self.frame.loops.push((statement.span.start, first, &own.assigns));
                self.frame.variables.extend(variables);
                self.scope([&own.body]);
                self.frame.variables.truncate(first);
                self.frame.loops.pop();
            }
            Action::While { body, .. } => self.scope([&**body]),
            Action::Scope(statements) => self.scope(statements),
            Action::Return(Some(value)) => {
                self.frame.result = self.value(value).and(std::mem::take(&mut self.frame.result))
            }
            Action::Return(None) | Action::Break | Action::Continue | Action::Say(..) => {}
        }
    }

    fn matter(&mut self, origins: &Origins) {
        self.flow.summaries.extend(origins.summaries.iter().map(|site| (*site, self.names[site])));
    }

    /// A value that is assigned. All of a transformed parameter is reported, so all of it matters.
    fn kept(&mut self, value: &'a Expression) -> Origins {
        let origins = self.value(value);
        if self.block == Block::TransformedParameters {
            self.matter(&origins);
        }
        origins
    }

    fn summarised(&mut self, mut origins: Origins, site: Site, name: Span) -> Origins {
        self.names.insert(site, name);
        origins.summaries.insert(site);
        origins
    }

    fn assign(&mut self, name: &Expression, indices: &[Index], mut origins: Origins) {
        let Form::Variable { slot, .. } = &name.kind else { return };
        // A loop that writes to one place in every pass gathers all its passes there.
        let gathers = |&&(_, first, assigned): &&(usize, usize, &[usize])| {
            *slot < first && !reads_slot(indices, &|own| own >= first || assigned.contains(&own))
        };
        if let Some(&(start, ..)) =
            self.frame.loops.iter().find(gathers).filter(|_| origins.has_data && self.block != Block::Model)
        {
            origins = self.summarised(origins, Site::Loop(start, *slot), name.span);
        }
        self.frame.variables[*slot] = origins.and(std::mem::take(&mut self.frame.variables[*slot]));
    }

    /// The origins of each value, once for each of the tensors that hold it.
    fn by_parts(&mut self, values: impl IntoIterator<Item = &'a Expression>) -> Vec<Origins> {
        values.into_iter().flat_map(|own| vec![self.value(own); own.ty.parts().len()]).collect()
    }

    fn all(&mut self, parts: impl IntoIterator<Item = &'a Expression>) -> Origins {
        parts.into_iter().fold(Origins::default(), |all, part| all.and(self.value(part)))
    }

    fn value(&mut self, expression: &'a Expression) -> Origins {
        let (span, site) = (expression.span, Site::Value(expression.span.start, expression.span.end));
        match &expression.kind {
            Form::Number(_) => Origins::default(),
            Form::Variable { slot, .. } => self.frame.variables[*slot].clone(),
            Form::Index { base, indices } => {
                let first_loop = self.frame.loops.first().map_or(usize::MAX, |own| own.1);
                let is_fixed = expression.ty.is_scalar() && !reads_slot(indices, &|slot| slot >= first_loop);
                match self.value(base) {
                    own if is_fixed && own.has_data && self.block == Block::TransformedData => {
                        self.summarised(own, site, span)
                    }
                    own => own,
                }
            }
            Form::Conditional(parts) => self.all(&parts[1..]),
            Form::Array(parts) | Form::Row(parts) | Form::Tuple(parts) => self.all(parts),
            Form::Field { base, .. } => self.value(base),
            Form::Call { name, args, callee } => {
                let is_scored = self.program.is_density(callee);
                if is_scored || name.ends_with("_lcdf") || name.ends_with("_lccdf") {
                    return self.density(callee, args, is_scored);
                }
                let origins = match callee {
                    Callee::User(index) => self.call(*index, args),
                    Callee::HigherOrder(HigherOrder { task: Task::ReduceSum, .. }, index) => {
                        // The grain size stands for both ends of the slice.
                        self.call(*index, args[..2].iter().chain(&args[1..]))
                    }
                    _ => self.all(args),
                };
                let is_total = TOTALS.contains(&name.as_str()) && self.block != Block::Model;
                let is_summary =
                    args.len() == 1 && origins.has_data && (is_total || STATISTICS.contains(&name.as_str()));
                if is_summary || name.ends_with("_rng") {
                    self.summarised(origins, site, span)
                } else {
                    origins
                }
            }
        }
    }

    /// A summary matters in a likelihood's arguments, but not in a prior, nor as a sufficient statistic.
    fn density(&mut self, callee: &Callee, args: &'a [Expression], is_scored: bool) -> Origins {
        let Some((written, rest)) = args.split_first() else { return Origins::default() };
        let (mut variate, mut rest) = (self.value(written), self.all(rest));
        if let (Callee::User(index), Some(position)) = (callee, variate.plain) {
            self.flow.variates.insert((*index, position));
        }
        match variate.lead {
            Some((is_container, Some(position))) if self.block != Block::TransformedData => {
                self.flow.observed.extend((is_scored || is_container).then_some(position));
            }
            Some((_, None)) => rest.summaries.clear(),
            _ => {}
        }
        if written.ty.is_scalar() && variate.summaries.len() == 1 && self.frame.loops.is_empty() {
            variate.summaries.clear();
        }
        variate.and(rest)
    }

    fn call(&mut self, index: usize, args: impl IntoIterator<Item = &'a Expression>) -> Origins {
        if self.calls.contains(&index) || self.calls_left == 0 {
            return self.all(args);
        }
        let variables = self.by_parts(args);
        let outer = std::mem::replace(&mut self.frame, Frame { variables, ..Frame::default() });
        self.calls_left -= 1;
        self.calls.push(index);
        self.scope(&self.program.functions[index].body);
        self.calls.pop();
        std::mem::replace(&mut self.frame, outer).result
    }
}
