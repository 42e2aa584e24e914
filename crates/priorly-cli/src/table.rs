//! Tables for people.

use comfy_table::{CellAlignment, Table, presets};

/// A longer table shows only the first few elements of each variable, and its worst one.
const MOST_ROWS: usize = 100;
const FIRST_ELEMENTS: usize = 5;

pub(crate) fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(rows);
    for (position, column) in table.column_iter_mut().enumerate() {
        column.set_padding((if position == 0 { 0 } else { 2 }, 0));
        column.set_cell_alignment(if position == 0 { CellAlignment::Left } else { CellAlignment::Right });
    }
    table.trim_fmt()
}

/// The variables that a table shows, and a note of how many it leaves out. `badness` picks a variable's worst element.
pub(crate) fn abridged<T>(
    variables: &[T],
    name: impl Fn(&T) -> &String,
    badness: impl Fn(&T) -> Option<f64>,
) -> (Vec<&T>, Option<String>) {
    let mut shown = Vec::new();
    for elements in variables.chunk_by(|a, b| name(a).split('[').next() == name(b).split('[').next()) {
        let is_long = variables.len() > MOST_ROWS && elements.len() > 2 * FIRST_ELEMENTS;
        let (first, rest) = elements.split_at(if is_long { FIRST_ELEMENTS } else { elements.len() });
        let worst =
            rest.iter().filter_map(|own| Some((badness(own)?, own))).max_by(|a, b| a.0.total_cmp(&b.0));
        shown.extend(first.iter().chain(worst.map(|pair| pair.1)));
    }
    let hidden = variables.len() - shown.len();
    (shown, (hidden > 0).then(|| format!("{hidden} more elements are not shown; --json lists them all.")))
}

/// The power of ten of the first digit of a variable's spread, which a heavy tail must not inflate.
pub(crate) fn leading_place(sd: f64, q5: f64, median: f64, q95: f64) -> i32 {
    let spreads = [((q95 - q5) / 3.0).min(sd), sd, median.abs()];
    spreads.into_iter().find(|spread| spread.is_normal()).unwrap_or(1.0).log10().floor() as i32
}

/// `value` down to the digit worth 10^`place`.
pub(crate) fn rounded(value: f64, place: i32) -> String {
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

/// `value` to so many significant digits.
pub(crate) fn significant(value: f64, digits: i32) -> String {
    rounded(value, if value.is_normal() { value.abs().log10().floor() as i32 + 1 - digits } else { 0 })
}
