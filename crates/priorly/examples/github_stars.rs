//! Do GitHub's stars follow a power law, with what exponent, and might a repository reach 72,000?
//! The counts are from 18 February 2013, as printed in *Bayesian Methods for Hackers*.
//!
//! `cargo run --release --example github_stars`

use std::path::Path;

use priorly::Error;
use priorly::files::{Layout, read_sizes};
use priorly::tail::{Family, Question};

const STARS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/github_stars.csv");

fn main() -> Result<(), Error> {
    // The counts are nested: those with at least 4 stars are among those with at least 2.
    let stars = read_sizes(Path::new(STARS), Layout::AtLeast, &[])?;

    // One Yule-Simon for the whole range gives an answer that is precise, and wrong.
    let whole = Question { xmin: Some(1.0), families: vec![Family::YuleSimon], ..Question::default() };
    let fit = &whole.answer(&stars)?.tail[Family::YuleSimon];
    println!("From 1 star up, a Yule-Simon has ρ = {:.4} ± {:.4}.", fit["rho"].mean, fit["rho"].sd);
    if let Some(test) = fit.g_test {
        println!(
            "But its G² is {:.0}, where a fit would give about {}.",
            test.g_squared, test.degrees_of_freedom
        );
    }

    // No single exponent holds: the tail keeps steepening.
    let answer = Question { exceed: Some(72_000.0), seed: Some(1), ..Question::default() }.answer(&stars)?;
    println!("\n stars  repositories      β");
    for row in &answer.scan {
        println!("{:6} {:13} {:6.2} ± {:.2}", row.xmin, row.count, 1.0 - row.alpha, row.standard_error);
    }
    println!("\n{}", answer.verdict);

    // A small sample hides the tail, but less often than one might fear.
    if let Some(row) = answer.scan.iter().find(|row| row.xmin == 64.0) {
        let none = (1.0 - row.count as f64 / stars.count() as f64).powi(1000);
        println!("\nOf samples of 1,000 repositories, {:.2}% have none with 64 stars.", 100.0 * none);
    }

    // The families that fit agree about what was seen, and differ about what was not.
    println!("\nThe chance that any of as many repositories again reaches 72,000 stars:");
    for (tail, fit) in answer.fitting() {
        if let Some(chances) = fit.exceed {
            println!("  {:.3} under {} from {} up", chances.any, fit.family, tail.xmin);
        }
    }
    Ok(())
}
