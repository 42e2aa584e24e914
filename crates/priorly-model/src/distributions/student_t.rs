//! Student's t distribution, with ν degrees of freedom, location μ and scale σ.

use std::f64::consts::PI;

use rand::RngExt;
use rand_distr::StudentT;

use super::extremes::log1p_square;
use crate::{Domain, Family, Univariate};

pub(super) fn family() -> Family {
    let parameters = [("nu", Domain::positive()), ("mu", Domain::finite()), ("sigma", Domain::positive())];
    Univariate::new("student_t", Domain::real(), parameters, |y, [nu, mu, sigma]| {
        let constant = (0.5 * nu).ln_rising(0.5) - 0.5 * (PI * nu).ln() - sigma.ln();
        constant - 0.5 * (nu + 1.0) * log1p_square((y - mu) / sigma, nu)
    })
    .generator(|rng, [nu, mu, sigma]| Some(mu + sigma * rng.sample(StudentT::new(nu).ok()?)))
    .build()
}
