//! Pictures of one distribution: a formula, a [`Pmf`] or a sample.

use priorly_model::{Distribution, Pmf, Tensor};
use priorly_plot::{Colour, Plot, Series};

use super::bins::{Bins, Sorted, are_whole, around, cell_edges, extremes};
use super::tables::brief;
use crate::error::Error;

/// With more values than this, whole numbers are grouped.
const MOST_BARS: usize = 60;
/// The share of a distribution that its picture must show.
const SHOWN: f64 = 0.9995;

/// The colour of a histogram, against which black marks stand out.
pub(super) fn fill() -> Colour {
    Colour::BLUE.paler(0.4)
}

/// A distribution's density or mass at each of `values`.
pub(super) fn densities(distribution: &Distribution, values: &[f64]) -> Result<Vec<f64>, Error> {
    distribution.ends()?;
    let logs = distribution.log_density(&Tensor::new([values.len()], values))?.flat()?;
    Ok(logs.known().unwrap_or_default().iter().map(|log| log.exp()).collect())
}

/// A line through a distribution's density, or its mass, at each of `values`.
pub fn density(distribution: &Distribution, values: &[f64]) -> Result<Series, Error> {
    Ok(Series::line(values.iter().copied().zip(densities(distribution, values)?)))
}

fn cell_densities(pmf: &Pmf) -> Vec<(f64, f64)> {
    let (edges, items) = (cell_edges(pmf.values()), pmf.items());
    items.zip(edges.windows(2)).map(|((&value, mass), cell)| (value, mass / (cell[1] - cell[0]))).collect()
}

/// The density of a distribution that is on a grid: each mass, over the width of its cell.
pub fn curve(pmf: &Pmf) -> Series {
    Series::line(cell_densities(pmf))
}

/// A bar for each value's mass.
pub fn bars(pmf: &Pmf) -> Series {
    Series::bars(pmf.items().map(|(&value, mass)| (value, mass)))
}

/// A histogram with these `shares` of all the mass.
fn binned(name: &str, bins: Bins, shares: impl IntoIterator<Item = f64>) -> Plot {
    let (label, unit) = if bins.are_points() { ("probability", 1.0) } else { ("density", bins.width) };
    let plot =
        Plot::new(name, label).with(bins.series(shares.into_iter().map(|share| share / unit)).colour(fill()));
    if bins.count != 1 {
        return plot;
    }
    // One bar would otherwise fill the plot.
    let (value, reach) = (bins.at(0.5), if bins.is_whole { 3.0 } else { 0.3 * bins.at(0.5).abs() });
    plot.x_range(value - reach, value + reach)
}

/// The distribution of something called `name`: as bars, as a curve or as a histogram, whichever suits its values.
pub fn pmf(name: &str, pmf: &Pmf) -> Plot {
    let (values, (q5, q95), (low, high)) = (pmf.values(), pmf.interval(0.9), pmf.interval(SHOWN));
    let fence = around(q5, q95, 1.5);
    let [low, high] = [low.max(fence[0]), high.min(fence[1])];
    let is_whole = are_whole(values);
    let steps = extremes(values.windows(2).map(|pair| pair[1] - pair[0]));
    let is_even = steps[1] < 1.01 * steps[0];
    if values.len() > 12 && is_even && (!is_whole || steps[0] > 1.0 || high - low > MOST_BARS as f64) {
        let mut line = cell_densities(pmf);
        line.retain(|own| (low - 1.5 * steps[0]..=high + 1.5 * steps[0]).contains(&own.0));
        let area = Series::band(line.iter().map(|&(x, y)| (x, 0.0, y))).colour(Colour::BLUE);
        return Plot::new(name, "density").with(area).with(Series::line(line));
    }
    if (2..=12).contains(&values.len()) && !(is_whole && high - low < MOST_BARS as f64) {
        return Plot::new(name, "probability").with(bars(pmf).colour(fill()));
    }
    let bins = Bins::new([low, high], MOST_BARS, is_whole);
    binned(name, bins, bins.masses(pmf))
}

/// A histogram of a sample of something called `name`. Outliers that would squash it are left out, with a note.
pub fn histogram(name: &str, sample: &[f64]) -> Plot {
    let sorted = Sorted::new(sample.iter().copied());
    let (range, is_whole) = (sorted.bulk(), are_whole(sample));
    // Rice's rule, unless each whole number can have its own bar.
    let most = match is_whole && range[1] - range[0] < MOST_BARS as f64 {
        true => MOST_BARS,
        false => (2.0 * (sample.len() as f64).cbrt()).clamp(5.0, 100.0) as usize,
    };
    let bins = Bins::new(range, most, is_whole);
    let plot = binned(name, bins, bins.counts(sample).into_iter().map(|count| count / sample.len() as f64));
    sorted.left_out(range, sample.len()).into_iter().fold(plot, Plot::note)
}

/// Titles a distribution's plot, and marks its 5%, 50% and 95% quantiles.
pub(super) fn with_interval(plot: Plot, name: &str, quantiles @ [q5, median, q95]: [f64; 3]) -> Plot {
    let ([low, middle, high], plot) = (brief(quantiles), plot.title(name));
    if median.is_nan() {
        return plot;
    }
    plot.note(format!("median {middle}, 90% in {low} to {high}"))
        .with(
            Series::segments([[(q5, 0.0), (q95, 0.0)]])
                .colour(Colour::BLACK)
                .width(4.0)
                .label("90% interval"),
        )
        .with(Series::dots([(median, 0.0)]).colour(Colour::BLACK).width(9.0).label("median"))
}
