//! Simulation-based calibration (Talts and others, 2018; Modrák and others, 2023).
//!
//! If the unknowns come from the prior and the data from the model, each true value is as likely to have one
//! rank among the posterior's draws as another.

use priorly_model::{Error, Findings, Model, OpenModel, Role, Tensor};
use rand::RngExt;

use crate::error::InferError;
use crate::many::{group_seed, share_out};
use crate::predict::{PredictSettings, Unknowns, predict};
use crate::run::sample;
use crate::settings::Settings;
use crate::streams::Stream;

const FITS: (usize, usize) = (20, 100_000);
/// About how many of a fit's draws are ranked. A trusted fit has four effective draws for each.
const RANKED: usize = 100;
/// The chance that a sound model fails, over all its variables.
const FALSE_ALARMS: f64 = 0.01;
/// The shares of the fits that may give no draws, and that may not be trusted.
const MOST_LOST: f64 = 0.05;
const MOST_UNTRUSTED: f64 = 0.25;
/// It is ranked too, because it shows faults that no single unknown does.
const LOG_DENSITY: &str = "lp__";

/// Where one quantity's true values fell among its draws.
#[derive(Clone, Debug)]
pub struct Ranks {
    /// Its name. `lp__` is the log density.
    pub name: String,
    /// The ranks in rising order, as shares from 0 to 1, with ties broken at random.
    pub shares: Vec<f64>,
    /// At most the chance that even ranks would be as uneven as these, before allowing for the other quantities.
    pub p_value: f64,
    /// What they say of the posterior, if they are uneven: too low, too high, too narrow or too wide.
    pub lean: &'static str,
}

/// Whether a model's fits recover the values that their data were simulated from.
#[derive(Clone, Debug)]
pub struct Calibration {
    /// The unknowns and the log density, with the least even first.
    pub variables: Vec<Ranks>,
    /// How many data sets were simulated.
    pub fits: usize,
    /// How many of those gave no draws.
    pub failed: usize,
    /// How many gave draws that can't be trusted. Their ranks count all the same.
    pub untrusted: usize,
    /// The seed.
    pub seed: u64,
    /// What to know, though it passes.
    pub warnings: Vec<String>,
    /// Why it doesn't pass.
    pub failures: Vec<String>,
}

/// How far the distribution function of rising shares is above the diagonal, or below if negative, where it is furthest.
fn widest_gap(shares: &[f64]) -> f64 {
    let size = shares.len() as f64;
    let gaps = (0..)
        .zip(shares)
        .flat_map(|(rank, share)| [0.0, 1.0].map(|step| (f64::from(rank) + step) / size - share));
    gaps.max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0)
}

impl Ranks {
    /// Kolmogorov's test of the shares and of their distances from a half, by a bound that holds at any size (Massart, 1990).
    fn new(name: String, mut shares: Vec<f64>) -> Ranks {
        let mut folded: Vec<f64> = shares.iter().map(|own| (2.0 * own - 1.0).abs()).collect();
        [&mut shares, &mut folded].into_iter().for_each(|own| own.sort_by(f64::total_cmp));
        let (gap, leans) = match (widest_gap(&shares), widest_gap(&folded)) {
            (shift, spread) if shift.abs() >= spread.abs() => (shift, ["too low", "too high"]),
            (_, spread) => (spread, ["too narrow", "too wide"]),
        };
        let p_value = (4.0 * (-2.0 * shares.len() as f64 * gap * gap).exp()).min(1.0);
        Ranks { name, shares, p_value, lean: leans[usize::from(gap > 0.0)] }
    }
}

impl Calibration {
    /// The p-value below which a quantity fails.
    pub fn least_p_value(&self) -> f64 {
        FALSE_ALARMS / self.variables.len() as f64
    }

    /// How far the ranks' distribution function may stray from the diagonal.
    pub fn widest_gap(&self) -> f64 {
        ((4.0 / self.least_p_value()).ln() / (2 * (self.fits - self.failed)) as f64).sqrt()
    }

    /// Some `findings`, with its failures among their problems and its warnings among theirs.
    pub fn added_to(&self, mut findings: Findings) -> Findings {
        findings.problems.extend(self.failures.iter().map(Error::new));
        findings.warnings.extend(self.warnings.iter().map(Error::new));
        findings
    }

    /// Whether it passes.
    pub fn is_calibrated(&self) -> bool {
        self.failures.is_empty()
    }
}

