//! `check`.

use std::sync::Arc;

use priorly::plot::{CalibrationView, View};
use priorly::{Calibration, Cause, Error, Findings, Infer, ModelError, Monitor, Settings};
use serde_json::{Map, Value, json};

use super::conclude;
use crate::arguments::{Check, Shared};
use crate::inputs::load;
use crate::{Outcome, progress};

pub(crate) fn check(Check { input, calibrate, pictures }: &Check, shared: &Shared) -> Result<Outcome, Error> {
    pictures.check(input.files())?;
    let (seed, threads, (program, data)) = (shared.seed()?, shared.threads.map(usize::from), load(input)?);
    let closed = match calibrate {
        // Data that are only to be simulated need not be given.
        Some(_) => program.bind_open(&data, seed).map(|own| own.closed().ok()),
        None => program.bind(&data, seed).map(Some),
    };
    let (findings, notes) = match closed {
        Ok(Some(model)) => (model.check(seed, threads)?, model.warnings().to_vec()),
        Ok(None) => (
            Findings {
                unchecked: vec![ModelError::new("the densities, since the observed data are not given")],
                ..Findings::default()
            },
            Vec::new(),
        ),
        Err(error) if error.reason() == Some(Cause::OutsideSupport) => {
            (Findings { problems: vec![error], ..Findings::default() }, Vec::new())
        }
        Err(error) => return Err(error.into()),
    };
    let (monitor, is_sound) = (Arc::new(Monitor::default()), findings.problems.is_empty());
    let settings = Settings { threads, monitor: Some(monitor.clone()), ..Settings::seeded(seed) };
    let run = |fits| {
        progress::watch(&monitor, || {
            Ok::<_, Error>(priorly::calibrate(&program.bind_open(&data, seed)?, fits, &settings)?)
        })?
    };
    let (findings, calibration) = match calibrate.map(run).transpose() {
        // What has been found may be the reason.
        Err(Error::Input(error)) if !is_sound => {
            let skipped = error.reworded(|message| format!("the calibration, since {message}"));
            (Findings { unchecked: [findings.unchecked, vec![skipped]].concat(), ..findings }, None)
        }
        Ok(Some(calibration)) => (calibration.added_to(findings), Some(calibration)),
        other => (findings, other?),
    };
    let calibration = calibration.as_ref();
    conclude(
        &if shared.json {
            as_json(&findings, calibration, seed).to_string()
        } else {
            as_text(&findings, calibration, seed)
        },
        &notes,
        &[],
    )?;
    let outcome = Ok(if findings.problems.is_empty() { Outcome::Success } else { Outcome::Untrusted });
    match calibration {
        Some(own) => {
            pictures.write(outcome, &CalibrationView(own), &input.story(&program, &[], seed), shared)
        }
        None => outcome,
    }
}

fn calibration_json(calibration: &Calibration) -> Value {
    let variables = calibration
        .variables
        .iter()
        .map(|own| (own.name.clone(), json!({ "p_value": own.p_value, "ranks": own.shares })));
    json!({
        "passed": calibration.is_calibrated(), "fits": calibration.fits, "failed": calibration.failed,
        "untrusted": calibration.untrusted, "least_p_value": calibration.least_p_value(),
        "variables": variables.collect::<Map<_, _>>(),
    })
}

/// What the command prints with `--json`.
pub fn as_json(
    Findings { problems, warnings, unchecked }: &Findings,
    calibration: Option<&Calibration>,
    seed: u64,
) -> Value {
    let entry = |own: &ModelError| {
        let place = own.origin().map_or(String::new(), |origin| format!("{origin}: "));
        json!({ "line": own.origin().map(|origin| origin.line), "message": place + own.message() })
    };
    let [problems, warnings, unchecked] =
        [problems, warnings, unchecked].map(|list| list.iter().map(entry).collect::<Value>());
    json!({ "problems": problems, "warnings": warnings, "not_checked": unchecked, "calibration": calibration.map(calibration_json), "seed": seed })
}

/// What the command prints.
pub fn as_text(
    Findings { problems, warnings, unchecked }: &Findings,
    calibration: Option<&Calibration>,
    seed: u64,
) -> String {
    let kinds = [("problem", problems), ("warning", warnings), ("not checked", unchecked)];
    let entries =
        kinds.into_iter().flat_map(|(kind, list)| list.iter().map(move |own| format!("{kind}: {own}")));
    let verdict = match problems.len() {
        0 => "No problems were found".to_owned(),
        1 => "1 problem was found".to_owned(),
        count => format!("{count} problems were found"),
    };
    calibration
        .map(|own| CalibrationView(own).text().to_string())
        .into_iter()
        .chain(entries)
        .chain([format!("{verdict}, with seed {seed}.")])
        .collect::<Vec<_>>()
        .join("\n\n")
}
