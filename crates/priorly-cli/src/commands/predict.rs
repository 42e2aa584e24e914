//! `predict`.

use priorly::files::read_draws;
use priorly::plot::{PredictionView, View};
use priorly::{Error, PredictSettings, Unknowns};

use super::sample::print_summary;
use super::summary::as_json;
use crate::Outcome;
use crate::arguments::{Predict, Shared};
use crate::inputs::{create_output, load};

pub(crate) fn predict(arguments: &Predict, shared: &Shared) -> Result<Outcome, Error> {
    arguments.pictures.check(arguments.input.files().chain(&arguments.from).chain(&arguments.output))?;
    let (seed, threads, (program, data)) =
        (shared.seed()?, shared.threads.map(usize::from), load(&arguments.input)?);
    let model = program.bind_open(&data, seed)?;
    let file = create_output(arguments.output.as_deref(), &arguments.input, &arguments.from)?;
    let saved = (!arguments.prior).then(|| read_draws(&arguments.from)).transpose()?;
    let prior = Unknowns::Prior { chains: arguments.chains, draws: arguments.draws };
    let settings = PredictSettings {
        simulate: arguments.simulate,
        log_likelihood: arguments.log_lik,
        seed: Some(seed),
        threads,
    };
    let prediction = priorly::predict(&model, saved.as_ref().map_or(prior, Unknowns::From), &settings)?;
    if let Some(mut file) = file {
        prediction.draws.write_to(&mut file, threads)?;
        file.finish(true)?;
    }
    let view = PredictionView::new(&prediction, model.data());
    let text = || if arguments.no_summary { view.verdict() } else { view.text().to_string() };
    let json = || as_json(&prediction.summary, &[("seed", seed)], !arguments.no_summary);
    let outcome = print_summary(&prediction.summary, text, json, shared);
    arguments.pictures.write(outcome, &view, &arguments.input.story(&program, model.data(), seed), shared)
}
