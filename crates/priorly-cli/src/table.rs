//! Results for people.

use comfy_table::{CellAlignment, Table, presets};
use priorly::{Model, Summary, VariableSummary};

/// A longer table shows only the first few elements of each variable, and its worst-mixing one.
const MOST_ROWS: usize = 100;
const FIRST_ELEMENTS: usize = 5;

fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(rows);
    for (position, column) in table.column_iter_mut().enumerate() {
        column.set_padding((if position == 0 { 0 } else { 2 }, 0));
        column.set_cell_alignment(if position == 0 { CellAlignment::Left } else { CellAlignment::Right });
    }
    table.trim_fmt()
}

pub(crate) fn summary(summary: &Summary, run: &[(&str, u64)], with_variables: bool) -> String {
    let mut paragraphs = Vec::new();
    if with_variables {
        let shown = shown(&summary.variables);
        let header =
            ["variable", "mean", "mcse", "sd", "5%", "median", "95%", "ess_bulk", "ess_tail", "rhat"];
        paragraphs.push(table(&header, shown.iter().copied().map(row)));
        if shown.len() < summary.variables.len() {
            paragraphs.push(format!(
                "{} more elements are not shown; --json lists them all.",
                summary.variables.len() - shown.len()
            ));
        }
        let mut reasons: Vec<String> =
            shown.iter().filter_map(|variable| Some(variable.undefined?.to_string())).collect();
        reasons.sort();
        reasons.dedup();
        paragraphs.extend(
            (!reasons.is_empty()).then(|| format!("A dash is undefined, because {}.", reasons.join(", or "))),
        );
    }
    let facts: String = run.iter().map(|(name, value)| format!(", {name} {value}")).collect();
    let verdict =
        if summary.is_trusted() { "The draws pass the checks." } else { "The draws can't be trusted." };
    paragraphs.push(format!(
        "{} chains × {} draws{facts}, {} divergent. {verdict}",
        summary.chains, summary.draws, summary.divergences
    ));
    paragraphs.join("\n\n")
}

fn shown(variables: &[VariableSummary]) -> Vec<&VariableSummary> {
    let mut shown = Vec::new();
    for elements in variables.chunk_by(|a, b| a.name.split('[').next() == b.name.split('[').next()) {
        let (first, rest) =
            elements.split_at(if variables.len() > MOST_ROWS && elements.len() > 2 * FIRST_ELEMENTS {
                FIRST_ELEMENTS
            } else {
                elements.len()
            });
        shown.extend(first.iter().chain(
            rest.iter().filter(|own| own.undefined.is_none()).max_by(|a, b| a.rhat.total_cmp(&b.rhat)),
        ));
    }
    shown
}

fn row(variable: &VariableSummary) -> Vec<String> {
    // Three digits of the spread, and the same decimal places for all that is measured against it.
    let spreads = [((variable.q95 - variable.q5) / 3.0).min(variable.sd), variable.sd, variable.median.abs()];
    let place =
        spreads.into_iter().find(|spread| spread.is_normal()).unwrap_or(1.0).log10().floor() as i32 - 2;
    let estimates =
        [variable.mean, variable.mcse_mean, variable.sd, variable.q5, variable.median, variable.q95];
    let mut cells = vec![variable.name.clone()];
    cells.extend(estimates.map(|value| rounded(value, place)));
    cells.extend([rounded(variable.ess_bulk, 0), rounded(variable.ess_tail, 0), rounded(variable.rhat, -3)]);
    cells
}

/// `value` down to the digit worth 10^`place`.
fn rounded(value: f64, place: i32) -> String {
    let magnitude = value.abs().log10().floor() as i32;
    match value {
        _ if value.is_nan() => "-".to_owned(),
        _ if value.is_normal() && (magnitude >= 9 || magnitude < -5 && place < -7) => {
            format!("{value:.*e}", (magnitude - place).clamp(1, 12) as usize)
        }
        0.0 if place < -7 => "0".to_owned(),
        _ => format!("{value:.*}", (-place).clamp(0, 15) as usize),
    }
}

pub(crate) fn gradient(model: &Model, log_density: f64, gradient: &[f64]) -> String {
    let rows =
        gradient.iter().enumerate().map(|(i, slope)| vec![model.coordinate_name(i), format!("{slope:?}")]);
    format!("log density {log_density:?}\n\n{}", table(&["unconstrained", "gradient"], rows))
}
