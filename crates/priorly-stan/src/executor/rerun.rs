//! Statements whose course can't be told in advance: an open `while`, recursion, or a size that
//! depends on the point. Each becomes one node, which runs the executor again at every point.

use std::collections::BTreeSet;
use std::sync::Arc;

use priorly_graph::{Adjoint, Call, Failure, Opaque, Range, Substitution, gradient};
use priorly_model::{About, Cause, Expr, Result, Rng, Stage, Tensor};

use super::Executor;
use super::expressions::choose;
use super::trace::untraceable;
use crate::source::Source;
use crate::syntax::{Action, Expression, Form, Program, Statement};

/// A node's result starts with whether it rejects, and what it adds to the target and to the Jacobian.
const HEAD: usize = 3;

fn expressions(statement: &Statement) -> impl Iterator<Item = &Expression> {
    statement.parts().flat_map(Statement::expressions).flat_map(Expression::parts)
}

fn calls(statement: &Statement, is_meant: impl Fn(&str) -> bool) -> bool {
    expressions(statement).any(|part| matches!(&part.kind, Form::Call { name, .. } if is_meant(name)))
}

fn is_loop(statement: &Statement) -> bool {
    matches!(statement.kind, Action::For(_) | Action::While { .. })
}

/// Whether it can jump to code outside itself.
fn can_leave(statement: &Statement, is_in_loop: bool) -> bool {
    match statement.kind {
        Action::Return(_) => true,
        Action::Break | Action::Continue => !is_in_loop,
        _ => statement.children().iter().any(|own| can_leave(own, is_in_loop || is_loop(statement))),
    }
}

/// The slots below `count` of those of `parts` that are variables.
fn slots<'a>(parts: impl Iterator<Item = &'a Expression>, count: usize) -> BTreeSet<usize> {
    let slots =
        parts.filter_map(|part| if let Form::Variable { slot, .. } = part.kind { Some(slot) } else { None });
    slots.filter(|&slot| slot < count).collect()
}

impl<'a> Executor<'a> {
    /// Runs `work` in a new executor, and afresh whenever that finds a statement to defer.
    pub(super) fn until_settled<T>(
        source: &'a Arc<Source>,
        program: &'a Arc<Program>,
        mut work: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut reruns = BTreeSet::new();
        loop {
            let mut executor = Executor { reruns, ..Executor::new(source, program) };
            let (result, culprit) = (work(&mut executor), executor.culprit);
            reruns = executor.reruns;
            let is_open = result.as_ref().is_err_and(|error| error.reason() == Some(Cause::UnknownSize));
            if !(is_open && culprit.is_some_and(|(address, _)| reruns.insert(address))) {
                return result;
            }
        }
    }

    pub(super) fn act_or_defer(&mut self, statement: &'a Statement) -> Result<()> {
        let (address, depth) = (std::ptr::from_ref(statement).addr(), self.frame.depth);
        self.culprit = None;
        if self.reruns.contains(&address) {
            return self.defer(statement);
        }
        self.act_by_cases(&statement.kind).inspect_err(|error| {
            // The least that can stand alone is deferred, but a loop around it would copy whole vectors in each pass.
            if error.reason() == Some(Cause::UnknownSize)
                && self.culprit.is_none_or(|inner| inner.1 == depth && is_loop(statement))
                && !can_leave(statement, false)
                && !calls(statement, |name| name == "target")
            {
                self.culprit = Some((address, depth));
            }
        })
    }

