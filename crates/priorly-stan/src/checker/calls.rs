//! Finds the function or distribution that a call means.

use priorly_model::{Error, Result};

use super::{Checker, Signature};
use crate::library::{self, DistributionCall, HigherOrder, Use};
use crate::suggest::suggest;
use crate::syntax::{Block, Callee, Expression, Form, Span};
use crate::types::{Type, fit, list};

impl Checker<'_> {
    pub(super) fn call(&mut self, name: &str, types: &[Type], span: Span) -> Result<(Callee, Type)> {
        if name.ends_with("_rng")
            && !self.is_within(&[Block::TransformedData, Block::GeneratedQuantities], "_rng")
        {
            let places = "`transformed data`, `generated quantities` and functions whose names end in `_rng`";
            return Err(self.error(span, format!("`{name}` can be called only in {places}")));
        }
        if (name.ends_with("_lp") || name == "target")
            && !self.is_within(&[Block::TransformedParameters, Block::Model], "_lp")
        {
            let places = "`transformed parameters`, `model` and functions whose names end in `_lp`";
            return Err(self.error(span, format!("`{name}` can be called only in {places}")));
        }
        if name.ends_with("_jacobian")
            && !self.is_within(&[Block::TransformedParameters], "_jacobian")
            && self.signatures.iter().all(|own| own.name != name)
        {
            let places = "`transformed parameters` and functions whose names end in `_jacobian`";
            return Err(self.error(span, format!("`{name}` can be called only in {places}")));
        }
        self.expects_nan |= name == "is_nan";
        match self.resolve(&[normalised(name)], types) {
            Some(found) => found.map_err(|error| error.at(&span.origin(self.source))),
            None => Err(self.unknown_function(name, span).expect("nothing has this name")),
        }
    }

    /// Resolves a call whose first argument is a function, and removes that from `args`.
    pub(super) fn higher_order(
        &mut self,
        name: &str,
        args: &mut Vec<Expression>,
        span: Span,
    ) -> Result<(Callee, Type)> {
        let Some(Form::Variable { name: function, .. }) = (!args.is_empty()).then(|| args.remove(0).kind)
        else {
            return Err(
                self.error(span, format!("the first argument of `{name}` must be the name of a function"))
            );
        };
        let types = self.values(args)?;
        let (meaning, expected) = HigherOrder::resolve(name, &types).map_err(|needed| {
            let error =
                self.error(span, format!("`{name}` can't be applied to a function and {}", list(&types)));
            error.help(format!("after the function, it starts with {}", list(&needed)))
        })?;
        match self.resolve(&[normalised(&function)], &expected.parameters) {
            Some(Ok((Callee::User(index), returns))) if expected.returns.accepts(returns) => {
                Ok((Callee::HigherOrder(meaning, index), expected.result))
            }
            _ => Err(self.error(
                span,
                format!(
                    "`{name}` needs a function `{function}` that takes {} and returns a `{}`",
                    list(&expected.parameters),
                    expected.returns
                ),
            )),
        }
    }

    /// The error for a function that doesn't exist. It comes before any in its arguments, which may be functions.
    pub(super) fn unknown_function(&self, name: &str, span: Span) -> Option<Error> {
        let is_unknown = self.resolve(&[normalised(name)], &[]).is_none();
        is_unknown.then(|| unknown("function", name, self.names()).at(&span.origin(self.source)))
    }

    fn names(&self) -> impl Iterator<Item = String> {
        self.signatures.iter().map(|signature| signature.name.clone()).chain(library::names())
    }

    pub(super) fn sample(&mut self, call: &mut Expression, is_truncated: bool) -> Result<()> {
        let Form::Call { name, args, callee } = &mut call.kind else {
            unreachable!("the parser made a call")
        };
        let types = self.values(args)?;
        let found =
            self.resolve(&[format!("{name}_lpdf"), format!("{name}_lpmf")], &types).unwrap_or_else(|| {
                let stems = self.names().filter_map(|name| {
                    Some(name.strip_suffix("_lpdf").or(name.strip_suffix("_lpmf"))?.to_owned())
                });
                Err(unknown("distribution", name, stems))
            });
        (*callee, call.ty) = found.map_err(|error| error.at(&call.span.origin(self.source)))?;
        if is_truncated
            && (types[0].is_tuple()
                || matches!(callee, Callee::Builtin(_))
                || matches!(callee, Callee::Distribution(own) if !own.family.has_tails()))
        {
            return Err(self.error(call.span, format!("`{name}` has no tails, so it can't be truncated")));
        }
        Ok(())
    }

    /// The callee with one of these `spellings`, or why none fits, or `None` if there is no such name.
    fn resolve(&self, spellings: &[String], types: &[Type]) -> Option<Result<(Callee, Type)>> {
        let own = || {
            self.signatures.iter().enumerate().filter(|(_, signature)| spellings.contains(&signature.name))
        };
        let fits = |needed: &[Type]| fit(needed, types);
        let promotions =
            |needed: &[Type]| needed.iter().zip(types).filter(|(needed, given)| needed != given).count();
        if let Some((index, signature)) =
            own().filter(|(_, own)| fits(&own.parameters)).min_by_key(|(_, own)| promotions(&own.parameters))
        {
            return Some(Ok((Callee::User(index), signature.returns)));
        }
        let mut offered: Vec<String> = own().map(|(_, signature)| list(&signature.parameters)).collect();
        for spelling in spellings {
            for builtin in library::builtins(spelling) {
                match builtin.result(types) {
                    Some(ty) => return Some(Ok((Callee::Builtin(builtin), ty))),
                    None => offered.extend(builtin.signatures()),
                }
            }
            if let Some(call) = DistributionCall::named(spelling) {
                match call.result(types) {
                    Some(ty) => return Some(Ok((Callee::Distribution(call), ty))),
                    None => offered.push(call.signature()),
                }
            }
        }
        if let Some((stem, purpose)) = Use::of(&spellings[0]).filter(|own| own.1 != Use::LogDensity) {
            let is_density = |own: &Signature| {
                Use::of(&own.name) == Some((stem, Use::LogDensity)) && own.parameters[0].is_scalar()
            };
            for (index, density) in self.signatures.iter().enumerate().filter(|own| is_density(own.1)) {
                let needed = &density.parameters[usize::from(purpose == Use::Draw)..];
                if fits(needed) {
                    let ty = if purpose == Use::Draw { density.parameters[0] } else { Type::REAL };
                    return Some(Ok((Callee::Derived(index, purpose), ty)));
                }
                offered.push(list(needed));
            }
        }
        let name = if spellings.len() > 1 { spellings[0].trim_end_matches("_lpdf") } else { &spellings[0] };
        let error = Error::new(format!("`{name}` can't be applied to {}", list(types)));
        (!offered.is_empty()).then(|| Err(error.help(format!("it takes {}", offered.join(" or ")))))
    }
}

/// Every constant is kept, so the unnormalised spellings mean the same as the others.
fn normalised(name: &str) -> String {
    name.replace("_lupdf", "_lpdf").replace("_lupmf", "_lpmf")
}

fn unknown(kind: &str, name: &str, known: impl Iterator<Item = String>) -> Error {
    Error::new(format!("the {kind} `{name}` is neither defined here nor supported by priorly"))
        .help(suggest(name, known))
}
