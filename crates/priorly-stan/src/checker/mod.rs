//! Gives every expression its type, every variable its slot and every call its callee.
//!
//! A slot is a position on a stack of the variables in scope. The executor pushes and pops in the
//! same order, so it needs no names.

mod calls;
mod expressions;
mod statements;
mod tuples;

use std::sync::Arc;

use priorly_model::{Error, Result};

use crate::source::Source;
use crate::syntax::{Action, Block, Function, Program, Saying, Span, Statement};
use crate::types::{Base, Type};

pub(crate) fn check(source: &Arc<Source>, mut program: Program) -> Result<Program> {
    let mut checker = Checker {
        source,
        signatures: Vec::new(),
        variables: Vec::new(),
        block: Block::Functions,
        function: None,
        loops: Vec::new(),
        expects_nan: false,
    };
    program.functions.iter().try_for_each(|function| checker.declare_function(function))?;
    for (index, function) in program.functions.iter_mut().enumerate() {
        checker.function = Some(index);
        checker.check_function(function)?;
    }
    checker.function = None;
    for ((block, _), statements) in Block::ALL.into_iter().zip(&mut program.blocks) {
        checker.block = block;
        if block == Block::Model {
            checker.scope(statements)?;
        } else {
            statements.iter_mut().try_for_each(|statement| checker.top_level(statement))?;
        }
    }
    Ok(Program { expects_nan: checker.expects_nan, flow: crate::flow::follow(&program), ..program })
}

struct Signature {
    name: String,
    parameters: Vec<Type>,
    returns: Type,
}

struct Variable {
    name: String,
    ty: Type,
    /// The block that may assign to it, or else what it is.
    owner: Result<Block, &'static str>,
}

/// What the body of an enclosing loop has been seen to do.
struct Loop {
    first_slot: usize,
    assigns: Vec<usize>,
    can_exit: bool,
}

struct Checker<'a> {
    source: &'a Arc<Source>,
    signatures: Vec<Signature>,
    variables: Vec<Variable>,
    block: Block,
    function: Option<usize>,
    loops: Vec<Loop>,
    expects_nan: bool,
}

impl Checker<'_> {
    fn error(&self, span: Span, message: impl Into<String>) -> Error {
        Error::new(message).at(&span.origin(self.source))
    }

    fn declare(
        &mut self,
        name: &str,
        ty: Type,
        owner: Result<Block, &'static str>,
        span: Span,
    ) -> Result<()> {
        if self.variables.iter().any(|variable| variable.name == name) {
            return Err(self.error(span, format!("`{name}` is already declared")));
        }
        if name.ends_with("__") || ty.base == Base::Void {
            return Err(self
                .error(span, format!("a variable can't be `{ty} {name}`"))
                .help("names that end in `__` are reserved".to_owned()));
        }
        // A tuple takes a slot for each of its parts, and is found by the first.
        let names = std::iter::once(name.to_owned()).chain(std::iter::repeat(String::new()));
        self.variables.extend(names.take(ty.parts().len()).map(|name| Variable { name, ty, owner }));
        Ok(())
    }

    fn declare_function(
        &mut self,
        Function { name, span, returns, parameters, .. }: &Function,
    ) -> Result<()> {
        let parameters: Vec<Type> = parameters.iter().map(|parameter| parameter.1).collect();
        if self.signatures.iter().any(|other| other.name == *name && other.parameters == parameters) {
            return Err(self.error(*span, format!("`{name}` is already defined for these types")));
        }
        let is_discrete =
            parameters.first().map(|variate| variate.parts().iter().all(|part| part.base == Base::Int));
        for (suffix, needs_integers, kind) in [("_lpdf", false, "real"), ("_lpmf", true, "integer")] {
            if name.ends_with(suffix) && (is_discrete != Some(needs_integers) || *returns != Type::REAL) {
                return Err(self.error(
                    *span,
                    format!(
                        "a `{suffix}` function returns a real, and its first argument is its {kind} variate"
                    ),
                ));
            }
        }
        self.signatures.push(Signature { name: name.clone(), parameters, returns: *returns });
        Ok(())
    }

    fn check_function(&mut self, function: &mut Function) -> Result<()> {
        for (name, ty, span) in &function.parameters {
            self.declare(name, *ty, Err("a function's argument"), *span)?;
        }
        self.scope(&mut function.body)?;
        self.variables.clear();
        let parts = |(name, ty, span): (String, Type, Span)| {
            let named = move |(position, part)| {
                (if ty.is_tuple() { format!("{name}.{position}") } else { name.clone() }, part, span)
            };
            (1..).zip(ty.parts()).map(named)
        };
        function.parameters = std::mem::take(&mut function.parameters).into_iter().flat_map(parts).collect();
        if function.returns != Type::VOID && !function.body.iter().any(always_leaves) {
            return Err(self.error(
                function.span,
                format!("`{}` can reach its end without returning a value", function.name),
            ));
        }
        Ok(())
    }

    /// Whether the code being checked is in one of `blocks`, or in a function whose name has this ending.
    fn is_within(&self, blocks: &[Block], suffix: &str) -> bool {
        match self.function {
            Some(index) => self.signatures[index].name.ends_with(suffix),
            None => blocks.contains(&self.block),
        }
    }
}

fn always_leaves(statement: &Statement) -> bool {
    match &statement.kind {
        Action::Return(_) | Action::Say(Saying::Reject | Saying::FatalError, _) => true,
        Action::Scope(statements) => statements.iter().any(always_leaves),
        Action::If { then, otherwise: Some(otherwise), .. } => {
            always_leaves(then) && always_leaves(otherwise)
        }
        Action::While { condition, .. } => matches!(condition.kind, crate::syntax::Form::Number(1.0)),
        _ => false,
    }
}
