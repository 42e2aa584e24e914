//! Writes figures and reports to files.

use std::path::Path;

use priorly_plot::{Figure, Plot, Report};

use crate::error::Error;
use crate::files::DrawsFile;

/// What can be written to a file, whose name says in which format. A write that fails leaves an earlier file as it was.
pub trait Save {
    /// The endings that the file's name may have, without their dots.
    const EXTENSIONS: &[&str];

    /// The file's contents, for one of the [`Save::EXTENSIONS`].
    fn contents(&self, extension: &str) -> Vec<u8>;

    /// Writes it to `path`.
    fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let contents = self.contents(extension(path.as_ref(), Self::EXTENSIONS)?);
        DrawsFile::create(path.as_ref())?.finish_with(&contents, true).map(drop)
    }

    /// Fails if it could not be saved to `path`. This writes nothing, so it can come before a long run.
    fn check_path(path: &Path) -> Result<(), Error> {
        extension(path, Self::EXTENSIONS)?;
        // Opening a pipe and closing it again would end its reader's input.
        let is_stream = path.metadata().is_ok_and(|existing| !existing.is_file() && !existing.is_dir());
        if is_stream { Ok(()) } else { DrawsFile::create(path).map(drop) }
    }
}

fn extension(path: &Path, known: &[&'static str]) -> Result<&'static str, Error> {
    let found =
        known.iter().find(|own| path.extension().is_some_and(|given| given.eq_ignore_ascii_case(own)));
    found.copied().ok_or_else(|| {
        Error::input(format!("can't write {}: the name must end in .{}", path.display(), known.join(" or .")))
    })
}

impl Save for Figure {
    const EXTENSIONS: &[&str] = &["svg", "png"];

    fn contents(&self, extension: &str) -> Vec<u8> {
        if extension == "png" { self.png() } else { self.svg().into_bytes() }
    }
}

impl Save for Plot {
    const EXTENSIONS: &[&str] = Figure::EXTENSIONS;

    fn contents(&self, extension: &str) -> Vec<u8> {
        Figure::from(self.clone()).contents(extension)
    }
}

impl Save for Report {
    const EXTENSIONS: &[&str] = &["html", "htm"];

    fn contents(&self, _: &str) -> Vec<u8> {
        self.html().into_bytes()
    }
}
