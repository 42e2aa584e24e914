//! Reads models, data and counts, and reads and writes draws.

mod counts;
mod json;
mod read_draws;
mod sizes;
mod stan_csv;
mod table;
mod write_draws;

use std::borrow::Cow;
use std::path::Path;

pub use counts::read_counts;
pub use json::{parse_value, read_data};
use priorly_stan::StanProgram;
pub use read_draws::read_draws;
pub use sizes::{Layout, read_sizes};
pub use stan_csv::write_stan_csv;
pub use write_draws::DrawsFile;

use crate::error::Error;

/// A file's text, in UTF-8 or in whichever encoding its byte-order mark names.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = std::fs::read(path)
        .map_err(|error| Error::input(format!("can't read {}: {error}", path.display())))?;
    Ok(match encoding_rs::UTF_8.decode(&bytes).0 {
        // A large file that is already plain UTF-8 is not copied.
        Cow::Borrowed(text) if text.len() == bytes.len() => {
            String::from_utf8(bytes).expect("it was just decoded")
        }
        text => text.into_owned(),
    })
}

/// Parses and checks a file in the Stan language.
pub fn read_model(path: &Path) -> Result<StanProgram, Error> {
    Ok(StanProgram::parse(&path.display().to_string(), &read_text(path)?)?)
}
