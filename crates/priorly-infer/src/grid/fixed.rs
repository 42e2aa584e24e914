//! The grid that its user chose: every combination of the ranges' values, each a hypothesis.

use priorly_model::{Column, Error, Model, Pmf, Reading, Role, Summed, linspace, log_sum_exp, readable};

use super::cloud::Cloud;
use super::evaluate::{Tabulator, densities};
use super::forecast::{forecasts, from_masses, from_pmf, in_order, split_columns};
use super::integers::make_exact;
use super::{GridFit, GridRange, Point, refine};
use crate::error::InferError;

const MOST_POINTS: usize = 50_000_000;
/// Derived quantities are computed only at points with more than e^−this of the mass.
const IGNORED_DEPTH: f64 = 60.0;
/// An unknown that is given no range, when others are, gets so many points.
const DEFAULT_POINTS: usize = 51;

/// The values of each unknown. The last one's change fastest from point to point.
struct Axes(Vec<Vec<f64>>);

impl Axes {
    fn count(&self) -> usize {
        self.0.iter().fold(1, |count, values| count.saturating_mul(values.len()))
    }

    fn point(&self, mut index: usize) -> Point {
        let mut point = Point::default();
        for (axis, values) in self.0.iter().enumerate().rev() {
            point[axis] = values[index % values.len()];
            index /= values.len();
        }
        point
    }

    /// The point that is `offset` steps from the one at `index`, turned back at the ends of the ranges.
    fn point_near(&self, index: usize, offset: Point) -> Point {
        let mut point = self.point(index);
        for ((own, values), offset) in point.iter_mut().zip(&self.0).zip(offset) {
            let (low, high) = (values[0], values[values.len() - 1]);
            let step = offset * (high - low) / (values.len() - 1).max(1) as f64;
            *own += if (low..=high).contains(&(*own + step)) { step } else { -step };
        }
        point
    }

    /// The marginal of one unknown, from the logarithms of all the points' masses.
    fn marginal(&self, axis: usize, logs: &[f64]) -> Result<Pmf, Error> {
        let (values, run) = (&self.0[axis], self.0[axis + 1..].iter().map(Vec::len).product());
        let mut totals = vec![f64::NEG_INFINITY; values.len()];
        for (position, logs) in (0..values.len()).cycle().zip(logs.chunks(run)) {
            totals[position] = log_sum_exp(&[totals[position], log_sum_exp(logs)]);
        }
        Pmf::from_log_pairs(values.iter().copied().zip(totals))
    }
}

fn is_for(range: &GridRange, element: &str) -> bool {
    let name = range.name.replace(' ', "");
    name == element || element.split('[').next() == Some(&name)
}

fn values(
    GridRange { name, low, high, points }: &GridRange,
    (least, most): (f64, f64),
) -> Result<Vec<f64>, Error> {
    let range = format!("the range {}:{}:{points} of `{name}`", readable(*low), readable(*high));
    let is_one_point = low == high && *points == 1;
    if !(high - low).is_finite() || !is_one_point && (low >= high || !(2..=MOST_POINTS).contains(points)) {
        return Err(Error::new(format!(
            "{range} must rise from one finite number to another, in from 2 to {MOST_POINTS} points"
        )));
    }
    match [(*low < least, least), (*high > most, most)].into_iter().find(|side| side.0) {
        Some((_, bound)) => {
            Err(Error::new(format!("{range} goes beyond its declared bound of {}", readable(bound))))
        }
        None => Ok(linspace(*low, *high, *points)),
    }
}

/// The unknowns that have no range are given one around the posterior that a chosen grid finds.
fn lay_axes(
    (original, summed): (&Model, &Summed),
    ranges: &[GridRange],
    unknowns: &[&Column],
    fit: &mut GridFit,
) -> Result<Axes, InferError> {
    if let Some(stray) =
        ranges.iter().find(|range| !unknowns.iter().any(|unknown| is_for(range, &unknown.name)))
    {
        let names: Vec<&str> = unknowns.iter().map(|unknown| unknown.name.as_str()).collect();
        return Err(Error::new(format!(
            "a range is given for `{}`, but the unknowns are: {}",
            stray.name,
            names.join(", ")
        ))
        .into());
    }
    let (mut axes, mut chosen) = (Vec::new(), None);
    for (Column { name, .. }, limits) in unknowns.iter().zip(summed.model.declared_limits()) {
        axes.push(match ranges.iter().filter(|range| is_for(range, name)).collect::<Vec<_>>()[..] {
            [range] => values(range, limits)?,
            [] => {
                let chosen = match &chosen {
                    Some(chosen) => chosen,
                    None => &*chosen.insert(refine::fit(original, summed, (fit.seed, fit.interval))?),
                };
                let cells = chosen.get(name).and_then(|own| own.marginal.as_ref()).map(Pmf::values);
                let cells = cells.ok_or_else(|| {
                    Error::new(format!("`{name}` needs a range too, since none could be found for it"))
                })?;
                let (low, high) = (cells[0], cells[cells.len() - 1]);
                fit.warnings.push(format!(
                    "`{name}` has no range, so it was given {}:{}:{DEFAULT_POINTS}",
                    low as f32, high as f32
                ));
                linspace(low, high, DEFAULT_POINTS)
            }
            _ => return Err(Error::new(format!("`{name}` is given more than one range")).into()),
        });
    }
    match Axes(axes) {
        axes if axes.count() > MOST_POINTS => Err(Error::new(format!(
            "the ranges make {} points, past the limit of {MOST_POINTS}",
            axes.count()
        ))
        .into()),
        axes => Ok(axes),
    }
}

