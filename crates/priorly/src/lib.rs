//! Bayesian inference in Rust.
//!
//! Build a [`Model`] in code, or read one in the Stan language with [`StanProgram`], and [sample](Infer::sample) it
//! or put it on a [grid](Infer::grid). For updates by hand, there are [`Pmf`] and [`Suite`].
//! [`plot`] draws any result.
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

mod derive;
mod error;
pub mod files;
pub mod plot;
pub mod rate;
pub mod tail;

pub use derive::derive_from_draws;
pub use error::Error;
pub use priorly_graph::{DataMatrix, Failure};
pub use priorly_infer::diagnostics::{Summary, Undefined, VariableSummary};
#[doc(hidden)]
pub use priorly_infer::keep_threads;
pub use priorly_infer::{
    Batch, Calibration, Comparison, Draws, Fit, GridFit, GridRange, GridSettings, GridVariable, GroupFits,
    Infer, InferError, Journal, ModeVariable, Monitor, OptimizeSettings, Optimum, Phase, PredictSettings,
    Prediction, Progress, Ranks, Score, Settings, Sink, State, Step, StepKind, Unknowns, calibrate, compare,
    group_seed, predict, sample_groups,
};
pub use priorly_model::{
    Cause, Cdf, Closure, Column, Density, Distribution, Domain, Error as ModelError, Evidence, Expr, Family,
    Findings, Joint, Labels, Likelihood, LogLikelihood, Model, Multivariate, OpenModel, Operand, Pmf,
    Reading, Rng, Role, Slot, Suite, Tail, Tensor, Univariate, Value, distributions, linspace,
};
pub use priorly_stan::{Data, StanProgram, derive, suggest};

/// The manual's examples run as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct RustPage;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/distributions.md")]
struct DistributionsPage;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/steps.md")]
struct StepsPage;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/think-bayes.md")]
struct ThinkBayesPage;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/tail.md")]
struct TailPage;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/plots.md")]
struct PlotsPage;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/decisions.md")]
struct DecisionsPage;

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;
