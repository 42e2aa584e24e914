//! Stan text → syntax → types → [`Model`].
//!
//! ```
//! use priorly_stan::{Data, StanProgram};
//!
//! let program = StanProgram::parse("coin.stan", "
//!     data { int heads; }
//!     parameters { real<lower=0, upper=1> p; }
//!     model { heads ~ binomial(10, p); }
//! ")?;
//! let model = program.bind(&Data::new().with("heads", 7), 0)?;
//! assert_eq!(model.dimension(), 1);
//! # Ok::<(), priorly_model::Error>(())
//! ```

mod checker;
mod data;
mod derive;
mod executor;
mod flow;
mod lexer;
mod library;
mod needs;
mod parser;
mod source;
mod suggest;
mod syntax;
mod types;

use std::sync::Arc;

pub use data::Data;
pub use derive::derive;
use executor::{Opening, execute};
pub use library::elementwise_formula;
pub use needs::{IndexBound, Need};
use priorly_model::{Error, Model, OpenModel, Result};
pub use source::Includer;
use source::Source;
pub use suggest::suggest;

/// Parsing, checking and running all recurse as deeply as their limits allow. Only what is used is touched.
const STACK_BYTES: usize = 256 << 20;

/// A Stan program that has been parsed and type-checked. It can be bound to any number of data sets.
pub struct StanProgram {
    source: Arc<Source>,
    program: Arc<syntax::Program>,
}

impl StanProgram {
    /// Parses and checks `text`, which errors will call `name`.
    pub fn parse(name: &str, text: &str) -> Result<StanProgram> {
        StanProgram::parse_including(name, text, &|_, _| {
            Err(Error::new("only a model that is read from a file can `#include`"))
        })
    }

    /// [`StanProgram::parse`] for a text that may `#include` others.
    pub fn parse_including(name: &str, text: &str, include: Includer<'_>) -> Result<StanProgram> {
        let file = priorly_model::Source { name: name.to_owned(), text: text.to_owned() };
        let source = Arc::new(Source::new(file, include)?);
        let program = on_large_stack(|| checker::check(&source, parser::parse(&source)?))?;
        Ok(StanProgram { source, program: Arc::new(program) })
    }

    /// The model for these data. `seed` fixes any random draws in `transformed data`.
    pub fn bind(&self, data: &Data, seed: u64) -> Result<Model> {
        on_large_stack(|| execute(&self.source, &self.program, data, seed, Opening::None))?.closed()
    }

    /// [`StanProgram::bind`] for prediction, where the data may leave out the observed variables.
    pub fn bind_open(&self, data: &Data, seed: u64) -> Result<OpenModel> {
        on_large_stack(|| execute(&self.source, &self.program, data, seed, Opening::Missing))
    }

    /// The program's text, with what it includes.
    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// The names in the `data` block. A tuple has one for each of its parts, such as `x.1`.
    pub fn data_names(&self) -> impl Iterator<Item = &str> {
        self.program
            .block(syntax::Block::Data)
            .iter()
            .filter_map(|statement| Some(statement.declaration()?.name.as_str()))
    }
}

fn on_large_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_BYTES / 8, STACK_BYTES, work)
}