    fn defer(&mut self, statement: &'a Statement) -> Result<()> {
        if self.trace.is_some() {
            return Err(untraceable());
        }
        let (first, count) = (self.frame.first_variable, self.variables.len() - self.frame.first_variable);
        let (mut variables, mut inputs, mut args) =
            (vec![Tensor::scalar(f64::NAN); count], Vec::new(), vec![self.mask.clone()]);
        for slot in slots(expressions(statement), count) {
            let own = &self.variables[first + slot];
            self.has_read_data |= own.holds_data;
            variables[slot] = if own.value.is_known() {
                own.value.clone()
            } else {
                Tensor::new(own.value.shape(), f64::NAN)
            };
            if !own.value.is_known() {
                inputs.push(slot);
                args.push(own.value.flat()?);
            }
        }
        let is_random = self.data_rng.is_none() && calls(statement, |name| name.ends_with("_rng"));
        if !is_random && args.iter().all(Expr::is_known) {
            return self.act(&statement.kind);
        }
        let targets = statement.parts().filter_map(|own| {
            if let Action::Assign { target, .. } = &own.kind { Some(target) } else { None }
        });
        let mut outputs = slots(targets.flat_map(Expression::places).map(|place| place.0), count);
        if let Some(declaration) = statement.declaration() {
            let shape = self.declared_shape(declaration)?;
            self.push_variable(Tensor::new(shape, f64::NAN), None);
            outputs.insert(count);
        }

        let len = HEAD + outputs.iter().map(|slot| self.variables[first + slot].value.size()).sum::<usize>();
        let (source, program, declarations) =
            (self.source.clone(), self.program.clone(), self.declarations.clone());
        let rerun = Rerun {
            source,
            program,
            declarations,
            statement: statement.clone(),
            stage: self.stage,
            variables,
            inputs,
            outputs: outputs.clone(),
        };
        let (result, mut end) =
            (Expr::opaque(Forward { rerun: Arc::new(rerun), is_random }, args, len), HEAD);
        for slot in outputs {
            let own = &mut self.variables[first + slot];
            let new = Tensor::new(own.value.shape(), result.slice(end..end + own.value.size()));
            end += new.size();
            own.value = choose(&self.mask, &new, &own.value)?;
            own.holds_data |= self.has_read_data;
        }
        self.add_deferred(statement, &result)
    }

    fn add_deferred(&mut self, statement: &Statement, result: &Expr) -> Result<()> {
        let does = |is_meant: fn(&Action) -> bool, suffix: &str| {
            statement.parts().any(|own| is_meant(&own.kind))
                || calls(statement, |name| name.ends_with(suffix))
        };
        if does(|own| matches!(own, Action::Sample { .. } | Action::AddToTarget(_)), "_lp") {
            let about = if self.has_read_data { About::Data } else { About::Unsaid };
            self.model.add_factor(&self.context(), Tensor::scalar(result.at(1)), about);
        }
        if does(|own| matches!(own, Action::AddToJacobian(_)), "_jacobian") {
            self.model.add_factor(&self.context(), Tensor::scalar(result.at(2)), About::Jacobian);
        }
        self.reject_where(&result.at(0), "a `reject` or a check within this statement failed")
    }
}

/// A statement, and all that it needs to run on its own.
struct Rerun {
    source: Arc<Source>,
    program: Arc<Program>,
    declarations: Arc<Vec<[Tensor; 2]>>,
    statement: Statement,
    stage: Stage,
    /// By slot: the values that it reads if they are known, and otherwise only their shapes.
    variables: Vec<Tensor>,
    /// The slots that the node's arguments fill, after the mask, and those that its result does.
    inputs: Vec<usize>,
    outputs: BTreeSet<usize>,
}

impl Rerun {
    fn executor(&self) -> Executor<'_> {
        let (stage, declarations) = (self.stage, self.declarations.clone());
        Executor { stage, declarations, ..Executor::new(&self.source, &self.program) }
    }

    /// The node's result, in pieces.
    fn run<'a>(&'a self, executor: &mut Executor<'a>, inputs: &[Expr]) -> Result<Vec<Expr>> {
        self.variables.iter().for_each(|value| executor.push_variable(value.clone(), None));
        for (&slot, input) in self.inputs.iter().zip(inputs) {
            executor.variables[slot].value = Tensor::new(self.variables[slot].shape(), input);
        }
        executor.statement(&self.statement)?;
        let head = std::iter::once(Expr::from(0.0)).chain(executor.model.totals()).map(Ok);
        head.chain(self.outputs.iter().map(|&slot| executor.variables[slot].value.flat())).collect()
    }
}

