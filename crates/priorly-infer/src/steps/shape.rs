//! The axes along which a block's posterior has about unit spread.

use faer::{Mat, Side};
use serde::{Deserialize, Serialize};

/// A larger block keeps to its coordinates' own axes.
const MOST_CORRELATED: usize = 100;
/// One window changes an axis's length by no more than this factor.
const MOST_CHANGE: f64 = 1e6;

/// The columns of a lower triangle, each from its diagonal down to its last entry that may not be 0.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Shape(Vec<Vec<f64>>);

impl Shape {
    pub(super) fn new(dimension: usize) -> Shape {
        Shape(vec![vec![1.0]; dimension])
    }

    pub(super) fn shift(&self, point: &mut [f64], axis: usize, distance: f64) {
        point[axis..].iter_mut().zip(&self.0[axis]).for_each(|(x, entry)| *x += distance * entry);
    }

    /// The logarithm of the greatest ratio between the two shapes' conditional spreads.
    pub(super) fn distance(&self, other: &Shape) -> f64 {
        self.0.iter().zip(&other.0).map(|(own, other)| (own[0] / other[0]).ln().abs()).fold(0.0, f64::max)
    }

    /// The shape of these deviations from their means, of which `freedom` are independent. They are
    /// measured along the present axes, so too few of them leave those axes as they were.
    pub(super) fn refitted(
        &self,
        mut deviations: Vec<Vec<f64>>,
        freedom: usize,
        with_correlations: bool,
    ) -> Shape {
        let (dimension, freedom) = (self.0.len(), freedom as f64);
        for deviation in &mut deviations {
            for axis in 0..dimension {
                let distance = deviation[axis] / self.0[axis][0];
                self.shift(deviation, axis, -distance);
                deviation[axis] = distance;
            }
        }
        let covariance =
            |i: usize, j: usize| deviations.iter().map(|own| own[i] * own[j]).sum::<f64>() / freedom;
        let trust = freedom / (freedom + 2.0 * dimension as f64);
        let shrunk = |i: usize, j: usize| covariance(i, j) * if i == j { 1.0 } else { trust };
        let factor = (with_correlations && dimension <= MOST_CORRELATED)
            .then(|| Mat::from_fn(dimension, dimension, shrunk).llt(Side::Lower).ok())
            .flatten();
        let column = |j: usize| match &factor {
            Some(factor) => {
                let mut column = vec![0.0; dimension];
                (j..dimension).for_each(|axis| self.shift(&mut column, axis, factor.L()[(axis, j)]));
                column.split_off(j)
            }
            None => {
                let spread = Some(covariance(j, j).sqrt()).filter(|own| own.is_normal()).unwrap_or(1.0);
                self.0[j].iter().map(|entry| entry * spread.clamp(MOST_CHANGE.recip(), MOST_CHANGE)).collect()
            }
        };
        Shape((0..dimension).map(column).collect())
    }
}
