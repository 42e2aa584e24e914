//! One error for everything that the crate does.

use std::fmt;

use priorly_graph::Failure;
use priorly_infer::InferError;

/// Anything that can go wrong.
#[derive(thiserror::Error)]
pub enum Error {
    /// A model, its data, a file or a setting is at fault. The message names the place and the value.
    #[error(transparent)]
    Input(#[from] priorly_model::Error),
    /// A run was stopped before its first draw.
    #[error("{}", InferError::Interrupted)]
    Interrupted,
    /// Something else failed, such as a write to a full disk.
    #[error(transparent)]
    Failed(Failure),
}

impl Error {
    /// An error in what the user gave.
    pub fn input(message: impl Into<String>) -> Error {
        Error::Input(priorly_model::Error::new(message))
    }
}

/// A model that stops its own run is at fault.
impl From<Failure> for Error {
    fn from(failure: Failure) -> Error {
        failure.downcast().map_or_else(Error::Failed, |error| Error::Input(*error))
    }
}

impl From<InferError> for Error {
    fn from(error: InferError) -> Error {
        match error {
            InferError::Input(error) => Error::Input(error),
            InferError::Interrupted => Error::Interrupted,
            InferError::Failed(failure) => failure.into(),
        }
    }
}

/// The same as `Display`, since this is what `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
