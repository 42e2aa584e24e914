//! Many small fits, side by side.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use priorly_model::Model;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::diagnostics::{Summary, some_of};
use crate::error::InferError;
use crate::run::sample;
use crate::settings::{Phase, Settings};
use crate::team::CORES;

/// The results of `work` for each of `count` parts, in order, with none for those that a stop forestalled.
///
/// Its threads are plain ones, since a pool's thread would start more work while it waited for a run's own pool.
pub(crate) fn share_out<T: Send>(
    count: usize,
    settings: &Settings,
    work: impl Fn(usize, Settings) -> T + Sync,
) -> Vec<Option<T>> {
    let threads = settings.threads.unwrap_or(*CORES);
    let (next, monitor) = (AtomicUsize::new(0), settings.monitor.clone().unwrap_or_default());
    monitor.plan(Phase::Sampling, 0, count);
    let take_parts = || {
        let parts = std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
            .take_while(|&part| part < count && !monitor.is_stopped());
        let own = Settings {
            threads: Some((threads / count).max(1)),
            monitor: Some(Arc::new(monitor.for_part())),
            ..settings.clone()
        };
        parts.map(|part| (part, work(part, own.clone()))).inspect(|_| monitor.advance(1)).collect::<Vec<_>>()
    };
    let mut results: Vec<Option<T>> = (0..count).map(|_| None).collect();
    std::thread::scope(|scope| {
        for worker in Vec::from_iter((0..threads.min(count)).map(|_| scope.spawn(take_parts))) {
            let parts = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            parts.into_iter().for_each(|(part, result)| results[part] = Some(result));
        }
    });
    results
}

/// The seed of the group with this label.
pub fn group_seed(seed: u64, label: &str) -> u64 {
    xxh3_64_with_seed(label.as_bytes(), seed)
}

/// One model's fits to many groups.
#[derive(Clone, Debug)]
pub struct GroupFits {
    /// Each group's label, and its summary or why it has none.
    pub groups: Vec<(String, Result<Summary, String>)>,
    /// The probability of the summaries' intervals.
    pub interval: f64,
    /// The seed from which each group's [own](group_seed) is made.
    pub seed: u64,
    /// Whether it was stopped before all were fitted.
    pub is_interrupted: bool,
}

impl GroupFits {
    /// For each group that failed or can't be trusted, its label and the reasons.
    pub fn failures(&self) -> Vec<String> {
        let reasons = |own: &Result<Summary, String>| {
            own.as_ref().map_or_else(String::clone, |own| own.failures.join(". "))
        };
        let all = self.groups.iter().map(|(label, own)| (label, reasons(own)));
        all.filter(|own| !own.1.is_empty()).map(|(label, reasons)| format!("{label}: {reasons}")).collect()
    }

    /// Which groups have warnings, and the first of these.
    pub fn warnings(&self) -> Vec<String> {
        let firsts = self
            .groups
            .iter()
            .filter_map(|(label, own)| Some((label.clone(), own.as_ref().ok()?.warnings.first()?)));
        let (labels, warnings): (Vec<String>, Vec<&String>) = firsts.unzip();
        Vec::from_iter(
            warnings
                .first()
                .map(|first| format!("there are warnings for {}. The first is: {first}", some_of(&labels))),
        )
    }
}

/// Fits each labelled group, on all cores. `build` makes a group's model, given its seed. One that fails stops no other.
pub fn sample_groups<G: Sync>(
    groups: &[(String, G)],
    settings: &Settings,
    build: impl Fn(&G, u64) -> priorly_model::Result<Model> + Sync,
) -> Result<GroupFits, InferError> {
    settings.validate()?;
    let seed = settings.seed.map_or_else(Settings::random_seed, Ok)?;
    let results = share_out(groups.len(), settings, |place, settings| {
        let (label, group) = &groups[place];
        let seed = group_seed(seed, label);
        let fit = build(group, seed)
            .map_err(InferError::from)
            .and_then(|model| sample(&model, &Settings { seed: Some(seed), ..settings }, None, None));
        match fit {
            Err(InferError::Interrupted) => None,
            Err(error) => Some(Err(error.to_string())),
            Ok(fit) => (!fit.is_interrupted).then_some(Ok(fit.summary)),
        }
    });
    let finished: Vec<_> =
        groups.iter().zip(results).filter_map(|(group, result)| Some((group.0.clone(), result??))).collect();
    Ok(GroupFits {
        is_interrupted: finished.len() < groups.len(),
        groups: finished,
        interval: settings.interval,
        seed,
    })
}
