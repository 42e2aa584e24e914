//! A sample's summary, for programs. A number that is undefined or infinite is `null`.

use priorly::{Summary, VariableSummary};
use serde_json::{Map, Value, json};

/// What the command prints with `--json`.
pub fn as_json(summary: &Summary, run: &[(&str, u64)], with_variables: bool) -> Value {
    let mut result = json!({
        "trusted": summary.is_trusted(),
        "chains": summary.chains,
        "draws": summary.draws,
        "divergences": summary.divergences,
        "stalled_draws": summary.stalled_draws,
        "interval": summary.interval,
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
        interval,
        mcse_mean,
        mcse_sd,
        ess_bulk,
        ess_tail,
        rhat,
        undefined,
        ..
    } = variable;
    let mut result = json!({
        "mean": mean, "sd": sd, "q5": q5, "median": median, "q95": q95, "interval": interval,
        "mcse_mean": mcse_mean, "mcse_sd": mcse_sd, "ess_bulk": ess_bulk, "ess_tail": ess_tail, "rhat": rhat,
    });
    if let Some(reason) = undefined {
        result["undefined"] = reason.to_string().into();
    }
    result
}
