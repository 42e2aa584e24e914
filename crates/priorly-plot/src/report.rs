//! One HTML file that tells a whole story. It has no script, and fetches nothing.

use crate::figure::Figure;
use crate::svg::Escaped;
use crate::text::{Block, Cell, Table, Text, relative};

const STYLE: &str = include_str!("report.css");
/// Should anything ever slip through unescaped, a browser will still neither run it nor fetch it.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/// A page of text and figures, built from the top down. All the text that it is given stays text.
#[derive(Clone, Debug)]
pub struct Report {
    title: String,
    body: String,
}

fn cell(cell: &Cell) -> String {
    match cell {
        Cell::Text(text) => Escaped(text).to_string(),
        Cell::Histogram(heights) => {
            let bar = |(x, share): (usize, f64)| format!("M{x} 1h.9v-{share:.2}h-.9z");
            let (bars, count) =
                (relative(heights).enumerate().map(bar).collect::<String>(), heights.len().max(1));
            format!(r#"<svg viewBox="0 0 {count} 1" preserveAspectRatio="none"><path d="{bars}"/></svg>"#)
        }
        Cell::Bar(share) => {
            let share = if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) };
            format!(
                r#"<svg viewBox="0 0 1 1" preserveAspectRatio="none"><path d="M0 .2h{share:.3}v.7H0z"/></svg>"#
            )
        }
    }
}

fn table(table: &Table) -> String {
    let row = |tag: &str, cells: Vec<String>| {
        let class = |column: usize| if table.is_numeric(column) { "" } else { " class=name" };
        let cells =
            cells.iter().enumerate().map(|(column, own)| format!("<{tag}{}>{own}</{tag}>", class(column)));
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    let header = row("th", table.header.iter().map(|name| Escaped(name).to_string()).collect());
    let rows: String = table.rows.iter().map(|cells| row("td", cells.iter().map(cell).collect())).collect();
    format!("{}<div class=wide><table>\n{header}{rows}</table></div>\n", element("p", &table.caption))
}

/// Nothing, if there is no text.
fn element(tag: &str, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("<{tag}>{}</{tag}>\n", Escaped(text)) }
}

impl Report {
    /// A report with only a title.
    pub fn new(title: impl Into<String>) -> Report {
        Report { title: title.into(), body: String::new() }
    }

    /// Puts what it is about, such as a model's name, before its title.
    pub fn subject(self, subject: &str) -> Report {
        Report { title: format!("{subject} · {}", self.title), ..self }
    }

    fn and(self, html: &str) -> Report {
        Report { body: self.body + html, ..self }
    }

    /// Adds a box with the `gist`, the `failures` that make the results untrustworthy, and the `warnings`.
    pub fn verdict(self, gist: &str, failures: &[String], warnings: &[String]) -> Report {
        let class = if failures.is_empty() { "trusted" } else { "untrusted" };
        let items = [("Not trusted", failures), ("Warning", warnings)].into_iter().flat_map(|(kind, all)| {
            all.iter().map(move |own| format!("<li><b>{kind}:</b> {}</li>\n", Escaped(own)))
        });
        let (gist, items) = (element("p", gist), items.collect::<String>());
        self.and(&format!("<div class=\"verdict {class}\">{gist}<ul>{items}</ul></div>\n"))
    }

    /// Starts a section.
    pub fn heading(self, heading: &str) -> Report {
        self.and(&element("h2", heading))
    }

    /// Adds a paragraph.
    pub fn paragraph(self, text: &str) -> Report {
        self.and(&element("p", text))
    }

    /// Adds a program or a command, exactly as it is written.
    pub fn code(self, code: &str) -> Report {
        self.and(&element("pre", code))
    }

    /// Adds paragraphs and tables.
    pub fn text(self, text: &Text) -> Report {
        text.0.iter().fold(self, |report, block| match block {
            Block::Paragraph(text) => report.paragraph(text),
            Block::Table(own) => report.and(&table(own)),
        })
    }

    /// Adds a figure, if there is one, with a caption that says how to read it.
    pub fn figure(self, figure: impl Into<Option<Figure>>, caption: &str) -> Report {
        let Some(figure) = figure.into() else { return self };
        self.and(&format!("<figure>{}{}</figure>\n", figure.svg(), element("figcaption", caption)))
    }

    /// Its sections alone, with no title and no style, to stand inside another page.
    pub fn fragment(&self) -> &str {
        &self.body
    }

    /// The whole page.
    pub fn html(&self) -> String {
        format!(
            "<!DOCTYPE html>\n<html lang=en>\n<head>\n<meta charset=utf-8>\n\
             <meta http-equiv=Content-Security-Policy content=\"{POLICY}\">\n\
             <meta name=viewport content=\"width=device-width, initial-scale=1\">\n<link rel=icon href=\"data:,\">\n\
             {}<style>\n{STYLE}</style>\n</head>\n<body>\n{}{}</body>\n</html>\n",
            element("title", &self.title),
            element("h1", &self.title),
            self.body
        )
    }
}
