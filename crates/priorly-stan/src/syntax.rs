//! The syntax tree. The parser leaves types, slots and callees at their defaults for the checker to fill.

use priorly_model::{Domain, Origin};

use crate::flow::Flow;
use crate::library::{Builtin, DistributionCall, HigherOrder, Use};
use crate::source::Source;
use crate::types::{Base, Type};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
    pub line: usize,
}

impl Span {
    pub(crate) fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }

    pub(crate) fn origin(self, source: &Source) -> Origin {
        source.origin(self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
pub(crate) enum Block {
    Functions,
    Data,
    TransformedData,
    Parameters,
    TransformedParameters,
    Model,
    GeneratedQuantities,
}

impl Block {
    pub(crate) const ALL: [(Block, &str); 7] = [
        (Block::Functions, "functions"),
        (Block::Data, "data"),
        (Block::TransformedData, "transformed data"),
        (Block::Parameters, "parameters"),
        (Block::TransformedParameters, "transformed parameters"),
        (Block::Model, "model"),
        (Block::GeneratedQuantities, "generated quantities"),
    ];

    pub(crate) fn name(self) -> &'static str {
        Block::ALL[self as usize].1
    }
}

#[derive(Default)]
pub(crate) struct Program {
    pub functions: Vec<Function>,
    pub blocks: [Vec<Statement>; Block::ALL.len()],
    /// Whether it calls `is_nan`, and so may expect NaN among its data.
    pub expects_nan: bool,
    pub flow: Flow,
}

impl Program {
    /// Whether it is an `_lpdf` or an `_lpmf`.
    pub(crate) fn is_density(&self, callee: &Callee) -> bool {
        match callee {
            Callee::Distribution(call) => call.is_density(),
            Callee::User(index) => {
                let Function { name, parameters, .. } = &self.functions[*index];
                // The density of a tuple is only a term, since a variate is one tensor.
                Use::of(name).is_some_and(|own| own.1 == Use::LogDensity) && !parameters[0].0.contains('.')
            }
            _ => false,
        }
    }

    pub(crate) fn block(&self, block: Block) -> &[Statement] {
        &self.blocks[block as usize]
    }
}

pub(crate) type Parameter = (String, Type, Span);

pub(crate) struct Function {
    pub name: String,
    pub span: Span,
    pub returns: Type,
    /// The checker replaces a tuple by its parts, whose names hold a `.`.
    pub parameters: Vec<Parameter>,
    pub body: Vec<Statement>,
}

#[derive(Clone)]
pub(crate) struct Statement {
    pub kind: Action,
    pub span: Span,
}

impl Statement {
    pub(crate) fn declaration(&self) -> Option<&Declaration> {
        if let Action::Declare(declaration) = &self.kind { Some(declaration) } else { None }
    }

    pub(crate) fn children(&self) -> Vec<&Statement> {
        match &self.kind {
            Action::If { then, otherwise, .. } => {
                std::iter::once(then).chain(otherwise).map(|own| &**own).collect()
            }
            Action::For(own) => vec![&own.body],
            Action::While { body, .. } => vec![body],
            Action::Scope(statements) => statements.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// It and all the statements within it.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Statement> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|next| pending.extend(next.children())))
    }

    /// Its own outermost expressions, less any constraint's.
    pub(crate) fn expressions(&self) -> Vec<&Expression> {
        match &self.kind {
            Action::Declare(own) => own.sizes().chain(&own.value).collect(),
            Action::Assign { target, value } => vec![target, value],
            Action::Sample { call, truncation } => {
                truncation.iter().flat_map(|ends| ends.iter().flatten()).chain([call]).collect()
            }
            Action::AddToTarget(own) | Action::AddToJacobian(own) | Action::Call(own) => vec![own],
            Action::If { condition, .. } | Action::While { condition, .. } => vec![condition],
            Action::For(own) => match &own.over {
                Passes::Range(low, high) => vec![low, high],
                Passes::Elements(container) => vec![container],
            },
            Action::Return(value) => value.iter().collect(),
            Action::Say(_, items) => items
                .iter()
                .filter_map(|item| if let Printable::Value(own) = item { Some(own) } else { None })
                .collect(),
            Action::Scope(_) | Action::Break | Action::Continue => Vec::new(),
        }
    }
}

#[derive(Clone)]
pub(crate) enum Action {
    Declare(Box<Declaration>),
    /// `x += y` arrives as `x = x + y`.
    Assign {
        target: Expression,
        value: Expression,
    },
    /// The call's first argument is the variate.
    Sample {
        call: Expression,
        truncation: Option<Box<[Option<Expression>; 2]>>,
    },
    AddToTarget(Expression),
    AddToJacobian(Expression),
    Call(Expression),
    If {
        condition: Expression,
        then: Box<Statement>,
        otherwise: Option<Box<Statement>>,
    },
    For(Box<ForLoop>),
    While {
        condition: Expression,
        body: Box<Statement>,
    },
    Scope(Vec<Statement>),
    Return(Option<Expression>),
    Break,
    Continue,
    Say(Saying, Vec<Printable>),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Saying {
    Print,
    Reject,
    FatalError,
}

#[derive(Clone)]
pub(crate) struct ForLoop {
    pub variable: String,
    pub over: Passes,
    pub body: Statement,
    /// The slots of the variables outside the loop that it assigns to.
    pub assigns: Vec<usize>,
    /// Whether a `break` or `return` can end it early.
    pub can_exit: bool,
}

/// What a `for` loop runs over.
#[derive(Clone)]
pub(crate) enum Passes {
    Range(Expression, Expression),
    Elements(Expression),
}

#[derive(Clone)]
pub(crate) enum Printable {
    Text(String),
    Value(Expression),
}

/// A tuple is declared part by part, under names such as `x.1`.
#[derive(Clone)]
pub(crate) struct Declaration {
    pub name: String,
    /// The type of the whole variable, unless more parts of it follow.
    pub whole: Option<Type>,
    pub base: Base,
    pub array_sizes: Vec<Expression>,
    pub item_sizes: Vec<Expression>,
    pub constraint: Constraint,
    pub value: Option<Expression>,
}

impl Declaration {
    pub(crate) fn sizes(&self) -> impl Iterator<Item = &Expression> {
        self.array_sizes.iter().chain(&self.item_sizes)
    }

    pub(crate) fn ty(&self) -> Type {
        self.base.array(self.array_sizes.len())
    }
}

#[derive(Clone)]
pub(crate) enum Constraint {
    None,
    /// `lower` and `upper`.
    Bounds([Option<Expression>; 2]),
    /// `offset` and `multiplier`.
    Scaled([Option<Expression>; 2]),
    /// A type such as `simplex`.
    Shaped(Domain),
}

#[derive(Clone)]
pub(crate) struct Expression {
    pub kind: Form,
    pub span: Span,
    pub ty: Type,
}

impl Expression {
    /// It and all the expressions within it, indices included.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Expression> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            match &next.kind {
                Form::Number(_) | Form::Variable { .. } => {}
                Form::Index { base, indices } => {
                    pending.extend(indices.iter().flat_map(Index::expressions).chain([&**base]))
                }
                Form::Field { base, .. } => pending.push(base),
                Form::Conditional(parts) => pending.extend(parts.iter()),
                Form::Call { args: parts, .. }
                | Form::Array(parts)
                | Form::Row(parts)
                | Form::Tuple(parts) => pending.extend(parts),
            }
            Some(next)
        })
    }

    /// As the target of an assignment: each variable that it writes to, and the indices into it.
    pub(crate) fn places(&self) -> Vec<(&Expression, &[Index])> {
        match &self.kind {
            Form::Tuple(items) => items.iter().flat_map(Expression::places).collect(),
            Form::Index { base, indices } => match &base.kind {
                Form::Tuple(items) => items.iter().map(|item| (item, &indices[..])).collect(),
                _ => vec![(base, indices)],
            },
            _ => vec![(self, &[])],
        }
    }
}

