//! Sorts values into even bins, over a range that an outlier doesn't stretch.

use priorly_model::Pmf;
use priorly_plot::{Series, grouped, significant};

/// Values are outliers if they are more than so many 90% intervals beyond the 90% interval.
const FENCE: f64 = 3.0;

/// The finite values of a sample, in rising order.
pub(super) struct Sorted(pub Vec<f64>);

pub(super) fn are_whole<'a>(values: impl IntoIterator<Item = &'a f64>) -> bool {
    values.into_iter().all(|value| !value.is_finite() || value.fract() == 0.0 && value.abs() < 1e15)
}

/// The least and the greatest, which are NaN if there are only NaNs.
pub(super) fn extremes(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    values.into_iter().fold([f64::NAN; 2], |[low, high], value| [low.min(value), high.max(value)])
}

/// A count with commas between its thousands.
pub(super) fn count(number: usize) -> String {
    grouped(&number.to_string())
}

/// The 90% interval and so many more on each side, or everything if it is a point.
pub(super) fn around(q5: f64, q95: f64, intervals: f64) -> [f64; 2] {
    let reach = if q95 > q5 { intervals * (q95 - q5) } else { f64::INFINITY };
    [q5 - reach, q95 + reach]
}

impl Sorted {
    pub(super) fn new(values: impl IntoIterator<Item = f64>) -> Sorted {
        let mut finite: Vec<f64> = values.into_iter().filter(|value| value.is_finite()).collect();
        finite.sort_unstable_by(f64::total_cmp);
        Sorted(finite)
    }

    /// The nearest value to a quantile, or NaN if there is none.
    pub(super) fn quantile(&self, probability: f64) -> f64 {
        let place = (self.0.len().saturating_sub(1) as f64 * probability).round();
        self.0.get(place as usize).copied().unwrap_or(f64::NAN)
    }

    /// The range to show. A side that has outliers is cut well short of them, so that the rest are seen.
    pub(super) fn bulk(&self) -> [f64; 2] {
        let [least, q5, q95, most] = [0.0, 0.05, 0.95, 1.0].map(|probability| self.quantile(probability));
        // In a short sample, those quantiles would be the outliers themselves.
        let (q5, q95) = match self.0[..] {
            [_, second, _, _, _, _, .., next_to_last, _] => (q5.max(second), q95.min(next_to_last)),
            _ => (q5, q95),
        };
        let (fence, near) = (around(q5, q95, FENCE), around(q5, q95, 1.0));
        let kept =
            if least < fence[0] { near[0] } else { least }..=if most > fence[1] { near[1] } else { most };
        extremes(self.0.iter().copied().filter(|value| kept.contains(value)))
    }

    /// Says which of all the `total` values a range leaves out.
    pub(super) fn left_out(&self, [low, high]: [f64; 2], total: usize) -> Option<String> {
        let (below, within) =
            (self.0.partition_point(|&own| own < low), self.0.partition_point(|&own| own <= high));
        let end = |probability: f64| significant(self.quantile(probability), 3);
        let parts = [
            (below, format!("down to {}", end(0.0))),
            (self.0.len() - within, format!("up to {}", end(1.0))),
            (total - self.0.len(), "not finite".to_owned()),
        ];
        let parts: Vec<String> = parts
            .iter()
            .filter(|own| own.0 > 0)
            .map(|(number, what)| format!("{} {what}", count(*number)))
            .collect();
        (!parts.is_empty()).then(|| format!("Not shown: {}", parts.join(", ")))
    }
}

/// Even bins, which for whole numbers each hold equally many.
#[derive(Clone, Copy)]
pub(super) struct Bins {
    low: f64,
    pub width: f64,
    pub count: usize,
    pub is_whole: bool,
}

/// Where each of a grid's values gives way to the next, and the two ends.
pub(super) fn cell_edges(values: &[f64]) -> Vec<f64> {
    let inner: Vec<f64> = values.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
    let end = |value: f64, edge: Option<&f64>| edge.map_or(value, |edge| value + (value - edge));
    [&[end(values[0], inner.first())], &inner[..], &[end(values[values.len() - 1], inner.last())]].concat()
}

