//! Reads the sizes of items from a table, for the `tail` analysis.

use std::path::Path;

use super::read_table_text;
use super::table::{Row, Table};
use crate::error::Error;
use crate::tail::Sizes;

/// A first column with one of these names holds the counts, unless the second has one too.
const COUNT_NAMES: [&str; 6] = ["count", "counts", "frequency", "freq", "n", "at_least"];

/// What each row of a table of sizes holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    /// One item's size.
    #[default]
    Values,
    /// A size, and how many items have it.
    Frequencies,
    /// The lower edge of a bin, and how many items are in it.
    Bins,
    /// A threshold, and how many items reach it.
    AtLeast,
}

/// The sizes in a file, whose header is optional. If it has more columns of numbers than the `layout` needs,
/// `columns` names that of the sizes, and then that of the counts.
pub fn read_sizes(path: &Path, layout: Layout, columns: &[&str]) -> Result<Sizes, Error> {
    let at_file = |message: String| Error::input(format!("{}{message}", path.display()));
    let (values, counts) = read_columns(&read_table_text(path)?, layout, columns).map_err(at_file)?;
    let sizes = match layout {
        Layout::Values => Sizes::from_values(values),
        Layout::Frequencies => Sizes::from_frequencies(values.into_iter().zip(counts)),
        Layout::Bins => Sizes::from_bins(values.into_iter().zip(counts)),
        Layout::AtLeast => Sizes::from_at_least(values.into_iter().zip(counts)),
    };
    sizes.map_err(|error| at_file(format!(": {error}")))
}

/// The table, with the places of its sizes and then of its counts. An error is to follow the file's name.
fn locate<'a>(text: &'a str, layout: Layout, columns: &[&str]) -> Result<(Table<'a>, Vec<usize>), String> {
    let (needed, wanted) = match layout {
        Layout::Values => (1, "the one that holds the sizes"),
        _ => (2, "the one that holds the sizes and then the one that holds the counts"),
    };
    let table = Table::of_numbers(text).ok_or(" holds no numbers")?;
    if let [first, ..] = columns {
        if columns.len() != needed {
            return Err(format!(": the columns named are {}, but name just {wanted}", columns.join(", ")));
        }
        let table = match table.position(first) {
            Some(_) => table,
            None => Table::with_column(text, first).unwrap_or(table),
        };
        let positions = table.positions(columns)?;
        return Ok((table, positions));
    }
    let mut positions = table.numeric_columns()?;
    let names: Vec<&str> = positions.iter().map(|&at| table.header[at].as_str()).collect();
    if positions.len() < needed {
        return Err(format!(" has {} column of numbers, but needs {needed}", positions.len()));
    }
    if positions.len() > needed {
        let hint = if names.len() == 2 {
            ", or say that they are frequencies, bins or \"at least\" counts"
        } else {
            ""
        };
        return Err(format!(" has the columns `{:.200}`, so name {wanted}{hint}", names.join("`, `")));
    }
    let is_count = |name: &str| COUNT_NAMES.iter().any(|own| own.eq_ignore_ascii_case(name));
    if matches!(names[..], [first, second] if is_count(first) && !is_count(second)) {
        positions.reverse();
    }
    Ok((table, positions))
}

fn size(row: &Row<'_>, column: usize) -> Result<f64, String> {
    row.refuse_ambiguous(column, false)?;
    Some(row.number(column)?)
        .filter(|size| size.is_finite())
        .ok_or_else(|| row.error(column, "a finite number"))
}

fn read_columns(text: &str, layout: Layout, columns: &[&str]) -> Result<(Vec<f64>, Vec<f64>), String> {
    let (table, positions) = locate(text, layout, columns)?;
    let count_column = positions.get(1).copied();
    if layout != Layout::AtLeast && count_column.is_some_and(|at| table.header[at] == "at_least") {
        return Err(" has a column called `at_least`, so say that it holds \"at least\" counts".to_owned());
    }
    let (mut values, mut counts) = (Vec::new(), Vec::new());
    for row in table.rows() {
        let row = row?;
        row.refuse_total("one size")?;
        values.push(size(&row, positions[0])?);
        if let Some(column) = count_column {
            row.refuse_ambiguous(column, true)?;
            counts.push(row.count(column)?);
        }
    }
    Ok((values, counts))
}
