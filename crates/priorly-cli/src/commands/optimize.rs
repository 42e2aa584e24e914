//! `optimize`.

use priorly::{Error, Infer, ModeVariable, OptimizeSettings, Optimum};
use serde_json::{Map, Value, json};

use super::conclude;
use crate::Outcome;
use crate::arguments::{Optimize, Shared};
use crate::inputs::load_model;
use crate::table::{abridged, significant, table};

pub(crate) fn optimize(arguments: &Optimize, shared: &Shared) -> Result<Outcome, Error> {
    let (seed, Optimize { input, jacobian, laplace }) = (shared.seed()?, arguments);
    let settings = OptimizeSettings {
        jacobian: *jacobian,
        laplace: *laplace,
        seed: Some(seed),
        threads: shared.threads.map(usize::from),
    };
    let optimum = load_model(input, seed)?.optimize(&settings)?;
    conclude(
        &if shared.json { as_json(&optimum).to_string() } else { as_text(&optimum) },
        &optimum.warnings,
        &optimum.failures,
    )
}

/// What the command prints with `--json`.
pub fn as_json(optimum: &Optimum) -> Value {
    let variable =
        |ModeVariable { name, mode, sd }: &ModeVariable| (name.clone(), json!({ "mode": mode, "sd": sd }));
    json!({
        "converged": optimum.has_converged(),
        "jacobian": optimum.jacobian,
        "log_density": optimum.log_density,
        "seed": optimum.seed,
        "warnings": optimum.failures.iter().chain(&optimum.warnings).collect::<Vec<_>>(),
        "variables": optimum.variables.iter().map(variable).collect::<Map<_, _>>(),
    })
}

fn as_text(optimum: &Optimum) -> String {
    let (shown, note) = abridged(&optimum.variables, |variable| &variable.name, |_| None);
    let header =
        &["variable", "mode", "sd"][..2 + usize::from(shown.iter().any(|variable| variable.sd.is_some()))];
    let row = |own: &ModeVariable| {
        [own.name.clone(), significant(own.mode, 6)]
            .into_iter()
            .chain(own.sd.map(|sd| significant(sd, 3)))
            .collect()
    };
    let what = if optimum.has_converged() { "The mode" } else { "The highest point found" };
    let scale = if optimum.jacobian {
        "with the Jacobian, on the unconstrained scale"
    } else {
        "without the Jacobian, on the unknowns' own scale"
    };
    let footer = format!("{what} {scale}. Log density {:.6}, seed {}.", optimum.log_density, optimum.seed);
    [table(header, shown.into_iter().map(row))]
        .into_iter()
        .chain(note)
        .chain([footer])
        .collect::<Vec<_>>()
        .join("\n\n")
}
