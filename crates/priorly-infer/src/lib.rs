//! Samplers and diagnostics.
//!
//! [`sample`] runs chains of NUTS until the draws can be trusted, or says why they can't.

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
pub use run::{Fit, sample, sample_into};
pub use settings::{Monitor, Phase, Settings};
pub use team::on_threads;
