//! Compares models by how well each predicts an observation that it has not seen (Vehtari, Gelman and Gabry, 2017).

mod psis;

use priorly_model::{Error, OpenModel, is_log_likelihood, readable};
use rayon::prelude::*;

use crate::diagnostics::{Standard, Summary, TOLERABLE_RHAT, mean, some_of};
use crate::draws::{Draws, summary_column};
use crate::error::InferError;
use crate::team::on_threads;

const CHECKSUM: &str = "checksum of ";
const FEWEST_DRAWS: usize = 100;

/// The constant columns that tell a model's observed data from others. A model that can't leave them open has none.
pub(crate) fn checksum_columns(model: &OpenModel) -> Vec<(String, f64)> {
    let checksums = model.fully_open().map(|own| own.checksums()).unwrap_or_default();
    checksums.into_iter().map(|(name, sum)| (summary_column(&format!("{CHECKSUM}{name}")), sum)).collect()
}

/// One model's score.
#[derive(Clone, Debug)]
pub struct Score {
    /// The model's name.
    pub name: String,
    /// Its expected log predictive density, summed over the observations. Higher is better.
    pub elpd: f64,
    /// The standard error of that.
    pub se: f64,
    /// Its `elpd` less the best model's, so never above 0.
    pub elpd_diff: f64,
    /// The standard error of that difference.
    pub se_diff: f64,
    /// Its effective number of parameters.
    pub p_loo: f64,
    /// Each observation's part of `elpd`.
    pub pointwise: Vec<f64>,
    /// Each observation's Pareto k. Above about 0.7, its part is unreliable.
    pub pareto_k: Vec<f64>,
}

/// Some models' scores on the same data.
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// The best comes first.
    pub models: Vec<Score>,
    /// What to know, such as the rows whose Pareto k is high.
    pub warnings: Vec<String>,
    /// Why it can't be trusted.
    pub failures: Vec<String>,
}

/// The total of some terms, and its standard error.
fn total(terms: &[f64]) -> (f64, f64) {
    let centre = mean(terms);
    (terms.iter().sum(), terms.iter().map(|own| (own - centre).powi(2)).sum::<f64>().sqrt())
}

impl Comparison {
    fn add(&mut self, name: &str, draws: &Draws) -> Result<(), Error> {
        let columns = draws.variables();
        let (scored, others): (Vec<usize>, Vec<usize>) =
            (0..columns.len()).partition(|&own| is_log_likelihood(&columns[own].name));
        let (count, only) = (draws.chains() * draws.len(), |places: &[usize]| {
            Draws::new(
                Vec::new(),
                places.iter().map(|&own| columns[own].clone()).collect(),
                draws.select(places),
            )
        });
        let is_own = |place: &usize| columns[*place].name.split('[').next() == Some("log_lik");
        let scored: Vec<usize> =
            if scored.iter().any(is_own) { scored.into_iter().filter(is_own).collect() } else { scored };
        if scored.len() < 2 {
            let error = Error::new(format!("{name} has no log likelihood for each observation"));
            return Err(
                error.help("sample with `--log-lik`, or give the model a vector `log_lik`".to_owned())
            );
        } else if count < FEWEST_DRAWS {
            return Err(Error::new(format!("{name} has {count} draws, but needs at least {FEWEST_DRAWS}")));
        }

        let summary = Summary::in_current_pool(
            &only(if others.is_empty() { &scored } else { &others }),
            Standard::plain(),
        );
        let unmixed: Vec<String> = summary
            .variables
            .iter()
            .filter(|own| own.rhat > TOLERABLE_RHAT)
            .map(|own| own.name.clone())
            .collect();
        self.failures.extend((!unmixed.is_empty()).then(|| {
            format!("{name} has not converged: R-hat is above {TOLERABLE_RHAT} for {}", some_of(&unmixed))
        }));
        let sizes: Vec<f64> = summary
            .variables
            .iter()
            .map(|own| (own.sd / own.mcse_mean).powi(2))
            .filter(|own| own.is_finite())
            .collect();
        let efficiency =
            if sizes.is_empty() || draws.chains() == 1 { 1.0 } else { mean(&sizes) / count as f64 };

        let leave_out = |(logs, &place): (Vec<f64>, &usize)| match logs.iter().find(|own| !own.is_finite()) {
            Some(&log) => {
                Err(Error::new(format!("{name}: a draw of `{}` is {}", columns[place].name, readable(log))))
            }
            None => Ok(psis::leave_out(logs, efficiency)),
        };
        let rows: Vec<_> = only(&scored)
            .variable_draws(0..scored.len())
            .into_par_iter()
            .zip(&scored)
            .map(leave_out)
            .collect();
        let rows = rows.into_iter().collect::<Result<Vec<_>, _>>()?;
        let limit = (1.0 - (count as f64).log10().recip()).min(0.7);
        let mut high: Vec<_> =
            rows.iter().map(|own| own.pareto_k).zip(&scored).filter(|pair| pair.0 > limit).collect();
        high.sort_by(|a, b| b.0.total_cmp(&a.0));
        let high: Vec<String> =
            high.into_iter().map(|(k, &place)| format!("{} ({k:.2})", columns[place].name)).collect();
        self.warnings.extend((!high.is_empty()).then(|| {
            format!("{name}: Pareto k is above {limit:.2} for {}. These rows sway the fit, so its elpd is probably too high", some_of(&high))
        }));

        let (pointwise, pareto_k): (Vec<f64>, _) = rows.iter().map(|own| (own.elpd, own.pareto_k)).unzip();
        let (elpd, se) = total(&pointwise);
        let p_loo = rows.iter().map(|own| own.within_sample).sum::<f64>() - elpd;
        self.models.push(Score {
            name: name.to_owned(),
            elpd,
            se,
            elpd_diff: 0.0,
            se_diff: 0.0,
            p_loo,
            pointwise,
            pareto_k,
        });
        Ok(())
    }

