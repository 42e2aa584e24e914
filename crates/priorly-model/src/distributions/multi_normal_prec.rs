//! The multivariate normal distribution, with mean μ and precision Ω.

use priorly_math::normal::LN_SQRT_TAU;

use super::multi_normal_cholesky::{draw, shape};
use crate::{Domain, Expr, Family, Multivariate, Slot, Tensor};

pub(super) fn family() -> Family {
    let parameters = [Slot::vector("mu", Domain::finite()), Slot::matrix("Omega", Domain::Covariance)];
    Multivariate::new(
        "multi_normal_prec",
        Slot::vector("variate", Domain::real()),
        parameters,
        shape,
        |y, [mu, omega]| {
            let gap = y.combine(mu, |y, mu| y - mu)?;
            Ok(omega.cholesky()?.diagonal().map(Expr::ln).sum()
                - 0.5 * gap.dot(&omega.matmul(&gap)?)?
                - y.size() as f64 * LN_SQRT_TAU)
        },
    )
    .generator(|rng, [mu, omega], y| {
        let side = mu.len();
        let factor = Tensor::new([side, side], omega)
            .cholesky()
            .ok()?
            .solve_triangle(&Tensor::identity(side), true)
            .ok()?;
        draw(rng, [mu, &factor.flat().ok()?.known()?], y)
    })
    .build()
}
