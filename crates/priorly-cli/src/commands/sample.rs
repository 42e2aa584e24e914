//! `sample` and `summary`.

use std::sync::Arc;

use priorly::files::{read_draws, write_stan_csv};
use priorly::{Error, Infer, Monitor, Settings, StepKind, Summary};

use super::conclude;
use super::summary::{as_json, as_text};
use crate::arguments::{self, Shared};
use crate::inputs::{create_output, load_model, read_start};
use crate::{Outcome, progress, tell};

pub(crate) fn sample(arguments: &arguments::Sample, shared: &Shared) -> Result<Outcome, Error> {
    let seed = shared.seed()?;
    let model = load_model(&arguments.input, seed)?;
    let mut file = create_output(arguments.output.as_deref(), &arguments.input, &arguments.init)?;
    if let Some(folder) = &arguments.stan_csv {
        std::fs::create_dir_all(folder)
            .map_err(|error| Error::input(format!("can't make {}: {error}", folder.display())))?;
    }

    let monitor = Arc::new(Monitor::default());
    let settings = Settings {
        seed: Some(seed),
        chains: arguments.chains,
        draws: arguments.draws,
        warmup: arguments.warmup,
        threads: shared.threads.map(usize::from),
        thinning: arguments.thin,
        target_acceptance: arguments.target_accept,
        most_depth: arguments.max_depth,
        starts: arguments.init.iter().map(|path| read_start(path, &model)).collect::<Result<_, _>>()?,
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

    if let Some(folder) = &arguments.stan_csv {
        let name = arguments.input.model.file_stem().unwrap_or_default().to_string_lossy();
        write_stan_csv(
            folder,
            &format!("{name}{}", if fit.is_interrupted { "_interrupted" } else { "" }),
            &fit,
            &settings,
        )?;
    }

    let run = [("seed", seed), ("warmup", fit.warmup as u64)];
    let outcome = report(&fit.summary, &run, &fit.steps, shared, !arguments.no_summary)?;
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
    report(&summary, &[], &[], shared, true)
}

/// Prints a summary, with facts about the `run` that made it, and its verdict.
pub(super) fn report(
    summary: &Summary,
    run: &[(&str, u64)],
    steps: &[(Vec<String>, StepKind)],
    shared: &Shared,
    with_variables: bool,
) -> Result<Outcome, Error> {
    let result = if shared.json {
        let mut result = as_json(summary, run, with_variables);
        for (name, kind) in steps.iter().flat_map(|(names, kind)| names.iter().map(move |name| (name, kind)))
        {
            result["steps"][name] = format!("{kind:?}").into();
        }
        result.to_string()
    } else if steps.iter().all(|block| matches!(block.1, StepKind::Nuts)) {
        as_text(summary, run, with_variables)
    } else {
        let blocks: Vec<String> =
            steps.iter().map(|(names, kind)| format!("{kind:?} for {}", names.join(", "))).collect();
        format!("{}\nSteps: {}.", as_text(summary, run, with_variables), blocks.join("; "))
    };
    conclude(&result, &summary.warnings, &summary.failures)
}
