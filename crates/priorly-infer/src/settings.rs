//! What a run is asked to do, and how it is watched.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize, Ordering::Relaxed};

use priorly_model::{Error, Result};

use crate::steps::StepKind;

/// How to sample. The defaults suit most models.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Fixes the draws on one machine, whatever the number of threads. Without it, one is chosen.
    pub seed: Option<u64>,
    /// The number of chains.
    pub chains: usize,
    /// The draws of each chain. Without it, chains take 500, and double them until they can be trusted.
    pub draws: Option<usize>,
    /// The warm-up iterations of each chain. Without it, warm-up lasts until the chains have settled.
    pub warmup: Option<usize>,
    /// The number of threads. Without it, one for each core.
    pub threads: Option<usize>,
    /// The steps of some blocks of unknowns, by their names. The rest get the step that suits them.
    pub steps: Vec<(Vec<String>, StepKind)>,
    /// Shows the run's progress to another thread, which can also stop it.
    pub monitor: Option<Arc<Monitor>>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            seed: None,
            chains: 8,
            draws: None,
            warmup: None,
            threads: None,
            steps: Vec::new(),
            monitor: None,
        }
    }
}

impl Settings {
    const MOST_CHAINS: usize = 10_000;
    /// The most numbers that a run may be asked to keep: 16 GB of them.
    pub(crate) const MOST_NUMBERS: usize = 2_000_000_000;

    /// The defaults, with this seed.
    pub fn seeded(seed: u64) -> Settings {
        Settings { seed: Some(seed), ..Settings::default() }
    }

    /// These settings, with the unknowns of these `names` moved together by a step of this `kind`.
    pub fn step<'a>(mut self, names: impl IntoIterator<Item = &'a str>, kind: StepKind) -> Settings {
        self.steps.push((names.into_iter().map(str::to_owned).collect(), kind));
        self
    }

    pub(crate) fn validate(&self) -> Result<()> {
        if !(1..=Settings::MOST_CHAINS).contains(&self.chains) {
            return Err(Error::new(format!(
                "there must be from 1 to {} chains, not {}",
                Settings::MOST_CHAINS,
                self.chains
            )));
        }
        if self.draws == Some(0) || self.threads == Some(0) {
            return Err(Error::new(format!(
                "the number of {} can't be 0",
                if self.draws == Some(0) { "draws" } else { "threads" }
            )));
        }
        Ok(())
    }
}

/// What the chains are doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Finding the posterior and tuning the sampler.
    WarmingUp,
    /// Taking draws.
    Sampling,
}

/// Lets another thread follow a run and stop it.
#[derive(Debug, Default)]
pub struct Monitor {
    /// Set this, from a signal handler if need be, to stop the run and keep the draws so far.
    pub stop: Arc<AtomicBool>,
    phase: AtomicU8,
    done: AtomicUsize,
    planned: AtomicUsize,
}

impl Monitor {
    /// The phase, and how many of its planned iterations are done, over all chains. The plan can grow.
    pub fn progress(&self) -> (Phase, usize, usize) {
        let phase = if self.phase.load(Relaxed) == Phase::WarmingUp as u8 {
            Phase::WarmingUp
        } else {
            Phase::Sampling
        };
        (phase, self.done.load(Relaxed), self.planned.load(Relaxed))
    }

    pub(crate) fn plan(&self, phase: Phase, done: usize, planned: usize) {
        self.phase.store(phase as u8, Relaxed);
        self.done.store(done, Relaxed);
        self.planned.store(planned, Relaxed);
    }

    pub(crate) fn advance(&self, iterations: usize) {
        self.done.fetch_add(iterations, Relaxed);
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.stop.load(Relaxed)
    }
}
