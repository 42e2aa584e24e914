//! The tail analysis, against known answers and on simulated data.

mod families;
mod faults;
mod github;
mod simulated;

use priorly::tail::{Family, Question};

/// The power law alone, with nothing simulated.
fn power_law_from(xmin: impl Into<Option<f64>>) -> Question {
    Question {
        xmin: xmin.into(),
        families: vec![Family::PowerLaw],
        bootstrap: 0,
        seed: Some(1),
        ..Question::default()
    }
}

#[track_caller]
fn assert_near(found: impl Into<Option<f64>>, expected: f64, tolerance: f64) {
    let found = found.into().unwrap_or(f64::NAN);
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}
