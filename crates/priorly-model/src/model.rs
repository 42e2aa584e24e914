//! The model as a record, and the calls by which a front end fills it.

use priorly_graph::{Expr, Indices, Range, Rng, Substitution};

use crate::check::{Check, Condition};
use crate::compile::Role;
use crate::distribution::Distribution;
use crate::domain::Domain;
use crate::error::{Cause, Error, Origin, Result};
use crate::message::{Message, Print};
use crate::open::{DataSummary, Opener};
use crate::statement::{About, Statement};
use crate::tensor::{Tensor, element_name};

/// An integer unknown stays within this, where a half can still be added to it exactly.
const MOST_INTEGER: f64 = 1e15;

/// A Bayesian model: data, unknowns, statements about them, and what to report.
#[derive(Clone, Default)]
pub struct Model {
    pub(crate) data: Vec<(String, Tensor)>,
    pub(crate) unknowns: Vec<Unknown>,
    pub(crate) statements: Vec<Statement>,
    pub(crate) checks: Vec<Check>,
    pub(crate) outputs: Vec<Output>,
    pub(crate) warnings: Vec<String>,
    pub(crate) prints: Vec<Print>,
    pub(crate) summaries: Vec<DataSummary>,
    pub(crate) opener: Opener,
    /// Where the builder's calls are written, if that is not in Rust.
    pub(crate) caller: Option<Origin>,
}

#[derive(Clone)]
pub(crate) struct Unknown {
    pub name: String,
    pub origin: Origin,
    pub domain: Domain,
    pub array: Vec<usize>,
    pub item: Vec<usize>,
    /// What statements are written in terms of.
    pub symbol: Expr,
    /// The unconstrained numbers that the sampler moves.
    pub free: Expr,
    /// What `symbol` is, in terms of `free` and of earlier unknowns' symbols.
    pub value: Expr,
    pub log_jacobian: Expr,
}

impl Unknown {
    pub(crate) fn shape(&self) -> Vec<usize> {
        [self.array.as_slice(), &self.item].concat()
    }
}

#[derive(Clone)]
pub(crate) struct Output {
    pub name: String,
    pub shape: Vec<usize>,
    /// Which elements are reported, if not all.
    pub positions: Option<Indices>,
    pub value: Expr,
    pub role: Role,
}

/// When something is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// At every point, or once if it is known.
    Density,
    /// For each draw that is kept.
    Generated,
}

/// Where a front end is, as it adds to a model.
#[derive(Clone)]
pub struct Context {
    /// The text being run.
    pub origin: Origin,
    /// When it is computed.
    pub stage: Stage,
    /// Where it is reached: not 0 in the rows and lanes whose conditions hold.
    pub mask: Expr,
    /// The number of passes of the loop that is being traced, or 1.
    pub rows: usize,
}

impl Context {
    /// Outside any condition or loop.
    pub fn at(origin: Origin, stage: Stage) -> Context {
        Context { origin, stage, mask: Expr::from(1.0), rows: 1 }
    }
}

/// What a message calls a value: the text that its author wrote for it.
#[derive(Clone)]
pub struct Subject(pub String);

impl Subject {
    pub(crate) fn whole(&self) -> String {
        format!("`{}`", self.0)
    }

    pub(crate) fn element(&self, shape: &[usize], position: usize) -> String {
        if shape.is_empty() || self.0.chars().all(|c| c.is_alphanumeric() || c == '_') {
            format!("`{}`", element_name(&self.0, shape, position))
        } else {
            format!("{} of `{}`", element_name("element ", shape, position), self.0)
        }
    }
}

/// Names a distribution's variate, at position 0, and then its arguments. It is called only when needed.
pub type Naming<'a> = &'a dyn Fn(usize) -> Subject;

/// How much a model held at some moment.
#[derive(Clone, Copy)]
pub struct Mark {
    pub(crate) statements: usize,
    checks: usize,
    prints: usize,
}

/// For front ends. People who build a model in Rust want [`Model::param`] and its neighbours.
impl Model {
    /// Records a named piece of data.
    pub fn add_data(&mut self, name: &str, value: Tensor) {
        self.data.push((name.to_owned(), value));
    }

