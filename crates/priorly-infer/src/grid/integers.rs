//! The exact marginals of integer unknowns, which a grid sums out.

use priorly_model::{Model, Pmf, Role, Summed};

use super::evaluate::Tabulator;
use super::forecast::from_pmf;
use super::{GridFit, NEGLIGIBLE_MASS, Point};
use crate::error::InferError;

/// Replaces the figures that were drawn for the integers among `variables`. The points are `model`'s.
pub(super) fn make_exact(
    &mut GridFit { ref mut variables, seed, interval, .. }: &mut GridFit,
    summed: &Summed,
    model: &Model,
    (points, masses): (&[Point], &[f64]),
) -> Result<(), InferError> {
    if summed.integers.is_empty() {
        return Ok(());
    }
    let outputs = summed.chances(model)?.outputs();
    let is_heavy = |pair: &(&Point, &f64)| *pair.1 * points.len() as f64 > NEGLIGIBLE_MASS;
    let (points, masses): (Vec<Point>, Vec<f64>) = points.iter().zip(masses).filter(is_heavy).unzip();
    let columns: Vec<usize> = (0..outputs.columns().len()).collect();
    let average =
        |_, chances: Vec<f64>| Ok(chances.iter().zip(&masses).map(|(chance, mass)| chance * mass).sum());
    let tabulator = Tabulator { outputs: &outputs, dimension: model.dimension(), seed, interval };
    let mut chances = tabulator.summaries::<f64>(&points, &columns, average)?.into_iter();
    for variable in variables.iter_mut().filter(|own| own.role == Role::Integer) {
        let owner = summed.integers.iter().find(|own| variable.name.split('[').next() == Some(&own.0));
        let values = owner.iter().flat_map(|own| own.1.iter().copied());
        let heading = priorly_model::Column { name: variable.name.clone(), role: variable.role };
        *variable = from_pmf(&heading, Pmf::from_pairs(values.zip(chances.by_ref()))?, interval);
    }
    Ok(())
}
