//! Finds the header of a table of text, and reads the rows beneath it.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

use csv::{ReaderBuilder, StringRecord};
use priorly_stan::suggest;

use super::columns::{is_missing, tidy};

/// A header is looked for in this many lines, since a title may stand above it.
const MOST_TITLE_LINES: usize = 100;
const DELIMITERS: [u8; 5] = *b",;\t| ";
/// So many rows are looked at for the decimal mark.
const TELLING_ROWS: usize = 1000;
/// So many are looked at to tell a column of remarks.
const REMARK_ROWS: usize = 10;
/// What programs write in place of a number that they lack.
const STAND_INS: [&str; 9] = ["NA", "N/A", "null", "None", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!"];
const TOTAL_LABELS: [&str; 5] = ["total", "totals", "grand total", "subtotal", "sum"];

#[derive(Clone)]
pub(super) struct Table<'a> {
    pub header: Vec<String>,
    delimiter: u8,
    /// The text from the header on, and how many lines come before that.
    body: &'a str,
    skipped: usize,
    /// If not, its columns are named by their numbers.
    has_header: bool,
    /// Which of a point and a comma the first rows show to be the decimal mark, if either.
    mark: OnceCell<Option<char>>,
    first_rows: OnceCell<Vec<StringRecord>>,
    /// Its rows, if it is a part of a table.
    only: Option<Rc<[StringRecord]>>,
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

/// Whether a line has a number and no title would.
fn is_row(line: &str) -> bool {
    DELIMITERS[..4]
        .iter()
        .any(|&delimiter| fields(line, delimiter).iter().filter(|own| own.parse::<f64>().is_ok()).count() > 1)
}

/// A column's name in lower case, with `_` for the spaces that people type and the points that R makes of them.
pub(super) fn plain(name: &str) -> String {
    name.trim().to_lowercase().replace([' ', '\u{a0}', '.', '-'], "_")
}

impl<'a> Table<'a> {
    /// R may leave its column of row names out of the header, and some programs end each row with a delimiter.
    fn new(header: Vec<String>, delimiter: u8, body: &'a str, skipped: usize, has_header: bool) -> Table<'a> {
        let mut table = Table {
            header,
            delimiter,
            body,
            skipped,
            has_header,
            mark: OnceCell::new(),
            first_rows: OnceCell::new(),
            only: None,
        };
        let rows: Vec<StringRecord> = table.filled().take(MOST_TITLE_LINES).collect();
        if has_header && !rows.is_empty() && rows.iter().all(|row| row.len() == table.header.len() + 1) {
            // A decimal comma that splits a number must not pass for a row name, so those must be quoted or count up.
            let are_quoted = first_lines(body).skip(1).all(|line| line.0.starts_with('"'));
            if rows.iter().all(|row| row[row.len() - 1].trim().is_empty()) {
                table.header.push(String::new());
            } else if are_quoted
                || rows.len() > 2 && (1..).zip(&rows).all(|(number, row)| row[0].parse() == Ok(number))
            {
                table.header.insert(0, String::new());
            }
        }
        table
    }

    /// The table whose header is the first line with the most fields that are wanted. That also shows which delimiter it uses.
    pub(super) fn with_columns(text: &'a str, is_wanted: impl Fn(&str) -> bool) -> Option<Table<'a>> {
        let (mut best, mut most) = (None, 0);
        for (line, body, skipped) in first_lines(text) {
            let mut is_split = false;
            for delimiter in DELIMITERS {
                let header = fields(line, delimiter);
                let count = header.iter().filter(|own| is_wanted(own)).count();
                // The words of a title, or of a heading, are not columns.
                let are_words = || {
                    is_split
                        || !first_lines(body).nth(1).is_some_and(|next| {
                            let row = fields(next.0, delimiter);
                            row.len().abs_diff(header.len()) <= 1
                                && row.iter().any(|own| own.parse::<f64>().is_ok())
                        })
                };
                if count > most && !(delimiter == b' ' && are_words()) {
                    (best, most) = (Some((header.clone(), delimiter, body, skipped)), count);
                }
                is_split |= header.len() > 1;
            }
            // Beneath a header, the first numbers show that it was the one.
            if best.as_ref().is_some_and(|own| own.2.len() > body.len()) && is_row(line) {
                break;
            }
        }
        best.map(|(header, delimiter, body, skipped)| Table::new(header, delimiter, body, skipped, true))
    }

    /// The table whose header has a field called `column`, in any case.
    pub(super) fn with_column(text: &'a str, column: &str) -> Option<Table<'a>> {
        Table::with_columns(text, |own| plain(own) == plain(column))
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
        Some(Table::new(header, delimiter, body, skipped, has_header))
    }

    /// The fields of the first line that has any, split by whichever delimiter gives the most.
    pub(super) fn first_line(text: &str) -> Vec<String> {
        DELIMITERS[..4]
            .iter()
            .map(|&delimiter| fields(text, delimiter))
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
        (self.header.iter().position(|own| own == column))
            .or_else(|| self.header.iter().position(|own| plain(own) == plain(column)))
    }

    /// The columns that have a name and, near the top, a number. R and pandas add row names with no heading.
    pub(super) fn numeric_columns(&self) -> Result<Vec<usize>, String> {
        let rows: Vec<Row<'_>> = self.rows().take(MOST_TITLE_LINES).collect::<Result<_, _>>()?;
        let is_used =
            |&at: &usize| !self.header[at].is_empty() && rows.iter().any(|row| is_numeric(row.text(at)));
        Ok((0..self.header.len()).filter(is_used).collect())
    }

    /// Whether a column's first rows have words, and no number.
    pub(super) fn is_remarks(&self, column: usize) -> bool {
        let fields = || {
            self.first_rows().iter().filter_map(|row| row.get(column)).filter(|own| !own.trim().is_empty())
        };
        !fields().any(|own| own.contains(char::is_numeric) || is_numeric(own)) && fields().next().is_some()
    }

    fn first_rows(&self) -> &[StringRecord] {
        self.first_rows.get_or_init(|| self.filled().take(REMARK_ROWS).collect())
    }

    /// A table for each label in a column, in the order in which they come.
    pub(super) fn split(&self, column: usize) -> Result<Vec<(String, Table<'a>)>, String> {
        let (mut parts, mut places, mut last) =
            (Vec::<(String, Vec<StringRecord>)>::new(), HashMap::new(), None);
        for row in self.rows() {
            let row = row?;
            let label = Some(row.text(column))
                .filter(|own| !is_missing(own))
                .map(tidy)
                .ok_or_else(|| row.missing(column))?;
            let place = *places.entry(label.clone()).or_insert(parts.len());
            parts.extend((place == parts.len()).then(|| (label, Vec::new())));
            parts[place].1.push(row.record.clone());
            last = Some(row);
        }
        last.map_or(Ok(()), |row| row.refuse_total("data"))?;
        // All the rows show the decimal mark better than a few do.
        self.mark();
        Ok(parts
            .into_iter()
            .map(|(label, rows)| (label, Table { only: Some(rows.into()), ..self.clone() }))
            .collect())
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

    fn filled(&self) -> impl Iterator<Item = StringRecord> {
        let whole = self
            .only
            .is_none()
            .then(|| records(self.body, self.delimiter).skip(usize::from(self.has_header)));
        let records =
            whole.into_iter().flatten().chain(self.only.iter().flat_map(|rows| rows.iter().cloned()));
        records.filter(|record| record.iter().any(|field| !field.trim().is_empty()))
    }

    fn mark(&self) -> Option<char> {
        *self.mark.get_or_init(|| {
            let mut is_shown = [false; 2];
            for record in self.filled().take(TELLING_ROWS) {
                for (mark, is_shown) in ['.', ','].into_iter().zip(&mut is_shown) {
                    let is_number = |field: &&str| {
                        field.contains(mark) && field.replace(mark, ".").parse::<f64>().is_ok()
                    };
                    *is_shown = *is_shown
                        || record
                            .iter()
                            .map(str::trim)
                            .filter(is_number)
                            .any(|own| !may_be_grouped(own, &[mark]));
                }
                if is_shown[0] && self.delimiter == b',' {
                    break;
                }
            }
            (is_shown[0] != is_shown[1]).then(|| if is_shown[0] { '.' } else { ',' })
        })
    }

    /// The rows that are not blank.
    pub(super) fn rows(&self) -> impl Iterator<Item = Result<Row<'_>, String>> {
        self.filled().map(|record| {
            let (line, expected) =
                (self.skipped + record.position().map_or(0, csv::Position::line) as usize, self.header.len());
            match record.len() {
                count if count == expected => Ok(Row { table: self, record, line }),
                count => {
                    let first = if self.has_header { "header" } else { "first row" };
                    Err(format!(
                        ", line {line}: the number of values is {count}, but the {first} has {expected}"
                    ))
                }
            }
        })
    }
}

/// Whether one of `marks` in a field, as in 1.000, could separate its thousands.
fn may_be_grouped(field: &str, marks: &[char]) -> bool {
    field.rsplit_once(marks).is_some_and(|(whole, part)| {
        let last = whole.rsplit(marks).next().unwrap_or(whole).trim_start_matches(['-', '+']);
        part.len() == 3
            && part.bytes().all(|own| own.is_ascii_digit())
            && (1..=3).contains(&last.len())
            && last != "0"
    })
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

    /// Fails if a field such as 1.000 could be read two ways: if it is a count, or if its mark may not be the table's decimal one.
    pub(super) fn refuse_ambiguous(&self, column: usize, is_count: bool) -> Result<(), String> {
        let marks: &[char] = match (is_count, self.table.mark(), self.table.delimiter) {
            (true, ..) => &['.', ','],
            (false, Some('.'), _) => &[','],
            (false, Some(_), _) | (false, None, b';') => &['.'],
            (false, None, _) => return Ok(()),
        };
        match may_be_grouped(self.text(column), marks) {
            true => {
                Err(self
                    .error(column, "written without a mark that could separate either thousands or decimals"))
            }
            false => Ok(()),
        }
    }

    pub(super) fn text(&self, column: usize) -> &str {
        self.record[column].trim()
    }

    pub(super) fn missing(&self, column: usize) -> String {
        format!(", line {}: `{}` is missing", self.line, self.table.header[column])
    }

    /// An error about a field: that it is missing, or is not `needed`.
    pub(super) fn error(&self, column: usize, needed: &str) -> String {
        match (self.line, &self.table.header[column], self.text(column)) {
            (.., "" | "NA") => self.missing(column),
            (line, name, field) => format!(", line {line}: `{name}` is {field:?}, but must be {needed}"),
        }
    }

    pub(super) fn number(&self, column: usize) -> Result<f64, String> {
        let field = self.text(column);
        let is_grouped =
            || field.replace([',', '.', '\'', ' ', '\u{a0}', '\u{202f}'], "").parse::<f64>().is_ok();
        // Spreadsheets use semicolons where the comma is the decimal mark.
        let has_commas = || self.table.delimiter == b';' || self.table.mark() == Some(',');
        let tidied = || field.replace('−', "-").replace(',', if has_commas() { "." } else { "," });
        field.parse().or_else(|_| tidied().parse()).map_err(|_| {
            self.error(
                column,
                if is_grouped() { "a number with no marks between its thousands" } else { "a number" },
            )
        })
    }

    pub(super) fn count(&self, column: usize) -> Result<f64, String> {
        self.number(column)
            .ok()
            .filter(|value| *value >= 0.0 && value.fract() == 0.0)
            .ok_or_else(|| self.error(column, "a whole number, at least 0"))
    }
}
