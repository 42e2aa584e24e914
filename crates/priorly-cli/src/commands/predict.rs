//! `predict`.

use priorly::files::read_draws;
use priorly::{Error, PredictSettings, Unknowns};

use super::sample::report;
use crate::Outcome;
use crate::arguments::{Predict, Shared};
use crate::inputs::{create_output, load};

pub(crate) fn predict(arguments: &Predict, shared: &Shared) -> Result<Outcome, Error> {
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
    report(&prediction.summary, &[("seed", seed)], &[], shared, !arguments.no_summary)
}
