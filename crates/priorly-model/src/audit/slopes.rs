//! Whether a gradient that a user supplied agrees with differences of its function.

use priorly_graph::{Derivatives, Expr, Substitution, gradient, has_derivatives};

use super::short;
use crate::error::Error;
use crate::model::Model;
use crate::statement::Statement;
use crate::tensor::element_name;

/// How many elements of each unknown are tried.
const MOST_ELEMENTS: usize = 20;
const STEP: f64 = 1e-5;
const TOLERANCE: f64 = 1e-5;

impl Model {
    pub(super) fn wrong_slope(&self, statement: &Statement, point: &mut Substitution) -> Option<Error> {
        let (total, symbols) = (statement.total(), self.symbols());
        let is_supplied = has_derivatives(Derivatives::Supplied, &total, &symbols);
        let mut suspects =
            (0..symbols.len()).filter(|&own| is_supplied[own] && !self.unknowns[own].domain.is_whole());
        suspects.find_map(|suspect| {
            let (unknown, values) = (&self.unknowns[suspect], symbols.iter().map(|own| point.apply(own)).collect::<Vec<_>>());
            let (slopes, len) = (point.apply(&gradient(&total, &symbols[suspect..=suspect])[0]), unknown.symbol.len());
            (0..len).step_by(len.div_ceil(MOST_ELEMENTS)).find_map(|element| {
                let (x, given) = (values[suspect].at(element).number()?, slopes.at(element).number()?);
                let at = |shift: f64| {
                    let mut moved = Substitution::of(symbols.iter().zip(&values));
                    moved.bind(&unknown.symbol, &values[suspect] + Expr::scatter(len, [(shift.into(), [element as u32].into())]));
                    moved.apply(&total).number()
                };
                let step = STEP * x.abs().max(0.01);
                let difference = |step: f64| Some((at(step)? - at(-step)?) / (2.0 * step));
                let (near, far) = (difference(step)?, difference(2.0 * step)?);
                let allowed = TOLERANCE * near.abs() + 10.0 * (near - far).abs() + 1e-13 * at(0.0)?.abs() / step;
                ((given - near).abs() > allowed).then(|| {
                    let name = element_name(&unknown.name, &unknown.shape(), element);
                    let [x, given, near] = [x, given, near].map(short);
                    Error::new(format!("the supplied gradient is wrong: it is {given} in `{name}` at {x}, but differences give {near}"))
                })
            })
        })
    }
}
