//! One set of marks, in the data's own units.

use crate::colour::Colour;
use crate::contour::rings;

pub(crate) type Point = [f64; 2];

/// One set of marks on a plot. Numbers that an axis can't show, such as NaN or 0 on a log scale, leave a gap.
#[derive(Clone, Debug)]
pub struct Series {
    pub(crate) shape: Shape,
    pub(crate) label: String,
    pub(crate) colour: Option<Colour>,
    pub(crate) opacity: f64,
    /// A line's width, or a dot's.
    pub(crate) width: f64,
    pub(crate) is_dashed: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Lines(Vec<Vec<Point>>),
    Dots(Vec<Point>),
    /// The top of each.
    Bars(Vec<Point>),
    /// At each x, the lower and the upper y.
    Band(Vec<[f64; 3]>),
    /// Closed rings, of which one inside another is a hole.
    Region(Vec<Vec<Point>>),
    /// A line across the plot, at a value of the first axis or the second.
    Rule(usize, f64),
}

fn listed(points: impl IntoIterator<Item = (f64, f64)>) -> Vec<Point> {
    points.into_iter().map(Point::from).collect()
}

impl Series {
    fn new(shape: Shape, width: f64, opacity: f64) -> Series {
        Series { shape, label: String::new(), colour: None, opacity, width, is_dashed: false }
    }

    /// A line through each (x, y) in turn.
    pub fn line(points: impl IntoIterator<Item = (f64, f64)>) -> Series {
        Series::new(Shape::Lines(vec![listed(points)]), 2.0, 1.0)
    }

    /// Straight lines, each from one (x, y) to another.
    pub fn segments(ends: impl IntoIterator<Item = [(f64, f64); 2]>) -> Series {
        Series::new(Shape::Lines(ends.into_iter().map(listed).collect()), 2.0, 1.0)
    }

    /// A dot at each (x, y).
    pub fn dots(points: impl IntoIterator<Item = (f64, f64)>) -> Series {
        Series::new(Shape::Dots(listed(points)), 6.0, 1.0)
    }

    /// A bar up to each (x, y). The bars of several series stand side by side.
    pub fn bars(tops: impl IntoIterator<Item = (f64, f64)>) -> Series {
        Series::new(Shape::Bars(listed(tops)), 0.0, 1.0)
    }

    /// A pale band through each (x, lower y, upper y) in turn.
    pub fn band(slices: impl IntoIterator<Item = (f64, f64, f64)>) -> Series {
        Series::new(Shape::Band(slices.into_iter().map(Into::into).collect()), 0.0, 0.25)
    }

    /// Where a surface is above a positive `level`. Its `heights` are at each pair of `xs` and `ys`, with y changing
    /// fastest, and it falls to 0 half a step beyond them.
    pub fn region(xs: &[f64], ys: &[f64], heights: &[f64], level: f64) -> Series {
        Series::new(Shape::Region(rings(xs, ys, heights, level)), 0.0, 1.0)
    }

    /// A line from the bottom of the plot to its top.
    pub fn vertical(x: f64) -> Series {
        Series::new(Shape::Rule(0, x), 1.2, 1.0).colour(Colour::BLACK)
    }

    /// A line from one side of the plot to the other.
    pub fn horizontal(y: f64) -> Series {
        Series::new(Shape::Rule(1, y), 1.2, 1.0).colour(Colour::BLACK)
    }

    /// Names it in the figure's legend.
    pub fn label(self, label: impl Into<String>) -> Series {
        Series { label: label.into(), ..self }
    }

    /// Gives it this colour, in place of the plot's next.
    pub fn colour(self, colour: Colour) -> Series {
        Series { colour: Some(colour), ..self }
    }

    /// Sets its opacity, from 0 to 1.
    pub fn opacity(self, opacity: f64) -> Series {
        Series { opacity: if opacity.is_nan() { 1.0 } else { opacity.clamp(0.0, 1.0) }, ..self }
    }

    /// Sets the width of its lines or dots, in pixels.
    pub fn width(self, pixels: f64) -> Series {
        Series { width: if pixels.is_nan() { self.width } else { pixels.clamp(0.1, 100.0) }, ..self }
    }

    /// Makes its lines dashed.
    pub fn dashed(self) -> Series {
        Series { is_dashed: true, ..self }
    }

    /// The points that the axes should reach. A rule has NaN for the axis that it crosses.
    pub(crate) fn extent(&self) -> Vec<Point> {
        match &self.shape {
            Shape::Lines(lines) | Shape::Region(lines) => lines.concat(),
            Shape::Dots(points) => points.clone(),
            Shape::Bars(tops) => tops.iter().flat_map(|&[x, y]| [[x, y], [x, 0.0]]).collect(),
            Shape::Band(slices) => slices.iter().flat_map(|&[x, low, high]| [[x, low], [x, high]]).collect(),
            Shape::Rule(0, x) => vec![[*x, f64::NAN]],
            Shape::Rule(_, y) => vec![[f64::NAN, *y]],
        }
    }
}
