//! Reads columns of counts from a table.

use std::path::Path;

use priorly_stan::suggest;

use super::read_text;
use super::table::Table;
use crate::error::Error;

/// The whole numbers in some `columns` of a CSV file, all together. A file of one column needs none named.
pub fn read_counts(path: &Path, columns: &[&str]) -> Result<Vec<f64>, Error> {
    counts(&read_text(path)?, columns).map_err(|message| Error::input(format!("{}{message}", path.display())))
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
    let missing = |column: &str, header: &[String]| {
        let help = suggest(column, header).unwrap_or_else(|| format!("it has: {:.200}", header.join(", ")));
        format!(" has no column called `{column}`; {help}")
    };
    let table = Table::with_column(text, columns[0]).ok_or_else(|| missing(columns[0], &first_line))?;
    let positions: Vec<usize> = columns
        .iter()
        .map(|column| table.position(column).ok_or_else(|| missing(column, &table.header)))
        .collect::<Result<_, _>>()?;
    if let Some(at) = (1..positions.len()).find(|&at| positions[..at].contains(&positions[at])) {
        return Err(format!(": the column `{}` is asked for twice", columns[at]));
    }
    let namesakes: Vec<usize> = (0..table.header.len())
        .filter(|&own| positions.iter().any(|&at| table.header[at] == table.header[own]))
        .collect();
    table.refuse_twins(&namesakes)?;

    let mut counts = Vec::new();
    for row in table.rows() {
        let row = row?;
        if let Some(label) = row.fields().find(|field| {
            ["total", "totals", "grand total", "subtotal", "sum"]
                .contains(&field.trim_end_matches(':').to_lowercase().as_str())
        }) {
            return Err(format!(
                ", line {}: this row is labelled {label:?}, so it is not one period's count; remove it",
                row.line
            ));
        }
        for &column in &positions {
            if row
                .text(column)
                .rsplit_once(['.', ','])
                .is_some_and(|(whole, part)| part.len() == 3 && whole != "0")
            {
                return Err(row.error(
                    column,
                    "written without a mark that could separate either thousands or decimals",
                ));
            }
            counts.push(row.count(column)?);
        }
    }
    if counts.is_empty() { Err(" has no rows".to_owned()) } else { Ok(counts) }
}
