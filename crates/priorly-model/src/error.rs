//! Errors that name their place.

use std::fmt;
use std::ops::Range;
use std::panic::Location;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

/// A result whose error is the model's or the data's fault.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A model's text.
#[derive(Debug)]
pub struct Source {
    /// What to call it in messages, usually its file's name.
    pub name: String,
    /// The text itself. It is empty for a model built in code.
    pub text: String,
}

/// Where something in a model was written.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The text that holds it.
    pub source: Arc<Source>,
    /// Its line, from 1.
    pub line: usize,
    /// Its bytes in the text.
    pub span: Range<usize>,
}

impl Origin {
    /// The line of Rust that called the builder.
    #[track_caller]
    pub fn caller() -> Origin {
        let location = Location::caller();
        let source = Arc::new(Source { name: location.file().to_owned(), text: String::new() });
        Origin { source, line: location.line() as usize, span: 0..0 }
    }
}

impl PartialEq for Origin {
    fn eq(&self, other: &Origin) -> bool {
        (self.line, &self.span, &self.source.name) == (other.line, &other.span, &other.source.name)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, line {}", self.source.name, self.line)
    }
}

/// Something wrong with a model or its data. It displays with the line that it is about.
#[derive(Clone)]
pub struct Error(Box<Details>);

/// The causes of errors that callers tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Some data can't come from their distribution.
    OutsideSupport,
    /// A size, or the end of a loop, depends on something that is not known.
    UnknownSize,
    /// It ends the run, where another would only reject a point.
    Fatal,
}

#[derive(Clone)]
struct Details {
    message: String,
    origin: Option<Origin>,
    help: Option<String>,
    cause: Option<Cause>,
}

impl Error {
    /// An error that has no place yet.
    pub fn new(message: impl Into<String>) -> Error {
        Error(Box::new(Details { message: message.into(), origin: None, help: None, cause: None }))
    }

    /// Gives it a place, unless it has one.
    pub fn at(mut self, origin: &Origin) -> Error {
        self.0.origin.get_or_insert_with(|| origin.clone());
        self
    }

    /// Says what to try.
    pub fn help(mut self, help: impl Into<Option<String>>) -> Error {
        self.0.help = help.into().or(self.0.help);
        self
    }

    /// Marks it with a cause that a caller may act on.
    pub fn because(mut self, cause: Cause) -> Error {
        self.0.cause = Some(cause);
        self
    }

    /// The cause that it is marked with.
    pub fn reason(&self) -> Option<Cause> {
        self.0.cause
    }

    /// Rewords the message.
    pub fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Error {
        self.0.message = reword(&self.0.message);
        self
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where it is wrong.
    pub fn origin(&self) -> Option<&Origin> {
        self.0.origin.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, origin, help, .. } = &*self.0;
        match origin {
            None => write!(f, "{message}")?,
            Some(origin) => write!(f, "{origin}: {message}")?,
        }
        if let Some(Origin { source, span, .. }) =
            origin.as_ref().filter(|origin| !origin.source.text.is_empty())
        {
            let snippet =
                Snippet::source(&source.text).annotation(AnnotationKind::Primary.span(span.clone()));
            write!(f, "\n{}", Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]))?;
        }
        help.iter().try_for_each(|help| write!(f, "\nhelp: {help}"))
    }
}

/// The same as `Display`, since this is what `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// A number as a message should show it: exactly, and without hundreds of zeros.
pub fn readable(value: f64) -> String {
    if value == 0.0 || (1e-5..1e15).contains(&value.abs()) {
        format!("{}", value + 0.0)
    } else {
        format!("{value:e}")
    }
}
