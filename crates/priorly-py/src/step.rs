//! Steps that are written in Python.

use std::sync::Arc;

use priorly::{Failure, Rng, Step, StepKind};
use pyo3::prelude::*;
use rand::RngExt;
use scoped_tls_hkt::scoped_thread_local;

use crate::arrays::{Array, NewArray, array, elements};
use crate::errors::{Result, bad_input, call_back, guarded};

/// What a step is lent for one turn. A Python object can't hold a borrow, so it is kept by the thread.
trait Turn {
    fn get(&self, name: &str) -> Stepped<Vec<f64>>;
    fn set(&mut self, name: &str, values: Vec<f64>) -> Stepped<()>;
    fn propose(&mut self, changes: &[(String, Vec<f64>)], log_ratio: f64) -> Stepped<bool>;
    fn log_density(&mut self) -> Stepped<f64>;
    fn is_warming_up(&self) -> bool;
}

type Stepped<T> = std::result::Result<T, Failure>;

impl Turn for (&mut priorly::State<'_>, &mut Rng) {
    fn get(&self, name: &str) -> Stepped<Vec<f64>> {
        self.0.get(name)
    }

    fn set(&mut self, name: &str, values: Vec<f64>) -> Stepped<()> {
        self.0.set(name, values)
    }

    fn propose(&mut self, changes: &[(String, Vec<f64>)], log_ratio: f64) -> Stepped<bool> {
        self.0.propose(changes.iter().map(|(name, values)| (name.as_str(), values)), log_ratio, self.1)
    }

    fn log_density(&mut self) -> Stepped<f64> {
        self.0.log_density()
    }

    fn is_warming_up(&self) -> bool {
        self.0.is_warming_up()
    }
}

scoped_thread_local!(static mut TURN: for<'a> &'a mut dyn Turn);

fn during_turn<T>(work: impl FnOnce(&mut dyn Turn) -> Stepped<T>) -> Result<T> {
    if !TURN.is_set() {
        return Err(bad_input("a step's state can be used only during that step"));
    }
    guarded(|| TURN.with(work).map_err(|failure| bad_input(failure.to_string())))
}

/// One chain's step. At its first turn, `start` makes it from a seed.
#[derive(Clone)]
struct PythonStep {
    start: Arc<Py<PyAny>>,
    own: Option<Arc<Py<PyAny>>>,
}

impl Step for PythonStep {
    fn step(&mut self, state: &mut priorly::State<'_>, rng: &mut Rng) -> Stepped<()> {
        let start = || Arc::new(call_back(|py| self.start.call1(py, (State, rng.random::<u64>()))));
        let own = self.own.get_or_insert_with(start);
        TURN.set(&mut (state, rng), || call_back(|py| own.call0(py).map(drop)));
        Ok(())
    }
}

/// A built-in step by its name, or else a function that starts one chain's.
pub(crate) fn kind(step: &Bound<'_, PyAny>) -> Result<StepKind> {
    match step.extract::<String>() {
        Ok(name) => name.parse().map_err(bad_input),
        Err(_) => Ok(own(step.clone().unbind())),
    }
}

pub(crate) fn own(start: Py<PyAny>) -> StepKind {
    StepKind::own(PythonStep { start: Arc::new(start), own: None })
}

/// The chain whose turn it is on this thread.
#[pyclass(frozen, module = "priorly._native")]
pub(crate) struct State;

#[pymethods]
impl State {
    fn get<'py>(&self, py: Python<'py>, name: &str) -> Result<NewArray<'py>> {
        let values = during_turn(|turn| turn.get(name))?;
        Ok(array(py, &[values.len()], values)?)
    }

    fn set(&self, name: &str, values: Array<'_>) -> Result<()> {
        during_turn(|turn| turn.set(name, elements(&values)))
    }

    fn propose(&self, changes: Vec<(String, Array<'_>)>, log_ratio: f64) -> Result<bool> {
        let changes: Vec<_> = changes.into_iter().map(|(name, values)| (name, elements(&values))).collect();
        during_turn(|turn| turn.propose(&changes, log_ratio))
    }

    fn log_density(&self) -> Result<f64> {
        during_turn(|turn| turn.log_density())
    }

    fn is_warming_up(&self) -> Result<bool> {
        during_turn(|turn| Ok(turn.is_warming_up()))
    }
}
