//! Turns a plot's series into marks within its frame.

use crate::axis::Scale;
use crate::clip::{clipped, is_inside, thinned};
use crate::colour::Colour;
use crate::scene::{Item, Mark, rectangle};
use crate::series::{Point, Series, Shape};

/// The share of the step from one bar to the next that the bars fill.
const BAR_FILL: f64 = 0.84;

/// Where a plot's data go.
pub(crate) struct Frame {
    pub scales: [Scale; 2],
    /// The pixels at the low ends of both axes, and at their high ends.
    pub corners: [Point; 2],
}

/// The least distance between two of the series' bars, or 0 if they have none.
pub(crate) fn bar_step(series: &[Series]) -> f64 {
    let bars = series.iter().filter(|own| matches!(own.shape, Shape::Bars(_)));
    let mut places: Vec<f64> =
        bars.flat_map(Series::extent).map(|top| top[0]).filter(|x| x.is_finite()).collect();
    places.sort_by(f64::total_cmp);
    places.dedup();
    let alone = places
        .first()
        .map_or(0.0, |x| if x.fract() == 0.0 { 1e-9 * x.abs().max(1e9) } else { 0.1 * x.abs() });
    places.windows(2).map(|pair| pair[1] - pair[0]).reduce(f64::min).unwrap_or(alone)
}

impl Frame {
    pub(crate) fn pixel(&self, shares: Point) -> Point {
        let [low, high] = self.corners;
        [0, 1].map(|axis| low[axis] + shares[axis] * (high[axis] - low[axis]))
    }

    fn shares(&self, point: &Point) -> Point {
        [0, 1].map(|axis| self.scales[axis].share(point[axis]))
    }

    /// The nearest pixel within the frame. On a log scale, 0 is at the low end.
    fn confined(&self, point: &Point) -> Point {
        let shares = self.shares(point);
        self.pixel([0, 1].map(|axis| {
            if point[axis] == f64::INFINITY { 1.0 } else { shares[axis].clamp(0.0, 1.0).max(0.0) }
        }))
    }

    fn lines(&self, lines: &[Vec<Point>], series: &Series) -> Mark {
        let shares = |line: &Vec<Point>| line.iter().map(|point| self.shares(point)).collect::<Vec<_>>();
        let pixels =
            |piece: Vec<Point>| thinned(&piece.into_iter().map(|own| self.pixel(own)).collect::<Vec<_>>());
        match lines {
            // A line of one point would not be seen.
            [line] if line.len() == 1 => self.dots(line, 3.0 * series.width),
            _ => series.stroke(lines.iter().flat_map(|line| clipped(&shares(line))).map(pixels).collect()),
        }
    }

    fn dots(&self, points: &[Point], width: f64) -> Mark {
        let shown = points.iter().map(|point| self.shares(point)).filter(is_inside);
        Mark::Dots { centres: shown.map(|shares| self.pixel(shares)).collect(), radius: width / 2.0 }
    }

    /// `sides` are the distances from each bar's x to its edges.
    fn bars(&self, tops: &[Point], sides: [f64; 2]) -> Mark {
        let bar = |&[x, y]: &Point| {
            let ([left, top], [right, foot]) =
                (self.confined(&[x + sides[0], y]), self.confined(&[x + sides[1], 0.0]));
            rectangle([left, top], [right.max(left + 0.75), foot])
        };
        let is_shown = |[x, y]: &&Point| !y.is_nan() && is_inside(&[self.scales[0].share(*x), 0.0]);
        Mark::Rings(tops.iter().filter(is_shown).map(bar).collect())
    }

    fn band(&self, slices: &[[f64; 3]]) -> Mark {
        let ring = |run: &[[f64; 3]]| {
            let side = |k: usize| {
                thinned(&run.iter().map(|own| self.confined(&[own[0], own[k]])).collect::<Vec<_>>())
            };
            side(1).into_iter().chain(side(2).into_iter().rev()).collect()
        };
        let runs = slices.split(|slice| slice.iter().any(|own| own.is_nan()));
        Mark::Rings(runs.filter(|run| run.len() > 1).map(ring).collect())
    }

    pub(crate) fn items(&self, all: &[Series]) -> Vec<Item> {
        let bars = all.iter().filter(|own| matches!(own.shape, Shape::Bars(_))).count() as f64;
        let (bar_width, mut bars_before) = (BAR_FILL * bar_step(all) / bars, 0.0);
        let item = |series: &Series| {
            series.painted(match &series.shape {
                Shape::Lines(lines) => self.lines(lines, series),
                Shape::Dots(points) => self.dots(points, series.width),
                Shape::Bars(tops) => {
                    bars_before += 1.0;
                    self.bars(tops, [-1.0, 0.0].map(|side| (bars_before + side - bars / 2.0) * bar_width))
                }
                Shape::Band(slices) => self.band(slices),
                Shape::Region(rings) => Mark::Rings(
                    rings.iter().map(|ring| ring.iter().map(|own| self.confined(own)).collect()).collect(),
                ),
                &Shape::Rule(axis, value) => {
                    let share = self.scales[axis].share(value);
                    let ends = [0.0, 1.0].map(|end| if axis == 0 { [share, end] } else { [end, share] });
                    let line = is_inside(&ends[0]).then(|| ends.map(|end| self.pixel(end)).to_vec());
                    series.stroke(line.into_iter().collect())
                }
            })
        };
        all.iter().map(item).collect()
    }
}

impl Series {
    pub(crate) fn stroke(&self, lines: Vec<Vec<Point>>) -> Mark {
        Mark::Lines { lines, width: self.width, is_dashed: self.is_dashed }
    }

    pub(crate) fn painted(&self, mark: Mark) -> Item {
        Item { mark, colour: self.colour.unwrap_or(Colour::BLUE), opacity: self.opacity }
    }
}
