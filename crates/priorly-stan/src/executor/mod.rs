//! The one executor of Stan programs. It computes what is known and builds expressions for the rest.
//!
//! A condition that is not known becomes a *mask*, which is not 0 where the code is reached. Both
//! branches run, and assignments, checks and statements obey the mask.

mod blocks;
mod carries;
mod cases;
mod density;
mod expressions;
mod families;
mod higher_order;
mod indexing;
mod loops;
mod rerun;
mod statements;
mod summaries;
mod trace;
mod tuples;

use std::collections::BTreeSet;
use std::sync::Arc;

pub(crate) use indexing::Pick;
use priorly_graph::Substitution;
use priorly_model::{
    Cause, Context, Domain, Error, Expr, Model, Result, Rng, Stage, Subject, Tensor, readable,
};

pub(crate) use self::blocks::{Opening, add_derived, execute};
use self::trace::Trace;
use crate::on_large_stack;
use crate::source::Source;
use crate::syntax::{Expression, Program, Span};

/// The most elements that one value may have.
const MOST_ELEMENTS: usize = 500_000_000;
/// Code that is nested this deeply goes on with a large stack, if it has none already.
const DEEP: usize = 100;

pub(crate) struct Executor<'a> {
    source: &'a Arc<Source>,
    program: &'a Arc<Program>,
    pub model: Model,
    /// In `transformed data`, where draws are made at once, their generator.
    pub data_rng: Option<Rng>,
    stage: Stage,
    /// The statement or call being run.
    span: Span,
    variables: Vec<Variable>,
    mask: Expr,
    frame: Frame,
    trace: Option<Trace<'a>>,
    /// How many more passes of loops and calls of functions may be run one by one.
    steps_left: usize,
    work_left: usize,
    /// [`Expr::bytes_made`] when it began.
    first_bytes: usize,
    /// Whether the statement being run has read a variable that holds data.
    has_read_data: bool,
    records: Vec<summaries::Record>,
    /// The observed variables that are left as symbols.
    open: Vec<priorly_model::Variable>,
    /// The bounds of the data and then of the unknowns.
    declarations: Arc<Vec<[Tensor; 2]>>,
    /// How many statements and expressions are being run.
    nesting: usize,
    /// The addresses of the statements that are run again at each point.
    reruns: BTreeSet<usize>,
    /// Which statement should join them after the present error, and the depth of its frame.
    culprit: Option<(usize, usize)>,
    /// While a statement is run again for its derivatives, the values that decide its course.
    point: Option<Substitution>,
}

struct Variable {
    value: Tensor,
    /// The mask under which it was declared. Under that same mask, an assignment needs no selection.
    mask: Expr,
    /// Whether it is data, or was computed from any.
    holds_data: bool,
    /// The bounds within which it is declared, if it can have any.
    bounds: Option<[Tensor; 2]>,
}

/// The state of the function being run, or of the blocks.
#[derive(Clone)]
struct Frame {
    /// The variable in slot 0.
    first_variable: usize,
    depth: usize,
    /// Whether it is an `_lpdf` or an `_lpmf`.
    is_density: bool,
    result: Option<Vec<Tensor>>,
    /// Where the innermost loop has met `break`, and `continue` in this pass.
    broken: Expr,
    continued: Expr,
    /// How many `return`s have been run, and how many exits of any kind. While these stay the same, so does the mask.
    returns: usize,
    exits: usize,
}

impl Frame {
    fn new(first_variable: usize, depth: usize) -> Frame {
        Frame {
            first_variable,
            depth,
            is_density: false,
            result: None,
            broken: 0.0.into(),
            continued: 0.0.into(),
            returns: 0,
            exits: 0,
        }
    }
}

pub(crate) fn subject(text: &str, span: Span) -> Subject {
    Subject(text[span.start..span.end].split_whitespace().collect::<Vec<_>>().join(" "))
}

/// The number of elements of this shape, unless that is past the limit.
pub(crate) fn checked_size(shape: &[usize]) -> Result<usize> {
    let size = shape
        .iter()
        .try_fold(1usize, |size, &side| size.checked_mul(side))
        .filter(|&size| size <= MOST_ELEMENTS);
    size.ok_or_else(|| {
        Error::new(format!("the size {shape:?} is past the limit of {MOST_ELEMENTS} elements"))
    })
}

