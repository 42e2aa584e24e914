//! Writes draws as CSV, which can be done while they are made, or as Parquet.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use priorly_graph::Failure;
use priorly_infer::{Batch, Draws, Sink};
use priorly_model::Column;
use rayon::prelude::*;
use tempfile::{NamedTempFile, TempPath};
use xxhash_rust::xxh3::xxh3_64;

use super::parquet;
use crate::error::Error;

/// About how many numbers one thread turns into text at a time.
const PIECE_NUMBERS: usize = 4096;
/// The most bytes that a number and its comma take.
const LONGEST_NUMBER: usize = 25;
/// Up to here, every whole number is exact.
const EXACT_INTEGERS: f64 = 9007199254740992.0;

/// A file of draws: Parquet if its name ends in `.parquet`, and otherwise CSV. Its numbers reload bit for bit.
///
/// The draws go to a temporary file until [`DrawsFile::finish`], so a run that fails
/// never replaces an earlier file.
pub struct DrawsFile {
    path: PathBuf,
    file: File,
    destination: Destination,
    pieces: Vec<Vec<u8>>,
}

enum Destination {
    /// The temporary file is renamed to this.
    File(TempPath, PathBuf),
    /// A pipe or a device can't take back the draws that a restart discards, so it gets them all at the end.
    Stream(File),
}

impl DrawsFile {
    /// Checks that `path` can be written, before any work is spent on the draws.
    pub fn create(path: &Path) -> Result<DrawsFile, Error> {
        let open = || -> io::Result<_> {
            if path.metadata().is_ok_and(|existing| !existing.is_file()) {
                return Ok((tempfile::tempfile()?, Destination::Stream(File::create(path)?)));
            }
            let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            let temporary = temporary_for(&target)?;
            if let Ok(existing) = target.metadata() {
                temporary.as_file().set_permissions(existing.permissions())?;
            }
            let (file, temporary) = temporary.into_parts();
            Ok((file, Destination::File(temporary, target)))
        };
        let (file, destination) = open()
            .map_err(|error| Error::input(format!("can't write {}: {}", path.display(), error.kind())))?;
        Ok(DrawsFile { path: path.to_owned(), file, destination, pieces: Vec::new() })
    }

    /// Writes all of `draws`, and [finishes](DrawsFile::finish).
    pub fn save(
        mut self,
        draws: &Draws,
        complete: bool,
        threads: Option<usize>,
    ) -> Result<Option<PathBuf>, Error> {
        match parquet::is_named(&self.path) {
            true => parquet::write(draws, &self.file).map_err(|error| failure(&self.path, error.into()))?,
            false => draws.write_to(&mut self, threads)?,
        }
        self.finish(complete)
    }

    /// Puts a file of other `contents` than draws in its place, with the same care.
    pub(crate) fn finish_with(mut self, contents: &[u8], complete: bool) -> Result<Option<PathBuf>, Error> {
        self.file.write_all(contents).map_err(|error| failure(&self.path, error))?;
        self.finish(complete)
    }

    /// Puts the file in its place. Draws that are not `complete` never replace an earlier file: they
    /// go beside it, to the path that is returned.
    pub fn finish(self, complete: bool) -> Result<Option<PathBuf>, Error> {
        let DrawsFile { path, mut file, destination, .. } = self;
        let placed = match destination {
            Destination::Stream(mut stream) => {
                file.rewind().and_then(|()| io::copy(&mut file, &mut stream)).map(|_| None)
            }
            Destination::File(temporary, target) => {
                let aside = (!complete && target.exists()).then(|| {
                    path.with_extension(if parquet::is_named(&path) {
                        "interrupted.parquet"
                    } else {
                        "interrupted.csv"
                    })
                });
                temporary.persist(aside.as_ref().unwrap_or(&target)).map(|()| aside).map_err(io::Error::from)
            }
        };
        Ok(placed.map_err(|error| failure(&path, error))?)
    }
}

/// A new file beside `target`, in the place of any that a killed run left. A run that is alive holds its lock.
fn temporary_for(target: &Path) -> io::Result<NamedTempFile> {
    let folder = target.parent().unwrap_or(Path::new("."));
    let name = format!(".priorly-{:x}", xxh3_64(target.file_name().unwrap_or_default().as_encoded_bytes()));
    let make = |random| {
        tempfile::Builder::new()
            .prefix(&name)
            .rand_bytes(random)
            .make_in(folder, |path| File::create_new(path))
    };
    if File::open(folder.join(&name)).is_ok_and(|left| left.try_lock().is_ok()) {
        let _ = std::fs::remove_file(folder.join(&name));
    }
    make(0).ok().filter(|own| own.as_file().try_lock().is_ok()).map_or_else(|| make(6), Ok)
}

