//! Finds the header of a table of text, and reads the rows beneath it.

use csv::{ReaderBuilder, StringRecord};

/// A header is looked for in this many lines, since a title may stand above it.
const MOST_TITLE_LINES: usize = 100;
const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];

pub(super) struct Table<'a> {
    pub header: Vec<String>,
    delimiter: u8,
    /// The text from the header on, and how many lines come before that.
    body: &'a str,
    skipped: usize,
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
    reader.into_records().map(|record| record.expect("the text is valid"))
}

impl<'a> Table<'a> {
    /// The table whose header is the first line that has a field called `column`, in any case. That
    /// also shows which delimiter it uses.
    pub(super) fn with_column(text: &'a str, column: &str) -> Option<Table<'a>> {
        let mut body = text;
        for line in text.split_inclusive(['\n', '\r']).take(2 * MOST_TITLE_LINES) {
            let skipped = text[..text.len() - body.len()].matches('\n').count();
            let table = |delimiter: u8| {
                let header =
                    records(line, delimiter).next()?.iter().map(|name| name.trim().to_owned()).collect();
                Some(Table { header, delimiter, body, skipped })
            };
            if let Some(table) =
                DELIMITERS.into_iter().filter_map(table).find(|table| table.position(column).is_some())
            {
                return Some(table);
            }
            body = &body[line.len()..];
        }
        None
    }

    /// The fields of the first line that has any, split by whichever delimiter gives the most.
    pub(super) fn first_line(text: &str) -> Vec<String> {
        let fields = |delimiter| {
            records(text, delimiter)
                .next()
                .map_or(Vec::new(), |record| record.iter().map(|name| name.trim().to_owned()).collect())
        };
        DELIMITERS.map(fields).into_iter().max_by_key(Vec::len).unwrap_or_default()
    }

    pub(super) fn position(&self, column: &str) -> Option<usize> {
        self.header.iter().position(|own| own.to_lowercase() == column.trim().to_lowercase())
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
            .skip(1)
            .filter(|record| record.iter().any(|field| !field.trim().is_empty()));
        filled.map(|record| {
            let (line, expected) =
                (self.skipped + record.position().map_or(0, csv::Position::line) as usize, self.header.len());
            match record.len() {
                count if count == expected => Ok(Row { table: self, record, line }),
                count => {
                    Err(format!(", line {line}: there are {count} values, but the header has {expected}"))
                }
            }
        })
    }
}

impl Row<'_> {
    pub(super) fn fields(&self) -> impl Iterator<Item = &str> {
        self.record.iter().map(str::trim)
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
        // Spreadsheets use semicolons where the comma is the decimal mark.
        if self.table.delimiter == b';' { field.replace(',', ".").parse() } else { field.parse() }
            .map_err(|_| self.error(column, "a number"))
    }

    pub(super) fn count(&self, column: usize) -> Result<f64, String> {
        self.number(column)
            .ok()
            .filter(|value| *value >= 0.0 && value.fract() == 0.0)
            .ok_or_else(|| self.error(column, "a whole number, at least 0"))
    }
}
