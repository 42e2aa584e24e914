//! The sum of a normal variable, with mean μ and standard deviation σ, and an exponential one with rate λ.

use priorly_math::normal::LN_SQRT_TAU;
use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};

use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters =
        [("mu", Domain::finite()), ("sigma", Domain::positive()), ("lambda", Domain::positive())];
    Univariate::new("exp_mod_normal", Domain::real(), parameters, |y, [mu, sigma, lambda]| {
        let (z, spread) = ((y - mu) / sigma, lambda * sigma);
        let gap = &z - &spread;
        // Far below, the usual terms cancel, and Mills's ratio is its asymptotic series.
        let inverse = gap.square().recip();
        let series = (&inverse * (&inverse * (3.0 - &inverse * (15.0 - 105.0 * &inverse)) - 1.0)).ln_1p();
        let far = series - (-&gap).ln() - 0.5 * z.square() - LN_SQRT_TAU;
        lambda.ln() + gap.lt(-50.0).select(far, gap.normal_ln_cdf() + &spread * (0.5 * &spread - &z))
    })
    .generator(|rng, [mu, sigma, lambda]| {
        Some(mu + sigma * rng.sample::<f64, _>(StandardNormal) + rng.sample::<f64, _>(Exp1) / lambda)
    })
    .build()
}
