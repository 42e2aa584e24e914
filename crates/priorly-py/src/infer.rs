//! The engines, each of which starts a [`Run`] on a model.

use std::borrow::Cow;

use priorly::{GridRange, GridSettings, Infer, OptimizeSettings, PredictSettings, Settings, Unknowns};
use pyo3::prelude::*;

use crate::arrays::{Array, named_tensors};
use crate::errors::Result;
use crate::model::Model;
use crate::outcome::Outcome;
use crate::run::Run;
use crate::step;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Sampling<'py> {
    chains: usize,
    draws: Option<usize>,
    warmup: Option<usize>,
    thin: usize,
    target_accept: f64,
    max_depth: u32,
    interval: f64,
    starts: Vec<Vec<(String, Array<'py>)>>,
    steps: Vec<(Vec<String>, Bound<'py, PyAny>)>,
}

#[pyfunction]
pub(crate) fn sample(model: &Model, seed: u64, threads: Option<usize>, options: Sampling<'_>) -> Result<Run> {
    let steps = options.steps.into_iter().map(|(names, own)| Ok((names, step::kind(&own)?)));
    let settings = Settings {
        seed: Some(seed),
        chains: options.chains,
        draws: options.draws,
        warmup: options.warmup,
        threads,
        thinning: options.thin,
        target_acceptance: options.target_accept,
        most_depth: options.max_depth,
        interval: options.interval,
        starts: options.starts.iter().map(|own| named_tensors(own)).collect(),
        steps: steps.collect::<Result<_>>()?,
        ..Settings::default()
    };
    let model = model.description.clone();
    Run::start(move |shared| {
        let fit =
            model.closed(seed)?.sample(&Settings { monitor: Some(shared.monitor.clone()), ..settings })?;
        Ok(fit.into())
    })
}

#[pyfunction]
pub(crate) fn grid(
    model: &Model,
    seed: u64,
    threads: Option<usize>,
    ranges: Vec<(String, f64, f64, usize)>,
    interval: Option<f64>,
) -> Result<Run> {
    let ranges = ranges.into_iter().map(|(name, low, high, points)| GridRange { name, low, high, points });
    let (model, settings) = (
        model.description.clone(),
        GridSettings { ranges: ranges.collect(), interval, seed: Some(seed), threads },
    );
    Run::start(move |_| Ok(model.closed(seed)?.grid(&settings)?.into()))
}

#[pyfunction]
pub(crate) fn optimize(
    model: &Model,
    seed: u64,
    threads: Option<usize>,
    jacobian: bool,
    laplace: bool,
) -> Result<Run> {
    let (model, settings) =
        (model.description.clone(), OptimizeSettings { jacobian, laplace, seed: Some(seed), threads });
    Run::start(move |_| Ok(model.closed(seed)?.optimize(&settings)?.into()))
}

#[pyfunction]
pub(crate) fn check(model: &Model, seed: u64, threads: Option<usize>, fits: Option<usize>) -> Result<Run> {
    let model = model.description.clone();
    Run::start(move |shared| {
        let (model, settings) = (
            model.closed(seed)?,
            Settings { threads, monitor: Some(shared.monitor.clone()), ..Settings::seeded(seed) },
        );
        let (findings, calibration) =
            (model.check(seed, threads)?, fits.map(|fits| model.calibrate(fits, &settings)).transpose()?);
        Ok((calibration.iter().fold(findings, |all, own| own.added_to(all)), calibration, seed).into())
    })
}

/// Each fit has its name, and its log likelihoods unless it holds them itself.
#[pyfunction]
pub(crate) fn compare(
    fits: Vec<(String, Py<Outcome>, Option<Py<Outcome>>)>,
    threads: Option<usize>,
) -> Result<Run> {
    Run::start(move |_| {
        let mut tables = Vec::new();
        for (_, fit, scores) in &fits {
            let (own, scores) =
                (fit.get().draws()?, scores.as_ref().map(|own| own.get().draws()).transpose()?);
            tables.push(scores.map_or(Cow::Borrowed(own), |scores| Cow::Owned(own.beside(scores))));
        }
        let named: Vec<_> = fits.iter().zip(&tables).map(|(fit, draws)| (fit.0.as_str(), &**draws)).collect();
        Ok(priorly::compare(&named, threads)?.into())
    })
}

/// A fit, or else the chains and draws to take from the prior.
#[derive(FromPyObject)]
pub(crate) enum Source {
    Fit(Py<Outcome>),
    Prior(usize, usize),
}

#[pyfunction]
pub(crate) fn predict(
    model: &Model,
    seed: u64,
    threads: Option<usize>,
    source: Source,
    simulate: bool,
    log_likelihood: bool,
    new_groups: bool,
) -> Result<Run> {
    let (model, settings) = (
        model.description.clone(),
        PredictSettings { new_groups, simulate, log_likelihood, seed: Some(seed), threads },
    );
    Run::start(move |_| {
        let unknowns = match &source {
            Source::Fit(fit) => Unknowns::From(fit.get().draws()?),
            &Source::Prior(chains, draws) => Unknowns::Prior { chains, draws },
        };
        Ok(priorly::predict(&model.open(seed)?, unknowns, &settings)?.into())
    })
}
