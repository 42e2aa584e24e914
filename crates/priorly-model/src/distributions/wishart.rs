//! Wishart's distribution of a covariance matrix, with ν degrees of freedom and scale Σ.

use std::f64::consts::{LN_2, PI};

use rand::RngExt;
use rand_distr::{ChiSquared, StandardNormal};

use crate::{Domain, Expr, Family, Multivariate, Result, Rng, Slot, Tensor};

pub(super) fn family() -> Family {
    variant("wishart", Form { is_inverse: false, is_factor: false })
}

#[derive(Clone, Copy)]
pub(super) struct Form {
    /// Whether it is the matrix's inverse that is Wishart.
    pub is_inverse: bool,
    /// Whether the variate and the scale are given as Cholesky factors.
    pub is_factor: bool,
}

pub(super) fn variant(name: &str, form: Form) -> Family {
    let (scale, domain) =
        if form.is_factor { ("L_S", Domain::CholeskyFactor) } else { ("Sigma", Domain::Covariance) };
    let parameters = [Slot::scalar("nu", Domain::positive()), Slot::matrix(scale, domain.clone())];
    let shape = |[_, scale]: [&Tensor; 2]| Ok(vec![scale.side()?; 2]);
    Multivariate::new(name, Slot::matrix("variate", domain), parameters, shape, move |matrix, [nu, scale]| {
        form.log_density(&form.factor(matrix)?, &nu.get(0), &form.factor(scale)?)
    })
    .generator(move |rng, [nu, scale], matrix| {
        let side = matrix.len().isqrt();
        let draw = form.scaled(&bartlett(rng, nu[0], side)?, &Tensor::new([side, side], scale)).ok()?;
        matrix.copy_from_slice(&draw.flat().ok()?.known()?);
        Some(())
    })
    .build()
}

impl Form {
    fn factor(self, matrix: &Tensor) -> Result<Tensor> {
        if self.is_factor { Ok(matrix.clone()) } else { matrix.cholesky() }
    }

    fn log_density(self, own: &Tensor, nu: &Expr, scale: &Tensor) -> Result<Expr> {
        let (side, log_root) = (own.side()?, |factor: &Tensor| factor.diagonal().map(Expr::ln).sum());
        let (above, below) = if self.is_inverse { (scale, own) } else { (own, scale) };
        let squares = below.solve_triangle(above, false)?.map(Expr::square).sum();
        let mut log = nu * (log_root(above) - log_root(below) - 0.5 * side as f64 * LN_2) - 0.5 * squares;
        log =
            log - (side + 1) as f64 * log_root(own) - (side * side.saturating_sub(1)) as f64 / 4.0 * PI.ln();
        for (row, entry) in own.diagonal().cells().enumerate() {
            let jacobian = if self.is_factor { LN_2 + (side - row) as f64 * entry.ln() } else { 0.0.into() };
            log = log + jacobian - (0.5 * (nu - row as f64)).lgamma();
        }
        Ok(nu.gt(side as f64 - 1.0).select(log, f64::NAN))
    }

    /// A draw, from the factor of one whose scale is the identity.
    fn scaled(self, unit: &Tensor, scale: &Tensor) -> Result<Tensor> {
        let unit = if self.is_inverse {
            unit.solve_triangle(&Tensor::identity(unit.side()?), true)?
        } else {
            unit.clone()
        };
        let matrix = self.factor(scale)?.matmul(&unit)?.times_own_transpose()?;
        if self.is_factor { matrix.cholesky() } else { Ok(matrix) }
    }
}

/// Bartlett's triangle: roots of χ² variables on the diagonal, and normals below it.
fn bartlett(rng: &mut Rng, nu: f64, side: usize) -> Option<Tensor> {
    let entry = |at: usize| match (at / side, at % side) {
        (row, column) if column < row => Some(rng.sample(StandardNormal)),
        (row, column) if column > row => Some(0.0),
        (row, _) => Some(rng.sample(ChiSquared::new(nu - row as f64).ok()?).sqrt()),
    };
    Some(Tensor::new([side, side], (0..side * side).map(entry).collect::<Option<Vec<f64>>>()?))
}
