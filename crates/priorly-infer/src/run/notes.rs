//! Tells of a run's rejections and restarts.

use std::collections::BTreeMap;

use priorly_model::{Outputs, Rejection};

use super::Run;
use crate::diagnostics::Summary;

impl Run<'_, '_> {
    pub(super) fn rejection_warnings(&self) -> Vec<String> {
        let chains = self.team.chains();
        let rejected = (0..self.team.plan.whole.rejections().len())
            .map(|check| chains.iter().map(|chain| chain.rejections[check]).sum());
        let mut warnings = by_line(self.team.plan.whole.rejections(), rejected, |count| {
            format!("{count} points were rejected")
        });
        warnings.extend(generated_warnings(self.outputs, self.course.generated_failures.iter().copied()));
        warnings
    }
}

/// One warning for each line whose checks failed in generated quantities, given how often each did.
pub(crate) fn generated_warnings(outputs: &Outputs, counts: impl Iterator<Item = u64>) -> Vec<String> {
    by_line(outputs.rejections(), counts, |count| {
        format!("the generated quantities of {count} draws are NaN")
    })
}

pub(super) fn restart_note(Summary { divergences, stalled_draws, chains, draws, .. }: &Summary) -> String {
    let stalled = if *stalled_draws > 0 { format!(" and {stalled_draws} stalled") } else { String::new() };
    format!(
        "{divergences} of {} draws diverged{stalled}, so all were discarded and the run restarted with a smaller step",
        chains * draws
    )
}

/// One warning for each line whose checks have failed.
pub(crate) fn by_line(
    checks: &[Rejection],
    counts: impl Iterator<Item = u64>,
    effect: impl Fn(u64) -> String,
) -> Vec<String> {
    let mut lines: BTreeMap<(&str, usize), (&Rejection, u64)> = BTreeMap::new();
    for (check, count) in checks.iter().zip(counts).filter(|pair| pair.1 > 0) {
        lines.entry((&check.origin.source.name, check.origin.line)).or_insert((check, 0)).1 += count;
    }
    lines
        .into_values()
        .map(|(check, count)| format!("{}: {} ({})", check.origin, effect(count), check.requirement))
        .collect()
}
