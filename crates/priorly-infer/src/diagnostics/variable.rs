//! One variable's estimates and diagnostics.

use std::borrow::Cow;

use priorly_model::{Column, Role};

use super::autocorrelation::Chains;
use super::ranks::{self, Scores};
use super::{ends, mean, quantile, variance};

/// Split chains need two draws each.
const FEWEST_DRAWS: usize = 4;

/// One variable's estimates and diagnostics. Those that are undefined are NaN.
#[derive(Clone, Debug)]
pub struct VariableSummary {
    /// Its name, such as `z[1,2]`.
    pub name: String,
    /// What it is to the model.
    pub role: Role,
    /// The mean.
    pub mean: f64,
    /// The standard deviation.
    pub sd: f64,
    /// The 5% quantile.
    pub q5: f64,
    /// The median.
    pub median: f64,
    /// The 95% quantile.
    pub q95: f64,
    /// The ends of the central interval whose probability is [the summary's](super::Summary::interval).
    pub interval: [f64; 2],
    /// The Monte Carlo standard error of the mean.
    pub mcse_mean: f64,
    /// The Monte Carlo standard error of the standard deviation.
    pub mcse_sd: f64,
    /// The effective sample size of the ranks' normal scores.
    pub ess_bulk: f64,
    /// The smaller effective sample size of the 5% and 95% quantiles.
    pub ess_tail: f64,
    /// The rank-normalised split R-hat: the larger of those for location and for scale.
    pub rhat: f64,
    /// Why the diagnostics are undefined, if they are.
    pub undefined: Option<Undefined>,
    /// The chains, from 1, in which a continuous variable never moved although it differs elsewhere.
    pub frozen_chains: Vec<usize>,
    /// The mean rank, from 0 to 1, of its draws that diverged or stalled.
    pub troubled_rank: f64,
    /// The effective sample size behind the noisier of its two R-hats.
    pub(super) rhat_ess: f64,
}

/// Why a variable has no diagnostics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undefined {
    /// Every draw is the same.
    Constant,
    /// Some draws are infinite or NaN.
    NotFinite,
    /// A chain has fewer than four draws.
    TooFewDraws,
}

impl std::fmt::Display for Undefined {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Undefined::Constant => "every draw is the same",
            Undefined::NotFinite => "some draws are infinite or NaN",
            Undefined::TooFewDraws => "a chain has fewer than four draws",
        })
    }
}

impl VariableSummary {
    /// `values` holds one chain after another, and `troubled` lists the draws that diverged or stalled.
    pub(super) fn of(
        column: &Column,
        values: &[f64],
        chains: usize,
        scores: &Scores,
        troubled: &[usize],
        interval: f64,
    ) -> VariableSummary {
        let (len, nan) = (values.len() / chains, f64::NAN);
        let mut summary = VariableSummary {
            name: column.name.clone(),
            role: column.role,
            mean: mean(values),
            sd: nan,
            q5: nan,
            median: nan,
            q95: nan,
            interval: [nan; 2],
            mcse_mean: nan,
            mcse_sd: nan,
            ess_bulk: nan,
            ess_tail: nan,
            rhat: nan,
            undefined: Some(if values.is_empty() { Undefined::TooFewDraws } else { Undefined::NotFinite }),
            frozen_chains: Vec::new(),
            troubled_rank: nan,
            rhat_ess: nan,
        };
        if values.is_empty() || values.iter().any(|value| value.is_nan()) {
            return summary;
        }
        let ordered = ranks::ordered(values);
        [summary.q5, summary.median, summary.q95] =
            [0.05, 0.5, 0.95].map(|p| quantile(values.len(), |rank| ordered[rank].0, p));
        summary.interval = ends(interval).map(|p| quantile(values.len(), |rank| ordered[rank].0, p));
        let (least, most) = (ordered[0].0, ordered[values.len() - 1].0);
        if !least.is_finite() || !most.is_finite() {
            return summary;
        }
        if least == most {
            return VariableSummary { mean: least, sd: 0.0, undefined: Some(Undefined::Constant), ..summary };
        }
        // On a scale of about 1, no square can overflow or underflow.
        let (middle, unit) = (summary.median, (0.5 * most - 0.5 * least).max(f64::MIN_POSITIVE));
        let inverse = unit.recip();
        let scaled: Vec<f64> = values.iter().map(|value| (value - middle) * inverse).collect();
        (summary.mean, summary.sd) = (middle + unit * mean(&scaled), unit * variance(&scaled).sqrt());
        if len < FEWEST_DRAWS {
            return VariableSummary { undefined: Some(Undefined::TooFewDraws), ..summary };
        }
        if values.iter().any(|value| value.fract() != 0.0) {
            let is_frozen = |chain: &[f64]| chain.iter().all(|&value| value == chain[0]);
            summary.frozen_chains =
                (1..).zip(values.chunks(len)).filter(|pair| is_frozen(pair.1)).map(|pair| pair.0).collect();
        }
        let ranks = troubled.iter().map(|&at| ordered.partition_point(|own| own.0 < values[at]) as f64);
        (summary.undefined, summary.troubled_rank) =
            (None, ranks.sum::<f64>() / (troubled.len() * values.len()) as f64);
        summary.add_errors(&scaled, unit, len);
        summary.add_mixing(values, ordered, len, scores);
        summary
    }

    fn add_errors(&mut self, scaled: &[f64], unit: f64, len: usize) {
        let effective_size = |values: &[f64]| Chains::new(&halves(values, len), len / 2).effective_size();
        self.mcse_mean = self.sd / effective_size(scaled).sqrt();
        let centre = mean(scaled);
        let squares: Vec<f64> = scaled.iter().map(|value| (value - centre).powi(2)).collect();
        let spread = variance(&squares) * (1.0 - 1.0 / squares.len() as f64);
        self.mcse_sd = unit * (spread / effective_size(&squares) / mean(&squares) / 4.0).sqrt();
    }

    fn add_mixing(&mut self, values: &[f64], ordered: Vec<(f64, u32)>, len: usize, scores: &Scores) {
        let (split, half) = (halves(values, len), len / 2);
        let ordered = if split.len() == values.len() { ordered } else { ranks::ordered(&split) };
        let bulk = Chains::new(&scores.of(&ordered), half);
        let centre = ordered[(split.len() - 1) / 2].0.midpoint(ordered[split.len() / 2].0);
        drop(ordered);
        let folded = ranks::ordered(&split.iter().map(|value| (value - centre).abs()).collect::<Vec<_>>());
        let spread = Chains::new(&scores.of(&folded), half);
        (self.rhat, self.ess_bulk) = (bulk.rhat().max(spread.rhat()), bulk.effective_size());
        self.rhat_ess = self.ess_bulk.min(spread.effective_size());
        let below = |limit: f64| {
            Chains::new(&split.iter().map(|&value| f64::from(value <= limit)).collect::<Vec<_>>(), half)
        };
        self.ess_tail = below(self.q5).effective_size().min(below(self.q95).effective_size());
    }
}

/// Chains of `len` draws, without the middle draw if `len` is odd, so that they split evenly.
fn halves(values: &[f64], len: usize) -> Cow<'_, [f64]> {
    if len.is_multiple_of(2) {
        return Cow::Borrowed(values);
    }
    values
        .chunks(len)
        .flat_map(|chain| chain[..len / 2].iter().chain(&chain[len / 2 + 1..]))
        .copied()
        .collect()
}
