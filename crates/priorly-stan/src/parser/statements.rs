//! Statements.

use priorly_model::Result;

use super::Parser;
use super::expressions::call;
use crate::lexer::Kind;
use crate::syntax::{Action, Expression, ForLoop, Form, Passes, Printable, Saying, Statement};

const SAYINGS: [(&str, Saying); 3] =
    [("print", Saying::Print), ("reject", Saying::Reject), ("fatal_error", Saying::FatalError)];

impl Parser<'_> {
    /// Declarations and statements, up to and including a `}`.
    pub(super) fn statements(&mut self) -> Result<Vec<Statement>> {
        let mut statements = Vec::new();
        while !self.eat("}") {
            if self.peek().kind == Kind::End {
                return Err(self.expected("`}`"));
            } else if self.at_declaration() {
                statements.extend(self.declarations()?);
            } else if !self.eat(";") {
                statements.push(self.statement()?);
            }
        }
        Ok(statements)
    }

    fn statement(&mut self) -> Result<Statement> {
        let start = self.peek().span;
        let kind = self.nested(Self::action)?;
        Ok(Statement { kind, span: start.to(self.last_span()) })
    }

    fn condition(&mut self) -> Result<Expression> {
        self.expect("(")?;
        let condition = self.expression()?;
        self.expect(")")?;
        Ok(condition)
    }

    /// Whether a `{` here opens an array, as in `{1, 2} ~ poisson(3);`, and not a scope.
    fn at_array_variate(&self) -> bool {
        let head = self.tokens[self.next..].iter().take_while(|token| !matches!(token.text, "~" | ";"));
        let (count, open) = head.fold((0, 0), |(count, open), token| {
            (count + 1, open + i32::from(token.text == "{") - i32::from(token.text == "}"))
        });
        self.ahead(count).text == "~" && open == 0 && self.ahead(count.saturating_sub(1)).text == "}"
    }

    fn action(&mut self) -> Result<Action> {
        if !self.at_array_variate() && self.eat("{") {
            return Ok(Action::Scope(self.statements()?));
        } else if self.eat(";") {
            return Ok(Action::Scope(Vec::new()));
        } else if self.eat("if") {
            let (condition, then) = (self.condition()?, Box::new(self.statement()?));
            let otherwise = self.eat("else").then(|| self.statement().map(Box::new)).transpose()?;
            return Ok(Action::If { condition, then, otherwise });
        } else if self.eat("while") {
            return Ok(Action::While { condition: self.condition()?, body: Box::new(self.statement()?) });
        } else if self.eat("for") {
            return self.for_loop();
        } else if self.at("profile") && self.ahead(2).kind == Kind::Text {
            self.next += 3;
            self.expect(")")?;
            return self.action();
        }
        let action = self.simple_action()?;
        self.expect(";")?;
        Ok(action)
    }

    fn for_loop(&mut self) -> Result<Action> {
        self.expect("(")?;
        let variable = self.name()?;
        self.expect("in")?;
        let first = self.expression()?;
        let over =
            if self.eat(":") { Passes::Range(first, self.expression()?) } else { Passes::Elements(first) };
        self.expect(")")?;
        Ok(Action::For(Box::new(ForLoop {
            variable,
            over,
            body: self.statement()?,
            assigns: Vec::new(),
            can_exit: false,
        })))
    }

    fn simple_action(&mut self) -> Result<Action> {
        if self.eat("break") {
            return Ok(Action::Break);
        } else if self.eat("continue") {
            return Ok(Action::Continue);
        } else if self.eat("return") {
            return Ok(Action::Return(self.optional_expression()?));
        } else if let Some(&(_, saying)) = SAYINGS.iter().find(|entry| self.eat(entry.0)) {
            return Ok(Action::Say(saying, self.printables()?));
        } else if self.ahead(1).text != "(" && self.eat("target") {
            self.expect("+=")?;
            return Ok(Action::AddToTarget(self.expression()?));
        }
        let left = self.expression()?;
        match self.peek().text {
            "~" => self.sample(left),
            "=" | "+=" | "-=" | "*=" | "/=" | ".*=" | "./=" => {
                let (operator, value) = (self.advance().text.trim_end_matches('='), self.expression()?);
                let span = left.span.to(value.span);
                let value =
                    if operator.is_empty() { value } else { call(operator, vec![left.clone(), value], span) };
                Ok(Action::Assign { target: left, value })
            }
            _ => match &left.kind {
                Form::Call { name, .. }
                    if name == "<" && self.source.text[left.span.start..left.span.end].contains("<-") =>
                {
                    Err(self.error(left.span, "`<-` no longer assigns").help("use `=`".to_owned()))
                }
                Form::Call { .. } => Ok(Action::Call(left)),
                _ => Err(self.expected("`=` or `~`")),
            },
        }
    }

    fn sample(&mut self, variate: Expression) -> Result<Action> {
        self.expect("~")?;
        let (start, name) = (self.peek().span, self.name()?);
        self.expect("(")?;
        let args = std::iter::once(variate).chain(self.list(")", Self::expression)?).collect();
        let call = call(&name, args, start.to(self.last_span()));
        if !(self.ahead(1).text == "[" && self.eat("T") && self.eat("[")) {
            return Ok(Action::Sample { call, truncation: None });
        }
        let low = self.optional_expression()?;
        self.expect(",")?;
        let high = self.optional_expression()?;
        self.expect("]")?;
        Ok(Action::Sample { call, truncation: Some(Box::new([low, high])) })
    }

    fn printables(&mut self) -> Result<Vec<Printable>> {
        self.expect("(")?;
        self.list(")", |parser| match parser.peek().kind {
            Kind::Text => Ok(Printable::Text(parser.advance().text.trim_matches('"').to_owned())),
            _ => Ok(Printable::Value(parser.expression()?)),
        })
    }
}
