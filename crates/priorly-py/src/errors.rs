//! Errors and panics as Python's exceptions, and Python's exceptions on their way through the engine.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use priorly::{Error, Failure, InferError, ModelError};
use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError};
use pyo3::import_exception;
use pyo3::prelude::*;

import_exception!(priorly.errors, InputError);
import_exception!(priorly.errors, InternalError);

/// A Python exception that any of the engine's errors converts into.
pub(crate) struct Exception(PyErr);

pub(crate) type Result<T> = std::result::Result<T, Exception>;

impl From<Exception> for PyErr {
    fn from(exception: Exception) -> PyErr {
        exception.0
    }
}

impl From<PyErr> for Exception {
    fn from(error: PyErr) -> Exception {
        Exception(error)
    }
}

impl From<Error> for Exception {
    fn from(error: Error) -> Exception {
        Exception(match error {
            Error::Input(error) => InputError::new_err(error.to_string()),
            Error::Interrupted => PyKeyboardInterrupt::new_err(()),
            Error::Failed(failure) => PyRuntimeError::new_err(failure.to_string()),
        })
    }
}

macro_rules! by_way_of_error {
    ($($source:ty),+) => {$(
        impl From<$source> for Exception {
            fn from(error: $source) -> Exception {
                Error::from(error).into()
            }
        }
    )+};
}

by_way_of_error!(ModelError, InferError, Failure);

pub(crate) fn bad_input(message: impl Into<String>) -> Exception {
    Error::input(message).into()
}

/// Runs the engine, so that a panic becomes an ordinary exception.
pub(crate) fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        Err(payload.downcast().map(|exception| *exception).unwrap_or_else(|payload| {
            let text = payload.downcast_ref::<String>().map(String::as_str);
            let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("an unknown fault");
            InternalError::new_err(format!("this is a bug in priorly: {text}")).into()
        }))
    })
}

/// Leaves the engine, from any of its threads, for the nearest [`guarded`]. Densities and generators
/// have no way to return an error, and this way the user's own exception arrives unchanged.
pub(crate) fn escape(exception: impl Into<Exception>) -> ! {
    resume_unwind(Box::new(exception.into()))
}

/// Runs Python code from inside the engine.
pub(crate) fn call_back<T>(code: impl FnOnce(Python<'_>) -> PyResult<T>) -> T {
    Python::attach(code).unwrap_or_else(|error| escape(error))
}
