//! `priorly._native`: the engine, as the Python package calls it. `_native.pyi` lists what it exports.

mod analyses;
mod arrays;
mod broadcast;
mod custom;
mod errors;
mod figures;
mod infer;
mod model;
mod operations;
mod outcome;
mod pmf;
mod run;
mod sources;
mod step;
mod stored;
mod value;
mod views;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use priorly::distributions::{DESCRIPTIONS, NAMES};
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::analyses::{rate, tail};
    use crate::errors::{Result, guarded};
    #[pymodule_export]
    use crate::figures::{Figure, Plot, Report};
    #[pymodule_export]
    use crate::infer::{check, compare, grid, optimize, predict, sample};
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::operations::Operation;
    #[pymodule_export]
    use crate::outcome::Outcome;
    #[pymodule_export]
    use crate::pmf::Pmf;
    #[pymodule_export]
    use crate::run::Run;
    #[pymodule_export]
    use crate::step::State;
    #[pymodule_export]
    use crate::value::Value;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init() {
        // A panic's message goes into an exception instead.
        std::panic::set_hook(Box::new(|_| ()));
    }

    #[pyfunction]
    fn command(py: Python<'_>, args: Vec<OsString>) -> Result<u8> {
        py.detach(|| guarded(|| Ok(priorly_cli::run(args))))
    }

    #[pyfunction]
    fn families() -> Vec<(&'static str, &'static str)> {
        NAMES.iter().copied().zip(DESCRIPTIONS.iter().copied()).collect()
    }

    #[pyfunction]
    fn random_seed() -> Result<u64> {
        Ok(priorly::Settings::random_seed()?)
    }

    #[pyfunction]
    fn group_seed(seed: u64, label: &str) -> u64 {
        priorly::group_seed(seed, label)
    }

    #[pyfunction]
    fn split_element(name: &str) -> (&str, Vec<&str>) {
        priorly_model::split_element(name)
    }

    #[pyfunction]
    fn suggest(name: &str, candidates: Vec<String>) -> Option<String> {
        priorly::suggest(name, candidates)
    }
}
