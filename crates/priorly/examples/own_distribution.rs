//! Defines the Yule-Simon distribution, fits it to counts and forecasts the next one.
//!
//! `cargo run --release --example own_distribution`

use priorly::distributions::exponential;
use priorly::{Domain, Error, Family, Infer, Model, Settings, Univariate};
use rand::RngExt;

fn yule_simon() -> Family {
    let (support, parameters) = (Domain::integers(1, f64::INFINITY), [("rho", Domain::positive())]);
    Univariate::new("yule_simon", support, parameters, |k, [rho]| rho.ln() + k.lbeta(rho + 1.0))
        .generator(|rng, [rho]| {
            // A geometric count, whose chance of stopping is U^(1 / ρ).
            let stop = rng.random::<f64>().powf(1.0 / rho);
            Some(1.0 + (rng.random::<f64>().ln() / (-stop).ln_1p()).floor())
        })
        .build()
}

fn main() -> Result<(), Error> {
    let stars = [1, 1, 3, 1, 2, 1, 1, 14, 1, 2, 1, 1, 5, 1, 2, 1, 1, 1, 4, 1];

    let mut model = Model::new();
    let rho = model.param("rho", exponential(1.0))?;
    model.observe("stars", yule_simon().of([&rho]), stars)?;
    let next = model.forecast("next", yule_simon().of([&rho]))?;
    model.derived("ten_or_more", next.ge(10))?;

    let summary = model.sample(&Settings::seeded(1))?.summary;
    for name in ["rho", "ten_or_more"] {
        println!("{name}: {:.3} ± {:.3}", summary[name].mean, summary[name].mcse_mean);
    }
    summary.failures.iter().for_each(|failure| println!("not trusted: {failure}"));
    Ok(())
}
