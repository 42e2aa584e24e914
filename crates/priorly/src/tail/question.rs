//! What is asked, and whether it makes sense for the data.

use std::collections::BTreeSet;

use priorly_infer::{Settings, on_threads};
use priorly_model::readable;

use super::answer::Answer;
use super::family::{Family, Span};
use super::inquiry::Inquiry;
use super::replicates::{Progress, Replicates};
use super::sizes::Sizes;
use crate::error::Error;

const MOST_REPLICATES: f64 = 1e7;

/// What to find out about the tail of some [`Sizes`]. By default, everything is chosen from the data.
#[derive(Clone, Debug)]
pub struct Question {
    /// Where the tail starts. For bins, it must be an edge.
    pub xmin: Option<f64>,
    /// The largest size that could have been recorded, or for bins where the last one ends. Larger ones are left out.
    pub xmax: Option<f64>,
    /// The families to fit. If there are none, all that suit the data.
    pub families: Vec<Family>,
    /// How many replicates each simulation has. With 0, nothing is simulated.
    pub bootstrap: usize,
    /// A size whose chances of being reached are wanted.
    pub exceed: Option<f64>,
    /// Fixes the replicates, whatever the number of threads. Without it, one is chosen.
    pub seed: Option<u64>,
    /// The number of threads. Without it, one for each core.
    pub threads: Option<usize>,
}

impl Default for Question {
    fn default() -> Question {
        Question {
            xmin: None,
            xmax: None,
            families: Vec::new(),
            bootstrap: 1000,
            exceed: None,
            seed: None,
            threads: None,
        }
    }
}

fn require(
    name: &str,
    value: Option<f64>,
    holds: impl Fn(f64) -> bool,
    requirement: &str,
) -> Result<(), Error> {
    let fault = value.filter(|&value| !(value.is_finite() && holds(value)));
    fault.map_or(Ok(()), |value| {
        Err(Error::input(format!("{name} is {}, but must be {requirement}", readable(value))))
    })
}

impl Question {
    /// Finds the tail, fits and tests each family, and gives a verdict.
    pub fn answer(&self, sizes: &Sizes) -> Result<Answer, Error> {
        self.answer_watched(sizes, &|_, _, _| ())
    }

    /// [`Question::answer`], which reports its `progress`.
    pub fn answer_watched(&self, sizes: &Sizes, progress: Progress<'_>) -> Result<Answer, Error> {
        let seed = self.seed.map_or_else(Settings::random_seed, Ok)?;
        let inquiry = Inquiry::new(self, sizes, Replicates { count: self.bootstrap, seed, progress })?;
        on_threads(self.threads, || inquiry.answer())?
    }

    /// The values that may be in the tail, once the options are known to make sense for them.
    pub(super) fn span(&self, sizes: &Sizes) -> Result<Span, Error> {
        let (&Sizes { is_discrete, is_binned, .. }, values) = (sizes, &sizes.tally.values);
        for (name, value) in [("xmin", self.xmin), ("xmax", self.xmax), ("the size to exceed", self.exceed)] {
            require(name, value, |value| value > 0.0, "a finite number above 0")?;
        }
        let (replicates, most) = (Some(self.bootstrap as f64), format!("at most {MOST_REPLICATES}"));
        require("the number of replicates", replicates, |count| count <= MOST_REPLICATES, &most)?;
        let (mut low, mut high) = (self.xmin.unwrap_or(values[0]), self.xmax.unwrap_or(f64::INFINITY));
        if is_binned {
            let is_edge = |size: f64| values.get(sizes.tally.row_of(size)) == Some(&size);
            let nearest = |size: f64| {
                let row = sizes.tally.row_of(size);
                let near: Vec<String> = values[row.saturating_sub(1)..values.len().min(row + 1)]
                    .iter()
                    .copied()
                    .map(readable)
                    .collect();
                format!("the edge of a bin, such as {}", near.join(" or "))
            };
            // The highest whole number of a bin stands for the edge above it.
            high += f64::from(is_discrete && !is_edge(high) && is_edge(high + 1.0));
            require("xmin", self.xmin, is_edge, &nearest(low))?;
            require("xmax", self.xmax, |_| is_edge(high) || high > values[values.len() - 1], &nearest(high))?;
            high = if is_discrete { high.ceil() } else { high };
        } else if is_discrete {
            (low, high) = (low.ceil(), high.floor());
        }
        require("xmax", self.xmax, |_| high > low, &format!("above {}", readable(low)))?;
        require("the size to exceed", self.exceed, |size| size <= high, "at most xmax")?;
        Ok(Span { low, high, is_discrete, is_binned })
    }

    pub(super) fn families(&self, sizes: &Sizes) -> Result<BTreeSet<Family>, Error> {
        let suits = |family: &Family| sizes.is_discrete || *family != Family::YuleSimon;
        match self.families.iter().find(|family| !suits(family)) {
            Some(family) => {
                Err(Error::input(format!("{family} is for whole numbers, but these sizes are continuous")))
            }
            None if self.families.is_empty() => Ok(Family::ALL.into_iter().filter(suits).collect()),
            None => Ok(self.families.iter().copied().collect()),
        }
    }
}