impl<'a> Executor<'a> {
    fn new(source: &'a Arc<Source>, program: &'a Arc<Program>) -> Self {
        Executor {
            source,
            program,
            model: Model::new(),
            data_rng: None,
            stage: Stage::Density,
            span: Span::default(),
            variables: Vec::new(),
            mask: 1.0.into(),
            frame: Frame::new(0, 0),
            trace: None,
            steps_left: loops::MOST_STEPS,
            work_left: loops::MOST_WORK,
            first_bytes: Expr::bytes_made(),
            has_read_data: false,
            records: Vec::new(),
            open: Vec::new(),
            declarations: Arc::default(),
            nesting: 0,
            reruns: BTreeSet::new(),
            culprit: None,
            point: None,
        }
    }

    pub(crate) fn text(&self) -> &'a str {
        &self.source.text
    }

    pub(crate) fn quote(&self, span: Span) -> String {
        format!("`{}`", subject(self.text(), span).0)
    }

    fn error(&self, span: Span, message: impl Into<String>) -> Error {
        Error::new(message).at(&span.origin(self.source))
    }

    fn rows(&self) -> usize {
        self.trace.as_ref().map_or(1, |trace| trace.rows)
    }

    pub(crate) fn context(&self) -> Context {
        Context {
            origin: self.span.origin(self.source),
            stage: self.stage,
            mask: self.mask.clone(),
            rows: self.rows(),
        }
    }

    fn push_variable(&mut self, value: Tensor, bounds: Option<[Tensor; 2]>) {
        self.variables.push(Variable {
            value,
            mask: self.mask.clone(),
            holds_data: self.has_read_data,
            bounds,
        });
    }

    fn is_unreached(&self) -> bool {
        self.mask.number() == Some(0.0)
    }

    /// Runs `work` as the code at `span`, which is where its errors are said to be.
    fn at<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.span, span);
        self.nesting += 1;
        let result = if self.nesting == DEEP { on_large_stack(|| work(self)) } else { work(self) };
        self.nesting -= 1;
        self.span = outer;
        result.map_err(|error| error.at(&span.origin(self.source)))
    }

    /// Runs `work` only where `condition` holds too, or not at all if that is nowhere. Also returns
    /// the mask that it ended with.
    fn when<T>(
        &mut self,
        condition: &Expr,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(Option<T>, Expr)> {
        let outer = self.mask.clone();
        if condition.number().is_none_or(|number| number == 0.0) {
            self.mask = outer.and(condition);
        }
        let result = if self.is_unreached() { None } else { Some(work(self)?) };
        Ok((result, std::mem::replace(&mut self.mask, outer)))
    }

    /// A value with the open variables at the values that the data give them.
    pub(crate) fn as_given(&self, value: &Tensor) -> Tensor {
        let mut given = Substitution::of(self.open.iter().filter_map(priorly_model::Variable::given));
        value.rewritten(|expr| given.apply(expr))
    }

    pub(crate) fn warn(&mut self, warning: &str) {
        self.model.warn(format!("{}: {warning}", self.span.origin(self.source)));
    }

    /// Requires the value written at `span` to lie in `domain`.
    pub(crate) fn require(
        &mut self,
        value: &Tensor,
        domain: &Domain,
        span: Span,
        reason: impl Fn() -> String,
    ) -> Result<()> {
        let text = self.text();
        self.model.require(&self.context(), value, domain, &|| (subject(text, span), reason())).map(drop)
    }

    pub(crate) fn reject_where(&mut self, condition: &Expr, message: &str) -> Result<()> {
        self.when(condition, |executor| executor.model.reject(&executor.context(), message)).map(drop)
    }

    /// The log density so far, less the Jacobian of the constraints.
    pub(crate) fn target(&self) -> Result<Tensor> {
        match self.trace {
            Some(_) => Err(trace::untraceable()),
            None => Ok(Tensor::scalar(self.model.total())),
        }
    }

    /// Integers, written as `written`, as the sizes of something.
    pub(crate) fn shape(&self, sizes: &[Tensor], written: &[Expression]) -> Result<Vec<usize>> {
        let size = |(size, written): (&Tensor, &Expression)| match size.get(0).number() {
            Some(size) if size >= 0.0 => Ok(size as usize),
            Some(size) => Err(self.error(
                written.span,
                format!(
                    "the size {} is {}, but must be at least 0",
                    self.quote(written.span),
                    readable(size)
                ),
            )),
            None => Err(self
                .error(written.span, "this size can't depend on the parameters or on a random draw")
                .because(Cause::UnknownSize)),
        };
        let shape: Vec<usize> = sizes.iter().zip(written).map(size).collect::<Result<_>>()?;
        checked_size(&shape).map(|_| shape)
    }
}
