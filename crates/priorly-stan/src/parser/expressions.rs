//! Expressions, by precedence climbing.

use priorly_model::Result;

use super::Parser;
use crate::lexer::Kind;
use crate::syntax::{Callee, Expression, Form, Index, Span};
use crate::types::Type;

/// The operators that associate to the left, loosest first.
const LEVELS: [&[&str]; 7] = [
    &["||"],
    &["&&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["+", "-"],
    &["*", "/", "%", ".*", "./"],
    &["\\", "%/%"],
];
/// The first level that has no `>`, which would close a constraint.
const ADDITIVE: usize = 4;

pub(super) fn untyped(kind: Form, span: Span) -> Expression {
    Expression { kind, span, ty: Type::VOID }
}

pub(super) fn call(name: &str, args: Vec<Expression>, span: Span) -> Expression {
    untyped(Form::Call { name: name.to_owned(), args, callee: Callee::Unresolved }, span)
}

fn binary(operator: &str, left: Expression, right: Expression) -> Expression {
    let span = left.span.to(right.span);
    let integer = |value: f64| Expression { kind: Form::Number(value), span, ty: Type::INT };
    let truth = |value: Expression| call("!", vec![call("!", vec![value], span)], span);
    match operator {
        "&&" => untyped(Form::Conditional(Box::new([truth(left), truth(right), integer(0.0)])), span),
        "||" => untyped(Form::Conditional(Box::new([truth(left), integer(1.0), truth(right)])), span),
        _ => call(operator, vec![left, right], span),
    }
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expression> {
        self.nested(|parser| {
            let condition = parser.operators(0)?;
            if !parser.eat("?") {
                return Ok(condition);
            }
            let then = parser.expression()?;
            parser.expect(":")?;
            let otherwise = parser.expression()?;
            let span = condition.span.to(otherwise.span);
            Ok(untyped(Form::Conditional(Box::new([condition, then, otherwise])), span))
        })
    }

    pub(super) fn bound(&mut self) -> Result<Expression> {
        self.nested(|parser| parser.operators(ADDITIVE))
    }

    fn operators(&mut self, loosest: usize) -> Result<Expression> {
        let (mut left, depth) = (self.prefixed()?, self.depth);
        while let Some(level) =
            (loosest..LEVELS.len()).find(|&level| LEVELS[level].contains(&self.peek().text))
        {
            self.deepen()?;
            let operator = self.advance().text;
            left = binary(operator, left, self.operators(level + 1)?);
        }
        self.depth = depth;
        Ok(left)
    }

    fn prefixed(&mut self) -> Result<Expression> {
        if matches!(self.peek().text, "-" | "+" | "!") {
            let operator = self.advance();
            let operand = self.nested(Self::prefixed)?;
            let span = operator.span.to(operand.span);
            return Ok(call(operator.text, vec![operand], span));
        }
        let base = self.nested(Self::postfixed)?;
        if !matches!(self.peek().text, "^" | ".^") {
            return Ok(base);
        }
        let operator = self.advance().text;
        Ok(binary(operator, base, self.nested(Self::prefixed)?))
    }

    fn postfixed(&mut self) -> Result<Expression> {
        let mut base = self.primary()?;
        loop {
            let start = base.span;
            if self.eat("'") {
                base = call("'", vec![base], start.to(self.last_span()));
            } else if self.eat("[") {
                let indices = self.list("]", Self::index)?;
                base = untyped(Form::Index { base: Box::new(base), indices }, start.to(self.last_span()));
            } else if let Some(Ok(number)) = self.peek().text.strip_prefix('.').map(str::parse) {
                let span = start.to(self.advance().span);
                base = untyped(Form::Field { base: Box::new(base), number, parts: 0..0 }, span);
            } else {
                return Ok(base);
            }
            self.deepen()?;
        }
    }

    /// An expression, unless the next token is one that would follow it.
    pub(super) fn optional_expression(&mut self) -> Result<Option<Expression>> {
        (!matches!(self.peek().text, "," | "]" | ":" | ";")).then(|| self.expression()).transpose()
    }

    fn index(&mut self) -> Result<Index> {
        Ok(match (self.optional_expression()?, self.eat(":")) {
            (Some(single), false) => Index::At(single),
            (low, true) => Index::Range([low, self.optional_expression()?]),
            (None, false) => Index::Range([None, None]),
        })
    }

    /// Arguments after their `(`. A `|` may stand for the first comma.
    pub(super) fn arguments(&mut self) -> Result<Vec<Expression>> {
        if self.eat(")") {
            return Ok(Vec::new());
        }
        let mut args = vec![self.expression()?];
        if !self.eat("|") && !self.at(")") && !self.eat(",") {
            return Err(self.expected("`,` or `)`"));
        }
        args.extend(self.list(")", Self::expression)?);
        Ok(args)
    }

    fn primary(&mut self) -> Result<Expression> {
        let token = self.peek();
        let kind = match (token.kind, token.text) {
            (Kind::Integer | Kind::Real, text) => {
                let value = text.replace('_', "").parse().expect("the lexer accepts only numbers");
                let ty = if self.advance().kind == Kind::Integer { Type::INT } else { Type::REAL };
                return Ok(Expression { kind: Form::Number(value), span: token.span, ty });
            }
            (Kind::Word, name) if self.ahead(1).text == "(" => {
                self.next += 2;
                let args = self.arguments()?;
                return Ok(call(name, args, token.span.to(self.last_span())));
            }
            (Kind::Word, _) => Form::Variable { name: self.name()?, slot: 0 },
            _ if self.eat("(") => {
                let inner = self.expression()?;
                if self.eat(",") {
                    let items = std::iter::once(inner).chain(self.list(")", Self::expression)?).collect();
                    return Ok(untyped(Form::Tuple(items), token.span.to(self.last_span())));
                }
                self.expect(")")?;
                return Ok(Expression { span: token.span.to(self.last_span()), ..inner });
            }
            _ if self.eat("{") => Form::Array(self.list("}", Self::expression)?),
            _ if self.eat("[") => Form::Row(self.list("]", Self::expression)?),
            _ => return Err(self.expected("an expression")),
        };
        Ok(untyped(kind, token.span.to(self.last_span())))
    }
}
