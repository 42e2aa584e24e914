//! Why a run gave no results.

use priorly_graph::Failure;

/// Why a run gave no results. Results that can't be trusted are not an error: see [`Fit`](crate::Fit).
#[derive(Debug, thiserror::Error)]
pub enum InferError {
    /// The model or the settings are at fault, as when no starting point can be found.
    #[error(transparent)]
    Input(#[from] priorly_model::Error),
    /// The run was stopped before its first draw.
    #[error("interrupted before the first draw")]
    Interrupted,
    /// Something outside the sampler failed: a user's function, the sink or the operating system.
    #[error(transparent)]
    Failed(#[from] Failure),
}
