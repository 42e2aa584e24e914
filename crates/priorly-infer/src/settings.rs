//! What a run is asked to do, and how it is watched.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize, Ordering::Relaxed};

use priorly_model::{Error, Result, Tensor};

use crate::diagnostics::{USUAL_INTERVAL, check_interval};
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
    /// How many iterations make one draw.
    pub thinning: usize,
    /// The mean acceptance rate at which NUTS's step size aims.
    pub target_acceptance: f64,
    /// The most times that a trajectory of NUTS may double.
    pub most_depth: u32,
    /// Where some or all of the unknowns start, on their own scale: one set for all chains, or one for each.
    pub starts: Vec<Vec<(String, Tensor)>>,
    /// The steps of some blocks of unknowns, by their names. The rest get the step that suits them.
    pub steps: Vec<(Vec<String>, StepKind)>,
    /// The probability of the central interval that the summary gives.
    pub interval: f64,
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
            thinning: 1,
            target_acceptance: 0.8,
            most_depth: 10,
            starts: Vec::new(),
            steps: Vec::new(),
            interval: USUAL_INTERVAL,
            monitor: None,
        }
    }
}

impl Settings {
    const MOST_CHAINS: usize = 10_000;
    /// A transition keeps three states for each doubling, in at most 64 slots.
    const DEEPEST: u32 = 18;
    /// The most numbers that a run may be asked to keep in memory: 16 GB of them.
    pub(crate) const MOST_NUMBERS: usize = 2_000_000_000;
    /// The same in a file, and the most draws of all chains, since each variable's are ranked in memory.
    pub(crate) const MOST_ON_DISK: usize = 100 * Settings::MOST_NUMBERS;
    pub(crate) const MOST_DRAWS: usize = 100_000_000;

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
        let Settings { chains, most_depth, target_acceptance, ref starts, .. } = *self;
        let counts = [
            ("number of draws", self.draws),
            ("number of threads", self.threads),
            ("thinning", Some(self.thinning)),
        ];
        let message = if !(1..=Settings::MOST_CHAINS).contains(&chains) {
            format!("there must be from 1 to {} chains, not {chains}", Settings::MOST_CHAINS)
        } else if let Some((name, _)) = counts.into_iter().find(|count| count.1 == Some(0)) {
            format!("the {name} can't be 0")
        } else if !(1..=Settings::DEEPEST).contains(&most_depth) {
            format!("the depth limit must be from 1 to {}, not {most_depth}", Settings::DEEPEST)
        } else if !(target_acceptance > 0.0 && target_acceptance < 1.0) {
            format!("the target acceptance rate must be between 0 and 1, not {target_acceptance}")
        } else if starts.len() > 1 && starts.len() != chains {
            format!("there are {} sets of initial values, but {chains} chains", starts.len())
        } else {
            return check_interval(self.interval);
        };
        Err(Error::new(message))
    }

    /// The acceptance rate to aim at after so many restarts, each of which allows fewer rejections.
    pub(crate) fn target(&self, restarts: usize) -> f64 {
        1.0 - (1.0 - self.target_acceptance) / [1.0, 4.0, 20.0][restarts]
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

    /// One for a part of the work, which stops when this does.
    pub(crate) fn for_part(&self) -> Monitor {
        Monitor { stop: self.stop.clone(), ..Monitor::default() }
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
