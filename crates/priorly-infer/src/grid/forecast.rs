//! Variables whose posterior is a plain list of values and masses: those of a fixed grid, and those
//! that are random, which are drawn at points picked in proportion to their mass.

use priorly_graph::Failure;
use priorly_model::{Column, Outputs, Pmf};

use super::evaluate::Tabulator;

use super::{GridVariable, MARGINAL_CELLS, NEGLIGIBLE_MASS, Point};

/// The fewest and the most draws of a forecast, and the counted work that they should keep within.
const DRAWS: (usize, usize) = (4000, 200_000);
const DRAWS_COST: f64 = 2e8;
/// A marginal keeps its own values if it has no more than this.
const MOST_DISTINCT: usize = 2000;

pub(super) fn undefined(Column { name, role }: &Column) -> GridVariable {
    let nan = f64::NAN;
    GridVariable {
        name: name.clone(),
        role: *role,
        mean: nan,
        sd: nan,
        q5: nan,
        median: nan,
        q95: nan,
        interval: [nan; 2],
        error: None,
        mcse_mean: None,
        marginal: None,
    }
}

pub(super) fn from_pmf(heading: &Column, pmf: Pmf, interval: f64) -> GridVariable {
    let cdf = pmf.cdf();
    let [q5, median, q95] = [0.05, 0.5, 0.95].map(|probability| *cdf.quantile(probability));
    GridVariable {
        mean: pmf.mean(),
        sd: pmf.sd(),
        q5,
        median,
        q95,
        interval: crate::diagnostics::ends(interval).map(|probability| *cdf.quantile(probability)),
        marginal: Some(pmf),
        ..undefined(heading)
    }
}

/// The variable that takes these values with these masses, which sum to 1.
pub(super) fn from_masses(
    heading: &Column,
    pairs: impl IntoIterator<Item = (f64, f64)>,
    interval: f64,
) -> GridVariable {
    let (finite, others): (Vec<_>, Vec<_>) = pairs.into_iter().partition(|pair| pair.0.is_finite());
    let is_defined = others.iter().map(|pair| pair.1).sum::<f64>() <= 1e3 * NEGLIGIBLE_MASS;
    let Some(pmf) = Pmf::from_pairs(finite).ok().filter(|_| is_defined) else { return undefined(heading) };
    let in_cells = (pmf.values().len() > MOST_DISTINCT).then(|| {
        let (low, high) = pmf.interval(1.0 - 2e-4);
        let width = ((high - low) / MARGINAL_CELLS as f64).max(f64::MIN_POSITIVE);
        pmf.map(|value| {
            low + width * (((value - low) / width).floor().clamp(0.0, MARGINAL_CELLS as f64 - 1.0) + 0.5)
        })
        .ok()
    });
    let variable = from_pmf(heading, pmf, interval);
    GridVariable { marginal: in_cells.unwrap_or(variable.marginal), ..variable }
}

/// How many draws of so many columns keep within the budget.
pub(super) fn affordable_draws(outputs: &Outputs, columns: usize) -> usize {
    ((DRAWS_COST / (outputs.program().cost() + 200.0 * columns as f64)) as usize).clamp(DRAWS.0, DRAWS.1)
}

/// The places of `count` points that are evenly spaced in cumulative mass, which has less noise than independent picks.
pub(super) fn picks(masses: impl Iterator<Item = f64>, count: usize) -> Vec<usize> {
    let (mut picks, mut passed) = (Vec::with_capacity(count), 0.0);
    for (index, mass) in masses.enumerate() {
        passed += mass;
        picks.resize(((passed * count as f64).round() as usize).min(count), index);
    }
    picks
}

/// The variables of the random `columns`, given the grid's points and their masses.
pub(super) fn forecasts(
    tabulator: Tabulator<'_>,
    points: &[Point],
    masses: &[f64],
    columns: &[usize],
) -> Result<Vec<GridVariable>, Failure> {
    if columns.is_empty() {
        return Ok(Vec::new());
    }
    let count = affordable_draws(tabulator.outputs, columns.len());
    let picks: Vec<Point> =
        picks(masses.iter().copied(), count).into_iter().map(|index| points[index]).collect();
    tabulator.summaries(&picks, columns, |column, draws| {
        let share = 1.0 / draws.len() as f64;
        let variable = from_masses(
            &tabulator.outputs.columns()[column],
            draws.into_iter().map(|draw| (draw, share)),
            tabulator.interval,
        );
        Ok(GridVariable { mcse_mean: Some(variable.sd * share.sqrt()), ..variable })
    })
}

/// The columns that are not random, and those that are.
pub(super) fn split_columns(is_random: &[bool]) -> (Vec<usize>, Vec<usize>) {
    (0..is_random.len()).partition(|&column| !is_random[column])
}

/// The variables of both kinds, back in the order of their columns.
pub(super) fn in_order(
    is_random: &[bool],
    steady: Vec<GridVariable>,
    random: Vec<GridVariable>,
) -> Vec<GridVariable> {
    let mut both = [steady.into_iter(), random.into_iter()];
    is_random.iter().filter_map(|&is_random| both[usize::from(is_random)].next()).collect()
}
