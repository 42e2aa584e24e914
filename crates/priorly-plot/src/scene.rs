//! A figure once it is laid out: shapes and labels in pixels, with y downwards.

use crate::colour::Colour;
use crate::series::Point;

/// The sizes of type, in pixels.
pub(crate) const HEADING: f64 = 16.0;
pub(crate) const TITLE: f64 = 13.0;
pub(crate) const LABEL: f64 = 12.0;
pub(crate) const SMALL: f64 = 11.0;
/// From one baseline to the next, as a share of the type's size.
pub(crate) const LEADING: f64 = 1.35;
/// A dash and the gap after it.
pub(crate) const DASHES: [f32; 2] = [5.0, 4.0];

pub(crate) struct Scene {
    pub size: Point,
    pub items: Vec<Item>,
}

pub(crate) struct Item {
    pub mark: Mark,
    pub colour: Colour,
    pub opacity: f64,
}

pub(crate) enum Mark {
    Lines { lines: Vec<Vec<Point>>, width: f64, is_dashed: bool },
    Rings(Vec<Vec<Point>>),
    Dots { centres: Vec<Point>, radius: f64 },
    Label(Label),
}

pub(crate) struct Label {
    pub text: String,
    /// A point on its baseline.
    pub at: Point,
    pub anchor: Anchor,
    pub size: f64,
    /// Whether it reads upwards.
    pub is_turned: bool,
}

/// Which part of a label is at its point.
#[derive(Clone, Copy)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
}

pub(crate) fn rectangle([left, top]: Point, [right, bottom]: Point) -> Vec<Point> {
    vec![[left, top], [right, top], [right, bottom], [left, bottom]]
}

impl Scene {
    pub(crate) fn hairlines(&mut self, lines: impl IntoIterator<Item = Vec<Point>>, colour: Colour) {
        let mark = Mark::Lines { lines: lines.into_iter().collect(), width: 1.0, is_dashed: false };
        self.items.push(Item { mark, colour, opacity: 1.0 });
    }

    pub(crate) fn label(&mut self, label: Label) {
        let colour = if label.size == SMALL { Colour::DIM } else { Colour::BLACK };
        self.items.extend((!label.text.is_empty()).then_some(Item {
            mark: Mark::Label(label),
            colour,
            opacity: 1.0,
        }));
    }

    pub(crate) fn write(&mut self, text: String, at: Point, anchor: Anchor, size: f64) {
        self.label(Label { text, at, anchor, size, is_turned: false });
    }

    /// Writes lines of text downwards from a corner, and returns where they end.
    pub(crate) fn write_lines(&mut self, lines: Vec<String>, [left, mut top]: Point, size: f64) -> f64 {
        for line in lines {
            self.write(line, [left, top + size], Anchor::Start, size);
            top += LEADING * size;
        }
        top
    }
}
