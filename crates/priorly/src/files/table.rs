//! Finds the header of a table of text, and reads the rows beneath it.

use csv::{ReaderBuilder, StringRecord};
use priorly_stan::suggest;

/// A header is looked for in this many lines, since a title may stand above it.
const MOST_TITLE_LINES: usize = 100;
const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];
/// What programs write in place of a number that they lack.
const STAND_INS: [&str; 9] = ["NA", "N/A", "null", "None", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!"];
const TOTAL_LABELS: [&str; 5] = ["total", "totals", "grand total", "subtotal", "sum"];

pub(super) struct Table<'a> {
    pub header: Vec<String>,
    delimiter: u8,
    /// The text from the header on, and how many lines come before that.
    body: &'a str,
    skipped: usize,
    /// If not, its columns are named by their numbers.
    has_header: bool,
}

/// A row, whose errors are to follow its file's name.
pub(super) struct Row<'a> {
    table: &'a Table<'a>,
    record: StringRecord,
    pub line: usize,
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    reader.into_records().map(move |record| {
        let record = record.expect("the text is valid");
        if delimiter != b' ' {
            return record;
        }
        // Spaces line columns up, so a run of them is one delimiter.
        let mut filled: StringRecord = record.iter().filter(|field| !field.is_empty()).collect();
        filled.set_position(record.position().cloned());
        filled
    })
}

fn fields(line: &str, delimiter: u8) -> Vec<String> {
    let record = records(line, delimiter).next().unwrap_or_default();
    record.iter().map(|field| field.trim().to_owned()).collect()
}

/// The first lines that are not blank, each with the text from it on and how many lines come before it.
fn first_lines(text: &str) -> impl Iterator<Item = (&str, &str, usize)> {
    let lines = text.split_inclusive(['\n', '\r']).scan((text, 0), |(rest, skipped), line| {
        let own = (line, *rest, *skipped);
        (*rest, *skipped) = (&rest[line.len()..], *skipped + usize::from(line.ends_with('\n')));
        Some(own)
    });
    lines
        .filter(|own| !own.0.trim_matches([',', ';', '"', '\t', ' ', '\r', '\n']).is_empty())
        .take(MOST_TITLE_LINES)
}

/// Whether a field was meant as a number, even if it can't be read as one.
fn is_numeric(field: &str) -> bool {
    let bare: String = field.chars().filter(|&own| own.is_alphanumeric() || own == '-').collect();
    bare.parse::<f64>().is_ok() || STAND_INS.iter().any(|own| own.eq_ignore_ascii_case(field.trim()))
}

/// The delimiter of a line that holds numbers. Commas come after the others, since they may be decimal marks.
fn delimiter_of_numbers(line: &str) -> Option<u8> {
    let splits = |delimiter: &u8| match fields(line, *delimiter) {
        words if *delimiter == b' ' => words.len() > 1 && words.iter().all(|word| is_numeric(word)),
        fields => fields.len() > 1,
    };
    let delimiter = (*b"\t;, ").into_iter().find(splits).unwrap_or(b',');
    let are_numeric: Vec<bool> = fields(line, delimiter).iter().map(|field| is_numeric(field)).collect();
    let is_comment = line.starts_with("# ") || line.starts_with('#') && !are_numeric[0];
    (!is_comment && are_numeric.contains(&true)).then_some(delimiter)
}

