//! The World Cup problem from *Think Bayes*, step by step: Germany have scored after 11 and 23
//! minutes. How many more goals will they score?
//!
//! `cargo run --release --example world_cup`

use priorly::distributions::{exponential, gamma, poisson};
use priorly::rate::{Belief, Question};
use priorly::{Error, GridSettings, Infer, Model, Pmf, Rng, Suite, linspace};
use rand::SeedableRng;

const GAMES_LEFT: f64 = 67.0 / 90.0;

fn describe(name: &str, goals: &Pmf) {
    println!("{name:28} mean {:.4}, five or more {:.4}", goals.mean(), goals.prob_at_least(5));
}

fn main() -> Result<(), Error> {
    // Teams score 1.3 goals a game on average, but some far more than others.
    let prior = Pmf::from_density(&gamma(1.3, 1), linspace(0.0, 8.0, 101))?;
    println!("prior mean {:.4}", prior.mean());

    // At a given rate, the time between goals is exponential.
    let mut soccer = Suite::new(prior);
    for minutes in [11.0, 12.0] {
        let evidence = soccer.update(minutes, |minutes, rate| rate * (-rate * minutes / 90.0).exp())?;
        println!("after a gap of {minutes} minutes: mean {:.4}", soccer.mean());
        evidence.warnings.iter().for_each(|warning| println!("  warning: {warning}"));
    }

    // One random rate leaves out our doubt about the rate. A fresh one for each game includes it.
    let mut rng = Rng::seed_from_u64(1);
    let goals_at = |rate: f64, high: i32| poisson(rate * GAMES_LEFT).pmf(high);
    let one_rate = soccer.draw(&mut rng);
    describe(
        &format!("simulated at a rate of {one_rate:.2}"),
        &Pmf::from_sample(goals_at(one_rate, 40)?.draws(10_000, &mut rng))?,
    );
    let games = soccer.draws(10_000, &mut rng).into_iter().map(|rate| Ok(goals_at(rate, 40)?.draw(&mut rng)));
    describe("simulated at many rates", &Pmf::from_sample(games.collect::<Result<Vec<_>, Error>>()?)?);

    // The same two forecasts, without simulation.
    describe("plug-in", &goals_at(soccer.mean(), 10)?);
    let components = soccer.items().map(|(&rate, mass)| Ok((goals_at(rate, 15)?, mass)));
    describe("mixture", &Pmf::mixture(components.collect::<Result<Vec<_>, Error>>()?)?);

    // A grid that chooses itself cuts nothing off.
    let mut model = Model::new();
    let rate = model.param("rate", gamma(1.3, 1))?;
    model.observe("games_between_goals", exponential(&rate), [11.0 / 90.0, 12.0 / 90.0])?;
    println!(
        "on a chosen grid, the rate's mean is {:.6}",
        model.grid(&GridSettings::default())?["rate"].mean
    );

    // This problem also has a closed form.
    let exact = Question::new(Belief::new(1.3, 1.0)?, 90.0, 23.0).with_events(&[11.0, 23.0])?.answer()?;
    describe("exact", &exact.remaining);
    Ok(())
}
