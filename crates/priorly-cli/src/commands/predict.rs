//! `predict`.

use priorly::files::{DrawsFile, read_draws};
use priorly::plot::{PredictionView, View};
use priorly::{Error, PredictSettings, Unknowns};

use super::sample::print_summary;
use super::summary::as_json;
use crate::Outcome;
use crate::arguments::{Predict, Shared};
use crate::inputs::{check_output, load_with_labels};

pub(crate) fn predict(arguments: &Predict, shared: &Shared) -> Result<Outcome, Error> {
    arguments.pictures.check(arguments.input.files().chain(&arguments.from).chain(&arguments.output))?;
    check_output(arguments.output.as_deref(), &arguments.input, &arguments.from)?;
    let (seed, threads) = (shared.seed()?, shared.threads.map(usize::from));
    let file = arguments.output.as_deref().map(DrawsFile::create).transpose()?;
    let saved = (!arguments.prior).then(|| read_draws(&arguments.from)).transpose()?;
    let labels = saved.as_ref().map_or(Ok(Vec::new()), |saved| saved.labels())?;
    let (program, data) = load_with_labels(&arguments.input, labels, arguments.new_groups)?;
    let model = program.bind_open(&data, seed)?;
    let prior = Unknowns::Prior { chains: arguments.chains, draws: arguments.draws };
    let settings = PredictSettings {
        simulate: arguments.simulate,
        log_likelihood: arguments.log_lik,
        new_groups: arguments.new_groups,
        seed: Some(seed),
        threads,
    };
    let prediction = priorly::predict(&model, saved.as_ref().map_or(prior, Unknowns::From), &settings)?;
    if let Some(file) = file {
        file.save(&prediction.draws, true, threads)?;
    }
    let view = PredictionView::new(&prediction, model.data());
    let text = || if arguments.no_summary { view.verdict() } else { view.text().to_string() };
    let json = || as_json(&prediction.summary, &[("seed", seed)], !arguments.no_summary);
    let outcome = print_summary(&prediction.summary, text, json, shared);
    arguments.pictures.write(outcome, &view, &arguments.input.story(&program, model.data(), seed), shared)
}
