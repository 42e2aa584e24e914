//! The syntax tree. The parser leaves types, slots and callees at their defaults for the checker to fill.

use std::sync::Arc;

use priorly_model::{Domain, Origin, Source};

use crate::flow::Flow;
use crate::library::{Builtin, DistributionCall, HigherOrder, Use};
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

    pub(crate) fn origin(self, source: &Arc<Source>) -> Origin {
        Origin { source: source.clone(), line: self.line, span: self.start..self.end }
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
                Use::of(&self.functions[*index].name).is_some_and(|own| own.1 == Use::LogDensity)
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
    Print(Vec<Printable>),
    Reject(Vec<Printable>),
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

#[derive(Clone)]
pub(crate) struct Declaration {
    pub name: String,
    pub base: Base,
    pub array_sizes: Vec<Expression>,
    pub item_sizes: Vec<Expression>,
    pub constraint: Constraint,
    pub value: Option<Expression>,
}

impl Declaration {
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
                Form::Conditional(parts) => pending.extend(parts.iter()),
                Form::Call { args: parts, .. } | Form::Array(parts) | Form::Row(parts) => {
                    pending.extend(parts)
                }
            }
            Some(next)
        })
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
