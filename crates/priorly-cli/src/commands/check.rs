//! `check`.

use priorly::{Cause, Error, Findings, Infer, ModelError};
use serde_json::{Value, json};

use super::conclude;
use crate::Outcome;
use crate::arguments::{ModelInput, Shared};
use crate::inputs::load;

pub(crate) fn check(input: &ModelInput, shared: &Shared) -> Result<Outcome, Error> {
    let (seed, (program, data)) = (shared.seed()?, load(input)?);
    let (findings, notes) = match program.bind(&data, seed) {
        Ok(model) => (model.check(seed, shared.threads.map(usize::from))?, model.warnings().to_vec()),
        Err(error) if error.reason() == Some(Cause::OutsideSupport) => {
            (Findings { problems: vec![error], ..Findings::default() }, Vec::new())
        }
        Err(error) => return Err(error.into()),
    };
    conclude(
        &if shared.json { as_json(&findings, seed).to_string() } else { as_text(&findings, seed) },
        &notes,
        &[],
    )?;
    Ok(if findings.problems.is_empty() { Outcome::Success } else { Outcome::Untrusted })
}

/// What the command prints with `--json`.
pub fn as_json(Findings { problems, warnings, unchecked }: &Findings, seed: u64) -> Value {
    let entry = |own: &ModelError| {
        let place = own.origin().map_or(String::new(), |origin| format!("{origin}: "));
        json!({ "line": own.origin().map(|origin| origin.line), "message": place + own.message() })
    };
    let [problems, warnings, unchecked] =
        [problems, warnings, unchecked].map(|list| list.iter().map(entry).collect::<Value>());
    json!({ "problems": problems, "warnings": warnings, "not_checked": unchecked, "seed": seed })
}

/// What the command prints.
pub fn as_text(Findings { problems, warnings, unchecked }: &Findings, seed: u64) -> String {
    let kinds = [("problem", problems), ("warning", warnings), ("not checked", unchecked)];
    let entries =
        kinds.into_iter().flat_map(|(kind, list)| list.iter().map(move |own| format!("{kind}: {own}")));
    let verdict = match problems.len() {
        0 => "No problems were found".to_owned(),
        1 => "1 problem was found".to_owned(),
        count => format!("{count} problems were found"),
    };
    entries.chain([format!("{verdict}, with seed {seed}.")]).collect::<Vec<_>>().join("\n\n")
}
