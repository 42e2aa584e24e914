//! Distinct values, or the lower edges of bins, with how many items reach each.

use std::ops::Range;

#[derive(Clone, Debug)]
pub(super) struct Tally {
    /// In rising order.
    pub values: Vec<f64>,
    /// How many items are in each row or a later one, and then a 0.
    pub at_least: Vec<f64>,
}

/// For each of some weights, the sum of it and the later ones; and then a 0.
pub(super) fn sums_onward(mut weights: Vec<f64>) -> Vec<f64> {
    weights.push(0.0);
    (1..weights.len()).rev().for_each(|row| weights[row - 1] += weights[row]);
    weights
}

/// ln(`high` / `low`), which keeps its digits when they are close.
pub(super) fn log_ratio(high: f64, low: f64) -> f64 {
    ((high - low) / low).ln_1p()
}

impl Tally {
    /// From (value, count) in rising order. Rows of one value are merged.
    pub(super) fn new(rows: impl IntoIterator<Item = (f64, f64)>) -> Tally {
        let rows = rows.into_iter();
        let room = rows.size_hint().1.unwrap_or(0) + 1;
        let (mut values, mut counts) = (Vec::with_capacity(room), Vec::with_capacity(room));
        for (value, count) in rows {
            match counts.last_mut() {
                Some(last) if values.last() == Some(&value) => *last += count,
                _ => {
                    values.push(value);
                    counts.push(count);
                }
            }
        }
        Tally { values, at_least: sums_onward(counts) }
    }

    /// As [`Tally::new`], without the values that no item has.
    pub(super) fn occupied(rows: impl IntoIterator<Item = (f64, f64)>) -> Tally {
        Tally::new(rows.into_iter().filter(|row| row.1 > 0.0))
    }

    pub(super) fn len(&self) -> usize {
        self.values.len()
    }

    pub(super) fn total(&self) -> f64 {
        self.at_least[0]
    }

    pub(super) fn count(&self, row: usize) -> f64 {
        self.at_least[row] - self.at_least[row + 1]
    }

    pub(super) fn counts(&self, rows: Range<usize>) -> Vec<f64> {
        rows.map(|row| self.count(row)).collect()
    }

    /// Each row's (value, count).
    pub(super) fn rows(&self, rows: Range<usize>) -> impl Iterator<Item = (f64, f64)> + Clone {
        rows.map(|row| (self.values[row], self.count(row)))
    }

    /// The first row whose value is at least this.
    pub(super) fn row_of(&self, value: f64) -> usize {
        self.values.partition_point(|&own| own < value)
    }

    /// The last row that at least so many items reach, or else the first.
    pub(super) fn row_reached_by(&self, items: f64) -> usize {
        self.at_least[..self.len()].partition_point(|&own| own >= items).saturating_sub(1)
    }
}
