//! `sample` and `summary`.

use std::sync::Arc;

use priorly::files::{SavedRun, read_draws, write_stan_csv};
use priorly::plot::{SampleView, View};
use priorly::{Error, Monitor, Settings, Summary};
use serde_json::Value;

use super::conclude;
use super::summary::as_json;
use crate::arguments::{self, Shared};
use crate::inputs::{check_output, load, read_start};
use crate::pictures::Story;
use crate::{Outcome, progress, tell};

pub(super) fn settings(
    arguments: &arguments::Sample,
    shared: &Shared,
    seed: u64,
    monitor: &Arc<Monitor>,
) -> Settings {
    Settings {
        seed: Some(seed),
        chains: arguments.chains,
        draws: arguments.draws,
        warmup: arguments.warmup,
        threads: shared.threads.map(usize::from),
        thinning: arguments.thin,
        target_acceptance: arguments.target_accept,
        most_depth: arguments.max_depth,
        starts: Vec::new(),
        steps: arguments.step.clone(),
        interval: arguments.estimates.interval,
        monitor: Some(monitor.clone()),
    }
}

pub(crate) fn sample(arguments: &arguments::Sample, shared: &Shared) -> Result<Outcome, Error> {
    arguments.pictures.check(arguments.input.files().chain(&arguments.init).chain(&arguments.output))?;
    let output = arguments.output.as_deref();
    check_output(output, &arguments.input, &arguments.init)?;
    if let Some(column) = &arguments.by {
        return super::groups::sample_groups(arguments, column, shared);
    }
    priorly::keep_threads(shared.threads.map(usize::from));
    let (program, data) = load(&arguments.input)?;
    let run = output.filter(|_| arguments.resume).map_or_else(|| SavedRun::new(output), SavedRun::resume)?;
    if arguments.resume && run.seed().is_none() {
        tell("note", "there is no checkpoint yet, so the run starts from the beginning");
    }
    let seed = shared.seed.or(run.seed()).map_or_else(|| shared.seed(), Ok)?;
    let mut model = arguments.estimates.added_to(program.bind(&data, seed)?)?;
    if arguments.log_lik {
        model.add_log_likelihoods()?;
    }
    if let Some(folder) = &arguments.stan_csv {
        std::fs::create_dir_all(folder)
            .map_err(|error| Error::input(format!("can't make {}: {error}", folder.display())))?;
    }

    let monitor = Arc::new(Monitor::default());
    let starts = arguments.init.iter().map(|path| read_start(path, &model)).collect::<Result<_, _>>()?;
    let settings = Settings { starts, ..settings(arguments, shared, seed, &monitor) };
    let mut text = program.text().to_owned();
    text.extend(
        arguments.estimates.derive.iter().map(|(name, expression)| format!("\n{name} = {expression}")),
    );
    text.extend(arguments.log_lik.then_some("\nlog likelihoods"));
    let (fit, aside) = progress::watch(&monitor, || run.sample(&model, &text, &settings))??;
    if let Some(aside) = aside {
        tell("note", &format!("the earlier file was kept; these draws are in {}", aside.display()));
    }

    if let Some(folder) = &arguments.stan_csv {
        let name = arguments.input.model.file_stem().unwrap_or_default().to_string_lossy();
        write_stan_csv(
            folder,
            &format!("{name}{}", if fit.is_interrupted { "_interrupted" } else { "" }),
            &fit,
            &settings,
        )?;
    }

    let view = SampleView::of(&fit).with_model(&model);
    let text = || if arguments.no_summary { view.verdict() } else { view.text().to_string() };
    let json = || {
        let mut result =
            as_json(&fit.summary, &[("seed", seed), ("warmup", fit.warmup as u64)], !arguments.no_summary);
        for (names, kind) in &fit.steps {
            names.iter().for_each(|name| result["steps"][name] = format!("{kind:?}").into());
        }
        result
    };
    let outcome = print_summary(&fit.summary, text, json, shared);
    if fit.is_interrupted {
        outcome?;
        tell("error", &format!("interrupted after {} draws of each chain", fit.draws.len()));
        return Ok(Outcome::Interrupted);
    }
    arguments.pictures.write(outcome, &view, &arguments.input.story(&program, model.data(), seed), shared)
}

pub(crate) fn summary(arguments: &arguments::Summary, shared: &Shared) -> Result<Outcome, Error> {
    arguments.pictures.check(&arguments.draws)?;
    let mut draws = read_draws(&arguments.draws)?;
    if !arguments.estimates.derive.is_empty() {
        draws = priorly::derive_from_draws(&draws, &arguments.estimates.derive)?;
    }
    let mut summary =
        Summary::with_interval(&draws, arguments.estimates.interval, shared.threads.map(usize::from))?;
    if draws.get("divergent__").is_none() {
        summary.warnings.push("there is no `divergent__` column, so divergences were not checked".to_owned());
    }
    let view = SampleView::new(&draws, &summary);
    let outcome =
        print_summary(&summary, || view.text().to_string(), || as_json(&summary, &[], true), shared);
    arguments.pictures.write(outcome, &view, &Story { files: &arguments.draws, ..Story::default() }, shared)
}

/// Prints a summary as `text` or as `json`, and then its warnings.
pub(super) fn print_summary(
    summary: &Summary,
    text: impl FnOnce() -> String,
    json: impl FnOnce() -> Value,
    shared: &Shared,
) -> Result<Outcome, Error> {
    conclude(&if shared.json { json().to_string() } else { text() }, &summary.warnings, &summary.failures)
}
