//! The sampler, the grid, the optimiser and diagnostics.
//!
//! [`Infer::sample`] runs chains until the draws can be trusted, or says why they can't.

mod calibrate;
mod chain;
mod check;
mod compare;
mod coroutines;
pub mod diagnostics;
mod draws;
mod error;
mod grid;
mod improper;
mod journal;
mod many;
mod nuts;
mod optimize;
mod predict;
mod run;
mod settings;
mod slices;
mod start;
mod steps;
mod streams;
mod team;
mod warmup;

pub use calibrate::{Calibration, Ranks, calibrate};
pub use compare::{Comparison, Score, compare};
pub use draws::{Batch, Draws, SAMPLER_COLUMNS, Sink};
pub use error::InferError;
pub use grid::{GridFit, GridRange, GridSettings, GridVariable};
pub use journal::{Journal, Progress};
pub use many::{GroupFits, group_seed, sample_groups};
pub use optimize::{ModeVariable, OptimizeSettings, Optimum};
pub use predict::{PredictSettings, Prediction, Unknowns, predict};
use priorly_model::{Findings, Model, OpenModel};
pub use run::Fit;
pub use settings::{Monitor, Phase, Settings};
pub use steps::{State, Step, StepKind};
pub use team::{keep_threads, on_threads};

/// The ways to find a [`Model`]'s posterior.
pub trait Infer {
    /// Samples it by MCMC. Check [`diagnostics::Summary::is_trusted`] before using the draws.
    fn sample(&self, settings: &Settings) -> Result<Fit, InferError>;

    /// [`Infer::sample`], which also gives the draws to a `sink` as they are made.
    fn sample_into(&self, settings: &Settings, sink: &mut dyn Sink) -> Result<Fit, InferError>;

    /// [`Infer::sample`], which keeps its draws and its progress in a `journal`, and carries on from any that is there.
    fn sample_with(&self, settings: &Settings, journal: &mut dyn Journal) -> Result<Fit, InferError>;

    /// Adds it up over a grid, if it has at most four unknowns. Check [`GridFit::is_trusted`] before using the results.
    fn grid(&self, settings: &GridSettings) -> Result<GridFit, InferError>;

    /// Finds its mode. Check [`Optimum::has_converged`] before using it.
    fn optimize(&self, settings: &OptimizeSettings) -> Result<Optimum, InferError>;

    /// Gives its generated quantities for each draw of the unknowns or, if it has none, simulates its
    /// observed variables. The draws may be from a fit to other data.
    fn predict(&self, unknowns: Unknowns<'_>, settings: &PredictSettings) -> Result<Prediction, InferError>;

    /// Looks for mistakes in its densities, at points that the `seed` fixes.
    fn check(&self, seed: u64, threads: Option<usize>) -> Result<Findings, InferError>;

    /// Fits it to so many data sets that are simulated from its prior, and tests that the true values are recovered.
    fn calibrate(&self, fits: usize, settings: &Settings) -> Result<Calibration, InferError>;
}

impl Infer for Model {
    fn sample(&self, settings: &Settings) -> Result<Fit, InferError> {
        run::sample(self, settings, None, None)
    }

    fn sample_into(&self, settings: &Settings, sink: &mut dyn Sink) -> Result<Fit, InferError> {
        run::sample(self, settings, Some(sink), None)
    }

    fn sample_with(&self, settings: &Settings, journal: &mut dyn Journal) -> Result<Fit, InferError> {
        run::sample(self, settings, None, Some(journal))
    }

    fn grid(&self, settings: &GridSettings) -> Result<GridFit, InferError> {
        grid::grid(self, settings)
    }

    fn optimize(&self, settings: &OptimizeSettings) -> Result<Optimum, InferError> {
        optimize::optimize(self, settings)
    }

    fn predict(&self, unknowns: Unknowns<'_>, settings: &PredictSettings) -> Result<Prediction, InferError> {
        predict(&OpenModel::new(self.clone(), Vec::new()), unknowns, settings)
    }

    fn check(&self, seed: u64, threads: Option<usize>) -> Result<Findings, InferError> {
        check::check(self, seed, threads)
    }

    fn calibrate(&self, fits: usize, settings: &Settings) -> Result<Calibration, InferError> {
        calibrate(&OpenModel::new(self.clone(), Vec::new()), fits, settings)
    }
}