/// The log density at every point. It is −∞ where it is undefined, which is counted.
fn log_densities(model: &Model, axes: &Axes, unknowns: &[&Column]) -> Result<(Vec<f64>, usize), InferError> {
    let unless_rejected =
        |reading: Reading| if reading.rejected_by.is_some() { reading.log_density } else { reading.total };
    let mut logs = densities(
        &model.density_without_gradient(),
        axes.count(),
        |index| axes.point(index),
        unless_rejected,
    )?;
    let fault = |index: usize, what: &str| {
        let point = axes.point(index);
        let place: Vec<String> = unknowns
            .iter()
            .zip(point)
            .map(|(unknown, value)| format!("{} = {}", unknown.name, readable(value)))
            .collect();
        let cause = model
            .find_fault(&point)
            .unwrap_or_else(|| Error::new("the point is outside the declared bounds"));
        cause.reworded(|message| format!("the density is {what} {}: {message}", place.join(", ")))
    };
    if let Some(index) = logs.iter().position(|&log| log == f64::INFINITY) {
        return Err(fault(index, "infinite at")
            .help("move the range off that point, or leave out the ranges".to_owned())
            .into());
    }
    if !logs.iter().any(|log| log.is_finite()) {
        return Err(fault(logs.len() / 2, "0 at every point of the grid, such as").into());
    }
    let undefined = logs.iter_mut().filter(|log| log.is_nan()).map(|log| *log = f64::NEG_INFINITY).count();
    Ok((logs, undefined))
}

pub(super) fn fit(
    original: &Model,
    summed: &Summed,
    ranges: &[GridRange],
    (seed, interval): (u64, f64),
) -> Result<GridFit, InferError> {
    let model = summed.model.untransformed()?;
    let (outputs, is_random, mut fit) =
        (model.outputs(), model.random_columns(), GridFit::new(0, (seed, interval)));
    let unknowns: Vec<&Column> =
        outputs.columns().iter().filter(|column| column.role == Role::Parameter).collect();
    let axes = lay_axes((original, summed), ranges, &unknowns, &mut fit)?;
    let (logs, undefined) = log_densities(&model, &axes, &unknowns)?;
    let log_total = log_sum_exp(&logs);
    fit.points = axes.count();
    fit.warnings.extend((undefined > 0).then(|| {
        format!("the density is undefined at {undefined} of the grid's points, which were given no mass")
    }));
    fit.log_evidence = match original.prior() {
        Ok(prior) => log_densities(&prior.summed_out()?.model.untransformed()?, &axes, &unknowns)
            .map(|(logs, _)| log_total - log_sum_exp(&logs))
            .map_err(|_| "the prior is infinite at a point of the grid".to_owned()),
        Err(reason) => Err(reason),
    };

    let (tabulator, (steady, random)) = (
        Tabulator { outputs: &outputs, dimension: unknowns.len(), seed, interval },
        split_columns(&is_random),
    );
    let derived: Vec<usize> =
        steady.iter().copied().filter(|&column| outputs.columns()[column].role != Role::Parameter).collect();
    let heavy = (0..logs.len())
        .filter(|&index| outputs.columns().len() > unknowns.len() && logs[index] > log_total - IGNORED_DEPTH);
    let (points, masses): (Vec<Point>, Vec<f64>) =
        heavy.map(|index| (axes.point(index), (logs[index] - log_total).exp())).unzip();
    let summarise = |column: usize, values: Vec<f64>| {
        Ok(from_masses(&outputs.columns()[column], values.into_iter().zip(masses.iter().copied()), interval))
    };
    let mut derived = tabulator.summaries(&points, &derived, summarise)?.into_iter();

    let (mut variables, limits) = (Vec::new(), summed.model.confined().declared_limits());
    for heading in steady.iter().map(|&column| &outputs.columns()[column]) {
        let Some(axis) = unknowns.iter().position(|&unknown| unknown == heading) else {
            variables.extend(derived.next());
            continue;
        };
        let marginal = axes.marginal(axis, &logs)?;
        fit.warnings.extend(marginal.grid_warnings(&format!("`{}`", heading.name), limits[axis]));
        variables.push(from_pmf(heading, marginal, interval));
    }
    fit.variables = in_order(&is_random, variables, forecasts(tabulator, &points, &masses, &random)?);
    make_exact(&mut fit, summed, &model, (&points, &masses))?;
    let (dimension, point) = (unknowns.len(), Box::new(move |index, offset| axes.point_near(index, offset)));
    fit.cloud = Some(Cloud { outputs, dimension, logs, point }.into());
    Ok(fit)
}
