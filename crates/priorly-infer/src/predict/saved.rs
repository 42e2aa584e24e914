//! Takes a model's unknowns from saved draws, if they still mean what they did.

use std::collections::HashMap;

use priorly_model::{Column, Error, Model, OpenModel, Result, Role, readable};

use crate::diagnostics::{Standard, Summary, TOLERABLE_RHAT, some_of};
use crate::draws::{Draws, summary_column};

/// With fewer draws, R-hat says little.
const FEWEST_JUDGED: usize = 50;

fn variable(name: &str) -> &str {
    name.split('[').next().unwrap_or(name)
}

/// The draws of the outputs of `own`, which are `model`'s unknowns, as rows, and which of them the draws
/// lack, if they `may_grow`. Doubts about them go to `notes`.
pub(super) fn read(
    model: &OpenModel,
    own: &Model,
    draws: &Draws,
    may_grow: bool,
    notes: (&mut Vec<String>, &mut Vec<String>),
) -> Result<(Vec<f64>, Vec<bool>)> {
    let (outputs, (warnings, failures)) = (own.outputs(), notes);
    let found = match_columns(own, outputs.columns(), draws, may_grow)?;
    let (kept, positions): (Vec<usize>, Vec<usize>) =
        found.iter().enumerate().filter_map(|(at, own)| Some((at, (*own)?))).unzip();
    warnings.extend(compare_summaries(model, draws)?);

    let chains = draws.select(&positions);
    let places =
        own.places().into_iter().flat_map(|place| place.coordinates.map(move |_| place.limits.is_some()));
    let limits: Vec<_> = own.declared_limits().into_iter().zip(places).collect();
    for (at, &value) in chains.iter().flatten().enumerate() {
        let column = kept[at % kept.len()];
        let ((low, high), is_whole) = limits[column];
        if !(low..=high).contains(&value) || is_whole && value.fract() != 0.0 {
            let (name, value) = (&outputs.columns()[column].name, readable(value));
            let error = Error::new(format!(
                "a draw of `{name}` is {value}, which its declaration doesn't allow with these data"
            ));
            return Err(error.at(own.coordinate_origin(column)));
        }
    }
    let (mut values, count) = (chains.iter().flatten().copied(), draws.chains() * draws.len() * found.len());
    let rows = found
        .iter()
        .cycle()
        .take(count)
        .map(|own| own.and_then(|_| values.next()).unwrap_or(f64::NAN))
        .collect();
    if draws.len() >= FEWEST_JUDGED && !positions.is_empty() {
        let fit =
            Draws::new(Vec::new(), kept.iter().map(|&own| outputs.columns()[own].clone()).collect(), chains);
        let summary = Summary::in_current_pool(&fit, Standard::plain());
        let unmixed =
            summary.variables.iter().filter(|own| own.role != Role::Fixed && own.rhat > TOLERABLE_RHAT);
        let names: Vec<String> = unmixed.map(|own| own.name.clone()).collect();
        failures.extend((!names.is_empty()).then(|| {
            format!(
                "the saved draws have not converged: R-hat is above {TOLERABLE_RHAT} for {}",
                some_of(&names)
            )
        }));
    }
    Ok((rows, found.iter().map(Option::is_none).collect()))
}

/// Where each of `wanted` is among the draws' variables.
fn match_columns(
    own: &Model,
    wanted: &[Column],
    draws: &Draws,
    may_grow: bool,
) -> Result<Vec<Option<usize>>> {
    let saved: HashMap<&str, usize> =
        draws.variables().iter().map(|column| column.name.as_str()).zip(0..).collect();
    let mut positions = Vec::new();
    for place in own.places() {
        let (name, wanted) = (&place.name, &wanted[place.coordinates.clone()]);
        let found: Vec<&Column> =
            draws.variables().iter().filter(|column| variable(&column.name) == name).collect();
        positions.extend(wanted.iter().map(|column| saved.get(column.name.as_str()).copied()));
        let matched = positions[place.coordinates.clone()].iter().flatten().count();
        if matched == found.len() && (matched == wanted.len() || may_grow && matched > 0) {
            continue;
        }
        let error = match found.last() {
            None => Error::new(format!("the draws have no `{name}`, so they are not from this model")),
            Some(last) => Error::new(format!(
                "these data change the size of `{name}`: its last element is {}, but the draws' is `{}`",
                wanted.last().map_or("none".to_owned(), |own| format!("`{}`", own.name)),
                last.name
            ))
            .help(
                "keep the sizes that the unknowns were fitted with, or ask for new groups to be drawn"
                    .to_owned(),
            ),
        };
        return Err(if wanted.is_empty() {
            error
        } else {
            error.at(own.coordinate_origin(place.coordinates.start))
        });
    }
    Ok(positions)
}

/// Fails if a summary of the data has changed, and warns of those that the draws don't record.
fn compare_summaries(model: &OpenModel, draws: &Draws) -> Result<Vec<String>> {
    let advice = "give its old value as data, or keep the data that it is made from. If it is random, give the fit's seed";
    for (column, then) in draws.summaries() {
        let Some(now) = model.summaries().iter().find(|own| summary_column(&own.name) == column) else {
            continue;
        };
        if (now.value - then).abs() > 1e-9 * then.abs().max(now.value.abs()) + 1e-13 {
            let (name, then, value) = (&now.name, readable(then), readable(now.value));
            let error = Error::new(format!(
                "these data change what the unknowns mean: `{name}` was {then} in the fit, but is {value} now"
            ));
            return Err(error.at(&now.origin).help(advice.to_owned()));
        }
    }
    let is_recorded = |name: &str| draws.summaries().any(|(column, _)| column == summary_column(name));
    let unrecorded = model.summaries().iter().filter(|own| !own.is_by_row && !is_recorded(&own.name));
    Ok(unrecorded
        .map(|own| {
            format!(
                "{}: the draws don't record `{}`, which must be as it was in the fit",
                own.origin, own.name
            )
        })
        .collect())
}
