//! The LKJ distribution of a K × K correlation matrix R, whose density is proportional to det(R)^(η − 1).

use super::lkj_corr_cholesky::{draw, log_volume, parameters, shape};
use crate::{Domain, Expr, Family, Multivariate, Slot, Tensor};

pub(super) fn family() -> Family {
    Multivariate::new(
        "lkj_corr",
        Slot::matrix("variate", Domain::Correlation),
        parameters(),
        shape,
        |matrix, [_, eta]| {
            let log_determinant = 2.0 * matrix.cholesky()?.diagonal().map(Expr::ln).sum();
            Ok((eta.get(0) - 1.0) * log_determinant - log_volume(matrix.side()?, &eta.get(0)))
        },
    )
    .generator(|rng, args, matrix| {
        draw(rng, args, matrix)?;
        let side = matrix.len().isqrt();
        let product = Tensor::new([side, side], &*matrix).times_own_transpose().ok()?.flat().ok()?;
        matrix.copy_from_slice(&product.known()?);
        matrix.iter_mut().step_by(side + 1).for_each(|entry| *entry = 1.0);
        Some(())
    })
    .build()
}