/// The true values' shares in a fit of `model`, the log density's last, and why the fit can't be trusted.
fn rank(model: &Model, truth: &[f64], settings: &Settings) -> Result<(Vec<f64>, Option<String>), InferError> {
    let (mut point, mut rest) = (vec![0.0; model.dimension()], truth);
    let value = |own: &Tensor| {
        Tensor::new(own.shape(), rest.split_off(..own.size()).expect("each unknown has its values"))
    };
    let (names, shapes): (Vec<&str>, Vec<Tensor>) = model.variables().map(|own| (own.0, own.1)).unzip();
    let values: Vec<Tensor> = shapes.iter().map(value).collect();
    model.put_values(&mut point, |name| names.iter().position(|own| *own == name).map(|own| &values[own]))?;
    let (log_density, fit) = (model.density().at(&point)?.0, sample(model, settings, None, None)?);

    let (draws, mut rng) =
        (fit.draws.thinned(RANKED.div_ceil(settings.chains)), Stream::Survey.rng(fit.seed));
    let columns = draws.columns().skip(draws.statistics().len()).chain(draws.get(LOG_DENSITY));
    let share = |(draws, truth): (Vec<f64>, &f64)| {
        // Two programs may round one density differently.
        let count = |limit: f64| {
            draws.iter().filter(|&&own| own < truth + limit * 1e-12 * truth.abs().max(1e-290)).count() as f64
        };
        (count(-1.0) + (count(1.0) - count(-1.0) + 1.0) * rng.random::<f64>()) / (draws.len() + 1) as f64
    };
    Ok((
        columns.zip(truth.iter().chain([&log_density])).map(share).collect(),
        fit.summary.failures.into_iter().next(),
    ))
}

/// Simulates so many data sets from the model's prior, fits each with these settings, and tests the ranks.
pub fn calibrate(model: &OpenModel, fits: usize, settings: &Settings) -> Result<Calibration, InferError> {
    settings.validate()?;
    if !(FITS.0..=FITS.1).contains(&fits) {
        return Err(Error::new(format!(
            "a calibration takes from {} to {} fits, not {fits}",
            FITS.0, FITS.1
        ))
        .into());
    }
    let (seed, open) = (settings.seed.map_or_else(Settings::random_seed, Ok)?, model.fully_open()?);
    let simulation = PredictSettings {
        simulate: true,
        seed: Some(seed),
        threads: settings.threads,
        ..PredictSettings::default()
    };
    let simulated = predict(model, Unknowns::Prior { chains: 1, draws: fits }, &simulation)?.draws;
    let reported = model.outputs(|role| role != Role::Generated)?.outputs();
    let (columns, width) = (reported.columns(), simulated.variables().len());
    let own = model.outputs(|role| matches!(role, Role::Parameter | Role::Integer))?.outputs();
    let mut places = 0..columns.len();
    let unknowns: Vec<usize> =
        own.columns().iter().filter_map(|own| places.find(|&at| columns[at] == *own)).collect();
    let (size, [truths, data]) = (
        open.observed_size(),
        [unknowns.clone(), (width - open.observed_size()..width).collect()]
            .map(|own| simulated.select(&own).concat()),
    );

    let results = share_out(fits, settings, |fit, settings| {
        let (data, truth) = (&data[fit * size..][..size], &truths[fit * unknowns.len()..][..unknowns.len()]);
        if data.iter().any(|own| own.is_nan()) {
            return Err(Error::new("its data could not be simulated").into());
        }
        rank(
            &open.observing(data)?,
            truth,
            &Settings { seed: Some(group_seed(seed, &fit.to_string())), ..settings },
        )
    });
    if settings.monitor.as_ref().is_some_and(|own| own.is_stopped()) {
        return Err(InferError::Interrupted);
    }
    let (mut shares, mut errors, mut doubts) = (Vec::new(), Vec::new(), Vec::new());
    for result in results.into_iter().flatten() {
        match result {
            Ok((own, doubt)) => {
                shares.push(own);
                doubts.extend(doubt);
            }
            Err(error) => errors.push(error),
        }
    }
    if shares.is_empty() {
        return Err(errors.remove(0));
    }
    let names = own
        .columns()
        .iter()
        .map(|own| (own.role != Role::Fixed).then_some(own.name.as_str()))
        .chain([Some(LOG_DENSITY)]);
    let ranks = |(place, name): (usize, Option<&str>)| {
        Some(Ranks::new(name?.to_owned(), shares.iter().map(|own| own[place]).collect()))
    };
    let mut variables: Vec<Ranks> = names.enumerate().filter_map(ranks).collect();
    variables.sort_by(|a, b| a.p_value.total_cmp(&b.p_value));
    let (warnings, failures) = Default::default();
    let calibration = Calibration {
        variables,
        fits,
        failed: errors.len(),
        untrusted: doubts.len(),
        seed,
        warnings,
        failures,
    };
    Ok(calibration.judged(errors.first().map(InferError::to_string), doubts.into_iter().next()))
}

impl Calibration {
    fn judged(mut self, first_error: Option<String>, first_doubt: Option<String>) -> Calibration {
        let (fits, least) = (self.fits, self.least_p_value());
        for Ranks { name, p_value, lean, .. } in self.variables.iter().filter(|own| own.p_value < least) {
            self.failures
                .push(format!("`{name}` is not calibrated: its posteriors are {lean} (p = {p_value:.0e})"));
        }
        let troubles = [
            (self.failed, MOST_LOST, "gave no draws", first_error),
            (self.untrusted, MOST_UNTRUSTED, "can't be trusted", first_doubt),
        ];
        for (count, most, what, first) in troubles {
            let notes =
                if count as f64 > most * fits as f64 { &mut self.failures } else { &mut self.warnings };
            notes.extend(
                first.map(|reason| format!("{count} of the {fits} fits {what}. In the first: {reason}")),
            );
        }
        self
    }
}
