//! Stands a few weighted values in for many, so that a grid's cost doesn't grow with the data.
//!
//! Every log density here is smooth in ln x. Over a narrow cell it equals, almost to rounding, the polynomial
//! through a few nodes, so its sum over the cell's items is a weighted sum over those nodes.

use std::f64::consts::PI;
use std::ops::Range;

use super::tally::{Tally, log_ratio};

const NODES: usize = 6;
/// The fewest cells that the values are divided among, and the widest that one may be in ln x.
const FEWEST_CELLS: f64 = 32.0;
const WIDEST_CELL: f64 = 0.3;

/// Rows of (value, weight), over which a smooth function has the same sum as over the items from row `first` up.
pub(super) fn condense(tally: &Tally, first: usize, is_discrete: bool) -> Vec<(f64, f64)> {
    let range = (tally.values[tally.len() - 1] / tally.values[first]).ln();
    let ratio = (range / FEWEST_CELLS).min(WIDEST_CELL).exp();
    let (mut rows, mut start) = (Vec::new(), first);
    while start < tally.len() {
        let end = tally.row_of(tally.values[start] * ratio).max(start + 1);
        add_cell(tally, start..end, is_discrete, &mut rows);
        start = end;
    }
    rows
}

fn add_cell(tally: &Tally, cell: Range<usize>, is_discrete: bool, rows: &mut Vec<(f64, f64)>) {
    if cell.len() <= 2 * NODES {
        return rows.extend(tally.rows(cell));
    }
    let (low, high) = (tally.values[cell.start], tally.values[cell.end - 1]);
    let width = log_ratio(high, low);
    let place = |value: f64| log_ratio(value, low) / width;
    // Chebyshev's nodes, with Lagrange's polynomials.
    let nodes: [f64; NODES] = std::array::from_fn(|k| {
        let node = low * (width * 0.5 * (1.0 - (PI * (k as f64 + 0.5) / NODES as f64).cos())).exp();
        if is_discrete { node.round() } else { node }
    });
    let places = nodes.map(place);
    let others = |k: usize, at: f64| (0..NODES).filter(|&j| j != k).map(|j| at - places[j]).product::<f64>();
    let mut sums = [0.0; NODES];
    for (value, count) in tally.rows(cell.clone()) {
        let at = place(value);
        sums.iter_mut().enumerate().for_each(|(k, sum)| *sum += count * others(k, at));
    }
    let weights: [f64; NODES] = std::array::from_fn(|k| sums[k] / others(k, places[k]));
    // A negative weight would reward a fit for making its node impossible.
    if weights.iter().all(|&weight| weight > 0.0 && weight.is_finite()) {
        rows.extend(nodes.into_iter().zip(weights));
    } else {
        let middle = cell.start.midpoint(cell.end);
        add_cell(tally, cell.start..middle, is_discrete, rows);
        add_cell(tally, middle..cell.end, is_discrete, rows);
    }
}

#[cfg(test)]
mod tests {
    use priorly_graph::Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn a_few_rows_keep_the_sums_of_many() {
        let mut rng = Rng::seed_from_u64(1);
        for is_discrete in [false, true] {
            let size = |_| 50.0 * rng.random::<f64>().powf(-0.8);
            let mut values: Vec<f64> = (0..200_000).map(size).collect();
            values.iter_mut().filter(|_| is_discrete).for_each(|value| *value = value.floor());
            values.sort_by(f64::total_cmp);
            let rows = condense(&Tally::new(values.iter().map(|&value| (value, 1.0))), 0, is_discrete);
            assert!(rows.len() < 500 && rows.iter().all(|row| !is_discrete || row.0.fract() == 0.0));
            for function in [|_| 1.0, f64::ln, |x: f64| x.ln().powi(2), |x: f64| x.powf(0.3), |x| x] {
                let exact: f64 = values.iter().map(|&value| function(value)).sum();
                let condensed: f64 = rows.iter().map(|&(value, weight)| weight * function(value)).sum();
                assert!((condensed / exact - 1.0).abs() < 1e-10, "{condensed} is not {exact}");
            }
        }
    }
}
