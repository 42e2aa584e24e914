//! The multivariate normal distribution, with mean μ and covariance L Lᵀ.

use priorly_math::normal::LN_SQRT_TAU;
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::{Domain, Error, Expr, Family, Multivariate, Result, Rng, Slot, Tensor};

pub(super) fn family() -> Family {
    let parameters = [Slot::vector("mu", Domain::finite()), Slot::matrix("L", Domain::CholeskyFactor)];
    Multivariate::new(
        "multi_normal_cholesky",
        Slot::vector("variate", Domain::real()),
        parameters,
        shape,
        log_density,
    )
    .generator(draw)
    .build()
}

pub(super) fn shape([mu, matrix]: [&Tensor; 2]) -> Result<Vec<usize>> {
    if mu.size() != matrix.side()? {
        return Err(Error::new(format!(
            "a mean of size {} doesn't match a matrix of size {}",
            mu.size(),
            matrix.describe_shape()
        )));
    }
    Ok(vec![mu.size()])
}

pub(super) fn log_density(y: &Tensor, [mu, factor]: [&Tensor; 2]) -> Result<Expr> {
    let whitened = factor.solve_triangle(&y.combine(mu, |y, mu| y - mu)?, false)?;
    Ok(-0.5 * whitened.dot(&whitened)?
        - (factor.diagonal().map(Expr::ln).sum() + y.size() as f64 * LN_SQRT_TAU))
}

pub(super) fn draw(rng: &mut Rng, [mu, factor]: [&[f64]; 2], y: &mut [f64]) -> Option<()> {
    let noise: Vec<f64> = mu.iter().map(|_| rng.sample(StandardNormal)).collect();
    for ((y, mu), row) in y.iter_mut().zip(mu).zip(factor.chunks(noise.len())) {
        *y = mu + row.iter().zip(&noise).map(|(entry, z)| entry * z).sum::<f64>();
    }
    Some(())
}
