//! What each command does, and how it shows its results.

mod check;
mod compare;
mod github_counts;
mod grid;
mod groups;
mod interrupt;
mod log_prob;
mod optimize;
mod predict;
mod rate;
mod sample;
mod summary;
mod tail;

pub(crate) use check::check;
pub(crate) use compare::compare;
pub(crate) use github_counts::{GithubCountsArguments, github_counts};
pub(crate) use grid::grid;
pub(crate) use log_prob::log_prob;
pub(crate) use optimize::optimize;
pub(crate) use predict::predict;
use priorly::{Error, Model, ModelError, Settings};
pub(crate) use rate::rate;
pub(crate) use sample::{sample, summary};
pub(crate) use tail::{TailArguments, tail};

use crate::arguments::{Estimates, Shared};
use crate::{Outcome, print, tell};

/// The commands' results, for other programs that give the same ones.
pub mod results {
    pub use super::check::{as_json as findings_json, as_text as findings_text};
    pub use super::compare::as_json as comparison_json;
    pub use super::grid::as_json as grid_json;
    pub use super::optimize::as_json as optimum_json;
    pub use super::rate::as_json as rate_json;
    pub use super::summary::as_json as summary_json;
    pub use super::tail::json::as_json as tail_json;
}

impl Shared {
    fn seed(&self) -> Result<u64, Error> {
        Ok(self.seed.map_or_else(Settings::random_seed, Ok)?)
    }
}

impl Estimates {
    fn added_to(&self, mut model: Model) -> Result<Model, ModelError> {
        self.derive
            .iter()
            .try_for_each(|(name, expression)| priorly::derive(&mut model, name, expression))
            .map(|()| model)
    }
}

/// Prints a result, then its warnings and the reasons not to trust it.
fn conclude(result: &str, warnings: &[String], failures: &[String]) -> Result<Outcome, Error> {
    let printed = print(result);
    warnings.iter().for_each(|warning| tell("warning", warning));
    failures.iter().for_each(|failure| tell("not trusted", failure));
    printed.map(|()| if failures.is_empty() { Outcome::Success } else { Outcome::Untrusted })
}