impl Bins {
    /// At most so many bins. A range that is one point gets one bin, and one that is NaN gets none.
    pub(super) fn new([low, high]: [f64; 2], most: usize, is_whole: bool) -> Bins {
        let width = high / most as f64 - low / most as f64;
        if is_whole {
            let (low, values) = (low.ceil(), high.floor() - low.ceil() + 1.0);
            let width = (values / most as f64).ceil();
            Bins { low: low - 0.5, width, count: (values / width).ceil() as usize, is_whole }
        } else if width.is_normal() {
            Bins { low, width, count: most, is_whole }
        } else {
            let width = (1e-6 * low.abs()).max(1e-300);
            Bins { low: low - 0.5 * width, width, count: usize::from(low.is_finite()), is_whole }
        }
    }

    /// Whether each bin stands for one value, so that it has a probability and not a density.
    pub(super) fn are_points(self) -> bool {
        self.count == 1 || self.is_whole && self.width == 1.0
    }

    /// The value that is so many bins from the start.
    pub(super) fn at(self, place: f64) -> f64 {
        self.low + place * self.width
    }

    pub(super) fn ends(self) -> [f64; 2] {
        [self.low, self.at(self.count as f64)]
    }

    pub(super) fn centres(self) -> impl Iterator<Item = f64> {
        (0..self.count).map(move |bin| self.at(bin as f64 + 0.5))
    }

    pub(super) fn of(self, value: f64) -> Option<usize> {
        let place = (value - self.low) / self.width;
        (self.count > 0 && (0.0..self.count as f64 + 1e-3).contains(&place))
            .then(|| (self.count - 1).min(place as usize))
    }

    /// The sum in each bin of the weights of some (value, weight).
    fn totals(self, pairs: impl Iterator<Item = (f64, f64)>) -> Vec<f64> {
        let mut totals = vec![0.0; self.count];
        pairs
            .filter_map(|(value, weight)| Some((self.of(value)?, weight)))
            .for_each(|(bin, own)| totals[bin] += own);
        totals
    }

    pub(super) fn counts(self, values: &[f64]) -> Vec<f64> {
        self.totals(values.iter().map(|&value| (value, 1.0)))
    }

    /// Each bin's share of a distribution. A grid's masses are spread over their cells, or bins would beat against them.
    pub(super) fn masses(self, pmf: &Pmf) -> Vec<f64> {
        if self.is_whole || self.count <= 1 {
            return self.totals(pmf.items().map(|(&value, mass)| (value, mass)));
        }
        let mut masses = vec![0.0; self.count];
        for (cell, mass) in cell_edges(pmf.values()).windows(2).zip(pmf.masses()) {
            let [from, to] = [cell[0], cell[1]].map(|edge| (edge - self.low) / self.width);
            for (bin, total) in masses.iter_mut().enumerate().take(to.ceil() as usize).skip(from as usize) {
                *total += mass * ((to.min(bin as f64 + 1.0) - from.max(bin as f64)) / (to - from)).min(1.0);
            }
        }
        masses
    }

    /// The outline of a histogram with these heights, as (x, y).
    pub(super) fn steps(self, heights: impl IntoIterator<Item = f64>) -> impl Iterator<Item = (f64, f64)> {
        let step =
            move |(bin, height): (usize, f64)| [0.0, 1.0].map(|side| (self.at(bin as f64 + side), height));
        heights.into_iter().enumerate().flat_map(step)
    }

    /// A histogram with these heights.
    pub(super) fn series(self, heights: impl IntoIterator<Item = f64>) -> Series {
        match self.are_points() {
            true => Series::bars(self.centres().zip(heights)),
            false => Series::band(self.steps(heights).map(|(x, y)| (x, 0.0, y))).opacity(1.0),
        }
    }
}