    /// Adds an unknown with a flat prior, as an `array` of `item`s, and returns its value.
    pub fn add_unknown(
        &mut self,
        context: &Context,
        name: &str,
        array: &[usize],
        item: &[usize],
        domain: Domain,
    ) -> Result<Tensor> {
        let count: usize = array.iter().product();
        let (is_whole, reach) = (domain.is_whole(), domain.reach());
        if let Domain::Interval { low, high, .. } = &domain {
            let is_ordered = |low: &Expr, high: &Expr| if is_whole { low.le(high) } else { low.lt(high) };
            let requirement = if is_whole { "at most" } else { "below" };
            let condition =
                Condition::on(&low.value, low.value.combine(&high.value, is_ordered)?, requirement);
            let condition = Condition {
                limit: Some(high.value.clone()),
                is_upper: true,
                aspect: "the lower bound of ",
                ..condition
            };
            self.add_check(context, condition.implied(), || {
                (Some(Subject(name.to_owned())), Message::default())
            })?;
        }
        if is_whole && !(reach.low.abs().max(reach.high.abs()) <= MOST_INTEGER && reach.is_number()) {
            return Err(Error::new(format!(
                "`{name}` is an integer, so it needs a lower and an upper bound"
            ))
            .help("declare them, as in `int<lower=1, upper=N>`, or truncate its prior".to_owned()));
        }
        let free = Expr::symbol_in(count * domain.freedom(item)?, if is_whole { reach } else { Range::REAL });
        let (value, log_jacobian) = domain.constrain(&free, array, item)?;
        let symbol = Expr::symbol_in(value.size(), reach);
        let tensor = Tensor::new(value.shape(), &symbol);
        self.add_output(name, &tensor, if is_whole { Role::Integer } else { Role::Parameter })?;
        let (name, array, item) = (name.to_owned(), array.to_vec(), item.to_vec());
        self.unknowns.push(Unknown {
            name,
            origin: context.origin.clone(),
            domain,
            array,
            item,
            symbol,
            free,
            value: value.flat()?,
            log_jacobian,
        });
        Ok(tensor)
    }

    /// Reports `value` with each draw.
    pub fn add_output(&mut self, name: &str, value: &Tensor, role: Role) -> Result<()> {
        if self.outputs.iter().any(|output| output.name == name) {
            return Err(Error::new(format!("the model already has a variable called `{name}`")));
        }
        self.outputs.push(Output {
            name: name.to_owned(),
            shape: value.shape().to_vec(),
            positions: None,
            value: value.flat()?,
            role,
        });
        Ok(())
    }

    /// Notes something that the model's author should be told.
    pub fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    fn add_check(
        &mut self,
        context: &Context,
        condition: Condition,
        words: impl FnOnce() -> (Option<Subject>, Message),
    ) -> Result<()> {
        if context.mask.and(condition.failures()).sum().number() == Some(0.0) {
            return Ok(());
        }
        let (subject, reason) = words();
        let Context { origin, stage, mask, .. } = context.clone();
        self.keep_check(Check { condition, subject, reason, mask, origin, stage })
    }

    fn keep_check(&mut self, check: Check) -> Result<()> {
        match check.failures().number() {
            Some(0.0) => {}
            Some(_) => return Err(check.error().expect("a check that is known to fail has an error")),
            None => self.checks.push(check),
        }
        Ok(())
    }

    /// Requires `value` to lie in `domain`, and returns where it does. Known values that don't are
    /// an error; a point where unknown ones don't is rejected.
    pub fn require(
        &mut self,
        context: &Context,
        value: &Tensor,
        domain: &Domain,
        words: &dyn Fn() -> (Subject, String),
    ) -> Result<Expr> {
        let mut holds = Expr::from(1.0);
        for condition in domain.conditions(value)? {
            holds = holds.and(condition.failures().not());
            self.add_check(context, condition, || {
                let (subject, reason) = words();
                (Some(subject), reason.as_str().into())
            })?;
        }
        Ok(holds)
    }

    /// Rejects every point that reaches this place.
    pub fn reject(&mut self, context: &Context, message: impl Into<Message>) -> Result<()> {
        let never = Tensor::scalar(0.0);
        self.add_check(context, Condition::on(&never, never.clone(), ""), || (None, message.into()))
    }

    /// Requires a distribution's arguments to lie in their ranges, and returns where they do.
    pub fn require_arguments(
        &mut self,
        context: &Context,
        distribution: &Distribution,
        naming: Naming<'_>,
    ) -> Result<Expr> {
        distribution.shapes()?;
        let (family, mut holds) = (&distribution.family, Expr::from(1.0));
        for (position, (arg, slot)) in distribution.args.iter().zip(family.parameters()).enumerate() {
            let words = || (naming(position + 1), format!(" to be {}'s {}", family.name(), slot.name));
            holds = holds.and(self.require(context, arg, &slot.domain, &words)?);
        }
        if let Some(Domain::Interval { low, high, .. }) = distribution.bounds() {
            let words = || (Subject(format!("{}'s upper bound", family.name())), String::new());
            holds = holds.and(self.require(
                context,
                &high.value,
                &Domain::between(low.value, f64::INFINITY),
                &words,
            )?);
        }
        Ok(holds)
    }

