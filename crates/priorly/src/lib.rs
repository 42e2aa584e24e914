//! Bayesian inference in Rust.
//!
//! Build a [`Model`] in code, or read one in the Stan language with [`StanProgram`], and [sample](Infer::sample) it.
//!
//! ```
//! use priorly::distributions::{exponential, gamma, poisson};
//! use priorly::{Infer, Model, Settings};
//!
//! let mut model = Model::new();
//! let rate = model.param("rate", gamma(1.3, 1.0))?;
//! model.observe("games_between_goals", exponential(&rate), [11.0 / 90.0, 12.0 / 90.0])?;
//! let more_goals = model.forecast("more_goals", poisson(&rate * 67.0 / 90.0))?;
//! model.derived("five_or_more", more_goals.ge(5))?;
//!
//! let fit = model.sample(&Settings::seeded(1))?;
//! assert!(fit.summary.is_trusted());
//! assert!((fit.summary["rate"].mean - 2.63).abs() < 0.15);
//! # Ok::<(), priorly::Error>(())
//! ```

mod error;
pub mod files;

pub use error::Error;
pub use priorly_graph::{DataMatrix, Failure};
pub use priorly_infer::diagnostics::{Summary, Undefined, VariableSummary};
pub use priorly_infer::{Batch, Draws, Fit, Infer, Monitor, Phase, SampleError, Settings, Sink};
pub use priorly_model::{
    Column, Density, Distribution, Domain, Error as ModelError, Expr, Family, Model, Multivariate, Reading,
    Rng, Role, Slot, Tail, Tensor, Univariate, distributions,
};
pub use priorly_stan::{Data, StanProgram, suggest};

/// The manual's examples run as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct RustPage;
