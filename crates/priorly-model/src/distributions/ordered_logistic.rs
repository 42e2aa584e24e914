//! The category, from 1 to K, into which K − 1 cut points c sort a logistic variable with location η.

use rand::RngExt;
use rand_distr::Open01;

use super::categorical::{category, chosen, up_to};
use crate::{Domain, Expr, Family, Multivariate, Result, Slot, Tensor};

pub(super) fn family() -> Family {
    let parameters = [Slot::scalar("eta", Domain::finite()), Slot::vector("c", Domain::Ordered)];
    Multivariate::new("ordered_logistic", category(), parameters, |_| Ok(Vec::new()), log_mass)
        .bounds(|[_, cuts]| up_to(cuts, 1))
        .generator(|rng, [eta, cuts], value| {
            let u: f64 = rng.sample(Open01);
            let latent = eta[0] + u.ln() - (-u).ln_1p();
            value[0] = 1.0 + cuts.iter().filter(|&&cut| cut < latent).count() as f64;
            Some(())
        })
        .build()
}

/// F(b) − F(a) = F(b) (1 − F(a)) (1 − e^(a − b)), which doesn't cancel in either tail.
fn log_mass(k: &Tensor, [eta, cuts]: [&Tensor; 2]) -> Result<Expr> {
    let (above, below) = (chosen(cuts, k)?, chosen(cuts, &k.map(|k| k - 1.0))?);
    let (eta, k) = (eta.get(0), k.get(0));
    let (has_below, has_above) = (k.gt(1.0), k.le(cuts.size() as f64));
    Ok(has_above.select((&above - &eta).ln_logistic(), 0.0)
        + has_below.select((eta - &below).ln_logistic(), 0.0)
        + has_above.and(has_below).select((below - above).ln_1m_exp(), 0.0))
}
