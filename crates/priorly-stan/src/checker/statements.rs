//! Checks statements and declarations.

use priorly_model::Result;

use super::{Checker, Loop};
use crate::syntax::{
    Action, Block, Constraint, Declaration, Expression, ForLoop, Form, Passes, Printable, Span, Statement,
};
use crate::types::{Base, Type};

impl Checker<'_> {
    /// A statement whose variable, if it declares one, outlives its block.
    pub(super) fn top_level(&mut self, statement: &mut Statement) -> Result<()> {
        let (block, span) = (self.block, statement.span);
        let only_declares = matches!(block, Block::Data | Block::Parameters);
        match &mut statement.kind {
            Action::Declare(declaration) if only_declares && declaration.value.is_some() => {
                Err(self.error(span, format!("a variable in `{}` can't be given a value", block.name())))
            }
            Action::Declare(declaration) => self.declaration(declaration, span),
            _ if only_declares => {
                Err(self.error(span, format!("`{}` holds only declarations", block.name())))
            }
            _ => self.statement(statement),
        }
    }

    pub(super) fn scope(&mut self, statements: &mut [Statement]) -> Result<()> {
        let outer = self.variables.len();
        statements.iter_mut().try_for_each(|statement| self.statement(statement))?;
        self.variables.truncate(outer);
        Ok(())
    }

    fn declaration(&mut self, declaration: &mut Declaration, span: Span) -> Result<()> {
        let ty = declaration.ty();
        for size in declaration.array_sizes.iter_mut().chain(&mut declaration.item_sizes) {
            self.require(size, Type::INT, "a size")?;
        }
        if let Constraint::Bounds(values) | Constraint::Scaled(values) = &mut declaration.constraint {
            for value in values.iter_mut().flatten() {
                let scalar = if ty.base == Base::Int { Type::INT } else { Type::REAL };
                let given = self.value(value)?;
                if ![scalar, ty, ty.base.array(0)].iter().any(|allowed| allowed.accepts(given)) {
                    return Err(self.error(value.span, format!("a `{given}` can't constrain a `{ty}`")));
                }
            }
        }
        if let Some(value) = &mut declaration.value {
            self.require(value, ty, &format!("`{}`", declaration.name))?;
        }
        let name = declaration.name.split('.').next().unwrap_or_default();
        declaration.whole.map_or(Ok(()), |whole| self.declare(name, whole, Ok(self.block), span))
    }

    fn statement(&mut self, statement: &mut Statement) -> Result<()> {
        let span = statement.span;
        if matches!(statement.kind, Action::Sample { .. } | Action::AddToTarget(_))
            && !self.is_within(&[Block::Model], "_lp")
        {
            return Err(self
                .error(span, "only `model` and functions whose names end in `_lp` can add to the density"));
        }
        // `jacobian` is not reserved, so it may be a variable.
        if let Action::Assign { target, value } = &mut statement.kind
            && matches!(&target.kind, Form::Variable { name, .. } if name == "jacobian")
            && self.variables.iter().all(|variable| variable.name != "jacobian")
            && let Form::Call { name, args, .. } = &mut value.kind
            && (name.as_str(), args.first().map(|arg| arg.span.start)) == ("+", Some(target.span.start))
        {
            if !self.is_within(&[Block::TransformedParameters], "_jacobian") {
                return Err(self.error(span, "only `transformed parameters` and functions whose names end in `_jacobian` can add to the Jacobian"));
            }
            statement.kind = Action::AddToJacobian(args.remove(1));
        }
        match &mut statement.kind {
            Action::Declare(declaration) if !matches!(declaration.constraint, Constraint::None) => Err(self
                .error(
                    span,
                    format!("`{}` is a local variable, so it can't be constrained", declaration.name),
                )),
            Action::Declare(declaration) => self.declaration(declaration, span),
            Action::Assign { target, value } => {
                let ty = self.value(target)?;
                target.places().iter().try_for_each(|place| self.assignable(place.0, target.span))?;
                self.require(
                    value,
                    ty,
                    &format!("`{}`", &self.source.text[target.span.start..target.span.end]),
                )
            }
            Action::Sample { call, truncation } => {
                self.sample(call, truncation.is_some())?;
                truncation
                    .iter_mut()
                    .flat_map(|bounds| bounds.iter_mut().flatten())
                    .try_for_each(|bound| self.require(bound, Type::REAL, "a bound"))
            }
            Action::AddToTarget(value) | Action::AddToJacobian(value) => match self.value(value)? {
                ty if ty.is_tuple() => Err(self.error(value.span, format!("a `{ty}` can't be added up"))),
                _ => Ok(()),
            },
            Action::Call(call) => match self.expression(call)? {
                Type::VOID => Ok(()),
                _ => Err(self
                    .error(span, "this value is never used")
                    .help("assign it, or add it with `target +=`".to_owned())),
            },
            Action::If { condition, then, otherwise } => {
                self.require(condition, Type::REAL, "a condition")?;
                std::iter::once(then).chain(otherwise).try_for_each(|branch| self.statement(branch))
            }
            Action::For(for_loop) => self.for_loop(for_loop, span),
            Action::While { condition, body } => {
                self.require(condition, Type::REAL, "a condition")?;
                self.loop_body(body, self.variables.len()).map(drop)
            }
            Action::Scope(statements) => self.scope(statements),
            Action::Return(value) => {
                let Some(index) = self.function else {
                    return Err(self.error(span, "only a function can return"));
                };
                self.loops.iter_mut().for_each(|enclosing| enclosing.can_exit = true);
                match (value, self.signatures[index].returns) {
                    (None, Type::VOID) => Ok(()),
                    (None, returns) => {
                        Err(self.error(span, format!("this function must return a `{returns}`")))
                    }
                    (Some(value), returns) => self.require(value, returns, "this function's result"),
                }
            }
            kind @ (Action::Break | Action::Continue) => match self.loops.last_mut() {
                Some(enclosing) => {
                    enclosing.can_exit |= matches!(kind, Action::Break);
                    Ok(())
                }
                None => Err(self.error(span, "this must be inside a loop")),
            },
            Action::Say(_, items) => items.iter_mut().try_for_each(|item| match item {
                Printable::Text(_) => Ok(()),
                Printable::Value(value) => self.value(value).map(drop),
            }),
        }
    }

    fn assignable(&mut self, variable: &Expression, span: Span) -> Result<()> {
        let Form::Variable { name, slot } = &variable.kind else {
            return Err(self.error(span, "only a variable, or a part of one, can be assigned to"));
        };
        match self.variables[*slot].owner {
            Err(what) => {
                return Err(self.error(span, format!("`{name}` is {what}, so it can't be assigned to")));
            }
            Ok(owner) if owner != self.block => {
                return Err(self.error(
                    span,
                    format!("`{name}` belongs to `{}`, so it can't be assigned to here", owner.name()),
                ));
            }
            Ok(_) => {}
        }
        self.loops
            .iter_mut()
            .filter(|enclosing| *slot < enclosing.first_slot)
            .for_each(|enclosing| enclosing.assigns.push(*slot));
        Ok(())
    }

    fn loop_body(&mut self, body: &mut Statement, first_slot: usize) -> Result<Loop> {
        self.loops.push(Loop { first_slot, assigns: Vec::new(), can_exit: false });
        self.statement(body)?;
        self.variables.truncate(first_slot);
        Ok(self.loops.pop().expect("it was pushed above"))
    }

    fn for_loop(&mut self, for_loop: &mut ForLoop, span: Span) -> Result<()> {
        let ty = match &mut for_loop.over {
            Passes::Range(low, high) => {
                [low, high]
                    .into_iter()
                    .try_for_each(|bound| self.require(bound, Type::INT, "a loop's bound"))?;
                Type::INT
            }
            Passes::Elements(container) => match self.value(container)? {
                ty if ty.rank() == 0 => {
                    return Err(self
                        .error(container.span, format!("a loop can't run over one `{ty}`"))
                        .help("give a range, such as `1:N`".to_owned()));
                }
                Type { dimensions: 0, .. } => Type::REAL,
                Type { base, dimensions } => base.array(dimensions - 1),
            },
        };
        let first_slot = self.variables.len();
        self.declare(&for_loop.variable, ty, Err("a loop's variable"), span)?;
        Loop { assigns: for_loop.assigns, can_exit: for_loop.can_exit, .. } =
            self.loop_body(&mut for_loop.body, first_slot)?;
        Ok(())
    }
}
