//! A rule that totals a smooth function over an interval, or over a run of whole numbers, from 16 values.
//!
//! The values fix a series of Gram's polynomials, which are orthogonal over evenly spaced points and
//! become Legendre's in the limit. Its first coefficient is the mean, and its last two show the error.

use std::f64::consts::PI;

use faer::Mat;
use faer::linalg::solvers::DenseSolveCore;

pub(super) const NODES: usize = 16;

pub(super) struct Rule {
    /// Where to take the values, as shares of the length. Both ends are among them, so that a peak
    /// just beyond one is seen from both sides.
    pub shares: [f64; NODES],
    pub weights: [f64; NODES],
    /// The weights of the last two coefficients.
    pub doubts: [[f64; NODES]; 2],
}

impl Rule {
    /// The rule for `count` whole numbers, which is infinite for an interval.
    pub(super) fn new(count: f64) -> Rule {
        let shares: [f64; NODES] = std::array::from_fn(|node| {
            let share = 0.5 - 0.5 * (PI * node as f64 / (NODES - 1) as f64).cos();
            if count.is_finite() { (share * (count - 1.0)).round() / count } else { share }
        });
        let link =
            |degree: f64| degree * ((1.0 - (degree / count).powi(2)) / (4.0 * degree * degree - 1.0)).sqrt();
        let mut polynomials = Mat::from_fn(NODES, NODES, |_, _| 1.0);
        for (node, share) in shares.iter().enumerate() {
            let (x, mut earlier) = (2.0 * share + count.recip() - 1.0, 0.0);
            for degree in 1..NODES {
                let (last, scale) = (polynomials[(node, degree - 1)], link(degree as f64));
                polynomials[(node, degree)] = (x * last - earlier) / scale;
                earlier = scale * last;
            }
        }
        let inverse = polynomials.partial_piv_lu().inverse();
        let row = |degree: usize| std::array::from_fn(|node| inverse[(degree, node)]);
        Rule { shares, weights: row(0), doubts: [row(NODES - 2), row(NODES - 1)] }
    }
}
