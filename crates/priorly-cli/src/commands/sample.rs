//! `sample` and `summary`.

use std::sync::Arc;

use priorly::files::{DrawsFile, read_draws};
use priorly::{Error, Infer, Monitor, Settings, Summary};

use super::conclude;
use super::summary::{as_json, as_text};
use crate::arguments::{self, Shared};
use crate::inputs::load_model;
use crate::{Outcome, progress, tell};

pub(crate) fn sample(arguments: &arguments::Sample, shared: &Shared) -> Result<Outcome, Error> {
    let seed = shared.seed()?;
    let model = load_model(&arguments.input, seed)?;
    if let Some(output) = arguments.output.as_ref().and_then(|output| output.canonicalize().ok()) {
        let mut inputs = arguments.input.data.iter().chain([&arguments.input.model]);
        if let Some(input) = inputs.find(|input| input.canonicalize().is_ok_and(|input| input == output)) {
            return Err(Error::input(format!(
                "the draws would replace {}, which is an input",
                input.display()
            )));
        }
    }
    let mut file = arguments.output.as_deref().map(DrawsFile::create).transpose()?;

    let monitor = Arc::new(Monitor::default());
    let settings = Settings {
        seed: Some(seed),
        chains: arguments.chains,
        draws: arguments.draws,
        warmup: arguments.warmup,
        threads: shared.threads.map(usize::from),
        steps: arguments.step.clone(),
        monitor: Some(monitor.clone()),
    };
    let fit = progress::watch(&monitor, || match &mut file {
        Some(file) => model.sample_into(&settings, file),
        None => model.sample(&settings),
    })??;
    if let Some(aside) = file.map_or(Ok(None), |file| file.finish(!fit.is_interrupted))? {
        tell("note", &format!("the earlier file was kept; these draws are in {}", aside.display()));
    }

    let run = [("seed", seed), ("warmup", fit.warmup as u64)];
    let outcome = report(&fit.summary, &run, shared, !arguments.no_summary)?;
    if fit.is_interrupted {
        tell("error", &format!("interrupted after {} draws of each chain", fit.draws.len()));
        return Ok(Outcome::Interrupted);
    }
    Ok(outcome)
}

pub(crate) fn summary(arguments: &arguments::Summary, shared: &Shared) -> Result<Outcome, Error> {
    let draws = read_draws(&arguments.draws)?;
    let mut summary = Summary::of(&draws, shared.threads.map(usize::from))?;
    if draws.get("divergent__").is_none() {
        summary.warnings.push("there is no `divergent__` column, so divergences were not checked".to_owned());
    }
    report(&summary, &[], shared, true)
}

/// Prints a summary, with facts about the `run` that made it, and its verdict.
fn report(
    summary: &Summary,
    run: &[(&str, u64)],
    shared: &Shared,
    with_variables: bool,
) -> Result<Outcome, Error> {
    let result = if shared.json {
        as_json(summary, run, with_variables).to_string()
    } else {
        as_text(summary, run, with_variables)
    };
    conclude(&result, &summary.warnings, &summary.failures)
}
