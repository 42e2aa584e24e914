//! Lays out one plot: its title, its axes and their labels.

use crate::axis::Scale;
use crate::colour::Colour;
use crate::font::{shortened, width, wrapped};
use crate::marks::{Frame, bar_step};
use crate::plot::Plot;
use crate::scene::{Anchor, LABEL, LEADING, Label, SMALL, Scene, TITLE};
use crate::series::{Point, Series, Shape};
use crate::ticks::{Tick, minor_ticks, ticks};

const TICK: f64 = 4.0;
/// From an axis to its ticks' labels.
const GAP: f64 = 7.0;
/// The room for an axis's label.
const STRIP: f64 = 20.0;
/// The room to the right of a frame, and above it.
const CLEARANCE: Point = [18.0, 8.0];

/// A plot whose height is settled, and so its margins.
pub(crate) struct Panel<'a> {
    plot: &'a Plot,
    scales: [Scale; 2],
    /// The whole width that it may use, and its frame's height.
    size: Point,
    y_ticks: Vec<Tick>,
}

fn scales(plot: &Plot) -> [Scale; 2] {
    let [x, y] = &plot.axes;
    let points: Vec<Point> = plot.series.iter().flat_map(Series::extent).collect();
    let are_grounded = plot.series.iter().any(|own| matches!(own.shape, Shape::Bars(_) | Shape::Band(_)));
    [
        x.fit(points.iter().map(|point| point[0]), 0.5 * bar_step(&plot.series), false),
        y.fit(points.iter().filter(|point| x.admits(point[0])).map(|point| point[1]), 0.0, are_grounded),
    ]
}

/// Every name, or every few if each needs more than its own share of the axis.
fn named_ticks(
    names: &[String],
    scale: Scale,
    least_share: f64,
    label: impl Fn(&str, f64) -> String,
) -> Vec<Tick> {
    let stride = (least_share * (scale.high - scale.low)).ceil().max(1.0);
    let tick = |(place, name): (usize, &String)| Tick {
        share: scale.share(place as f64),
        label: label(name, stride / (scale.high - scale.low)),
    };
    names.iter().enumerate().step_by(stride as usize).map(tick).collect()
}

impl<'a> Panel<'a> {
    pub(crate) fn new(plot: &'a Plot, size @ [whole_width, height]: Point) -> Panel<'a> {
        let (scales, names) = (scales(plot), &plot.axes[1].names);
        let y_ticks = match names.is_empty() {
            true => ticks(scales[1], |_| (24.0 / height).clamp(0.11, 0.3).max(LEADING * SMALL / height)),
            false => named_ticks(names, scales[1], LEADING * SMALL / height, |name, _| {
                shortened(name, SMALL, 0.4 * whole_width)
            }),
        };
        Panel { plot, scales, size, y_ticks }
    }

    /// The room that it needs to the left of its frame.
    pub(crate) fn left(&self) -> f64 {
        let widest = self.y_ticks.iter().map(|tick| width(&tick.label, SMALL)).fold(0.0, f64::max);
        (widest + GAP + if self.plot.axes[1].label.is_empty() { 2.0 } else { STRIP }).ceil()
    }

    /// The lines of its title, and of its notes.
    fn header(&self, left: f64) -> [Vec<String>; 2] {
        let room = self.size[0] - left - GAP;
        let notes = self.plot.notes.iter().flat_map(|note| wrapped(note, SMALL, room));
        [wrapped(&self.plot.title, TITLE, room), notes.collect()]
    }

    /// The room that it needs above its frame, given the room to the `left`.
    pub(crate) fn top(&self, left: f64) -> f64 {
        let [title, notes] = self.header(left);
        (LEADING * (title.len() as f64 * TITLE + notes.len() as f64 * SMALL) + CLEARANCE[1]).ceil()
    }

    /// From the top of its frame to the bottom of its labels.
    pub(crate) fn depth(&self) -> f64 {
        self.size[1] + GAP + SMALL + if self.plot.axes[0].label.is_empty() { TICK } else { STRIP + TICK }
    }

    /// Draws it with its frame's top left at `corner`, which has `margin` of its width to the left.
    pub(crate) fn draw(&self, scene: &mut Scene, corner @ [left, top]: Point, margin: f64) {
        let (right, bottom) = (left + self.size[0] - margin - CLEARANCE[0], top + self.size[1]);
        let corners = match self.plot.axes[1].names.is_empty() {
            true => [[left, bottom], [right, top]],
            false => [corner, [right, bottom]],
        };
        let frame = Frame { scales: self.scales, corners };
        let (names, length) = (&self.plot.axes[0].names, right - left);
        let x_ticks = match names.is_empty() {
            true => {
                ticks(self.scales[0], |label| ((width(label, SMALL) + 14.0).max(36.0) / length).max(0.075))
            }
            false => named_ticks(names, self.scales[0], 30.0 / length, |name, share| {
                shortened(name, SMALL, share * length - TICK)
            }),
        };
        let (x, y) =
            (|tick: &Tick| frame.pixel([tick.share; 2])[0], |tick: &Tick| frame.pixel([tick.share; 2])[1]);

        let upright = x_ticks.iter().map(|tick| vec![[x(tick), top], [x(tick), bottom]]);
        let level = self.y_ticks.iter().map(|tick| vec![[left, y(tick)], [right, y(tick)]]);
        scene.hairlines(upright.chain(level), Colour::GRID);
        scene.items.extend(frame.items(&self.plot.series));

        let mut lines = vec![vec![corner, [left, bottom], [right, bottom]]];
        let minor = self.scales.map(minor_ticks);
        for (xs, ys, reach) in [(&x_ticks, &self.y_ticks, TICK), (&minor[0], &minor[1], TICK / 2.0)] {
            lines.extend(xs.iter().map(|tick| vec![[x(tick), bottom], [x(tick), bottom + reach]]));
            lines.extend(ys.iter().map(|tick| vec![[left, y(tick)], [left - reach, y(tick)]]));
        }
        scene.hairlines(lines, Colour::GREY);

        // A label that would run into the next plot is left out.
        let reach = |tick: &Tick| (x(tick) - left + margin).min(right + CLEARANCE[0] - x(tick));
        for tick in x_ticks.iter().filter(|tick| width(&tick.label, SMALL) / 2.0 < reach(tick)) {
            scene.write(tick.label.clone(), [x(tick), bottom + GAP + SMALL], Anchor::Middle, SMALL);
        }
        for tick in &self.y_ticks {
            scene.write(tick.label.clone(), [left - GAP, y(tick) + 0.35 * SMALL], Anchor::End, SMALL);
        }
        self.write_labels(scene, [corner, [right, bottom]], margin);
    }

    fn write_labels(&self, scene: &mut Scene, [[left, top], [right, bottom]]: [Point; 2], margin: f64) {
        let ([x, y], [title, notes]) = (&self.plot.axes, self.header(margin));
        let below = [left.midpoint(right), bottom + GAP + SMALL + STRIP - 2.0];
        scene.write(shortened(&x.label, LABEL, right - left), below, Anchor::Middle, LABEL);
        scene.label(Label {
            text: shortened(&y.label, LABEL, bottom - top + 2.0 * CLEARANCE[1]),
            at: [left - margin + LABEL, top.midpoint(bottom)],
            anchor: Anchor::Middle,
            size: LABEL,
            is_turned: true,
        });
        let end = scene.write_lines(title, [left, top - self.top(margin)], TITLE);
        scene.write_lines(notes, [left, end], SMALL);
    }
}
