//! Many variables' intervals in one plot.

use priorly_infer::Draws;
use priorly_infer::diagnostics::VariableSummary;
use priorly_plot::{Colour, Plot, Series};

use super::bins::Sorted;
use super::chains::traces;
use super::choice::Choice;

/// A forest plot has at most this many rows.
pub(super) const MOST_ROWS: usize = 30;
/// With more intervals than this along an axis, they merge into a band.
pub(super) const MOST_APART: usize = 120;

pub(super) fn quantiles(variable: &VariableSummary) -> [f64; 3] {
    [variable.q5, variable.median, variable.q95]
}

/// The 5%, 50% and 95% quantiles at each of some x.
pub(super) fn upright(slices: &[(f64, [f64; 3])], names: [&str; 2]) -> [Series; 2] {
    let medians = slices.iter().map(|&(x, [_, median, _])| (x, median));
    let (interval, median) = if slices.len() > MOST_APART {
        (
            Series::band(slices.iter().map(|&(x, [low, _, high])| (x, low, high))).opacity(0.35),
            Series::line(medians).width(1.0),
        )
    } else {
        let ends = slices.iter().map(|&(x, [low, _, high])| [(x, low), (x, high)]);
        (
            Series::segments(ends).width(1.5),
            Series::dots(medians).width(if slices.len() > 50 { 4.0 } else { 7.0 }),
        )
    };
    [interval.colour(Colour::BLUE).label(names[0]), median.colour(Colour::BLUE).label(names[1])]
}

/// A named row for each variable, or for a long container, its elements from left to right.
pub(super) fn plot(draws: &Draws, choice: &Choice<'_>) -> Plot {
    if choice.len() > MOST_ROWS {
        let slices: Vec<_> = (1..).map(f64::from).zip(choice.variables().map(quantiles)).collect();
        let is_flat = choice.variables().all(|own| !own.name.contains(','));
        let order = if is_flat { "element" } else { "element, with the last index changing fastest" };
        return Plot::new(order, choice.stem()).with_all(upright(&slices, ["90% interval", "median"]));
    }
    let rows = || (0..).map(f64::from).zip(traces(draws, choice));
    let rows: Vec<_> = rows().map(|(y, own)| (y, own.variable, Sorted::new(own.values))).collect();
    let wide = rows.iter().map(|(y, own, _)| [(own.q5, *y), (own.q95, *y)]);
    let narrow =
        rows.iter().map(|(y, _, own)| [0.25, 0.75].map(|probability| (own.quantile(probability), *y)));
    let medians = rows.iter().map(|(y, own, _)| (own.median, *y));
    Plot::new("value", "")
        .y_names(choice.variables().map(|own| &own.name))
        .height(19.0 * rows.len() as f64 + 10.0)
        .with(Series::segments(wide).colour(Colour::BLUE).width(1.5).label("90% interval"))
        .with(Series::segments(narrow).colour(Colour::BLUE.paler(0.4)).width(6.0).label("50% interval"))
        .with(Series::dots(medians).colour(Colour::BLUE).width(9.0).label("median"))
}