fn failure(path: &Path, error: io::Error) -> Failure {
    format!("can't write {}: {error}", path.display()).into()
}

impl Sink for DrawsFile {
    fn begin(&mut self, statistics: &[String], variables: &[Column]) -> Result<(), Failure> {
        if parquet::is_named(&self.path) {
            return Err(
                "Parquet is written column by column, so it needs all the draws at once: use `save`".into()
            );
        }
        // Emptying a file that is empty already would make ext4 flush it when it is closed.
        let mut empty = || match self.file.stream_position()? {
            0 => Ok(()),
            _ => self.file.set_len(0).and_then(|()| self.file.rewind()),
        };
        empty().map_err(|error| failure(&self.path, error))?;
        let names = [".chain", ".iteration"]
            .into_iter()
            .chain(statistics.iter().map(String::as_str))
            .chain(variables.iter().map(|column| column.name.as_str()));
        let mut header = csv::Writer::from_writer(&self.file);
        header
            .write_record(names.map(guard_cells))
            .map_err(io::Error::from)
            .and_then(|()| header.flush())
            .map_err(|error| failure(&self.path, error))
    }

    fn write(&mut self, batch: &Batch<'_>) -> Result<(), Failure> {
        let piece_rows = (PIECE_NUMBERS / batch.width).max(1);
        let mut jobs = Vec::new();
        for (chain, rows) in (1usize..).zip(&batch.chains) {
            jobs.extend(
                rows.chunks(piece_rows * batch.width)
                    .enumerate()
                    .map(|(piece, rows)| (chain, batch.first + piece * piece_rows + 1, rows)),
            );
        }
        // A few pieces at a time, so that their text stays in the cache, and the last few are written meanwhile.
        let together = 2 * rayon::current_num_threads();
        self.pieces.resize_with(2 * together, Vec::new);
        let ((mut ready, mut next), mut filled) = (self.pieces.split_at_mut(together), 0);
        for jobs in jobs.chunks(together).chain([&[][..]]) {
            let format = |(text, &(chain, first, rows))| format_rows(text, chain, first, rows, batch.width);
            let (written, ()) = rayon::join(
                || ready[..filled].iter().try_for_each(|text| (&self.file).write_all(text)),
                || next.par_iter_mut().zip(jobs).for_each(format),
            );
            written.map_err(|error| failure(&self.path, error))?;
            (ready, next, filled) = (next, ready, jobs.len());
        }
        Ok(())
    }
}

/// A spreadsheet may split a line at these, even inside quotes.
const OTHER_SEPARATORS: [char; 4] = [';', '\t', '\n', '\r'];

/// Puts an apostrophe wherever a spreadsheet might start a new cell inside `name`, so that none is a formula.
pub(super) fn guard_cells(name: &str) -> String {
    name.split_inclusive(OTHER_SEPARATORS).collect::<Vec<_>>().join("'")
}

/// Undoes [`guard_cells`].
pub(super) fn unguard_cells(name: &str) -> String {
    let parts = name.split_inclusive(OTHER_SEPARATORS).enumerate();
    parts.map(|(at, part)| part.strip_prefix('\'').filter(|_| at > 0).unwrap_or(part)).collect()
}

fn format_rows(text: &mut Vec<u8>, chain: usize, first: usize, rows: &[f64], width: usize) {
    text.clear();
    text.reserve(rows.len() / width * (width + 2) * LONGEST_NUMBER);
    let mut integers = itoa::Buffer::new();
    for (iteration, row) in (first..).zip(rows.chunks(width)) {
        for number in [chain, iteration] {
            text.extend_from_slice(integers.format(number).as_bytes());
            text.push(b',');
        }
        push_numbers(text, row);
        text.push(b'\n');
    }
}

/// Adds one or more numbers, with commas between them.
pub(super) fn push_numbers(text: &mut Vec<u8>, values: &[f64]) {
    // Digits that were only just stored are slow to copy, so several numbers are formatted first.
    const TOGETHER: usize = 8;
    let mut buffers: [_; TOGETHER] = std::array::from_fn(|_| (itoa::Buffer::new(), zmij::Buffer::new()));
    for values in values.chunks(TOGETHER) {
        let mut words = [""; TOGETHER];
        for ((word, (integers, reals)), &value) in words.iter_mut().zip(&mut buffers).zip(values) {
            let is_whole =
                (value as i64 as f64).to_bits() == value.to_bits() && value.abs() <= EXACT_INTEGERS;
            *word = if is_whole { integers.format(value as i64) } else { reals.format(value) };
        }
        for word in &words[..values.len()] {
            text.extend_from_slice(word.as_bytes());
            text.push(b',');
        }
    }
    text.pop();
}
