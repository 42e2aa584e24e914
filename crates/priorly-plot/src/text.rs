//! Paragraphs and tables, and how a terminal shows them.

use std::fmt;

use comfy_table::{CellAlignment, presets};

/// The characters in a bar of full length.
const BAR: f64 = 20.0;

/// What a table holds in one place.
#[derive(Clone, Debug)]
pub enum Cell {
    /// Words or a number.
    Text(String),
    /// A small histogram with these heights, a character wide each.
    Histogram(Vec<f64>),
    /// A bar with this share of the full length.
    Bar(f64),
}

impl From<String> for Cell {
    fn from(text: String) -> Cell {
        Cell::Text(text)
    }
}

/// Each height as a share of the greatest.
pub(crate) fn relative(heights: &[f64]) -> impl Iterator<Item = f64> {
    let most = heights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    heights.iter().map(move |height| height.max(0.0) / most)
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text: String = match self {
            Cell::Text(text) => return f.write_str(text),
            Cell::Histogram(heights) => {
                let blocks = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
                relative(heights).map(|share| blocks[(8.0 * share).ceil() as usize]).collect()
            }
            Cell::Bar(share) => {
                let eighths = (8.0 * BAR * share.clamp(0.0, 1.0)).round() as usize;
                "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
            }
        };
        f.write_str(&text)
    }
}

/// Rows under a header. The first column holds names, and the others numbers or pictures.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) caption: String,
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Vec<Cell>>,
}

impl Table {
    /// A table of these rows.
    pub fn new(header: &[&str], rows: impl IntoIterator<Item = Vec<impl Into<Cell>>>) -> Table {
        let rows = rows.into_iter().map(|row| row.into_iter().map(Into::into).collect()).collect();
        Table { caption: String::new(), header: header.iter().map(|&name| name.to_owned()).collect(), rows }
    }

    /// Sets the line above it.
    pub fn caption(self, caption: impl Into<String>) -> Table {
        Table { caption: caption.into(), ..self }
    }

    pub(crate) fn is_numeric(&self, column: usize) -> bool {
        column > 0 && self.rows.iter().all(|row| matches!(row.get(column), None | Some(Cell::Text(_))))
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).set_header(&self.header).add_rows(&self.rows);
        for (position, column) in table.column_iter_mut().enumerate() {
            column.set_padding((if position == 0 { 0 } else { 2 }, 0));
            column.set_cell_alignment(if self.is_numeric(position) {
                CellAlignment::Right
            } else {
                CellAlignment::Left
            });
        }
        write!(f, "{}{}{}", self.caption, if self.caption.is_empty() { "" } else { "\n" }, table.trim_fmt())
    }
}

/// Paragraphs and tables, for a terminal or a [`Report`](crate::Report).
#[derive(Clone, Debug, Default)]
pub struct Text(pub(crate) Vec<Block>);

#[derive(Clone, Debug)]
pub(crate) enum Block {
    Paragraph(String),
    Table(Table),
}

impl Text {
    /// Adds a paragraph.
    pub fn paragraph(self, text: impl Into<String>) -> Text {
        self.paragraphs([text.into()])
    }

    /// Adds any number of paragraphs.
    pub fn paragraphs(mut self, texts: impl IntoIterator<Item = String>) -> Text {
        self.0.extend(texts.into_iter().map(Block::Paragraph));
        self
    }

    /// Adds a table.
    pub fn table(self, table: Table) -> Text {
        self.tables([table])
    }

    /// Adds any number of tables.
    pub fn tables(mut self, tables: impl IntoIterator<Item = Table>) -> Text {
        self.0.extend(tables.into_iter().map(Block::Table));
        self
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(place, block)| {
            f.write_str(if place == 0 { "" } else { "\n\n" })?;
            match block {
                Block::Paragraph(text) => f.write_str(text),
                Block::Table(table) => table.fmt(f),
            }
        })
    }
}