impl<'a> Table<'a> {
    /// The table whose header is the first line that has a field called `column`, in any case. That
    /// also shows which delimiter it uses.
    pub(super) fn with_column(text: &'a str, column: &str) -> Option<Table<'a>> {
        let tables = first_lines(text).flat_map(|(line, body, skipped)| {
            DELIMITERS.map(|delimiter| Table {
                header: fields(line, delimiter),
                delimiter,
                body,
                skipped,
                has_header: true,
            })
        });
        tables.into_iter().find(|table| table.position(column).is_some())
    }

    /// The table that starts with the first numbers. The line above them is its header if it has as many fields.
    pub(super) fn of_numbers(text: &'a str) -> Option<Table<'a>> {
        let lines: Vec<_> = first_lines(text).collect();
        let delimiters: Vec<_> = lines.iter().map(|own| delimiter_of_numbers(own.0)).collect();
        let uses = |delimiter: &u8| delimiters.iter().filter(|own| **own == Some(*delimiter)).count();
        let delimiter = delimiters.iter().flatten().copied().max_by_key(uses)?;
        // A title may have a number among its words, but then the header follows it.
        let is_title = |at: usize| {
            let has_words = lines[at].0.contains(char::is_alphabetic) && !is_numeric(lines[at].0);
            has_words && delimiters.get(at + 1) == Some(&None)
        };
        let mut first = (0..lines.len()).find(|&at| delimiters[at].is_some() && !is_title(at))?;
        let row = fields(lines[first].0, delimiter);
        let width = row.len();
        let above =
            |at: usize| Some(fields(lines[at.checked_sub(1)?].0, delimiter)).filter(|own| own.len() == width);
        // Digits above a number, under what could be the header, are a bad first row. It must not pass for the header.
        let has_digits = |own: Vec<String>| {
            own.iter().zip(&row).any(|(own, below)| is_numeric(below) && own.contains(char::is_numeric))
        };
        let is_full = |own: Vec<String>| own.iter().skip(1).all(|field| !field.is_empty());
        while above(first).is_some_and(has_digits) && above(first - 1).is_some_and(is_full) {
            first -= 1;
        }
        let header = above(first);
        let has_header = header.is_some();
        let (_, body, skipped) = lines[first - usize::from(has_header)];
        let header = header.unwrap_or_else(|| (1..=width).map(|number| format!("column {number}")).collect());
        Some(Table { header, delimiter, body, skipped, has_header })
    }

    /// The fields of the first line that has any, split by whichever delimiter gives the most.
    pub(super) fn first_line(text: &str) -> Vec<String> {
        DELIMITERS
            .map(|delimiter| fields(text, delimiter))
            .into_iter()
            .max_by_key(Vec::len)
            .unwrap_or_default()
    }

    /// The error that a `header` lacks a column.
    pub(super) fn lacks(header: &[String], column: &str) -> String {
        let help = suggest(column, header).unwrap_or_else(|| format!("it has: {:.200}", header.join(", ")));
        format!(" has no column called `{column}`; {help}")
    }

    /// The places of these columns, each of which must be there just once.
    pub(super) fn positions(&self, columns: &[&str]) -> Result<Vec<usize>, String> {
        let positions: Vec<usize> = columns
            .iter()
            .map(|column| self.position(column).ok_or_else(|| Table::lacks(&self.header, column)))
            .collect::<Result<_, _>>()?;
        if let Some(at) = (1..positions.len()).find(|&at| positions[..at].contains(&positions[at])) {
            return Err(format!(": the column `{}` is asked for twice", columns[at]));
        }
        let is_namesake = |&own: &usize| positions.iter().any(|&at| self.header[at] == self.header[own]);
        self.refuse_twins(&(0..self.header.len()).filter(is_namesake).collect::<Vec<_>>())?;
        Ok(positions)
    }

    pub(super) fn position(&self, column: &str) -> Option<usize> {
        self.header.iter().position(|own| own.to_lowercase() == column.trim().to_lowercase())
    }

    /// The columns that have a name and, near the top, a number. R and pandas add row names with no heading.
    pub(super) fn numeric_columns(&self) -> Result<Vec<usize>, String> {
        let rows: Vec<Row<'_>> = self.rows().take(MOST_TITLE_LINES).collect::<Result<_, _>>()?;
        let is_used =
            |&at: &usize| !self.header[at].is_empty() && rows.iter().any(|row| is_numeric(row.text(at)));
        Ok((0..self.header.len()).filter(is_used).collect())
    }

    /// Fails if two of these columns have one name.
    pub(super) fn refuse_twins(&self, columns: &[usize]) -> Result<(), String> {
        let mut names: Vec<&str> = columns.iter().map(|&column| self.header[column].as_str()).collect();
        names.sort_unstable();
        names
            .windows(2)
            .find(|pair| pair[0] == pair[1])
            .map_or(Ok(()), |pair| Err(format!(" has two columns called `{}`", pair[0])))
    }

    /// The rows that are not blank.
    pub(super) fn rows(&self) -> impl Iterator<Item = Result<Row<'_>, String>> {
        let filled = records(self.body, self.delimiter)
            .skip(usize::from(self.has_header))
            .filter(|record| record.iter().any(|field| !field.trim().is_empty()));
        filled.map(|record| {
            let (line, expected) =
                (self.skipped + record.position().map_or(0, csv::Position::line) as usize, self.header.len());
            match record.len() {
                count if count == expected => Ok(Row { table: self, record, line }),
                count => {
                    let first = if self.has_header { "header" } else { "first row" };
                    Err(format!(", line {line}: there are {count} values, but the {first} has {expected}"))
                }
            }
        })
    }
}

impl Row<'_> {
    /// Fails if it is labelled as a total, and so is not `meant`.
    pub(super) fn refuse_total(&self, meant: &str) -> Result<(), String> {
        let is_total = |field: &&str| {
            TOTAL_LABELS.iter().any(|own| own.eq_ignore_ascii_case(field.trim_end_matches(':')))
        };
        self.record.iter().map(str::trim).find(is_total).map_or(Ok(()), |label| {
            Err(format!(
                ", line {}: this row is labelled {label:?}, so it is not {meant}; remove it",
                self.line
            ))
        })
    }

    /// Fails if a field such as 1.000 could be read two ways. A point is a decimal mark, unless the field
    /// is a count or semicolons show that commas may be.
    pub(super) fn refuse_ambiguous(&self, column: usize, is_count: bool) -> Result<(), String> {
        let marks: &[char] = match (is_count, self.table.delimiter) {
            (true, _) => &['.', ','],
            (false, b';') => &['.'],
            (false, _) => return Ok(()),
        };
        match self.text(column).rsplit_once(marks) {
            Some((whole, part)) if part.len() == 3 && whole != "0" => {
                Err(self
                    .error(column, "written without a mark that could separate either thousands or decimals"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn text(&self, column: usize) -> &str {
        self.record[column].trim()
    }

    /// An error about a field: that it is missing, or is not `needed`.
    pub(super) fn error(&self, column: usize, needed: &str) -> String {
        match (self.line, &self.table.header[column], self.text(column)) {
            (line, name, "" | "NA") => format!(", line {line}: `{name}` is missing"),
            (line, name, field) => format!(", line {line}: `{name}` is {field:?}, but must be {needed}"),
        }
    }

    pub(super) fn number(&self, column: usize) -> Result<f64, String> {
        let field = self.text(column);
        let is_grouped = || is_numeric(field) && field.contains([',', '.', '\'', ' ', '\u{a0}', '\u{202f}']);
        // Spreadsheets use semicolons where the comma is the decimal mark.
        if self.table.delimiter == b';' { field.replace(',', ".").parse() } else { field.parse() }.map_err(
            |_| {
                self.error(
                    column,
                    if is_grouped() { "a number with no marks between its thousands" } else { "a number" },
                )
            },
        )
    }

    pub(super) fn count(&self, column: usize) -> Result<f64, String> {
        self.number(column)
            .ok()
            .filter(|value| *value >= 0.0 && value.fract() == 0.0)
            .ok_or_else(|| self.error(column, "a whole number, at least 0"))
    }
}
