//! Tokens → syntax, by recursive descent.

mod declarations;
mod expressions;
mod statements;

use std::sync::Arc;

use priorly_model::{Error, Result};

use crate::lexer::{Kind, Token, tokenise};
use crate::source::Source;
use crate::suggest::suggest;
use crate::syntax::{Action, Block, Program, Span, Statement};

/// How deep a tree of brackets, operators and statements may be.
const MOST_DEPTH: usize = 2000;

const RESERVED: [&str; 27] = [
    "for",
    "in",
    "while",
    "if",
    "else",
    "break",
    "continue",
    "return",
    "target",
    "print",
    "reject",
    "fatal_error",
    "functions",
    "data",
    "parameters",
    "model",
    "transformed",
    "generated",
    "array",
    "int",
    "real",
    "vector",
    "row_vector",
    "matrix",
    "void",
    "complex",
    "tuple",
];

pub(crate) fn parse(source: &Arc<Source>) -> Result<Program> {
    let mut parser = Parser { source, tokens: tokenise(source)?, next: 0, depth: 0 };
    let (mut program, mut last) = (Program::default(), None::<Block>);
    while parser.peek().kind != Kind::End {
        let start = parser.peek().span;
        let block = parser.block_name()?;
        if let Some(last) = last.filter(|&last| last >= block) {
            let order = Block::ALL.map(|entry| entry.1).join(", ");
            let error = parser.error(
                start.to(parser.last_span()),
                format!("`{}` can't come after `{}`", block.name(), last.name()),
            );
            return Err(error.help(format!("each block appears at most once, in the order: {order}")));
        }
        last = Some(block);
        parser.expect("{")?;
        if block == Block::Functions {
            while !parser.eat("}") {
                program.functions.extend(parser.function()?);
            }
        } else if block == Block::Model {
            let (kind, span) = (Action::Scope(parser.statements()?), start);
            program.blocks[block as usize] = vec![Statement { kind, span }];
        } else {
            program.blocks[block as usize] = parser.statements()?;
        }
    }
    Ok(program)
}

struct Parser<'a> {
    source: &'a Arc<Source>,
    tokens: Vec<Token<'a>>,
    next: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    fn ahead(&self, count: usize) -> Token<'a> {
        self.tokens[(self.next + count).min(self.tokens.len() - 1)]
    }

    fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.next += usize::from(token.kind != Kind::End);
        token
    }

    fn last_span(&self) -> Span {
        self.tokens[self.next.saturating_sub(1)].span
    }

    fn at(&self, text: &str) -> bool {
        self.peek().text == text
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_there = self.at(text);
        self.next += usize::from(is_there);
        is_there
    }

    fn error(&self, span: Span, message: impl Into<String>) -> Error {
        Error::new(message).at(&span.origin(self.source))
    }

    fn expected(&self, what: &str) -> Error {
        let token = self.peek();
        let found = if token.kind == Kind::End {
            "the end of the file".to_owned()
        } else {
            format!("`{}`", token.text)
        };
        // What is missing at the end of a line belongs to that line, not to the next.
        let is_missing = what == "`;`" && token.span.line > self.last_span().line;
        self.error(
            if is_missing { self.last_span() } else { token.span },
            format!("expected {what}, but found {found}"),
        )
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn name(&mut self) -> Result<String> {
        match self.peek() {
            Token { text, span, .. } if RESERVED.contains(&text) => {
                Err(self.error(span, format!("`{text}` is a reserved word, so it can't be a name here")))
            }
            Token { kind: Kind::Word, .. } => Ok(self.advance().text.to_owned()),
            _ => Err(self.expected("a name")),
        }
    }

    /// Items with commas between them, up to and including `close`.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MOST_DEPTH {
            return Err(self.error(self.peek().span, format!("this is nested more than {MOST_DEPTH} deep")));
        }
        Ok(())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        self.deepen()?;
        let result = parse(self);
        self.depth = depth;
        result
    }

    fn block_name(&mut self) -> Result<Block> {
        let start = self.peek();
        if start.kind != Kind::Word {
            return Err(self.expected("a block, such as `data` or `model`"));
        }
        let mut name = self.advance().text.to_owned();
        if self.peek().kind == Kind::Word {
            name = format!("{name} {}", self.advance().text);
        }
        Block::ALL.iter().find(|entry| entry.1 == name).map(|entry| entry.0).ok_or_else(|| {
            let error =
                self.error(start.span.to(self.last_span()), format!("`{name}` is not one of Stan's blocks"));
            error.help(suggest(&name, Block::ALL.map(|entry| entry.1)))
        })
    }
}
