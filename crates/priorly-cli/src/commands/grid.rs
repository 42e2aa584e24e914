//! `grid`.

use priorly::plot::{GridView, View};
use priorly::{Error, GridFit, GridSettings, GridVariable, Infer};
use serde_json::{Map, Value, json};

use super::conclude;
use crate::Outcome;
use crate::arguments::{Grid, Shared};
use crate::inputs::load;

pub(crate) fn grid(arguments: &Grid, shared: &Shared) -> Result<Outcome, Error> {
    arguments.pictures.check(arguments.input.files())?;
    let seed = shared.seed()?;
    let settings = GridSettings {
        ranges: arguments.range.clone(),
        interval: Some(arguments.estimates.interval),
        seed: Some(seed),
        threads: shared.threads.map(usize::from),
    };
    let (program, data) = load(&arguments.input)?;
    let model = arguments.estimates.added_to(program.bind(&data, seed)?)?;
    let fit = model.grid(&settings)?;
    let view = GridView::new(&fit);
    let result = if shared.json { as_json(&fit).to_string() } else { view.text().to_string() };
    let outcome = conclude(&result, &fit.warnings, &fit.failures);
    arguments.pictures.write(outcome, &view, &arguments.input.story(&program, model.data(), seed), shared)
}

/// What the command prints with `--json`.
pub fn as_json(fit: &GridFit) -> Value {
    let variable = |GridVariable {
                        name,
                        mean,
                        sd,
                        q5,
                        median,
                        q95,
                        interval,
                        error,
                        mcse_mean,
                        marginal,
                        ..
                    }: &GridVariable| {
        let marginal = marginal
            .as_ref()
            .map(|pmf| json!({ "values": pmf.values(), "masses": pmf.masses().collect::<Vec<_>>() }));
        let figures = json!({ "mean": mean, "sd": sd, "q5": q5, "median": median, "q95": q95, "interval": interval, "error": error, "mcse_mean": mcse_mean, "marginal": marginal });
        (name.clone(), figures)
    };
    json!({
        "trusted": fit.is_trusted(),
        "log_evidence": fit.log_evidence.as_ref().ok(),
        "no_evidence_reason": fit.log_evidence.as_ref().err(),
        "error": fit.error,
        "points": fit.points,
        "interval": fit.interval,
        "seed": fit.seed,
        "warnings": fit.failures.iter().chain(&fit.warnings).collect::<Vec<_>>(),
        "variables": fit.variables.iter().map(variable).collect::<Map<_, _>>(),
    })
}
