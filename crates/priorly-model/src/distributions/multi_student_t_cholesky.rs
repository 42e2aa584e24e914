//! The multivariate Student's t distribution, with ν degrees of freedom, location μ and scale L Lᵀ.

use std::f64::consts::PI;

use super::gamma::log_draw;
use super::multi_normal_cholesky::{draw, shape};
use crate::{Domain, Expr, Family, Multivariate, Result, Slot, Tensor};

pub(super) fn family() -> Family {
    by_factor("multi_student_t_cholesky", Slot::matrix("L", Domain::CholeskyFactor), |factor| {
        Ok(factor.clone())
    })
}

/// The family whose last parameter, in this `slot`, gives the scale's Cholesky `factor`.
pub(super) fn by_factor(name: &str, slot: Slot, factor: fn(&Tensor) -> Result<Tensor>) -> Family {
    let parameters = [Slot::scalar("nu", Domain::positive()), Slot::vector("mu", Domain::finite()), slot];
    Multivariate::new(
        name,
        Slot::vector("variate", Domain::real()),
        parameters,
        |[_, mu, scale]| shape([mu, scale]),
        move |y, [nu, mu, scale]| {
            let (factor, nu, half) = (factor(scale)?, nu.get(0), 0.5 * y.size() as f64);
            let whitened = factor.solve_triangle(&y.combine(mu, |y, mu| y - mu)?, false)?;
            let constant =
                (0.5 * &nu).ln_rising(half) - half * (PI * &nu).ln() - factor.diagonal().map(Expr::ln).sum();
            Ok(constant - (0.5 * &nu + half) * (whitened.dot(&whitened)? / &nu).ln_1p())
        },
    )
    .generator(move |rng, [nu, mu, scale], y| {
        let stretch = (0.5 * ((0.5 * nu[0]).ln() - log_draw(rng, 0.5 * nu[0])?)).exp();
        let factor = factor(&Tensor::new([mu.len(); 2], scale)).ok()?.flat().ok()? * stretch;
        draw(rng, [mu, &factor.known()?], y)
    })
    .build()
}
