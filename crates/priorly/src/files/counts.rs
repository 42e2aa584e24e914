//! Reads columns of counts from a table.

use std::path::Path;

use super::read_table_text;
use super::table::Table;
use crate::error::Error;

/// The whole numbers in some `columns` of a CSV file, all together. A file of one column needs none named.
pub fn read_counts(path: &Path, columns: &[&str]) -> Result<Vec<f64>, Error> {
    counts(&read_table_text(path)?, columns)
        .map_err(|message| Error::input(format!("{}{message}", path.display())))
}

fn counts(text: &str, columns: &[&str]) -> Result<Vec<f64>, String> {
    let first_line = Table::first_line(text);
    let columns = match (columns, first_line.as_slice()) {
        (_, []) => return Err(" is empty".to_owned()),
        ([], [only]) if only.parse::<f64>().is_ok() => return counts(&format!("count\n{text}"), &["count"]),
        ([], [only]) => &[only.as_str()],
        ([], several) => {
            return Err(format!(" has the columns {}, so say which hold the counts", several.join(", ")));
        }
        _ => columns,
    };
    let table = Table::with_column(text, columns[0]).ok_or_else(|| Table::lacks(&first_line, columns[0]))?;
    let positions = table.positions(columns)?;

    let mut counts = Vec::new();
    for row in table.rows() {
        let row = row?;
        row.refuse_total("one period's count")?;
        for &column in &positions {
            row.refuse_ambiguous(column, true)?;
            counts.push(row.count(column)?);
        }
    }
    if counts.is_empty() { Err(" has no rows".to_owned()) } else { Ok(counts) }
}
