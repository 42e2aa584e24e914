//! What the tables of variables share, and the tables that have no view of their own.

use priorly_infer::diagnostics::VariableSummary;
use priorly_infer::{ModeVariable, Optimum};
use priorly_model::Tensor;
use priorly_plot::{Table, Text, rounded, significant};

use super::bins::{Bins, are_whole, around, extremes};
use super::choice::stem;

/// A longer table shows only the first few elements of each variable, and its worst one.
pub(super) const MOST_ROWS: usize = 100;
const FIRST_ELEMENTS: usize = 5;
/// The bins of a histogram in a table.
const SMALL_BINS: usize = 12;

/// The places of the variables that a table shows, and a note of how many it leaves out. `badness` picks a variable's
/// worst element.
pub(super) fn abridged<T>(
    variables: &[T],
    name: impl Fn(&T) -> &String,
    badness: impl Fn(&T) -> Option<f64>,
) -> (Vec<usize>, Option<String>) {
    let (places, mut shown) = (Vec::from_iter(0..variables.len()), Vec::new());
    for elements in places.chunk_by(|&a, &b| stem(name(&variables[a])) == stem(name(&variables[b]))) {
        let is_long = variables.len() > MOST_ROWS && elements.len() > 2 * FIRST_ELEMENTS;
        let (first, rest) = elements.split_at(if is_long { FIRST_ELEMENTS } else { elements.len() });
        let worst = rest
            .iter()
            .filter_map(|own| Some((badness(&variables[*own])?, own)))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        shown.extend(first.iter().chain(worst.map(|pair| pair.1)));
    }
    let hidden = variables.len() - shown.len();
    (shown, (hidden > 0).then(|| format!("{hidden} more elements are not shown; --json lists them all.")))
}

/// The power of ten of the first digit of a variable's spread, which a heavy tail must not inflate.
pub(super) fn leading_place(sd: f64, q5: f64, median: f64, q95: f64) -> i32 {
    let spreads = [((q95 - q5) / 3.0).min(sd), sd, median.abs()];
    spreads.into_iter().find(|spread| spread.is_normal()).unwrap_or(1.0).log10().floor() as i32
}

/// The 5%, 50% and 95% quantiles, to two digits of their spread.
pub(super) fn brief(quantiles @ [q5, median, q95]: [f64; 3]) -> [String; 3] {
    let place = leading_place(f64::NAN, q5, median, q95) - if q5 == q95 { 3 } else { 1 };
    let place = if are_whole(&quantiles) { place.max(0) } else { place };
    quantiles.map(|value| {
        rounded(if value.abs() < 0.5 * 10f64.powi(place) { 0.0 } else { value }, place).replace('-', "−")
    })
}

/// The bins of a histogram in a table, for a variable with these quantiles and values.
pub(super) fn small_bins(q5: f64, q95: f64, values: &[f64]) -> Bins {
    let [low, high] = around(q5, q95, 0.5);
    let near = values.iter().copied().filter(|value| value.is_finite() && (low..=high).contains(value));
    Bins::new(extremes(near), SMALL_BINS, are_whole(values))
}

/// An optimum, as the command prints it.
pub fn mode_text(optimum: &Optimum) -> Text {
    let (shown, note) = abridged(&optimum.variables, |variable| &variable.name, |_| None);
    let shown = shown.into_iter().map(|place| &optimum.variables[place]);
    let header =
        &["variable", "mode", "sd"][..2 + usize::from(shown.clone().any(|variable| variable.sd.is_some()))];
    let row = |own: &ModeVariable| -> Vec<String> {
        [own.name.clone(), significant(own.mode, 6)]
            .into_iter()
            .chain(own.sd.map(|sd| significant(sd, 3)))
            .collect()
    };
    let what = if optimum.has_converged() { "The mode" } else { "The highest point found" };
    let scale = if optimum.jacobian {
        "with the Jacobian, on the unconstrained scale"
    } else {
        "without the Jacobian, on the unknowns' own scale"
    };
    let footer = format!("{what} {scale}. Log density {:.6}, seed {}.", optimum.log_density, optimum.seed);
    Text::default().table(Table::new(header, shown.map(row))).paragraphs(note).paragraph(footer)
}

/// The values of some data, unless they were left open.
pub(super) fn known(data: &Tensor) -> Option<Vec<f64>> {
    Some(data.flat().ok()?.known()?.into_owned())
}

/// The size and the range of each of a [model's data](priorly_model::Model::data), for a report.
pub fn data_table(data: &[(String, Tensor)]) -> Table {
    let row = |(name, tensor): &(String, Tensor)| {
        let [low, high] = extremes(known(tensor)?).map(|end| match end.fract() {
            0.0 => rounded(end, 0),
            _ => significant(end, 4),
        });
        let size: Vec<String> = tensor.shape().iter().map(usize::to_string).collect();
        Some(vec![name.clone(), size.join(" × "), if low == high { low } else { format!("{low} to {high}") }])
    };
    Table::new(&["data", "size", "values"], data.iter().filter_map(row))
}

/// The headings of a central interval's ends, such as 5% and 95%.
pub(super) fn interval_headings(probability: f64) -> [String; 2] {
    [1.0 - probability, 1.0 + probability].map(|twice| format!("{}%", (twice * 50e9).round() / 1e9))
}

pub(super) fn estimate_headings(interval: f64) -> [String; 10] {
    let [low, high] = interval_headings(interval);
    ["variable", "mean", "mcse", "sd", &low, "median", &high, "ess_bulk", "ess_tail", "rhat"]
        .map(str::to_owned)
}

pub(super) fn estimates(variable: &VariableSummary) -> impl Iterator<Item = String> {
    let VariableSummary {
        mean,
        mcse_mean,
        sd,
        q5,
        median,
        q95,
        interval: [low, high],
        ess_bulk,
        ess_tail,
        rhat,
        ..
    } = *variable;
    // Three digits of the spread, and the same decimal places for all that is measured against it.
    let place = leading_place(sd, q5, median, q95) - 2;
    let estimates = [mean, mcse_mean, sd, low, median, high].map(|value| rounded(value, place));
    let mixing = [rounded(ess_bulk, 0), rounded(ess_tail, 0), rounded(rhat, -3)];
    [variable.name.clone()].into_iter().chain(estimates).chain(mixing)
}
