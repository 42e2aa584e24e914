//! Draws every figure of the manual's gallery into a folder.
//!
//! `cargo run --release --example gallery docs/images`

use std::path::{Path, PathBuf};

use priorly::distributions::{gamma, normal, pareto, poisson};
use priorly::files::{Layout, read_data, read_model, read_sizes};
use priorly::plot::{
    self, Colour, Figure, GridView, Plot, PredictionView, RateView, SampleView, Save, Series, TailView, View,
};
use priorly::{
    Data, Error, GridSettings, Infer, Model, Pmf, PredictSettings, Rng, Settings, Suite, Unknowns, linspace,
    rate, tail,
};
use rand::SeedableRng;
use rand_distr::Distribution;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");

type Figures = Result<Vec<(&'static str, Figure)>, Error>;

fn example(name: &str) -> Result<Model, Error> {
    let (program, mut data) = (read_model(&Path::new(EXAMPLES).join(format!("{name}.stan")))?, Data::new());
    read_data(
        &Path::new(EXAMPLES).join(format!("{name}.json")),
        &Vec::from_iter(program.data_names()),
        &mut data,
    )?;
    Ok(program.bind(&data, 1)?)
}

fn world_cup() -> Figures {
    let mut soccer = Suite::new(Pmf::from_density(&gamma(1.3, 1), linspace(0.0, 8.0, 101))?);
    let prior = plot::pmf("goals per game", &soccer).title("The prior");
    let mut updates = Plot::new("goals per game", "density").title("Two updates").y_range(0.0, f64::INFINITY);
    updates = updates.with(plot::curve(&soccer).colour(Colour::GREY).dashed().label("prior"));
    for (minutes, label) in [(11.0, "after one goal"), (12.0, "after two")] {
        soccer.update(minutes, |minutes, rate| rate * (-rate * minutes / 90.0).exp())?;
        updates = updates.with(plot::curve(&soccer).label(label));
    }

    let (mut rng, goals_at) = (Rng::seed_from_u64(1), |rate: f64| poisson(rate * 67.0 / 90.0).pmf(14));
    let games = soccer.draws(10_000, &mut rng).into_iter().map(|rate| Ok(goals_at(rate)?.draw(&mut rng)));
    let simulated =
        plot::histogram("more goals", &games.collect::<Result<Vec<_>, Error>>()?).title("Simulated games");
    let exact = Plot::new("more goals", "probability")
        .title("At the mean rate")
        .with(plot::bars(&goals_at(soccer.mean())?));

    let question =
        rate::Question::new(rate::Belief::new(1.3, 1.0)?, 90.0, 23.0).with_events(&[11.0, 23.0])?;
    let forecast = question.answer()?;
    let view = RateView::new(&question, &forecast);
    Ok(vec![
        ("updates", Figure::grid(2, [prior, updates])),
        ("bars", Figure::grid(2, [simulated, exact])),
        ("rate", view.figure()?),
        ("fan", view.fan()?.into()),
    ])
}

fn heavy_tails() -> Figures {
    let read = |name: &str| {
        read_sizes(&Path::new(EXAMPLES).join(format!("github_{name}.csv")), Layout::AtLeast, &[])
    };
    let (stars, forks) = (read("stars")?, read("forks")?);
    let mut counts = Plot::new("stars or forks", "repositories with at least so many");
    for (place, (name, sizes)) in [("stars", &stars), ("forks", &forks)].into_iter().enumerate() {
        let both = [Series::line(sizes.at_least()).label(name), Series::dots(sizes.at_least())];
        counts = counts.with_all(both.map(|series| series.colour(Colour::nth(place))));
    }

    let xs = linspace(1.0, 50.0, 400);
    let tails = Plot::new("x", "density")
        .with(plot::density(&normal(1, 1), &xs)?.label("normal"))
        .with(plot::density(&pareto(1, 1), &xs)?.label("power law, α = 2"))
        .with(plot::density(&pareto(1, 2.5), &xs)?.label("power law, α = 3.5"));

    let law = rand_distr::Pareto::new(1.0, 2.5).expect("its parameters are positive");
    let sample: Vec<f64> = law.sample_iter(Rng::seed_from_u64(1)).take(50_000).collect();
    let survival = example("survival")?.sample(&Settings::seeded(1))?;

    let question = tail::Question { seed: Some(1), ..tail::Question::default() };
    let answer = question.answer(&stars)?;
    let view = TailView::new(&question, &stars, &answer);
    Ok(vec![
        ("counts", Figure::grid(2, [counts.clone(), counts.log_x().log_y()])),
        ("thin-and-heavy", Figure::grid(2, [tails.clone(), tails.log_x().log_y().y_range(1e-7, 5.0)])),
        ("histogram", plot::histogram("a Pareto sample", &sample).into()),
        ("trace", SampleView::of(&survival).figure()?),
        ("tail", view.figure()?),
        ("exponents", view.exponents().into()),
    ])
}

/// The eight schools (Rubin, 1981) as a centred hierarchy, whose funnel the sampler can't explore.
fn funnel() -> Figures {
    let mut model = Model::new();
    let (mu, tau) = (model.param("mu", normal(0, 5))?, model.param("tau", gamma(1, 0.2))?);
    let theta = model.param("theta", normal(mu.repeat(8), tau))?;
    let errors = [15.0, 10.0, 16.0, 11.0, 9.0, 11.0, 10.0, 18.0];
    model.observe("effect", normal(theta, errors), [28.0, 8.0, -3.0, 7.0, -1.0, 1.0, 18.0, 12.0])?;
    let fit = model.sample(&Settings { chains: 4, draws: Some(1000), ..Settings::seeded(1) })?;
    let view = SampleView::of(&fit);
    let few = view.clone().only(&["mu", "tau", "theta[1]"])?;
    let figures = [
        ("ranks", Some(few.ranks())),
        ("forest", Some(view.forest())),
        ("pairs", few.pairs()),
        ("energy", view.energy()),
    ];
    Ok(figures.into_iter().filter_map(|(name, figure)| Some((name, figure?))).collect())
}

/// A normal model of skewed data, which it can't fit.
fn misfit() -> Figures {
    let law = rand_distr::Gamma::new(2.0, 5.0).expect("its parameters are positive");
    let waits: Vec<f64> = law.sample_iter(Rng::seed_from_u64(1)).take(100).collect();
    let normal_model = |waits: &[f64]| {
        let mut model = Model::new();
        let (mean, sd) = (model.param("mean", normal(10, 10))?, model.param("sd", gamma(2, 0.2))?);
        model.observe("wait", normal(mean, sd), waits).map(|()| model)
    };
    let grid = normal_model(&waits[..6])?.grid(&GridSettings::default())?;
    let model = normal_model(&waits)?;
    let settings = PredictSettings { seed: Some(1), ..PredictSettings::default() };
    let prediction = model.predict(Unknowns::From(&model.sample(&Settings::seeded(1))?.draws), &settings)?;
    Ok(vec![
        ("grid", GridView::new(&grid).figure()?),
        ("check", PredictionView::new(&prediction, model.data()).figure()?),
    ])
}

fn main() -> Result<(), Error> {
    let folder = std::env::args_os()
        .nth(1)
        .map(PathBuf::from)
        .ok_or_else(|| Error::input("name a folder for the figures"))?;
    for (name, figure) in [world_cup()?, heavy_tails()?, funnel()?, misfit()?].concat() {
        figure.save(folder.join(format!("{name}.png")))?;
    }
    Ok(())
}
