//! Writes two steps, one with a Metropolis correction and one without, and runs them beside NUTS.
//!
//! `cargo run --release --example own_step`

use priorly::distributions::{exponential, gamma, poisson};
use priorly::{Error, Failure, Infer, Model, Rng, Settings, State, Step, StepKind};
use rand::RngExt;

const GOALS: [f64; 7] = [4.0, 2.0, 1.0, 2.0, 1.0, 7.0, 1.0];

/// Multiplies an unknown by a random factor, whose size it tunes during the warm-up.
#[derive(Clone)]
struct Stretch {
    name: &'static str,
    size: f64,
}

impl Step for Stretch {
    fn step(&mut self, state: &mut State<'_>, rng: &mut Rng) -> Result<(), Failure> {
        let log_factor = self.size * rng.random_range(-1.0..1.0);
        let stretched = state.get(self.name)?[0] * log_factor.exp();
        // Stretching is not symmetric, and the log of the factor makes up for that.
        let is_accepted = state.propose([(self.name, [stretched])], log_factor, rng)?;
        if state.is_warming_up() {
            self.size *= if is_accepted { 1.06 } else { 0.95 };
        }
        Ok(())
    }
}

/// Draws the rate from its conditional distribution, which is a gamma.
#[derive(Clone)]
struct Conjugate;

impl Step for Conjugate {
    fn step(&mut self, state: &mut State<'_>, rng: &mut Rng) -> Result<(), Failure> {
        let shape = state.get("shape")?[0] + GOALS.iter().sum::<f64>();
        let games = state.get("games")?[0] + GOALS.len() as f64;
        state.set("rate", gamma(shape, games).draws(1, rng)?)
    }
}

fn main() -> Result<(), Error> {
    let mut model = Model::new();
    let shape = model.param("shape", gamma(4.0, 2.0))?;
    let games = model.param("games", exponential(1.0))?;
    let rate = model.param("rate", gamma(shape, games))?;
    model.observe("goals", poisson(rate), GOALS)?;

    let settings = Settings::seeded(1)
        .step(["games"], StepKind::own(Stretch { name: "games", size: 1.0 }))
        .step(["rate"], StepKind::own(Conjugate));
    let summary = model.sample(&settings)?.summary;
    for variable in &summary.variables {
        println!("{}: {:.3} ± {:.3}", variable.name, variable.mean, variable.mcse_mean);
    }
    summary.failures.iter().for_each(|failure| println!("not trusted: {failure}"));
    Ok(())
}
