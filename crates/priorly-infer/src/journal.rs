//! What a run saves as it goes, so that it can be carried on with the very same draws.

use std::collections::BTreeMap;
use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use priorly_graph::Failure;
use serde::{Deserialize, Serialize};

use crate::chain::Chain;
use crate::draws::{Draws, Extent};
use crate::nuts::Metric;
use crate::steps::{Mover, Walker};
use crate::team::Team;
use crate::warmup::{StepTuner, Warmup};

/// Keeps a run's draws out of memory, and its progress safe.
pub trait Journal: Send {
    /// A file for the draws to be written to and read from. It is asked for once, when it is first needed.
    fn draws_file(&mut self) -> Result<File, Failure>;

    /// About how often the progress is to be saved, if at all.
    fn interval(&self) -> Option<Duration> {
        None
    }

    /// Takes the progress. All its draws are in the file, unless the run [has ended](Progress::has_ended).
    fn save(&mut self, _progress: Progress) -> Result<(), Failure> {
        Ok(())
    }

    /// The progress to carry on from, if any. If that run had ended, its draws come with it.
    fn resume(&mut self) -> Option<(Progress, Option<Draws>)> {
        None
    }
}

/// A run between two iterations. Checkpoints hold this, so a change to it or to its parts needs a new version of them.
#[derive(Serialize, Deserialize)]
pub struct Progress {
    pub(crate) course: Course,
    pub(crate) draws: usize,
    /// Where the draws are in their file, unless the run has ended.
    pub(crate) extent: Option<Extent>,
    members: Vec<SavedMember>,
    metrics: Vec<Arc<Metric>>,
}

/// What a run has decided and counted.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Course {
    /// The warm-up that is under way, and the iterations of those that are over.
    pub warmup: Option<Warmup>,
    pub warmup_iterations: usize,
    /// The unknowns that ran away in the warm-up.
    pub improper: Vec<String>,
    /// How many draws each chain is to have, and how many it will when the divergences are next looked at.
    pub goal: usize,
    pub batch_end: usize,
    /// Why it was restarted, each time.
    pub restarts: Vec<String>,
    pub divergences: usize,
    /// How many draws have failed each check in the generated quantities.
    pub generated_failures: Vec<u64>,
    pub printed: BTreeMap<String, Vec<([usize; 2], String)>>,
}

#[derive(Serialize, Deserialize)]
struct SavedMember {
    chain: Chain,
    metric: usize,
    tuner: Option<StepTuner>,
    walkers: Vec<Option<Walker>>,
}

impl Progress {
    pub(crate) fn new(course: &Course, team: &Team<'_>, draws: usize, extent: Option<Extent>) -> Progress {
        let (mut members, mut metrics) = (Vec::new(), Vec::new());
        for member in team.members() {
            let metric = metrics
                .iter()
                .position(|own| Arc::ptr_eq(own, &member.chain.metric))
                .unwrap_or(metrics.len());
            metrics.extend((metric == metrics.len()).then(|| member.chain.metric.clone()));
            let walker =
                |mover: &Mover| if let Mover::Walker(own) = mover { Some(own.clone()) } else { None };
            let walkers = member.movers.iter().map(walker).collect();
            members.push(SavedMember {
                chain: member.chain.clone(),
                metric,
                tuner: member.tuner.clone(),
                walkers,
            });
        }
        Progress { course: course.clone(), draws, extent, members, metrics }
    }

    /// Whether the run came to its end.
    pub fn has_ended(&self) -> bool {
        self.extent.is_none()
    }

    /// Whether the chains are where these draws leave them.
    pub(crate) fn follows(&self, draws: &Draws) -> bool {
        let levels = draws.get("lp__").unwrap_or_default();
        let last = levels.chunks(draws.len().max(1)).map(|chain| chain.get(self.draws - 1).copied());
        last.eq(self.members.iter().map(|own| Some(own.chain.log_density)))
    }

    /// Puts the chains back as they were.
    pub(crate) fn restore(self, team: &mut Team<'_>) -> Course {
        for (member, saved) in team.members_mut().zip(self.members) {
            member.chain = Chain { metric: self.metrics[saved.metric].clone(), ..saved.chain };
            member.tuner = saved.tuner;
            for (mover, walker) in member.movers.iter_mut().zip(saved.walkers) {
                walker.into_iter().for_each(|walker| *mover = Mover::Walker(walker));
            }
        }
        self.course
    }
}
