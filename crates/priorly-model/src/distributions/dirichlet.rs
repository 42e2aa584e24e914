//! The Dirichlet distribution of a simplex, with shapes α.

use super::gamma::log_draw;
use crate::{Domain, Expr, Family, Multivariate, Result, Slot, Tensor};

pub(super) fn family() -> Family {
    let (variate, parameters) =
        (Slot::vector("variate", Domain::Simplex), [Slot::vector("alpha", Domain::positive())]);
    Multivariate::new("dirichlet", variate, parameters, |[alpha]| Ok(alpha.shape().to_vec()), log_density)
        .generator(|rng, [alpha], shares| {
            for (share, &shape) in shares.iter_mut().zip(alpha) {
                *share = log_draw(rng, shape)?;
            }
            let top = shares.iter().copied().fold(f64::MIN, f64::max);
            shares.iter_mut().for_each(|share| *share = (*share - top).exp());
            let total: f64 = shares.iter().sum();
            shares.iter_mut().for_each(|share| *share /= total);
            Some(())
        })
        .build()
}

fn log_density(shares: &Tensor, [alpha]: [&Tensor; 1]) -> Result<Expr> {
    Ok(alpha.sum().lgamma()
        + shares.combine(alpha, |share, alpha| (alpha - 1.0).xlogy(share) - alpha.lgamma())?.sum())
}