    /// One model may observe more variables than another, and give them other names.
    fn refuse_other_data(&mut self, fits: &[(&str, &Draws)]) -> Result<(), Error> {
        let checksums = |draws: &Draws| {
            draws.summaries().filter(|own| own.0.starts_with(CHECKSUM)).map(|own| own.1).collect::<Vec<_>>()
        };
        let checksums: Vec<Vec<f64>> = fits.iter().map(|own| checksums(own.1)).collect();
        let is_within = |a: usize, b: usize| checksums[a].iter().all(|own| checksums[b].contains(own));
        for (a, b) in (0..fits.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let [first, second] = [a, b].map(|own| self.models[own].pointwise.len());
            let reason = match first == second {
                false => format!("they have {first} and {second} observations"),
                true if is_within(a, b) || is_within(b, a) => continue,
                true => "their observed values differ, or are in another order".to_owned(),
            };
            return Err(Error::new(format!(
                "{} and {} are fits to different data, so they can't be compared: {reason}",
                fits[a].0, fits[b].0
            )));
        }
        let unknown = fits.iter().zip(&checksums).filter(|pair| pair.1.is_empty() && fits.len() > 1);
        self.warnings.extend(unknown.map(|pair| {
            format!(
                "{} doesn't record its data, which must be those of the others, in the same order",
                pair.0.0
            )
        }));
        Ok(())
    }
}

/// Scores some named fits by PSIS-LOO. Each needs a variable `log_lik`, or [log likelihoods that were added](priorly_model::Model::add_log_likelihoods).
pub fn compare(fits: &[(&str, &Draws)], threads: Option<usize>) -> Result<Comparison, InferError> {
    let mut comparison = Comparison::default();
    on_threads(threads, || fits.iter().try_for_each(|(name, draws)| comparison.add(name, draws)))??;
    comparison.refuse_other_data(fits)?;
    comparison.models.sort_by(|a, b| b.elpd.total_cmp(&a.elpd));
    let best = comparison
        .models
        .first()
        .ok_or_else(|| Error::new("there are no fits to compare"))?
        .pointwise
        .clone();
    for own in &mut comparison.models {
        (own.elpd_diff, own.se_diff) =
            total(&Vec::from_iter(own.pointwise.iter().zip(&best).map(|(own, best)| own - best)));
    }
    Ok(comparison)
}
