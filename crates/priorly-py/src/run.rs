//! Work on a thread of its own, which Python waits for without the GIL, and so can show and interrupt.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::Duration;

use priorly::{Failure, Monitor, Phase};
use pyo3::prelude::*;

use crate::errors::{Result, bad_input, escape, guarded};
use crate::outcome::Outcome;

/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

#[derive(Default)]
pub(crate) struct Shared {
    pub monitor: Arc<Monitor>,
    /// The progress of work that has no use for the monitor's.
    task: Mutex<Option<(String, usize, usize)>>,
    result: Mutex<Option<Result<Outcome>>>,
    ended: Condvar,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics while it holds the lock")
}

impl Shared {
    /// Notes how far a task has come, or leaves the work if the run was stopped.
    pub(crate) fn report(&self, task: &str, done: usize, planned: usize) {
        if self.monitor.stop.load(Relaxed) {
            escape(priorly::Error::Interrupted);
        }
        *locked(&self.task) = Some((task.to_owned(), done, planned));
    }
}

#[pyclass(frozen, module = "priorly._native")]
pub(crate) struct Run(Arc<Shared>);

impl Run {
    pub(crate) fn start(work: impl FnOnce(&Shared) -> Result<Outcome> + Send + 'static) -> Result<Run> {
        let shared = Arc::new(Shared::default());
        let run = Run(shared.clone());
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            let result = guarded(|| work(&shared));
            *locked(&shared.result) = Some(result);
            shared.ended.notify_all();
        });
        Ok(thread.map(|_| run).map_err(Failure::from)?)
    }
}

#[pymethods]
impl Run {
    /// Whether it ends within so many seconds.
    fn wait(&self, py: Python<'_>, seconds: f64) -> bool {
        py.detach(|| {
            let (result, limit) = (locked(&self.0.result), Duration::from_secs_f64(seconds));
            self.0
                .ended
                .wait_timeout_while(result, limit, |own| own.is_none())
                .is_ok_and(|own| own.0.is_some())
        })
    }

    fn progress(&self) -> (String, usize, usize) {
        locked(&self.0.task).clone().unwrap_or_else(|| {
            let (phase, done, planned) = self.0.monitor.progress();
            (if phase == Phase::WarmingUp { "warming up" } else { "sampling" }.to_owned(), done, planned)
        })
    }

    fn stop(&self) {
        self.0.monitor.stop.store(true, Relaxed);
    }

    fn take(&self) -> Result<Outcome> {
        locked(&self.0.result).take().unwrap_or_else(|| Err(bad_input("the run has no outcome to take")))
    }
}
