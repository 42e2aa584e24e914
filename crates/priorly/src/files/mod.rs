//! Reads models, data and counts, and reads and writes draws.

mod checkpoint;
mod columns;
mod counts;
mod data;
mod groups;
mod json;
mod parquet;
mod read_draws;
mod sizes;
mod stan_csv;
mod table;
mod write_draws;
mod write_groups;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
pub use checkpoint::SavedRun;
pub use counts::read_counts;
pub use data::{DataSources, Group};
pub use json::{parse_value, read_data};
use priorly_model::{Error as ModelError, Source};
use priorly_stan::StanProgram;
pub use read_draws::read_draws;
pub use sizes::{Layout, read_sizes};
pub use stan_csv::write_stan_csv;
pub use write_draws::DrawsFile;
pub use write_groups::write_groups;

use crate::error::Error;

/// So many of the lines that are not ASCII are enough to tell an encoding by.
const TELLING_LINES: usize = 1000;

fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    std::fs::read(path).map_err(|error| Error::input(format!("can't read {}: {error}", path.display())))
}

fn decode(bytes: Vec<u8>) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    for line in
        bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii()).take(TELLING_LINES)
    {
        detector.feed(line, false);
    }
    match detector.guess(None, Utf8Detection::Allow).decode(&bytes).0 {
        // A large file that is already plain UTF-8 is not copied.
        Cow::Borrowed(text) if text.len() == bytes.len() => {
            String::from_utf8(bytes).expect("it was just decoded")
        }
        text => text.into_owned(),
    }
}

/// A file's text, in whichever encoding it was saved.
pub fn read_text(path: &Path) -> Result<String, Error> {
    read_bytes(path).map(decode)
}

/// [`read_text`] for what may be a table. One in Parquet is given as CSV.
fn read_table_text(path: &Path) -> Result<String, Error> {
    let (bytes, name) = (read_bytes(path)?, path.display());
    if bytes.starts_with(b"PAR1") && bytes.ends_with(b"PAR1") || parquet::is_named(path) {
        return parquet::as_csv(bytes)
            .map_err(|error| Error::input(format!("can't read {name} as Parquet: {error}")));
    }
    match decode(bytes) {
        text if text.contains('\0') => Err(Error::input(format!(
            "{name} is a workbook, an archive, or UTF-16 with no byte-order mark; save it as CSV"
        ))),
        text => Ok(text),
    }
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
