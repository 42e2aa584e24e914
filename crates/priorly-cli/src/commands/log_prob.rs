//! `log-prob`.

use priorly::Error;
use priorly::files::{parse_value, read_text};
use priorly::plot::Table;
use serde_json::json;

use super::conclude;
use crate::Outcome;
use crate::arguments::{LogProb, Shared};
use crate::inputs::load_model;

pub(crate) fn log_prob(arguments: &LogProb, shared: &Shared) -> Result<Outcome, Error> {
    let seed = shared.seed()?;
    let (model, name) = (load_model(&arguments.input, seed)?, arguments.at.display().to_string());
    let given = parse_value("point", &read_text(&arguments.at)?)
        .map_err(|error| Error::input(format!("{name}: {error}")))?;
    let point: Vec<f64> = given.cells().filter_map(|cell| cell.number()).collect();
    if given.shape().len() > 1 || point.len() != model.dimension() {
        let (size, needed) = (given.describe_shape(), model.dimension());
        return Err(Error::input(format!(
            "{name} has size {size}, but the model has {needed} unconstrained numbers"
        )));
    }
    if let Some(position) = point.iter().position(|value| !value.is_finite()) {
        return Err(Error::input(format!(
            "{name}: number {} is {}, but must be finite",
            position + 1,
            point[position]
        )));
    }

    for place in model.places() {
        let Some((low, high)) = place.limits else { continue };
        if let Some(at) =
            place.coordinates.clone().find(|&at| point[at] != point[at].round().clamp(low, high))
        {
            let (variable, value) = (model.coordinate_name(at), point[at]);
            return Err(Error::input(format!(
                "{name}: `{variable}` is {value}, but must be a whole number from {low} to {high}"
            )));
        }
    }

    let (log_density, gradient) = model.density().at(&point)?;
    let result = if shared.json {
        json!({ "log_density": log_density, "gradient": gradient, "seed": seed }).to_string()
    } else {
        let rows = gradient
            .iter()
            .enumerate()
            .map(|(i, slope)| vec![model.coordinate_name(i), format!("{slope:?}")]);
        format!("log density {log_density:?}\n\n{}", Table::new(&["unconstrained", "gradient"], rows))
    };
    let is_finite = log_density.is_finite() && gradient.iter().all(|slope| slope.is_finite());
    let fault = || {
        model
            .find_fault(&point)
            .map_or("the log density or its gradient is not finite".to_owned(), |fault| fault.to_string())
    };
    let printed = model.printed_at(&point)?;
    let warnings: Vec<String> = model.warnings().iter().cloned().chain(printed.messages()).collect();
    conclude(&result, &warnings, (!is_finite).then(fault).as_slice())
}
