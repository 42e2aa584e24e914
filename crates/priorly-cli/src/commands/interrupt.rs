//! Ctrl-C, for the commands that have nothing left to save when it comes.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use priorly::Error;
use signal_hook::consts::SIGINT;

use crate::Outcome;

/// Runs `work`, during which Ctrl-C ends the process at once with the exit code for that.
pub(super) fn exiting_on_interrupt<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    let always = Arc::new(AtomicBool::new(true));
    let handler =
        signal_hook::flag::register_conditional_shutdown(SIGINT, Outcome::Interrupted as i32, always)
            .map_err(|error| Error::Failed(error.into()))?;
    let result = work();
    signal_hook::low_level::unregister(handler);
    result
}
