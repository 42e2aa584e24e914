//! Keeps each count as it is read, beside the output, so that an interrupted pull can resume.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use priorly::Error;
use serde::{Deserialize, Serialize};

use super::Counts;
use super::search::Count;
use crate::tell;

/// Counts that are older than this have moved too far to stand beside new ones without a warning.
const STALE: Duration = Duration::from_secs(24 * 3600);

#[derive(Serialize, Deserialize)]
struct Saved {
    /// What is counted, and where.
    subject: String,
    /// The counts whose searches were complete.
    counts: BTreeMap<u64, u64>,
}

pub(super) struct Journal {
    output: PathBuf,
    path: PathBuf,
    saved: Saved,
}

fn temporary_beside(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    let path = std::path::absolute(path)?;
    tempfile::Builder::new()
        .prefix(".priorly-")
        .make_in(path.parent().unwrap_or(&path), |own| File::create_new(own))
}

/// Writes a file all at once, so that it is never left half written.
fn replace(path: &Path, text: &str) -> Result<(), Error> {
    let write = || -> io::Result<()> {
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let mut file = temporary_beside(&target)?;
        if let Ok(existing) = target.metadata() {
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.write_all(text.as_bytes())?;
        Ok(file.persist(target).map(drop)?)
    };
    write().map_err(|error| Error::Failed(format!("can't write {}: {error}", path.display()).into()))
}

impl Journal {
    /// Takes up an earlier pull of the same `subject`, and checks that `output` can be written before any request is spent.
    pub(super) fn open(output: &Path, subject: String) -> Result<Journal, Error> {
        let refuse =
            |why: &dyn std::fmt::Display| Error::input(format!("can't write {}: {why}", output.display()));
        if output.metadata().is_ok_and(|existing| !existing.is_file()) {
            return Err(refuse(&"it is not a plain file"));
        }
        temporary_beside(output).map_err(|error| refuse(&error.kind()))?;
        let mut path = output.as_os_str().to_owned();
        path.push(".partial");
        let (path, mut saved) = (PathBuf::from(path), Saved { subject, counts: BTreeMap::new() });
        if let Ok(bytes) = fs::read(&path) {
            let name = path.display();
            let earlier =
                serde_json::from_slice::<Saved>(&bytes).ok().filter(|own| own.subject == saved.subject);
            saved = earlier.ok_or_else(|| {
                Error::input(format!(
                    "{name} is not a pull of {}; remove it, or choose another output",
                    saved.subject
                ))
            })?;
            tell("note", &format!("resuming with the {} counts in {name}", saved.counts.len()));
            if path
                .metadata()
                .and_then(|own| own.modified())
                .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > STALE))
            {
                tell("warning", "those counts are over a day old; remove that file to start afresh");
            }
        }
        Ok(Journal { output: output.to_owned(), path, saved })
    }

    pub(super) fn counts(&self) -> Counts {
        let counts = self.saved.counts.iter();
        counts
            .map(|(&threshold, &repositories)| (threshold, Count { repositories, is_complete: true }))
            .collect()
    }

    pub(super) fn record(&mut self, threshold: u64, count: Count) -> Result<(), Error> {
        self.saved.counts.extend(count.is_complete.then_some((threshold, count.repositories)));
        replace(&self.path, &serde_json::to_string(&self.saved).expect("counts can be written"))
    }

    /// Writes the output. The journal goes only if nothing is left to retry.
    pub(super) fn finish(self, table: &str, is_complete: bool) -> Result<(), Error> {
        replace(&self.output, table)?;
        if is_complete {
            fs::remove_file(&self.path).map_err(|error| Error::Failed(error.into()))?;
        }
        Ok(())
    }
}
