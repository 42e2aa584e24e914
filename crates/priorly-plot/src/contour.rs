//! The outline of where a surface is above some level, by marching squares.

use std::collections::BTreeMap;

use crate::series::Point;

/// A node of the lattice, which has a border of zeros all round.
type Node = [usize; 2];

/// The values with one more at each end, half a step out.
fn bordered(values: &[f64]) -> Vec<f64> {
    let beyond =
        |end: f64, next: Option<&f64>, side: f64| end + next.map_or(0.5 * side, |next| 0.5 * (end - next));
    let (Some(&first), Some(&last)) = (values.first(), values.last()) else { return Vec::new() };
    [&[beyond(first, values.get(1), -1.0)], values, &[beyond(last, values.iter().nth_back(1), 1.0)]].concat()
}

/// Closed rings, with the high ground on the same side of each.
pub(crate) fn rings(xs: &[f64], ys: &[f64], heights: &[f64], level: f64) -> Vec<Vec<Point>> {
    let axes = [bordered(xs), bordered(ys)];
    let height = |[i, j]: Node| {
        let is_inside = (1..=xs.len()).contains(&i) && (1..=ys.len()).contains(&j);
        is_inside.then(|| heights.get((i - 1) * ys.len() + j - 1)).flatten().map_or(0.0, |own| own.max(0.0))
    };
    let is_high = |node: Node| height(node) > level.max(0.0);
    // From each edge that the outline crosses, as its high node and its low one, to the next.
    let mut onward: BTreeMap<[Node; 2], [Node; 2]> = BTreeMap::new();
    for (i, j) in (1..axes[0].len()).flat_map(|i| (1..axes[1].len()).map(move |j| (i, j))) {
        let corner = |k: usize| [[i - 1, j - 1], [i, j - 1], [i, j], [i - 1, j]][k % 4];
        for k in (0..4).filter(|&k| is_high(corner(k)) && !is_high(corner(k + 1))) {
            let rise = (k + 2..=k + 4).find(|&next| is_high(corner(next))).unwrap_or(k + 4);
            onward.insert([corner(k), corner(k + 1)], [corner(rise), corner(rise - 1)]);
        }
    }
    let crossing = |[high, low]: [Node; 2]| {
        let share = (height(high) - level.max(0.0)) / (height(high) - height(low));
        [0, 1].map(|axis| axes[axis][high[axis]] + share * (axes[axis][low[axis]] - axes[axis][high[axis]]))
    };
    let mut rings = Vec::new();
    while let Some((&start, _)) = onward.first_key_value() {
        let edges = std::iter::successors(onward.remove(&start), |edge| onward.remove(edge));
        rings.push(edges.map(crossing).collect());
    }
    rings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ridge_around_a_pit_is_two_circles() {
        let axis: Vec<f64> = (-40..=40).map(|step| f64::from(step) / 10.0).collect();
        let ridge = |x: f64, y: f64| 2.0 - (x.hypot(y) - 2.0).abs();
        let heights: Vec<f64> = axis.iter().flat_map(|&x| axis.iter().map(move |&y| ridge(x, y))).collect();
        let area = |ring: &Vec<Point>| {
            let sides = ring.iter().zip(ring.iter().cycle().skip(1));
            sides.map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum::<f64>() / 2.0 / std::f64::consts::PI
        };
        let areas: Vec<f64> = rings(&axis, &axis, &heights, 1.0).iter().map(area).collect();
        // The radii are 3 and 1, and the hole runs the other way.
        assert!(
            matches!(areas[..], [outer, hole] if (outer - 9.0).abs() < 0.02 && (hole + 1.0).abs() < 0.02)
        );
    }
}
