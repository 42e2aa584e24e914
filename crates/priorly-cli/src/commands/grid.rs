//! `grid`.

use priorly::{Error, GridFit, GridSettings, GridVariable, Infer};
use serde_json::{Map, Value, json};

use super::conclude;
use crate::Outcome;
use crate::arguments::{Grid, Shared};
use crate::inputs::load_model;
use crate::table::{abridged, leading_place, rounded, table};

/// An exact figure is shown to this many digits of its variable's spread.
const DIGITS: i32 = 5;

pub(crate) fn grid(arguments: &Grid, shared: &Shared) -> Result<Outcome, Error> {
    let seed = shared.seed()?;
    let settings = GridSettings {
        ranges: arguments.range.clone(),
        seed: Some(seed),
        threads: shared.threads.map(usize::from),
    };
    let fit = load_model(&arguments.input, seed)?.grid(&settings)?;
    conclude(
        &if shared.json { as_json(&fit).to_string() } else { as_text(&fit) },
        &fit.warnings,
        &fit.failures,
    )
}

/// What the command prints with `--json`.
pub fn as_json(fit: &GridFit) -> Value {
    let variable =
        |GridVariable { name, mean, sd, q5, median, q95, error, mcse_mean, marginal, .. }: &GridVariable| {
            let marginal = marginal
                .as_ref()
                .map(|pmf| json!({ "values": pmf.values(), "masses": pmf.masses().collect::<Vec<_>>() }));
            let figures = json!({ "mean": mean, "sd": sd, "q5": q5, "median": median, "q95": q95, "error": error, "mcse_mean": mcse_mean, "marginal": marginal });
            (name.clone(), figures)
        };
    json!({
        "trusted": fit.is_trusted(),
        "log_evidence": fit.log_evidence.as_ref().ok(),
        "no_evidence_reason": fit.log_evidence.as_ref().err(),
        "error": fit.error,
        "points": fit.points,
        "seed": fit.seed,
        "warnings": fit.failures.iter().chain(&fit.warnings).collect::<Vec<_>>(),
        "variables": fit.variables.iter().map(variable).collect::<Map<_, _>>(),
    })
}

fn row(variable: &GridVariable) -> Vec<String> {
    let error = variable.mcse_mean.or(variable.error);
    let finest = leading_place(variable.sd, variable.q5, variable.median, variable.q95) + 1 - DIGITS;
    let place = error
        .filter(|error| error.is_normal())
        .map_or(finest, |error| (error.log10().floor() as i32).clamp(finest, finest + DIGITS - 2));
    let figures = [variable.mean, variable.sd, variable.q5, variable.median, variable.q95]
        .map(|value| rounded(value, place));
    let error = error.filter(|error| error.is_finite()).map_or(String::new(), |error| {
        format!("{error:.0e}{}", if variable.mcse_mean.is_some() { " (mcse)" } else { "" })
    });
    std::iter::once(variable.name.clone()).chain(figures).chain([error]).collect()
}

fn as_text(fit: &GridFit) -> String {
    if fit.variables.is_empty() && !fit.is_trusted() {
        return "No posterior was found.".to_owned();
    }
    let (shown, note) = abridged(&fit.variables, |variable| &variable.name, |_| None);
    let mut paragraphs =
        vec![table(&["variable", "mean", "sd", "5%", "median", "95%", "error"], shown.into_iter().map(row))];
    paragraphs.extend(note);
    let evidence = fit.log_evidence.as_ref().map_or_else(
        |reason| format!("There is no log evidence: {reason}."),
        |log| format!("Log evidence {log:.6}."),
    );
    let error = fit.error.map_or(String::new(), |error| format!(", estimated error {error:.0e}"));
    paragraphs.push(format!("{evidence}\n{} points{error}, seed {}.", fit.points, fit.seed));
    paragraphs.join("\n\n")
}
