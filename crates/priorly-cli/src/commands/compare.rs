//! `compare`.

use std::path::PathBuf;

use priorly::files::read_draws;
use priorly::plot::{ComparisonView, View};
use priorly::{Comparison, Error, Score};
use serde_json::{Value, json};

use super::conclude;
use crate::Outcome;
use crate::arguments::{Compare, Shared};
use crate::pictures::Story;

pub(crate) fn compare(
    Compare { draws: paths, pictures }: &Compare,
    shared: &Shared,
) -> Result<Outcome, Error> {
    pictures.check(paths)?;
    let name = |path: &PathBuf| match path.file_stem() {
        Some(stem) if paths.iter().filter(|own| own.file_stem() == Some(stem)).count() == 1 => {
            stem.display().to_string()
        }
        _ => path.display().to_string(),
    };
    let fits =
        paths.iter().map(|path| Ok((name(path), read_draws(&[path])?))).collect::<Result<Vec<_>, Error>>()?;
    let fits: Vec<_> = fits.iter().map(|(name, draws)| (name.as_str(), draws)).collect();
    let comparison = priorly::compare(&fits, shared.threads.map(usize::from))?;
    let view = ComparisonView(&comparison);
    let result = if shared.json { as_json(&comparison).to_string() } else { view.text().to_string() };
    pictures.write(
        conclude(&result, &comparison.warnings, &comparison.failures),
        &view,
        &Story { files: paths, ..Story::default() },
        shared,
    )
}

/// What the command prints with `--json`.
pub fn as_json(Comparison { models, warnings, failures }: &Comparison) -> Value {
    let model = |Score { name, elpd, se, elpd_diff, se_diff, p_loo, pointwise, pareto_k }: &Score| {
        json!({
            "name": name, "elpd": elpd, "se": se, "elpd_diff": elpd_diff, "se_diff": se_diff,
            "p_loo": p_loo, "pointwise": pointwise, "pareto_k": pareto_k,
        })
    };
    json!({
        "trusted": failures.is_empty(),
        "warnings": failures.iter().chain(warnings).collect::<Vec<_>>(),
        "models": models.iter().map(model).collect::<Value>(),
    })
}