impl Index {
    pub(crate) fn expressions(&self) -> Vec<&Expression> {
        match self {
            Index::At(at) => vec![at],
            Index::Range(ends) => ends.iter().flatten().collect(),
        }
    }
}

#[derive(Clone)]
pub(crate) enum Form {
    Number(f64),
    Variable {
        name: String,
        slot: usize,
    },
    /// Operators are calls too, named by their symbols.
    Call {
        name: String,
        args: Vec<Expression>,
        callee: Callee,
    },
    /// The checker turns `x[i][j]` into `x[i, j]`.
    Index {
        base: Box<Expression>,
        indices: Vec<Index>,
    },
    /// `a && b` and `a || b` arrive as conditionals, since they skip `b` in the same way.
    Conditional(Box<[Expression; 3]>),
    Array(Vec<Expression>),
    Row(Vec<Expression>),
    /// The checker turns a variable that holds tuples into this, with a variable for each of its parts.
    Tuple(Vec<Expression>),
    /// `base.number`, which is some of its `parts`. The checker removes it if `base` is a variable or an element of one.
    Field {
        base: Box<Expression>,
        number: usize,
        parts: std::ops::Range<usize>,
    },
}

#[derive(Clone)]
pub(crate) enum Index {
    /// One integer, or an array of them.
    At(Expression),
    Range([Option<Expression>; 2]),
}

#[derive(Clone, Default)]
pub(crate) enum Callee {
    #[default]
    Unresolved,
    Builtin(&'static Builtin),
    Distribution(DistributionCall),
    User(usize),
    /// A tail or a draw that is not defined, and so is computed from this user's density.
    Derived(usize, Use),
    /// With this user's function, which is no longer among the arguments.
    HigherOrder(HigherOrder, usize),
}
