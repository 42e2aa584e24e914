//! Checks expressions.

use priorly_model::Result;

use super::Checker;
use super::tuples::by_parts;
use crate::library::HigherOrder;
use crate::suggest::suggest;
use crate::syntax::{Expression, Form, Index, Span};
use crate::types::{Base, Type, list};

impl Checker<'_> {
    /// Checks an expression that `what` needs to be of type `needed`.
    pub(super) fn require(&mut self, expression: &mut Expression, needed: Type, what: &str) -> Result<()> {
        match self.value(expression)? {
            given if needed.accepts(given) => Ok(()),
            given => Err(self.error(
                expression.span,
                format!("{what} must be of type `{needed}`, but this is of type `{given}`"),
            )),
        }
    }

    /// Checks an expression that must have a value.
    pub(super) fn value(&mut self, expression: &mut Expression) -> Result<Type> {
        match self.expression(expression)? {
            Type::VOID => Err(self.error(expression.span, "this function returns nothing")),
            ty => Ok(ty),
        }
    }

    pub(super) fn values(&mut self, expressions: &mut [Expression]) -> Result<Vec<Type>> {
        expressions.iter_mut().map(|expression| self.value(expression)).collect()
    }

    pub(super) fn expression(&mut self, expression: &mut Expression) -> Result<Type> {
        let span = expression.span;
        expression.ty = match &mut expression.kind {
            Form::Number(_) => expression.ty,
            Form::Variable { name, slot } => {
                *slot =
                    self.variables.iter().position(|variable| variable.name == *name).ok_or_else(|| {
                        let nearest = suggest(name, self.variables.iter().map(|variable| &variable.name));
                        self.error(span, format!("`{name}` is not declared here")).help(nearest)
                    })?;
                let ty = self.variables[*slot].ty;
                if ty.is_tuple() {
                    expression.kind = by_parts(name, *slot, ty, span);
                }
                ty
            }
            Form::Field { .. } => self.field(expression)?,
            Form::Tuple(items) => Base::tuple(self.values(items)?).array(0),
            Form::Call { name, args, callee } if HigherOrder::is_named(name) => {
                let ty;
                (*callee, ty) = self.higher_order(name, args, span)?;
                ty
            }
            Form::Call { name, args, callee } => {
                let types =
                    self.values(args).map_err(|error| self.unknown_function(name, span).unwrap_or(error))?;
                let ty;
                (*callee, ty) = self.call(name, &types, span)?;
                ty
            }
            Form::Index { base, indices } => {
                let ty = self.value(base).and_then(|base| self.indexed(base, indices, span))?;
                if let Form::Index { base: inner, indices: first } = &mut base.kind
                    && first.iter().all(|index| matches!(index, Index::At(at) if at.ty == Type::INT))
                {
                    indices.splice(0..0, first.drain(..));
                    *base = inner.clone();
                }
                ty
            }
            Form::Conditional(parts) => {
                let [condition, branches @ ..] = &mut **parts;
                self.require(condition, Type::REAL, "a condition")?;
                self.common_type(branches, span)?
            }
            Form::Array(items) => {
                self.common_type(items, span).map(|item| item.base.array(item.dimensions + 1))?
            }
            Form::Row(items) if items.is_empty() => Base::RowVector.array(0),
            Form::Row(items) => match self.common_type(items, span)? {
                item if item.is_scalar() => Base::RowVector.array(0),
                Type { base: Base::RowVector, dimensions: 0 } => Base::Matrix.array(0),
                item => {
                    return Err(self.error(
                        span,
                        format!("`[…]` holds numbers or row vectors, but these are of type `{item}`"),
                    ));
                }
            },
        };
        Ok(expression.ty)
    }

    fn common_type(&mut self, items: &mut [Expression], span: Span) -> Result<Type> {
        let types = self.values(items)?;
        let common = types
            .split_first()
            .and_then(|(&first, rest)| rest.iter().try_fold(first, |all, &ty| all.common(ty)));
        common.ok_or_else(|| self.error(span, format!("these must have one type, but have {}", list(&types))))
    }

    fn indexed(&mut self, base: Type, indices: &mut [Index], span: Span) -> Result<Type> {
        if indices.len() > base.rank() {
            return Err(self.error(
                span,
                format!("a `{base}` takes at most {} indices, but has {}", base.rank(), indices.len()),
            ));
        }
        let mut is_kept = vec![true; base.rank()];
        for (index, is_kept) in indices.iter_mut().zip(&mut is_kept) {
            match index {
                Index::Range(ends) => {
                    ends.iter_mut().flatten().try_for_each(|end| self.require(end, Type::INT, "an index"))?
                }
                Index::At(at) => match self.value(at)? {
                    Type { base: Base::Int, dimensions: dimensions @ (0 | 1) } => *is_kept = dimensions == 1,
                    ty => {
                        return Err(self.error(
                            at.span,
                            format!(
                                "an index must be an `int` or an array of them, but this is of type `{ty}`"
                            ),
                        ));
                    }
                },
            }
        }
        let (array, item) = is_kept.split_at(base.dimensions);
        let item = match item {
            [false] | [false, false] => Base::Real,
            [true, false] => Base::Vector,
            [false, true] => Base::RowVector,
            _ => base.base,
        };
        Ok(item.array(array.iter().filter(|&&is_kept| is_kept).count()))
    }
}
