//! Reads models, data and counts, and reads and writes draws.

mod counts;
mod json;
mod read_draws;
mod sizes;
mod stan_csv;
mod table;
mod write_draws;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

pub use counts::read_counts;
pub use json::{parse_value, read_data};
use priorly_model::{Error as ModelError, Source};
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
    read_model_including(path, &[])
}

/// [`read_model`], which looks for an included file in `folders`, then beside the model, and then beside
/// the file that names it.
pub fn read_model_including(path: &Path, folders: &[PathBuf]) -> Result<StanProgram, Error> {
    let include = |from: &str, wanted: &str| {
        let beside = [path, Path::new(from)].map(|own| own.with_file_name(wanted));
        let mut places = folders.iter().map(|folder| folder.join(wanted)).chain(beside);
        let missing =
            || ModelError::new(format!("{wanted} is neither beside the model nor on an include path"));
        let found = places.find(|place| place.is_file()).ok_or_else(missing)?;
        let text = read_text(&found).map_err(|error| ModelError::new(error.to_string()))?;
        Ok(Source { name: found.display().to_string(), text })
    };
    Ok(StanProgram::parse_including(&path.display().to_string(), &read_text(path)?, &include)?)
}
