//! Pareto's power law from a least value up, whose upper tail falls with exponent α.

use rand::RngExt;
use rand_distr::Pareto;

use crate::{Domain, Expr, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("y_min", Domain::positive()), ("alpha", Domain::positive())];
    Univariate::new("pareto", Domain::real(), parameters, |y, [y_min, alpha]| {
        alpha.ln() - y.ln() + log_above(y, [y_min, alpha])
    })
    .bounds(|[y_min, _]| [y_min.clone(), f64::INFINITY.into()])
    .log_tails(|y, args| log_above(y, args).ln_1m_exp(), log_above)
    .generator(|rng, [y_min, alpha]| Some(rng.sample(Pareto::new(y_min, alpha).ok()?)))
    .build()
}

/// Through the excess over the least value, which keeps its digits just above it.
fn log_above(y: &Expr, [y_min, alpha]: [&Expr; 2]) -> Expr {
    -alpha * ((y - y_min) / y_min).ln_1p()
}
