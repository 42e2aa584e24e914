//! A sample's summary, for people and for programs. In JSON, a number that is undefined or infinite is `null`.

use priorly::{Summary, VariableSummary};
use serde_json::{Map, Value, json};

use crate::table::{abridged, leading_place, rounded, table};

pub(super) fn as_text(summary: &Summary, run: &[(&str, u64)], with_variables: bool) -> String {
    let mut paragraphs = Vec::new();
    if with_variables {
        let (shown, note) = abridged(
            &summary.variables,
            |variable| &variable.name,
            |variable| Some(variable.rhat).filter(|rhat| !rhat.is_nan()),
        );
        let header =
            ["variable", "mean", "mcse", "sd", "5%", "median", "95%", "ess_bulk", "ess_tail", "rhat"];
        paragraphs.push(table(&header, shown.iter().copied().map(row)));
        paragraphs.extend(note);
        let mut reasons: Vec<String> =
            shown.iter().filter_map(|variable| Some(variable.undefined?.to_string())).collect();
        reasons.sort();
        reasons.dedup();
        paragraphs.extend(
            (!reasons.is_empty()).then(|| format!("A dash is undefined, because {}.", reasons.join(", or "))),
        );
    }
    let facts: String = run.iter().map(|(name, value)| format!(", {name} {value}")).collect();
    let verdict =
        if summary.is_trusted() { "The draws pass the checks." } else { "The draws can't be trusted." };
    paragraphs.push(format!(
        "{} chains × {} draws{facts}, {} divergent. {verdict}",
        summary.chains, summary.draws, summary.divergences
    ));
    paragraphs.join("\n\n")
}

fn row(variable: &VariableSummary) -> Vec<String> {
    // Three digits of the spread, and the same decimal places for all that is measured against it.
    let place = leading_place(variable.sd, variable.q5, variable.median, variable.q95) - 2;
    let estimates =
        [variable.mean, variable.mcse_mean, variable.sd, variable.q5, variable.median, variable.q95];
    let mut cells = vec![variable.name.clone()];
    cells.extend(estimates.map(|value| rounded(value, place)));
    cells.extend([rounded(variable.ess_bulk, 0), rounded(variable.ess_tail, 0), rounded(variable.rhat, -3)]);
    cells
}

/// What the command prints with `--json`.
pub fn as_json(summary: &Summary, run: &[(&str, u64)], with_variables: bool) -> Value {
    let mut result = json!({
        "trusted": summary.is_trusted(),
        "chains": summary.chains,
        "draws": summary.draws,
        "divergences": summary.divergences,
        "stalled_draws": summary.stalled_draws,
    "depth_limit_hits": summary.depth_limit_hits,
        "e_bfmi": summary.e_bfmi,
        "warnings": summary.failures.iter().chain(&summary.warnings).collect::<Vec<_>>(),
    });
    run.iter().for_each(|&(name, value)| result[name] = value.into());
    if with_variables {
        result["variables"] = summary
            .variables
            .iter()
            .map(|own| (own.name.clone(), variable(own)))
            .collect::<Map<_, _>>()
            .into();
    }
    result
}

fn variable(variable: &VariableSummary) -> Value {
    let VariableSummary {
        mean,
        sd,
        q5,
        median,
        q95,
        mcse_mean,
        mcse_sd,
        ess_bulk,
        ess_tail,
        rhat,
        undefined,
        ..
    } = variable;
    let mut result = json!({
        "mean": mean, "sd": sd, "q5": q5, "median": median, "q95": q95,
        "mcse_mean": mcse_mean, "mcse_sd": mcse_sd, "ess_bulk": ess_bulk, "ess_tail": ess_tail, "rhat": rhat,
    });
    if let Some(reason) = undefined {
        result["undefined"] = reason.to_string().into();
    }
    result
}
