//! Writes a scene as SVG. It has no ids and no style sheet, so any number can share a page.

use std::fmt::{self, Write};

use crate::scene::{Anchor, DASHES, Item, Label, Mark, Scene};
use crate::series::Point;

/// Text that stays text in XML and HTML, in an element or in an attribute.
pub(crate) struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\t' | '\n' | '\r' => f.write_char(character),
            // XML has no way to write these.
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => f.write_char(char::REPLACEMENT_CHARACTER),
            _ => f.write_char(character),
        })
    }
}

fn tenths(pixels: f64) -> f64 {
    (pixels * 10.0).round() / 10.0
}

fn path(svg: &mut String, lines: &[Vec<Point>], end: &str) -> fmt::Result {
    svg.push_str(" d=\"");
    for line in lines.iter().filter(|line| !line.is_empty()) {
        for (place, point) in line.iter().enumerate() {
            write!(svg, "{}{},{}", if place == 0 { 'M' } else { ' ' }, tenths(point[0]), tenths(point[1]))?;
        }
        svg.push_str(end);
    }
    svg.write_str("\"/>")
}

fn item(svg: &mut String, Item { mark, colour, opacity }: &Item) -> fmt::Result {
    match mark {
        Mark::Lines { lines, width, is_dashed } => {
            write!(
                svg,
                r#"<path fill="none" stroke="{colour}" stroke-opacity="{opacity:.2}" stroke-width="{width}""#
            )?;
            if *is_dashed {
                write!(svg, r#" stroke-dasharray="{} {}""#, DASHES[0], DASHES[1])?;
            }
            path(svg, lines, "")
        }
        Mark::Rings(rings) => {
            write!(svg, r#"<path fill="{colour}" fill-opacity="{opacity:.2}""#)?;
            path(svg, rings, "z")
        }
        Mark::Dots { centres, radius } => {
            write!(svg, r#"<g fill="{colour}" fill-opacity="{opacity:.2}">"#)?;
            for &[x, y] in centres {
                write!(svg, r#"<circle cx="{}" cy="{}" r="{radius}"/>"#, tenths(x), tenths(y))?;
            }
            svg.write_str("</g>")
        }
        Mark::Label(Label { text, at, anchor, size, is_turned }) => {
            let [x, y] = at.map(tenths);
            write!(svg, r#"<text x="{x}" y="{y}" font-size="{size}" fill="{colour}""#)?;
            svg.push_str(match anchor {
                Anchor::Start => "",
                Anchor::Middle => r#" text-anchor="middle""#,
                Anchor::End => r#" text-anchor="end""#,
            });
            if *is_turned {
                write!(svg, r#" transform="rotate(-90 {x} {y})""#)?;
            }
            write!(svg, ">{}</text>", Escaped(text))
        }
    }
}

pub(crate) fn write(Scene { size: [width, height], items }: &Scene) -> String {
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"DejaVu Sans,Helvetica,Arial,sans-serif\" stroke-linejoin=\"round\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n"
    );
    for own in items {
        item(&mut svg, own).expect("a string takes any text");
        svg.push('\n');
    }
    svg + "</svg>\n"
}
