//! `optimize`.

use priorly::plot::mode_text;
use priorly::{Error, Infer, ModeVariable, OptimizeSettings, Optimum};
use serde_json::{Map, Value, json};

use super::conclude;
use crate::Outcome;
use crate::arguments::{Optimize, Shared};
use crate::inputs::load_model;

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
        &if shared.json { as_json(&optimum).to_string() } else { mode_text(&optimum).to_string() },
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
