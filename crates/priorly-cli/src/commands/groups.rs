//! `sample --by`.

use priorly::files::{DrawsFile, write_groups};
use priorly::plot::{GroupsView, View};
use priorly::{Error, GroupFits};
use serde_json::{Map, Value, json};

use super::{conclude, sample, summary};
use crate::arguments::{Sample, Shared};
use crate::inputs::locate;
use crate::{Outcome, progress, tell};

pub(super) fn sample_groups(arguments: &Sample, column: &str, shared: &Shared) -> Result<Outcome, Error> {
    let (seed, output, monitor) = (shared.seed()?, arguments.output.as_deref(), Default::default());
    if let Some(path) =
        output.filter(|own| own.extension().is_some_and(|own| own.eq_ignore_ascii_case("parquet")))
    {
        return Err(Error::input(format!(
            "the table of groups is written as CSV, so it can't be {}",
            path.display()
        )));
    }
    output.map(DrawsFile::create).transpose()?;
    let (program, sources) = locate(&arguments.input, Vec::new())?;
    let (groups, settings) =
        (sources.read_by(&program, column)?, sample::settings(arguments, shared, seed, &monitor));
    let fits = progress::watch(&monitor, || {
        priorly::sample_groups(&groups, &settings, |data, seed| {
            arguments.estimates.added_to(program.bind(data.as_ref().map_err(Clone::clone)?, seed)?)
        })
    })??;
    if let Some(first) = fits.failures().first().filter(|_| fits.groups.iter().all(|own| own.1.is_err())) {
        return Err(Error::input(format!("no group could be fitted. {first}")));
    }

    let (view, saved) = (GroupsView(&fits), output.map(|path| write_groups(path, &fits)).transpose());
    let result = match (shared.json, arguments.no_summary) {
        (true, is_brief) => as_json(&fits, !is_brief).to_string(),
        (false, true) => view.verdict(),
        (false, false) => view.text().to_string(),
    };
    let outcome = conclude(&result, &fits.warnings(), &fits.failures());
    if let Some(aside) = saved?.flatten() {
        tell("note", &format!("the earlier file was kept; these results are in {}", aside.display()));
    }
    if fits.is_interrupted {
        tell("error", &format!("interrupted after {} of {} groups", fits.groups.len(), groups.len()));
        return outcome.map(|_| Outcome::Interrupted);
    }
    arguments.pictures.write(outcome, &view, &arguments.input.story(&program, &[], seed), shared)
}

fn as_json(fits: &GroupFits, with_variables: bool) -> Value {
    let groups = fits.groups.iter().map(|(label, result)| {
        let failed = |error: &String| json!({ "trusted": false, "error": error, "warnings": [error] });
        (label.clone(), result.as_ref().map_or_else(failed, |own| summary::as_json(own, &[], with_variables)))
    });
    let (failures, warnings) = (fits.failures(), fits.warnings());
    json!({ "trusted": failures.is_empty(), "seed": fits.seed, "warnings": ([failures, warnings].concat()), "groups": groups.collect::<Map<_, _>>() })
}
