//! Reads the columns of one table that a model's data ask for.

use std::collections::HashMap;

use priorly_stan::Need;
use unicode_normalization::UnicodeNormalization;

use super::table::{Row, Table, plain};

/// What programs write for a label that they lack.
const MISSING: [&str; 6] = ["", "NA", "N/A", "#N/A", "NaN", "null"];
const TRUTHS: [(&str, f64); 4] = [("true", 1.0), ("false", 0.0), ("yes", 1.0), ("no", 0.0)];

/// One variable's values, row after row.
pub(super) struct Cells<'a> {
    pub need: &'a Need,
    /// Its columns and its file, for messages.
    pub source: String,
    pub width: usize,
    /// If it has labels, these are positions among them.
    pub numbers: Vec<f64>,
    /// Each distinct text, and the place where it first stands.
    pub labels: Vec<(String, String)>,
}

/// A table, and the variables that it gives.
pub(super) struct Sheet<'a> {
    pub name: String,
    table: Table<'a>,
    pub cells: Vec<Cells<'a>>,
    pub rows: usize,
}

/// A label with each run of spaces or control characters as one space, and each accent spelt in one way.
pub(super) fn tidy(label: &str) -> String {
    let words =
        label.split(|own: char| own.is_whitespace() || own.is_control()).filter(|own| !own.is_empty());
    words.collect::<Vec<_>>().join(" ").nfc().collect()
}

/// The columns that are to fill a variable.
fn places(
    table: &Table<'_>,
    need: &Need,
    named: Option<&[String]>,
    all: &[&Need],
) -> Result<Vec<usize>, String> {
    let positions: Vec<usize> = match named {
        Some(names) if table.position(&names[0]).is_none() => Vec::new(),
        Some(names) => table.positions(&names.iter().map(String::as_str).collect::<Vec<_>>())?,
        None if table.header.contains(&need.name) => table.positions(&[&need.name])?,
        None => {
            let is_its = |&at: &usize| {
                plain(&table.header[at]) == plain(&need.name)
                    && all.iter().all(|own| own.name != table.header[at])
            };
            match *Vec::from_iter((0..table.header.len()).filter(is_its)) {
                [first, second, ..] => {
                    let [first, second] = [first, second].map(|at| &table.header[at]);
                    return Err(format!(
                        " has the columns `{first}` and `{second}`, so say which is `{}`",
                        need.name
                    ));
                }
                ref found => found.to_vec(),
            }
        }
    };
    match (need.sizes.len(), positions.len()) {
        (_, 0) | (0 | 1, 1) | (2, _) => Ok(positions),
        (rank, count) => {
            Err(format!(": `{}` has {rank} dimensions, so {count} columns can't fill it", need.name))
        }
    }
}

fn number(row: &Row<'_>, column: usize, need: &Need) -> Result<f64, String> {
    let field = row.text(column);
    row.refuse_ambiguous(column, need.is_whole)?;
    let word = || TRUTHS.iter().find(|own| own.0.eq_ignore_ascii_case(field)).map(|own| own.1);
    match row.number(column).or_else(|error| word().or(is_missing(field).then_some(f64::NAN)).ok_or(error))? {
        value if value.is_nan() && !need.allows_nan => Err(row.missing(column)),
        value if need.is_whole && value.fract() != 0.0 => Err(row.error(column, "a whole number")),
        value => Ok(value),
    }
}

/// Sodium is not missing.
pub(super) fn is_missing(field: &str) -> bool {
    MISSING.iter().any(|own| own.eq_ignore_ascii_case(field) && field != "Na")
}

/// A variable, any columns that are named for it, and whether it is known to have labels.
pub(super) type Asked<'a> = (&'a Need, Option<&'a [String]>, bool);

