//! How many of N trials fall in each category, with probabilities θ.

use super::binomial;
use crate::{Domain, Expr, Family, Multivariate, Result, Slot, Tensor};

pub(super) fn family() -> Family {
    let parameters = [Slot::vector("theta", Domain::Simplex), Slot::scalar("N", Domain::count())];
    let counts = Slot::vector("variate", Domain::count());
    Multivariate::new("multinomial", counts, parameters, |[theta, _]| Ok(theta.shape().to_vec()), log_mass)
        .generator(|rng, [theta, trials], counts| {
            let mut left = trials[0];
            for (category, count) in counts.iter_mut().enumerate() {
                let rest: f64 = theta[category..].iter().sum();
                *count = if left > 0.0 {
                    binomial::draw(rng, left, (theta[category] / rest).min(1.0))?
                } else {
                    0.0
                };
                left -= *count;
            }
            Some(())
        })
        .build()
}

fn log_mass(counts: &Tensor, [theta, trials]: [&Tensor; 2]) -> Result<Expr> {
    let (terms, trials) =
        (counts.combine(theta, |k, theta| k.xlogy(theta) - (k + 1.0).lgamma())?, trials.get(0));
    Ok(counts.sum().eq(&trials).select((trials + 1.0).lgamma() + terms.sum(), f64::NEG_INFINITY))
}
