//! Declarations of variables and functions.

use priorly_model::{Domain, Result};

use super::Parser;
use crate::lexer::Kind;
use crate::suggest::suggest;
use crate::syntax::{Action, Constraint, Declaration, Function, Statement};
use crate::types::{Base, Type};

/// Each type that can be declared: its base, its own constraint, and how many sizes it may be given.
const TYPES: [(&str, Base, Option<Domain>, &[usize]); 14] = [
    ("int", Base::Int, None, &[0]),
    ("real", Base::Real, None, &[0]),
    ("vector", Base::Vector, None, &[1]),
    ("row_vector", Base::RowVector, None, &[1]),
    ("matrix", Base::Matrix, None, &[2]),
    ("ordered", Base::Vector, Some(Domain::Ordered), &[1]),
    ("positive_ordered", Base::Vector, Some(Domain::PositiveOrdered), &[1]),
    ("simplex", Base::Vector, Some(Domain::Simplex), &[1]),
    ("sum_to_zero_vector", Base::Vector, Some(Domain::SumToZero), &[1]),
    ("unit_vector", Base::Vector, Some(Domain::UnitVector), &[1]),
    ("cholesky_factor_cov", Base::Matrix, Some(Domain::CholeskyFactor), &[1, 2]),
    ("cholesky_factor_corr", Base::Matrix, Some(Domain::CholeskyCorrelation), &[1]),
    ("cov_matrix", Base::Matrix, Some(Domain::Covariance), &[1]),
    ("corr_matrix", Base::Matrix, Some(Domain::Correlation), &[1]),
];

const UNSUPPORTED_TYPES: [&str; 8] = [
    "tuple",
    "complex",
    "complex_vector",
    "complex_row_vector",
    "complex_matrix",
    "sum_to_zero_matrix",
    "row_stochastic_matrix",
    "column_stochastic_matrix",
];

impl Parser<'_> {
    pub(super) fn at_declaration(&self) -> bool {
        let (word, next) = (self.peek(), self.ahead(1));
        // Two names in a row, or a name and `<lower`, can only be a misspelt type.
        let is_misspelt = word.kind == Kind::Word
            && !super::RESERVED.contains(&word.text)
            && (next.kind == Kind::Word
                || next.text == "<" && matches!(self.ahead(2).text, "lower" | "upper"));
        word.text == "array"
            || TYPES.iter().any(|entry| entry.0 == word.text)
            || UNSUPPORTED_TYPES.contains(&word.text)
            || is_misspelt
    }

    fn unknown_type(&self) -> priorly_model::Error {
        match self.peek().text {
            name if UNSUPPORTED_TYPES.contains(&name) => {
                self.error(self.peek().span, format!("the type `{name}` is not supported"))
            }
            name => self.expected("a type").help(suggest(name, TYPES.map(|entry| entry.0))),
        }
    }

    /// One type and the variables that share it.
    pub(super) fn declarations(&mut self) -> Result<Vec<Statement>> {
        let start = self.peek().span;
        let array_sizes = if self.eat("array") {
            self.expect("[").and_then(|()| self.list("]", Self::expression))?
        } else {
            Vec::new()
        };
        let (keyword, base, shaped, counts) =
            TYPES.into_iter().find(|entry| self.at(entry.0)).ok_or_else(|| self.unknown_type())?;
        self.advance();
        let constraint = match shaped {
            Some(domain) => Constraint::Shaped(domain),
            None => self.constraint()?,
        };
        let mut item_sizes =
            if base.rank() > 0 && self.eat("[") { self.list("]", Self::expression)? } else { Vec::new() };
        let whole_type = start.to(self.last_span());
        if !counts.contains(&item_sizes.len()) {
            let example = if counts[0] == 1 { "[N]" } else { "[M, N]" };
            return Err(
                self.error(whole_type, format!("`{keyword}` needs its size, as in `{keyword}{example}`"))
            );
        }
        if item_sizes.len() < base.rank() {
            item_sizes.push(item_sizes[0].clone());
        }
        self.list(";", |parser| {
            let name = parser.name()?;
            let (span, text) = (start.to(parser.last_span()), &parser.source.text);
            if parser.eat("[") {
                let open = parser.last_span();
                parser.list("]", Self::expression)?;
                let sizes = open.to(parser.last_span());
                let spelling = format!(
                    "array{} {} {name};",
                    &text[sizes.start..sizes.end],
                    &text[whole_type.start..whole_type.end]
                );
                return Err(parser
                    .error(sizes, "since Stan 2.33, an array's sizes come first")
                    .help(format!("write `{spelling}`")));
            }
            let value = parser.eat("=").then(|| parser.expression()).transpose()?;
            if !parser.at(",") && !parser.at(";") {
                return Err(parser.expected("`;`"));
            }
            let (array_sizes, item_sizes, constraint) =
                (array_sizes.clone(), item_sizes.clone(), constraint.clone());
            Ok(Statement {
                kind: Action::Declare(Box::new(Declaration {
                    name,
                    base,
                    array_sizes,
                    item_sizes,
                    constraint,
                    value,
                })),
                span,
            })
        })
    }

    fn constraint(&mut self) -> Result<Constraint> {
        const KEYS: [&str; 4] = ["lower", "upper", "offset", "multiplier"];
        if !self.eat("<") {
            return Ok(Constraint::None);
        }
        let (start, mut values) = (self.last_span(), [None, None, None, None]);
        self.list(">", |parser| {
            let Some(key) = (0..KEYS.len()).find(|&key| parser.at(KEYS[key]) && values[key].is_none()) else {
                return Err(parser
                    .expected("`lower`, `upper`, `offset` or `multiplier`, once each")
                    .help(suggest(parser.peek().text, KEYS)));
            };
            parser.advance();
            parser.expect("=")?;
            values[key] = Some(parser.bound()?);
            Ok(())
        })?;
        match values {
            [lower, upper, None, None] => Ok(Constraint::Bounds([lower, upper])),
            [None, None, offset, multiplier] => Ok(Constraint::Scaled([offset, multiplier])),
            _ => Err(self.error(
                start.to(self.last_span()),
                "bounds can't be combined with an offset or a multiplier",
            )),
        }
    }

    fn unsized_type(&mut self) -> Result<Type> {
        let mut dimensions = 0;
        if self.eat("array") {
            self.expect("[")?;
            dimensions = 1 + std::iter::from_fn(|| self.eat(",").then_some(())).count();
            self.expect("]")?;
        }
        let base = Base::named(self.peek().text).ok_or_else(|| self.unknown_type())?;
        let keyword = self.advance();
        if self.at("[") {
            let error = self
                .error(keyword.span, "a function's types have no sizes, and an array's brackets come first");
            return Err(error.help(format!("write `{0}` or `array[] {0}`", keyword.text)));
        }
        Ok(base.array(dimensions))
    }

    /// A function, or `None` for a forward declaration, which nothing needs.
    pub(super) fn function(&mut self) -> Result<Option<Function>> {
        let (returns, name, span) = (self.unsized_type()?, self.name()?, self.last_span());
        self.expect("(")?;
        let parameters = self.list(")", |parser| {
            parser.eat("data");
            let ty = parser.unsized_type()?;
            Ok((parser.name()?, ty, parser.last_span()))
        })?;
        if self.eat(";") {
            return Ok(None);
        }
        self.expect("{")?;
        Ok(Some(Function { name, span, returns, parameters, body: self.statements()? }))
    }
}