/// The table in `text` that has columns for some of `needs`. An error is to follow the file's name.
pub(super) fn find_table<'a>(text: &'a str, needs: &[Asked<'_>]) -> Result<Table<'a>, String> {
    let wanted: Vec<&str> = needs
        .iter()
        .flat_map(|(need, named, _)| named.unwrap_or(std::slice::from_ref(&need.name)))
        .map(String::as_str)
        .collect();
    let keys: Vec<String> = wanted.iter().map(|own| plain(own)).collect();
    let table = Table::with_columns(text, |own| keys.contains(&plain(own))).ok_or_else(|| {
        let (wanted, header) = (wanted.join(", "), Table::first_line(text).join(", "));
        format!(" has none of the columns that the model needs, which are: {wanted:.200}. Its first line has: {header:.200}")
    })?;
    let has_rows = table.rows().next().is_some();
    has_rows.then_some(table).ok_or_else(|| " has no rows".to_owned())
}

impl<'a> Sheet<'a> {
    /// An error is to follow the file's name.
    pub(super) fn read(name: &str, table: Table<'a>, needs: &[Asked<'a>]) -> Result<Sheet<'a>, String> {
        let (all, mut bound): (Vec<&Need>, _) = (needs.iter().map(|own| own.0).collect(), Vec::new());
        for &(need, named, has_labels) in needs {
            let columns = places(&table, need, named, &all)?;
            if !columns.is_empty() {
                let is_text = need.index.is_some() && (has_labels || is_text(&table, &columns)?);
                let headings =
                    columns.iter().map(|&at| table.header[at].as_str()).collect::<Vec<_>>().join("`, `");
                let (source, width) = (format!("`{headings}` of {name}"), columns.len());
                bound.push((
                    Cells { need, source, width, numbers: Vec::new(), labels: Vec::new() },
                    columns,
                    is_text.then(HashMap::<String, usize>::new),
                ));
            }
        }

        let (mut rows, mut last) = (0, None);
        for row in table.rows() {
            let row = row?;
            for (cells, columns, seen) in &mut bound {
                for &column in &*columns {
                    let (field, next) = (row.text(column), cells.labels.len());
                    cells.numbers.push(match seen {
                        None => number(&row, column, cells.need)?,
                        Some(_) if is_missing(field) => return Err(row.missing(column)),
                        Some(seen) => seen.get(field).copied().unwrap_or_else(|| {
                            cells.labels.push((
                                tidy(field),
                                format!("{name}, line {}: `{}`", row.line, table.header[column]),
                            ));
                            *seen.entry(field.to_owned()).or_insert(next)
                        }) as f64,
                    });
                }
            }
            (rows, last) = (rows + 1, Some(row));
        }
        last.map_or(Ok(()), |row| row.refuse_total("data"))?;
        Ok(Sheet { name: name.to_owned(), table, cells: bound.into_iter().map(|own| own.0).collect(), rows })
    }

    /// The labels in the first column that names each row differently, and has all that are `needed`.
    pub(super) fn row_labels(&self, needed: &[String]) -> Option<Vec<String>> {
        (0..self.table.header.len()).find_map(|column| {
            let labels: Vec<String> = self.table.rows().flatten().map(|row| tidy(row.text(column))).collect();
            let distinct: std::collections::HashSet<&String> =
                labels.iter().filter(|own| !is_missing(own)).collect();
            (distinct.len() == labels.len() && needed.iter().all(|own| distinct.contains(own)))
                .then(|| labels.clone())
        })
    }
}

/// Whether at least half the fields are not numbers. Among numbers, a few others are mistakes.
fn is_text(table: &Table<'_>, columns: &[usize]) -> Result<bool, String> {
    let (mut words, mut numbers) = (0, 0);
    for row in table.rows().take(10_000) {
        let row = row?;
        for &column in columns.iter().filter(|&&own| !is_missing(row.text(own))) {
            *if row.number(column).is_ok() { &mut numbers } else { &mut words } += 1;
        }
    }
    Ok(words > 0 && words >= numbers)
}
