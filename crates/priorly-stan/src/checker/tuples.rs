//! Checks tuples, and turns the parts of a variable that holds them into variables of their own.

use std::ops::Range;

use priorly_model::Result;

use super::Checker;
use crate::syntax::{Expression, Form, Span};
use crate::types::{Base, Type};

/// The variable whose parts start at `slot`.
pub(super) fn by_parts(name: &str, slot: usize, ty: Type, span: Span) -> Form {
    let part = |(slot, ty)| Expression { kind: Form::Variable { name: name.to_owned(), slot }, span, ty };
    Form::Tuple((slot..).zip(ty.parts()).map(part).collect())
}

/// Some `parts` of `base`, which make up a `field`, if it is a variable or an element of one.
fn project(base: &Expression, parts: &Range<usize>, field: Type, span: Span) -> Option<Expression> {
    let ty = field.base.array(base.ty.dimensions + field.dimensions);
    let kind = match &base.kind {
        Form::Tuple(items) if items.iter().all(|item| matches!(item.kind, Form::Variable { .. })) => {
            if field.is_tuple() {
                Form::Tuple(items[parts.clone()].to_vec())
            } else {
                items[parts.start].kind.clone()
            }
        }
        Form::Index { base, indices } => {
            Form::Index { base: Box::new(project(base, parts, field, base.span)?), indices: indices.clone() }
        }
        _ => return None,
    };
    Some(Expression { kind, span, ty })
}

impl Checker<'_> {
    pub(super) fn field(&mut self, expression: &mut Expression) -> Result<Type> {
        let span = expression.span;
        let Form::Field { base, number, parts } = &mut expression.kind else { unreachable!("it is a field") };
        let fields = match self.value(base)? {
            Type { base: Base::Tuple(fields), dimensions: 0 } if (1..=fields.len()).contains(number) => {
                &fields[..*number]
            }
            ty => return Err(self.error(span, format!("a `{ty}` has no field {number}"))),
        };
        let (field, end) = (fields[*number - 1], fields.iter().map(|own| own.parts().len()).sum());
        *parts = end - field.parts().len()..end;
        if let Some(projected) = project(base, parts, field, span) {
            *expression = projected;
        }
        Ok(field)
    }
}
