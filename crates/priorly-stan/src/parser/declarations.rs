//! Declarations of variables and functions.

use priorly_model::{Domain, Result};

use super::Parser;
use super::expressions::untyped;
use crate::lexer::Kind;
use crate::suggest::suggest;
use crate::syntax::{Action, Constraint, Declaration, Form, Function, Statement};
use crate::types::{Base, Type};

/// Each type that can be declared: its base, its own constraint, and how many sizes it may be given.
const TYPES: [(&str, Base, Option<Domain>, &[usize]); 17] = [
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
    ("row_stochastic_matrix", Base::Matrix, Some(Domain::RowStochastic), &[2]),
    ("column_stochastic_matrix", Base::Matrix, Some(Domain::ColumnStochastic), &[2]),
    ("sum_to_zero_matrix", Base::Matrix, Some(Domain::SumToZeroMatrix), &[2]),
];

const UNSUPPORTED_TYPES: [&str; 4] = ["complex", "complex_vector", "complex_row_vector", "complex_matrix"];

impl Parser<'_> {
    pub(super) fn at_declaration(&self) -> bool {
        let (word, next) = (self.peek(), self.ahead(1));
        // Two names in a row, or a name and `<lower`, can only be a misspelt type.
        let is_misspelt = word.kind == Kind::Word
            && !super::RESERVED.contains(&word.text)
            && (next.kind == Kind::Word
                || next.text == "<" && matches!(self.ahead(2).text, "lower" | "upper"));
        matches!(word.text, "array" | "tuple")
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

    /// A tuple's fields, after its keyword. One alone has a comma after it.
    fn fields<T>(&mut self, field: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect("(")?;
        let first = self.nested(&field)?;
        self.expect(",")?;
        Ok(std::iter::once(first).chain(self.list(")", |parser| parser.nested(&field))?).collect())
    }

    /// A type, and a declaration for each of its parts, with what follows the variable's name as its name.
    fn sized_type(&mut self) -> Result<(Type, Vec<Declaration>)> {
        let start = self.peek().span;
        let array_sizes = if self.eat("array") {
            self.expect("[").and_then(|()| self.list("]", Self::expression))?
        } else {
            Vec::new()
        };
        if self.eat("tuple") {
            let (types, fields): (Vec<_>, Vec<_>) = self.fields(Self::sized_type)?.into_iter().unzip();
            let numbered = (1..)
                .zip(fields)
                .flat_map(|(number, parts)| parts.into_iter().map(move |part| (number, part)));
            let parts = numbered.map(|(number, part): (usize, Declaration)| Declaration {
                name: format!(".{number}{}", part.name),
                array_sizes: [array_sizes.clone(), part.array_sizes].concat(),
                ..part
            });
            return Ok((Base::tuple(types).array(array_sizes.len()), parts.collect()));
        }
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
        let (name, whole, value) = Default::default();
        let declaration = Declaration { name, whole, base, array_sizes, item_sizes, constraint, value };
        Ok((declaration.ty(), vec![declaration]))
    }

    /// One type and the variables that share it.
    pub(super) fn declarations(&mut self) -> Result<Vec<Statement>> {
        let (start, (ty, parts)) = (self.peek().span, self.sized_type()?);
        let whole_type = start.to(self.last_span());
        let variables = self.list(";", |parser| {
            let name = parser.name()?;
            let variable = untyped(Form::Variable { name: name.clone(), slot: 0 }, parser.last_span());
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
            let mut value = parser.eat("=").then(|| parser.expression()).transpose()?;
            if !parser.at(",") && !parser.at(";") {
                return Err(parser.expected("`;`"));
            }
            let assignment =
                value.take_if(|_| ty.is_tuple()).map(|value| Action::Assign { target: variable, value });
            let declare = |(position, part): (usize, &Declaration)| {
                let (name, whole) =
                    (format!("{name}{}", part.name), (position + 1 == parts.len()).then_some(ty));
                Action::Declare(Box::new(Declaration { name, whole, value: value.take(), ..part.clone() }))
            };
            let actions = parts.iter().enumerate().map(declare).chain(assignment);
            Ok(actions.map(|kind| Statement { kind, span }).collect::<Vec<_>>())
        })?;
        Ok(variables.concat())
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
        if self.eat("tuple") {
            return Ok(Base::tuple(self.fields(|parser| {
                parser.eat("data");
                parser.unsized_type()
            })?)
            .array(dimensions));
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