fn in_lane(args: &[&[f64]], lane: usize, lanes: usize) -> Vec<Expr> {
    args.iter().map(|arg| arg.iter().skip(lane).step_by(lanes).copied().collect()).collect()
}

/// Writes known pieces to a lane, end to end, and `rest` after them.
fn fill_lane(result: &mut [f64], lane: usize, lanes: usize, pieces: &[Expr], rest: f64) {
    let values = pieces
        .iter()
        .flat_map(|piece| piece.known().map_or_else(|| vec![f64::NAN; piece.len()], |own| own.into_owned()));
    result
        .iter_mut()
        .skip(lane)
        .step_by(lanes)
        .zip(values.chain(std::iter::repeat(rest)))
        .for_each(|(to, value)| *to = value);
}

/// Runs the statement on plain numbers.
struct Forward {
    rerun: Arc<Rerun>,
    is_random: bool,
}

impl Opaque for Forward {
    fn evaluate(&self, Call { lanes, args, result, rngs, .. }: Call<'_>) -> Result<(), Failure> {
        for lane in 0..lanes {
            let (mut executor, mut rng): (_, Option<&mut Rng>) = (self.rerun.executor(), rngs.get_mut(lane));
            executor.data_rng = rng.as_deref().cloned();
            let pieces = match (args[0][lane] != 0.0)
                .then(|| self.rerun.run(&mut executor, &in_lane(&args[1..], lane, lanes)))
            {
                None => vec![Expr::from(0.0).repeat(HEAD)],
                Some(Ok(pieces)) => pieces,
                Some(Err(error)) if error.reason() == Some(Cause::Fatal) => return Err(error.into()),
                Some(Err(_)) => vec![Expr::from(1.0)],
            };
            fill_lane(result, lane, lanes, &pieces, f64::NAN);
            if let Some((rng, used)) = rng.take().zip(executor.data_rng) {
                *rng = used;
            }
        }
        Ok(())
    }

    fn pull_back(&self, args: &[Expr], result: &Expr, adjoint: &Adjoint) -> Vec<Option<Adjoint>> {
        let has_run = args[0].and(result.at(0).not());
        let len = args[1..].iter().map(Expr::len).sum();
        let all = Expr::opaque(
            Reverse(self.rerun.clone()),
            [&[has_run, adjoint.value.clone()], &args[1..]].concat(),
            len,
        );
        let shares = args[1..].iter().scan(0, |end, arg| {
            *end += arg.len();
            Some(Some(Adjoint { value: all.slice(*end - arg.len()..*end), masked: true }))
        });
        std::iter::once(None).chain(shares).collect()
    }

    fn is_random(&self) -> bool {
        self.is_random
    }
}

/// Runs the statement on symbols, along the course that their values decide, and differentiates that.
/// Its arguments are whether to, the adjoint of the result, and the inputs.
struct Reverse(Arc<Rerun>);

impl Opaque for Reverse {
    fn evaluate(&self, Call { lanes, args, result, .. }: Call<'_>) -> Result<(), Failure> {
        for lane in 0..lanes {
            let slopes = || {
                let given = in_lane(&args[1..], lane, lanes);
                let symbols: Vec<Expr> =
                    given[1..].iter().map(|own| Expr::symbol_in(own.len(), Range::ANY)).collect();
                let mut executor = Executor {
                    point: Some(Substitution::of(symbols.iter().zip(&given[1..]))),
                    ..self.0.executor()
                };
                let total =
                    given[0].guarded_mul(Expr::concat(self.0.run(&mut executor, &symbols).ok()?)).sum();
                let mut point = executor.point?;
                Some(gradient(&total, &symbols).iter().map(|slope| point.apply(slope)).collect::<Vec<_>>())
            };
            match args[0][lane] != 0.0 {
                true => fill_lane(result, lane, lanes, &slopes().unwrap_or_default(), f64::NAN),
                false => fill_lane(result, lane, lanes, &[], 0.0),
            }
        }
        Ok(())
    }
}
