//! A program's text with its `#include`s filled in, and the way back from it to the files.

use std::sync::Arc;

use priorly_model::{Error, Origin, Result, Source as File};

use crate::lexer::includes;
use crate::syntax::Span;

const MOST_DEPTH: usize = 100;
const MOST_BYTES: usize = 100 << 20;

/// Given the name of a file and a path that it includes, returns the name and the text of that file.
pub type Includer<'a> = &'a dyn Fn(&str, &str) -> Result<File>;

#[derive(Default)]
pub(crate) struct Source {
    pub text: String,
    pieces: Vec<Piece>,
}

/// A run of the text that comes from one file.
struct Piece {
    file: Arc<File>,
    /// Its bytes in the file, and the line on which they start.
    own: Span,
    /// Its first byte and line in the whole text.
    start: usize,
    line: usize,
}

impl Source {
    pub(crate) fn new(file: File, include: Includer<'_>) -> Result<Source> {
        let mut source = Source::default();
        source.append(&Arc::new(file), include, &[]).map(|()| source)
    }

    fn append(&mut self, file: &Arc<File>, include: Includer<'_>, outer: &[&str]) -> Result<()> {
        let (mut start, chain) = (0, [outer, &[&file.name]].concat());
        for (path, bytes) in includes(&file.text) {
            self.push(file, start..bytes.start);
            let line = 1 + file.text[..bytes.start].matches('\n').count();
            let origin = Origin { source: file.clone(), line, span: bytes.clone() };
            let inner = include(&file.name, path).map_err(|error| error.at(&origin))?;
            if chain.contains(&inner.name.as_str()) || chain.len() > MOST_DEPTH {
                return Err(Error::new(format!("{path} includes itself, directly or through other files"))
                    .at(&origin));
            }
            if self.text.len() + self.pieces.len() * size_of::<Piece>() + inner.text.len() > MOST_BYTES {
                return Err(Error::new(format!(
                    "with {path}, the program is past the limit of {MOST_BYTES} bytes"
                ))
                .at(&origin));
            }
            self.append(&Arc::new(inner), include, &chain)?;
            // The included file may end in a comment.
            self.text.push('\n');
            start = bytes.end;
        }
        self.push(file, start..file.text.len());
        Ok(())
    }

    fn push(&mut self, file: &Arc<File>, bytes: std::ops::Range<usize>) {
        let breaks = |text: &str| text.matches('\n').count();
        let line = self.pieces.last().map_or(1, |last| last.line + breaks(&self.text[last.start..]));
        let own = Span { start: bytes.start, end: bytes.end, line: 1 + breaks(&file.text[..bytes.start]) };
        self.pieces.push(Piece { file: file.clone(), own, start: self.text.len(), line });
        self.text += &file.text[bytes];
    }

    pub(crate) fn origin(&self, span: Span) -> Origin {
        let Piece { file, own, start, line } =
            &self.pieces[self.pieces.partition_point(|piece| piece.start <= span.start) - 1];
        let [first, end] = [span.start, span.end].map(|at| own.end.min(own.start + at - start));
        Origin { source: file.clone(), line: own.line + span.line - line, span: first..end }
    }
}