    fn require_support(
        &mut self,
        context: &Context,
        distribution: &Distribution,
        variate: &Tensor,
        support: &Domain,
        naming: Naming<'_>,
    ) -> Result<Expr> {
        self.require(context, variate, support, &|| {
            (naming(0), format!(" to come from this {} distribution", distribution.family.name()))
        })
        .map_err(|error| error.because(Cause::OutsideSupport))
    }

    /// The log density of each element or item of `variate`, with the arguments and the support checked.
    pub fn log_density(
        &mut self,
        context: &Context,
        distribution: &Distribution,
        variate: &Tensor,
        naming: Naming<'_>,
    ) -> Result<Tensor> {
        self.require_arguments(context, distribution, naming)?;
        let terms = distribution.log_density(variate)?;
        self.require_support(context, distribution, variate, &distribution.family.variate().domain, naming)?;
        Ok(terms)
    }

    /// States that `variate`, which is `declared` within some bounds, comes from `distribution`.
    pub fn add_observation(
        &mut self,
        context: &Context,
        distribution: Distribution,
        variate: Tensor,
        declared: Option<[Tensor; 2]>,
        naming: Naming<'_>,
    ) -> Result<()> {
        let terms = self.log_density(context, &distribution, &variate, naming)?;
        if let Some(bounds) = distribution.bounds() {
            self.require_support(context, &distribution, &variate, &bounds, naming)?;
        }

        self.statements.push(Statement {
            about: About::Variate(variate),
            distribution: Some(distribution),
            declared,
            terms,
            context: context.clone(),
        });
        Ok(())
    }

    /// Adds `terms` to the log density.
    pub fn add_factor(&mut self, context: &Context, terms: Tensor, about: About) {
        self.add_statement(Statement {
            about,
            distribution: None,
            declared: None,
            terms,
            context: context.clone(),
        });
    }

    /// Adds a statement whose terms the front end has worked out and checked.
    pub fn add_statement(&mut self, statement: Statement) {
        self.statements.push(statement);
    }

    /// Not 0 in each row where one of the checks so far fails.
    pub fn rejected_rows(&self) -> Expr {
        let checks = self.checks.iter().filter(|check| check.is_run(check.stage));
        checks.map(|check| check.mask.and(check.condition.failures())).sum()
    }

    /// A draw from `distribution`: made `now`, or else afresh for each draw that is kept.
    pub fn add_draw(
        &mut self,
        context: &Context,
        distribution: &Distribution,
        naming: Naming<'_>,
        now: Option<&mut Rng>,
    ) -> Result<Tensor> {
        let is_valid = self.require_arguments(context, distribution, naming)?;
        let draw = distribution.draw(&context.mask.and(is_valid), context.rows, now)?;
        let words = || {
            (
                Subject(format!("the {} draw", distribution.family.name())),
                ": an argument is too large".to_owned(),
            )
        };
        self.require(context, &draw, &Domain::real(), &words)?;
        Ok(draw)
    }

    /// The present moment, to go back to.
    pub fn mark(&self) -> Mark {
        Mark { statements: self.statements.len(), checks: self.checks.len(), prints: self.prints.len() }
    }

    /// Forgets the statements and checks since `mark`.
    pub fn roll_back(&mut self, mark: Mark) {
        self.statements.truncate(mark.statements);
        self.checks.truncate(mark.checks);
        self.prints.truncate(mark.prints);
    }

    /// Replaces symbols in the statements and checks since `mark`.
    pub fn substitute_since(&mut self, mark: Mark, substitution: &mut Substitution) -> Result<()> {
        for statement in &mut self.statements[mark.statements..] {
            *statement = statement.substituted(substitution);
        }
        self.checks
            .split_off(mark.checks)
            .iter()
            .try_for_each(|check| self.keep_check(check.substituted(substitution)))
    }

    /// The sum of the statements so far.
    pub fn total(&self) -> Expr {
        self.statements.iter().map(Statement::total).sum()
    }

    /// The sums of the statements so far that are not, and that are, Jacobian adjustments.
    pub fn totals(&self) -> [Expr; 2] {
        [false, true].map(|is_wanted| {
            let own = self.statements.iter().filter(|own| matches!(own.about, About::Jacobian) == is_wanted);
            own.map(Statement::total).sum()
        })
    }

    /// The data, by name.
    pub fn data(&self) -> &[(String, Tensor)] {
        &self.data
    }

    /// The statements, in order.
    pub fn statements(&self) -> &[Statement] {
        &self.statements
    }

    /// What its author should be told, though it runs.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
