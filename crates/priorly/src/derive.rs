//! Adds quantities to draws that have already been made.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use priorly_graph::{Evaluator, Expr, MOST_LANES, Range};
use priorly_infer::Draws;
use priorly_model::{Labels, Model, Role, Tensor, split_element};

use crate::error::Error;

/// Has a model report a variable that has these elements, by their indices, and returns what stands for it.
fn add_variable(model: &mut Model, name: &str, elements: &[&Vec<&str>]) -> Result<Expr, Error> {
    let (mut shape, mut bounds) = (Vec::new(), Vec::new());
    for axis in 0..elements[0].len() {
        let mut seen = HashSet::new();
        let indices: Vec<&str> = elements
            .iter()
            .filter_map(|own| own.get(axis).copied())
            .filter(|own| seen.insert(*own))
            .collect();
        let highest = indices.iter().try_fold(0, |most: usize, own| Some(most.max(own.parse().ok()?)));
        let unquoted = |own: &&str| {
            own.strip_prefix('"').and_then(|own| own.strip_suffix('"')).unwrap_or(own).replace("\"\"", "\"")
        };
        let names = indices.iter().filter(|_| highest.is_none()).map(unquoted).collect();
        shape.push(highest.unwrap_or(indices.len()));
        bounds.push(format!("{name} {axis}"));
        model.add_labels(Arc::new(Labels { bound: bounds[axis].clone(), count: shape[axis], names }));
    }
    if shape.iter().try_fold(1usize, |size, &side| size.checked_mul(side)) != Some(elements.len()) {
        return Err(Error::input(format!(
            "the draws lack some elements of `{name}`, so nothing can be derived from it"
        )));
    }
    let symbol = Expr::symbol_in(elements.len(), Range::ANY);
    model.add_output(name, &Tensor::new(shape, &symbol), Role::Derived)?;
    model.label_output(bounds.iter().map(|own| Some(own.as_str())));
    Ok(symbol)
}

/// The draws with more variables, each a name and an expression as [`derive`](crate::derive) takes them.
pub fn derive_from_draws(draws: &Draws, quantities: &[(String, String)]) -> Result<Draws, Error> {
    let (mut model, mut symbols, mut variables) = (Model::new(), Vec::new(), Vec::<(&str, Vec<_>)>::new());
    let split: Vec<_> = draws.variables().iter().map(|own| split_element(&own.name)).collect();
    for (name, indices) in &split {
        match variables.iter_mut().rfind(|own| own.0 == *name) {
            Some(own) => own.1.push(indices),
            None => variables.push((name, vec![indices])),
        }
    }
    for (name, elements) in variables {
        if elements.len() == 1 && elements[0].is_empty()
            || quantities.iter().any(|own| own.0 == name || own.1.contains(name))
        {
            symbols.push(add_variable(&mut model, name, &elements)?);
        }
    }
    quantities.iter().try_for_each(|(name, expression)| crate::derive(&mut model, name, expression))?;
    if model.random_columns().contains(&true) {
        return Err(Error::input(
            "a quantity that is derived from saved draws can't be random; use `predict`",
        ));
    }

    let (outputs, places): (_, HashMap<&str, usize>) = (
        model.outputs_of(&symbols),
        draws.variables().iter().map(|own| own.name.as_str()).zip(0..).collect(),
    );
    let (given, derived) = outputs.columns().split_at(symbols.iter().map(Expr::len).sum());
    let place = |name: &str| {
        places.get(name).copied().ok_or_else(|| Error::input(format!("the draws have no `{name}`")))
    };
    let points = draws.select(&given.iter().map(|own| place(&own.name)).collect::<Result<Vec<_>, _>>()?);
    let (mut evaluator, mut row) =
        (Evaluator::new(outputs.program().clone(), MOST_LANES), vec![0.0; outputs.columns().len()]);
    let mut chains = vec![Vec::new(); draws.chains()];
    for (points, chain) in points.iter().zip(&mut chains) {
        for first in (0..draws.len()).step_by(MOST_LANES) {
            let lanes = 0..MOST_LANES.min(draws.len() - first);
            lanes.clone().for_each(|lane| evaluator.set_point(lane, &points[(first + lane) * given.len()..]));
            evaluator.run()?;
            for lane in lanes {
                outputs.read(&evaluator, lane, &mut row);
                chain.extend_from_slice(&row[given.len()..]);
            }
        }
    }
    Ok(draws.beside(&Draws::new(Vec::new(), derived.to_vec(), chains)))
}
