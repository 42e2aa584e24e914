//! What each command does.

use std::sync::Arc;

use priorly::files::{DrawsFile, parse_value, read_draws, read_text};
use priorly::{Error, Infer, Monitor, Settings, Summary};
use serde_json::json;

use crate::arguments::{self, Shared};
use crate::inputs::load_model;
use crate::{Outcome, json, print, progress, table, tell};

pub(crate) fn sample(arguments: &arguments::Sample, shared: &Shared) -> Result<Outcome, Error> {
    let seed = shared.seed.map_or_else(Settings::random_seed, Ok)?;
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
    let text = if shared.json {
        json::summary(summary, run, with_variables).to_string()
    } else {
        table::summary(summary, run, with_variables)
    };
    let printed = print(&text);
    summary.warnings.iter().for_each(|warning| tell("warning", warning));
    summary.failures.iter().for_each(|failure| tell("not trusted", failure));
    printed.map(|()| if summary.is_trusted() { Outcome::Success } else { Outcome::Untrusted })
}

pub(crate) fn log_prob(arguments: &arguments::LogProb, shared: &Shared) -> Result<Outcome, Error> {
    let seed = shared.seed.map_or_else(Settings::random_seed, Ok)?;
    let (model, name) = (load_model(&arguments.input, seed)?, arguments.at.display().to_string());
    model.warnings().iter().for_each(|warning| tell("warning", warning));
    let given = parse_value(&name, &read_text(&arguments.at)?)?;
    let point: Vec<f64> = given.cells().filter_map(|cell| cell.number()).collect();
    if given.shape().len() > 1 || point.len() != model.dimension() {
        let (size, needed) = (given.describe_shape(), model.dimension());
        return Err(Error::input(format!(
            "{name} has size {size}, but the model has {needed} unconstrained numbers"
        )));
    }
    if let Some(position) = point.iter().position(|value| !value.is_finite()) {
        return Err(Error::input(format!(
            "{name}: number {} is {}, but must be finite",
            position + 1,
            point[position]
        )));
    }

    let (log_density, gradient) = model.density().at(&point)?;
    print(&match shared.json {
        true => json!({ "log_density": log_density, "gradient": gradient, "seed": seed }).to_string(),
        false => table::gradient(&model, log_density, &gradient),
    })?;
    if log_density.is_finite() && gradient.iter().all(|slope| slope.is_finite()) {
        return Ok(Outcome::Success);
    }
    let fault = model
        .find_fault(&point)
        .map_or("the log density or its gradient is not finite".to_owned(), |fault| fault.to_string());
    tell("not trusted", &fault);
    Ok(Outcome::Untrusted)
}
