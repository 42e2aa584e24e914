//! `github-counts`.

mod journal;
mod search;

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use journal::Journal;
use priorly::Error;
use priorly::plot::Table;
use search::{Count, Search};
use serde_json::json;

use super::conclude;
use super::interrupt::exiting_on_interrupt;
use crate::arguments::Shared;
use crate::{Outcome, tell};

/// No repository comes near this, so a server that finds one is not reading the question.
const HIGHEST_THRESHOLD: u64 = 1 << 30;

#[derive(Args)]
#[command(
    after_help = "A token in GITHUB_TOKEN or GH_TOKEN raises the rate limit. An interrupted pull resumes when it is run again."
)]
pub(crate) struct GithubCountsArguments {
    /// What to count repositories by
    measure: Measure,
    /// Write the table here, as CSV
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    /// The root of the API
    #[arg(long, value_name = "URL", default_value = "https://api.github.com")]
    api_url: String,
}

#[derive(Clone, Copy, ValueEnum)]
enum Measure {
    Stars,
    Forks,
}

/// How many repositories reach each threshold.
type Counts = BTreeMap<u64, Count>;

/// Reads the thresholds 0, 1, 2, 4, … until none reaches one.
fn pull(search: &mut Search, journal: &mut Journal) -> Result<Counts, Error> {
    let mut counts = journal.counts();
    let mut read = |threshold: u64, counts: &mut Counts| {
        let count = search.count(threshold)?;
        counts.insert(threshold, count);
        journal.record(threshold, count)
    };
    let mut threshold = 0;
    loop {
        if !counts.contains_key(&threshold) {
            read(threshold, &mut counts)?;
        }
        // Repositories gain stars between requests, so a count may pass the older one below it.
        let lower: Vec<u64> = counts.range(..threshold).rev().map(|own| *own.0).collect();
        for (&below, &above) in lower.iter().zip([threshold].iter().chain(&lower)) {
            if counts[&below].repositories >= counts[&above].repositories {
                break;
            }
            read(below, &mut counts)?;
        }
        // A search that timed out may have found nothing yet, but two in a row are taken at their word.
        let own = counts[&threshold];
        if own.repositories == 0
            && (own.is_complete || lower.first().is_some_and(|below| counts[below].repositories == 0))
        {
            counts.retain(|&other, _| other <= threshold);
            return Ok(counts);
        }
        threshold = (2 * threshold).max(1);
        if threshold > HIGHEST_THRESHOLD {
            return Err(Error::Failed(
                format!("the server still finds repositories at {HIGHEST_THRESHOLD}").into(),
            ));
        }
    }
}

/// Raises each count to the next one's if it is still lower, as "at least" counts can't be, and says where.
fn put_in_order(counts: &mut Counts) -> Vec<String> {
    let (mut least, mut warnings) = (0, Vec::new());
    for (threshold, Count { repositories, .. }) in counts.iter_mut().rev() {
        if *repositories < least {
            warnings.push(format!(
                "the counts moved while they were read, so that at {threshold} was raised from {repositories} to the {least} of the next threshold"
            ));
        }
        least = least.max(*repositories);
        *repositories = least;
    }
    warnings
}

pub(crate) fn github_counts(arguments: &GithubCountsArguments, shared: &Shared) -> Result<Outcome, Error> {
    let measure = ["stars", "forks"][arguments.measure as usize];
    let mut search = Search::new(&arguments.api_url, measure)?;
    let mut journal = Journal::open(&arguments.output, format!("{measure} at {}", search.url))?;
    let pulled = exiting_on_interrupt(|| pull(&mut search, &mut journal));
    let mut counts = pulled.inspect_err(|_| {
        if !journal.counts().is_empty() {
            tell("note", "the counts so far are kept; run the same command again to resume");
        }
    })?;
    let warnings = put_in_order(&mut counts);
    let unfinished: Vec<String> =
        counts.iter().filter(|own| !own.1.is_complete).map(|own| own.0.to_string()).collect();
    let failures = Vec::from_iter((!unfinished.is_empty()).then(|| {
        format!(
            "the search kept giving incomplete results at {}, so those counts may be too low; run the same command again to retry them",
            unfinished.join(", ")
        )
    }));

    let rows = || {
        counts.iter().map(|(threshold, count)| vec![threshold.to_string(), count.repositories.to_string()])
    };
    let lines: String = rows().map(|row| row.join(",") + "\n").collect();
    journal.finish(&format!("threshold,at_least\n{lines}"), failures.is_empty())?;
    let result = if shared.json {
        let row = |(threshold, count): (&u64, &Count)| json!({ "threshold": threshold, "at_least": count.repositories, "complete": count.is_complete });
        let (counts, warnings) =
            (counts.iter().map(row).collect::<Vec<_>>(), [&failures[..], &warnings].concat());
        json!({ "measure": measure, "output": arguments.output.to_string_lossy(), "counts": counts, "warnings": warnings }).to_string()
    } else {
        Table::new(&[&format!("at least so many {measure}"), "repositories"], rows()).to_string()
    };
    conclude(&result, &warnings, &failures)
}
