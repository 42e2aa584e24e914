//! Lomax's power law from μ up, with scale λ, whose upper tail falls with exponent α.

use rand::RngExt;
use rand_distr::Exp1;

use crate::{Domain, Expr, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters =
        [("mu", Domain::finite()), ("lambda", Domain::positive()), ("alpha", Domain::positive())];
    Univariate::new("pareto_type_2", Domain::real(), parameters, |y, [mu, lambda, alpha]| {
        (alpha / lambda).ln() + log_above(y, [mu, lambda, &(alpha + 1.0)])
    })
    .bounds(|[mu, ..]| [mu.clone(), f64::INFINITY.into()])
    .log_tails(|y, args| log_above(y, args).ln_1m_exp(), log_above)
    .generator(|rng, [mu, lambda, alpha]| Some(mu + lambda * (rng.sample::<f64, _>(Exp1) / alpha).exp_m1()))
    .build()
}

fn log_above(y: &Expr, [mu, lambda, alpha]: [&Expr; 3]) -> Expr {
    -alpha * ((y - mu) / lambda).ln_1p()
}
