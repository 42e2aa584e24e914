//! Cuts lines to a plot's frame, which is the unit square, and drops the points that no pixel could show.

use crate::series::Point;

/// Rounding must not put a point on the frame outside it.
const SLACK: f64 = 1e-9;

pub(crate) fn is_inside(point: &Point) -> bool {
    point.iter().all(|own| (-SLACK..=1.0 + SLACK).contains(own))
}

/// The part of a segment that is inside, by Liang and Barsky's method.
fn inside_part(from: Point, to: Point) -> Option<[Point; 2]> {
    if is_inside(&from) && is_inside(&to) {
        return Some([from, to]);
    }
    let (mut enters, mut leaves) = (0.0f64, 1.0f64);
    for axis in 0..2 {
        let [a, b] = [-SLACK, 1.0 + SLACK].map(|side| (side - from[axis]) / (to[axis] - from[axis]));
        if a.is_nan() || b.is_nan() {
            return None;
        }
        (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
    }
    let at = |share: f64| [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]));
    (enters < leaves).then(|| [if enters > 0.0 { at(enters) } else { from }, at(leaves)])
}

/// The pieces of a line that are inside. NaN breaks it too.
pub(crate) fn clipped(line: &[Point]) -> Vec<Vec<Point>> {
    let mut pieces: Vec<Vec<Point>> = Vec::new();
    for [from, to] in line.windows(2).filter_map(|pair| inside_part(pair[0], pair[1])) {
        match pieces.last_mut() {
            Some(piece) if piece.last() == Some(&from) => piece.push(to),
            _ => pieces.push(vec![from, to]),
        }
    }
    pieces
}

/// Of each run of points in one column of pixels, only the first, the lowest, the highest and the last.
pub(crate) fn thinned(line: &[Point]) -> Vec<Point> {
    let ends = |run: &[Point]| {
        let by_height = |a: &usize, b: &usize| run[*a][1].total_cmp(&run[*b][1]);
        let extremes = [(0..run.len()).min_by(by_height), (0..run.len()).max_by(by_height)];
        let mut kept: Vec<usize> = extremes.into_iter().flatten().chain([0, run.len() - 1]).collect();
        kept.sort_unstable();
        kept.dedup();
        kept.into_iter().map(|place| run[place]).collect::<Vec<_>>()
    };
    line.chunk_by(|a, b| a[0].floor() == b[0].floor()).flat_map(ends).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_cut_where_it_leaves_the_frame_or_has_no_value() {
        let line = [[0.0, 0.5], [0.2, 1.5], [0.4, 0.5], [0.5, f64::NAN], [0.6, 0.2], [1.4, 0.6], [2.0, 0.6]];
        let rounded = |piece: &Vec<Point>| piece.concat().iter().map(|own| (own * 100.0).round()).collect();
        let pieces: Vec<Vec<f64>> = clipped(&line).iter().map(rounded).collect();
        assert_eq!(pieces, [[0., 50., 10., 100.], [30., 100., 40., 50.], [60., 20., 100., 40.]]);
    }

    #[test]
    fn thinning_keeps_a_spike() {
        let line: Vec<Point> = (0..1000).map(|k| [f64::from(k) / 500.0, f64::from(k == 123)]).collect();
        assert!(thinned(&line).len() <= 8 && thinned(&line).contains(&line[123]));
    }
}
