//! The ready-made analyses.

use priorly::rate::{Belief, Question as RateQuestion};
use priorly::tail::{Question as TailQuestion, Sizes};
use pyo3::prelude::*;

use crate::arrays::{Array, elements};
use crate::errors::{Result, bad_input};
use crate::run::Run;

#[derive(FromPyObject)]
pub(crate) enum Prior<'py> {
    Gamma(f64, f64),
    History(Array<'py>),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct RateOptions<'py> {
    prior: Prior<'py>,
    period: f64,
    now: f64,
    horizon: Option<f64>,
    count: u64,
    events: Option<Vec<f64>>,
    versus: Option<Vec<f64>>,
}

#[pyfunction]
pub(crate) fn rate(options: RateOptions<'_>) -> Result<Run> {
    let (prior, warnings) = match options.prior {
        Prior::Gamma(shape, rate) => (Belief::new(shape, rate)?, Vec::new()),
        Prior::History(counts) => {
            let counts = elements(&counts);
            let learnt = Belief::from_history(&counts)?;
            (learnt.prior, learnt.warning(counts.len()).into_iter().collect())
        }
    };
    let RateOptions { period, now, horizon, count, events, versus, .. } = options;
    let mut question = RateQuestion { horizon, count, ..RateQuestion::new(prior, period, now) };
    if let Some(times) = events {
        question = question.with_events(&times)?;
    }
    if let Some(times) = versus {
        question = question.with_opponent(&times)?;
    }
    Run::start(move |_| Ok((question.answer()?, question, warnings).into()))
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct TailOptions<'py> {
    layout: String,
    sizes: Array<'py>,
    counts: Array<'py>,
    continuous: bool,
    xmin: Option<f64>,
    xmax: Option<f64>,
    families: Vec<String>,
    bootstrap: usize,
    exceed: Option<f64>,
}

#[pyfunction]
pub(crate) fn tail(seed: u64, threads: Option<usize>, options: TailOptions<'_>) -> Result<Run> {
    let (values, counts) = (elements(&options.sizes), elements(&options.counts));
    let TailOptions { layout, continuous, xmin, xmax, families, bootstrap, exceed, .. } = options;
    let families = families.iter().map(|name| name.parse().map_err(bad_input)).collect::<Result<_>>()?;
    let question = TailQuestion { xmin, xmax, families, bootstrap, exceed, seed: Some(seed), threads };
    Run::start(move |shared| {
        let rows = values.iter().copied().zip(counts);
        let sizes = match layout.as_str() {
            "frequencies" => Sizes::from_frequencies(rows),
            "bins" => Sizes::from_bins(rows),
            "at_least" => Sizes::from_at_least(rows),
            _ => Sizes::from_values(values),
        }?;
        let sizes = if continuous { sizes.continuous() } else { sizes };
        let answer =
            question.answer_watched(&sizes, &|task, done, planned| shared.report(task, done, planned))?;
        Ok((answer, question, sizes).into())
    })
}
