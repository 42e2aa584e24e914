//! The sampler on targets whose answers are known. Every run is seeded.

mod bias;
mod hard_targets;
mod integers;
mod invariance;
mod journal;
mod runs;
mod steps;

use priorly::{Data, Fit, Infer, Model, Settings, StanProgram};

fn model(text: &str) -> Model {
    StanProgram::parse("test.stan", text).unwrap().bind(&Data::new(), 1).unwrap()
}

fn fit(text: &str, seed: u64) -> Fit {
    model(text).sample(&Settings::seeded(seed)).unwrap()
}

/// Each named mean must be within four standard errors of its exact value.
#[track_caller]
fn assert_means(fit: &Fit, expected: &[(&str, f64)]) {
    assert!(fit.summary.is_trusted(), "{:?}", fit.summary.failures);
    for &(name, exact) in expected {
        let own = &fit.summary[name];
        assert!(
            (own.mean - exact).abs() <= 4.0 * own.mcse_mean,
            "{name} is {} ± {}, not {exact}",
            own.mean,
            own.mcse_mean
        );
    }
}
