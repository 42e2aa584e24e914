//! Stan text → tokens.

use std::sync::Arc;

use logos::{Lexer, Logos};
use priorly_model::{Error, Result};

use crate::source::Source;
use crate::syntax::Span;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"[\s\u{feff}]+")]
pub(crate) enum Kind {
    #[regex(r"//[^\n\r]*", allow_greedy = true)]
    #[token("/*", block_comment)]
    Comment,
    #[regex(r"[0-9]+(_[0-9]+)*")]
    Integer,
    #[regex(r"([0-9]+(_[0-9]+)*\.([0-9]+(_[0-9]+)*)?|\.[0-9]+(_[0-9]+)*)([eE][+-]?[0-9]+)?")]
    #[regex(r"[0-9]+(_[0-9]+)*[eE][+-]?[0-9]+")]
    Real,
    #[regex(r"[a-zA-Z][a-zA-Z0-9_]*")]
    Word,
    #[regex(r#""[^"\n]*""#)]
    Text,
    #[regex(r"[{}()\[\],;:?~|'\\^%<>=!+\-*/]")]
    #[regex(r"[<>=!+\-*/]=|&&|\|\||%/%|\.[*/^]|\.[*/]=")]
    Symbol,
    #[regex(r#"#include[ \t]+(<[^>\n]*>|"[^"\n]*"|[^\s<"]+)"#)]
    Include,
    End,
}

/// The path of each `#include`, and its bytes.
pub(crate) fn includes(text: &str) -> impl Iterator<Item = (&str, std::ops::Range<usize>)> {
    let found = Kind::lexer(text).spanned().filter(|token| token.0 == Ok(Kind::Include));
    found.map(|(_, bytes)| {
        (text[bytes.clone()]["#include".len()..].trim().trim_matches(['<', '>', '"']), bytes)
    })
}

fn block_comment(lexer: &mut Lexer<'_, Kind>) -> bool {
    lexer.remainder().find("*/").map(|end| lexer.bump(end + 2)).is_some()
}

#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

/// Every token but comments, and then one of kind `End`.
pub(crate) fn tokenise(source: &Arc<Source>) -> Result<Vec<Token<'_>>> {
    let text = source.text.as_str();
    let (mut tokens, mut last) = (Vec::new(), Span { start: 0, end: 0, line: 1 });
    for (kind, range) in Kind::lexer(text).spanned() {
        let line = last.line + text[last.start..range.start].matches('\n').count();
        last = Span { start: range.start, end: range.end, line };
        match kind {
            Ok(Kind::Comment) => {}
            Ok(kind) => tokens.push(Token { kind, text: &text[range], span: last }),
            Err(()) => {
                let first = text[range.start..].chars().next().expect("an error covers a character");
                let span = Span { end: range.start + first.len_utf8(), ..last };
                return Err(unexpected(&text[range.start..], first).at(&span.origin(source)));
            }
        }
    }
    let end = tokens.last().map_or(last, |token| token.span);
    tokens.push(Token { kind: Kind::End, text: "", span: Span { start: end.end, ..end } });
    Ok(tokens)
}

fn unexpected(rest: &str, first: char) -> Error {
    match first {
        '#' if rest.starts_with("#include") => Error::new("`#include` needs the name of a file"),
        '#' => Error::new("`#` doesn't start a comment").help("use `//`".to_owned()),
        '/' => Error::new("this comment is never closed"),
        '"' => Error::new("this text is never closed"),
        _ => Error::new(format!("the character {first:?} has no meaning here")),
    }
}
