//! The legend, which stands above all of a figure's plots so that it hides no data.

use crate::font::{shortened, width};
use crate::scene::{Anchor, Item, LABEL, Mark, Scene, rectangle};
use crate::series::{Point, Series, Shape};

const SWATCH: f64 = 20.0;
const ROW: f64 = 20.0;
const GAP: f64 = 6.0;

fn swatch(series: &Series, [left, y]: Point) -> Item {
    let (mark, least_opacity) = match series.shape {
        Shape::Lines(_) | Shape::Rule(..) => (series.stroke(vec![vec![[left, y], [left + SWATCH, y]]]), 0.7),
        Shape::Dots(_) => (
            Mark::Dots {
                centres: vec![[left + 0.7 * SWATCH, y]],
                radius: (series.width / 2.0).clamp(2.5, 8.0),
            },
            0.7,
        ),
        _ => (Mark::Rings(vec![rectangle([left + 4.0, y - 5.0], [left + SWATCH, y + 5.0])]), 0.0),
    };
    Item { opacity: series.opacity.max(least_opacity), ..series.painted(mark) }
}

/// Draws an entry for each different series that has a label, in rows from a corner, and returns where they end.
pub(crate) fn draw<'a>(
    scene: &mut Scene,
    all: impl Iterator<Item = &'a Series>,
    [left, top]: Point,
    room: f64,
) -> f64 {
    let mut entries: Vec<&Series> = Vec::new();
    for series in all.filter(|own| !own.label.is_empty()) {
        if !entries.iter().any(|own| own.label == series.label && own.colour == series.colour) {
            entries.push(series);
        }
    }
    let (mut used, mut bottom) = (f64::INFINITY, top);
    for series in entries {
        let text = shortened(&series.label, LABEL, room - SWATCH - GAP);
        let needed = SWATCH + GAP + width(&text, LABEL);
        if used + needed > room {
            (used, bottom) = (0.0, bottom + ROW);
        }
        let middle = bottom - ROW / 2.0;
        scene.items.push(swatch(series, [left + used, middle]));
        scene.write(text, [left + used + SWATCH + GAP, middle + 0.35 * LABEL], Anchor::Start, LABEL);
        used += needed + 2.5 * GAP;
    }
    bottom
}
