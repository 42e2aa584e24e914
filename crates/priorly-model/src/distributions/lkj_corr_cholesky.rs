//! The Cholesky factor of a K × K correlation matrix from the LKJ distribution with shape η
//! (Lewandowski, Kurowicka and Joe, 2009).

use std::f64::consts::LN_2;

use super::beta;
use crate::{Domain, Error, Expr, Family, Multivariate, Result, Rng, Slot, Tensor};

pub(super) fn family() -> Family {
    let variate = Slot::matrix("variate", Domain::CholeskyCorrelation);
    Multivariate::new("lkj_corr_cholesky", variate, parameters(), shape, |factor, [_, eta]| {
        let (side, eta) = (factor.side()?, eta.get(0));
        let terms =
            (1..side).map(|i| (2.0 * &eta + ((side - i) as f64 - 3.0)) * factor.get(i * (side + 1)).ln());
        Ok(terms.sum::<Expr>() - log_volume(side, &eta))
    })
    .generator(draw)
    .build()
}

pub(super) fn parameters() -> [Slot; 2] {
    [Slot::scalar("K", Domain::count()), Slot::scalar("eta", Domain::positive())]
}

pub(super) fn shape([side, _]: [&Tensor; 2]) -> Result<Vec<usize>> {
    let side = side.get(0).number().filter(|side| (0.0..=f64::from(u16::MAX)).contains(side));
    side.map(|side| vec![side as usize; 2])
        .ok_or_else(|| Error::new("a correlation matrix's size must be known, and from 0 to 65535"))
}

/// The logarithm of the integral of det(R)^(η − 1) over the correlation matrices.
pub(super) fn log_volume(side: usize, eta: &Expr) -> Expr {
    let term = |count: f64| {
        let shape = eta + (count - 1.0) / 2.0;
        count * ((2.0 * &shape - 1.0) * LN_2 + shape.lbeta(&shape))
    };
    (1..side).map(|count| term(count as f64)).sum()
}

/// By the paper's C-vine, whose partial correlations are independent betas.
pub(super) fn draw(rng: &mut Rng, [side, eta]: [&[f64]; 2], factor: &mut [f64]) -> Option<()> {
    factor.fill(0.0);
    for (i, row) in factor.chunks_mut(side[0] as usize).enumerate() {
        let mut left = 1.0;
        for (j, entry) in row[..i].iter_mut().enumerate() {
            let shape = eta[0] + (side[0] - 2.0 - j as f64) / 2.0;
            let share = 2.0 * beta::draw(rng, shape, shape)? - 1.0;
            *entry = share * left;
            left *= (1.0 - share * share).sqrt();
        }
        row[i] = left;
    }
    Some(())
}
