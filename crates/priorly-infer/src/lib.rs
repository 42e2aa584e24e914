//! Samplers and diagnostics.
//!
//! [`Infer::sample`] runs chains of NUTS until the draws can be trusted, or says why they can't.

mod chain;
mod coroutines;
pub mod diagnostics;
mod draws;
mod error;
mod improper;
mod nuts;
mod run;
mod settings;
mod start;
mod streams;
mod team;
mod warmup;

pub use draws::{Batch, Draws, SAMPLER_COLUMNS, Sink};
pub use error::SampleError;
use priorly_model::Model;
pub use run::Fit;
pub use settings::{Monitor, Phase, Settings};

/// The ways to find a [`Model`]'s posterior.
pub trait Infer {
    /// Samples it with NUTS. Check [`diagnostics::Summary::is_trusted`] before using the draws.
    fn sample(&self, settings: &Settings) -> Result<Fit, SampleError>;

    /// [`Infer::sample`], which also gives the draws to a `sink` as they are made.
    fn sample_into(&self, settings: &Settings, sink: &mut dyn Sink) -> Result<Fit, SampleError>;
}

impl Infer for Model {
    fn sample(&self, settings: &Settings) -> Result<Fit, SampleError> {
        run::sample(self, settings, None)
    }

    fn sample_into(&self, settings: &Settings, sink: &mut dyn Sink) -> Result<Fit, SampleError> {
        run::sample(self, settings, Some(sink))
    }
}
