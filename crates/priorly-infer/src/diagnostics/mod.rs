//! Estimates from draws, and whether to trust them (Vehtari and others, 2021).

mod autocorrelation;
mod ranks;
mod variable;
mod verdict;

use priorly_graph::Failure;
use rayon::prelude::*;
pub use variable::{Undefined, VariableSummary};
pub(crate) use verdict::{Standard, TOLERABLE_RHAT, some_of, too_many_divergences};

use crate::draws::Draws;
use crate::error::InferError;

use crate::team::on_threads;

pub(crate) const USUAL_INTERVAL: f64 = 0.9;
/// How many neighbouring variables are read from the table together.
const NEIGHBOURS: usize = 8;
const STALL_ACCEPTANCE: f64 = 0.1;
const SHORTEST_STALL: usize = 5;

/// Every variable's estimates and diagnostics, and the verdict on the whole sample.
#[derive(Clone, Debug)]
pub struct Summary {
    /// The variables, in the order of the draws' columns.
    pub variables: Vec<VariableSummary>,
    /// The probability of each variable's interval.
    pub interval: f64,
    /// The number of chains.
    pub chains: usize,
    /// The number of draws in each chain.
    pub draws: usize,
    /// How many draws ended a trajectory that diverged.
    pub divergences: usize,
    /// How many draws were made in a stall: a run of transitions that accepted almost nothing.
    pub stalled_draws: usize,
    /// Where those are among all the draws, one chain after another.
    pub stalled_at: Vec<usize>,
    /// How many draws ended a trajectory that reached the depth limit.
    pub depth_limit_hits: usize,
    /// Each chain's energy Bayesian fraction of missing information (Betancourt, 2016).
    pub e_bfmi: Vec<f64>,
    /// What to know, though the sample can still be used.
    pub warnings: Vec<String>,
    /// Why the sample can't be trusted, and what to try.
    pub failures: Vec<String>,
    /// Whether the only thing wrong is what more draws could put right.
    pub(crate) needs_more_draws: bool,
    /// Whether some parameter has too few effective draws.
    pub(crate) is_scarce: bool,
    /// Whether it has more divergences or stalls than are allowed.
    pub(crate) is_rough: bool,
}

impl Summary {
    /// Summarises and judges draws whose number was fixed in advance.
    pub fn of(draws: &Draws, threads: Option<usize>) -> Result<Summary, Failure> {
        on_threads(threads, || Summary::in_current_pool(draws, Standard::plain()))
    }

    /// [`Summary::of`], with central intervals of this probability.
    pub fn with_interval(
        draws: &Draws,
        interval: f64,
        threads: Option<usize>,
    ) -> Result<Summary, InferError> {
        check_interval(interval)?;
        Ok(on_threads(threads, || {
            Summary::in_current_pool(draws, Standard { interval, ..Standard::plain() })
        })?)
    }

    pub(crate) fn in_current_pool(draws: &Draws, standard: Standard) -> Summary {
        let (columns, scores) = (draws.variables(), ranks::Scores::new(draws.chains(), draws.len()));
        let statistic = |name| draws.get(name).unwrap_or_default();
        let divergent: Vec<usize> =
            (0..).zip(statistic("divergent__")).filter(|pair| pair.1 != 0.0).map(|pair| pair.0).collect();
        // Rejections and energies say nothing against the other steps.
        let has_nuts = !statistic("n_leapfrog__").contains(&0.0);
        let of_nuts = |name| if has_nuts { statistic(name) } else { Vec::new() };
        let stalled = stalled_draws(&of_nuts("accept_stat__"), draws.len());
        let troubled = [divergent.as_slice(), &stalled].concat();
        let together = (columns.len() / (4 * rayon::current_num_threads())).clamp(1, NEIGHBOURS);
        let summarise = |slab: &Draws, chunk: usize, own: &[priorly_model::Column]| {
            let values = slab.variable_draws(chunk * together..chunk * together + own.len());
            own.iter()
                .zip(values)
                .map(|(column, values)| {
                    VariableSummary::of(
                        column,
                        &values,
                        draws.chains(),
                        &scores,
                        &troubled,
                        standard.interval,
                    )
                })
                .collect::<Vec<_>>()
        };
        let mut variables = Vec::with_capacity(columns.len());
        for slab in draws.slabs() {
            let chunks = slab.variables().par_chunks(together).enumerate();
            variables.par_extend(chunks.flat_map_iter(|(chunk, own)| summarise(&slab, chunk, own)));
        }
        let mut summary = Summary {
            variables,
            chains: draws.chains(),
            draws: draws.len(),
            divergences: divergent.len(),
            stalled_draws: stalled.len(),
            stalled_at: stalled,
            depth_limit_hits: statistic("treedepth__")
                .iter()
                .filter(|&&depth| depth >= f64::from(standard.most_depth))
                .count(),
            e_bfmi: of_nuts("energy__").chunks(draws.len().max(1)).map(e_bfmi).collect(),
            warnings: Vec::new(),
            failures: Vec::new(),
            needs_more_draws: false,
            is_scarce: false,
            interval: standard.interval,
            is_rough: false,
        };
        verdict::judge(&mut summary, standard);
        summary
    }

    /// Whether the draws can be relied on.
    pub fn is_trusted(&self) -> bool {
        self.failures.is_empty()
    }

    /// The variable of this name, such as `z[1,2]`.
    pub fn get(&self, name: &str) -> Option<&VariableSummary> {
        self.variables.iter().find(|variable| variable.name == name)
    }
}

impl std::ops::Index<&str> for Summary {
    type Output = VariableSummary;

    fn index(&self, name: &str) -> &VariableSummary {
        self.get(name).unwrap_or_else(|| panic!("there is no variable called `{name}`"))
    }
}

pub(crate) fn check_interval(probability: f64) -> priorly_model::Result<()> {
    let error = || {
        priorly_model::Error::new(format!(
            "an interval's probability must be between 0 and 1, such as 0.95, not {probability}"
        ))
    };
    (probability > 0.0 && probability < 1.0).then_some(()).ok_or_else(error)
}

/// The probabilities below the ends of a central interval. They are rounded, so that those of 0.9 are 0.05 and 0.95.
pub(crate) fn ends(interval: f64) -> [f64; 2] {
    [1.0 - interval, 1.0 + interval].map(|twice| (twice * 0.5e15).round() / 1e15)
}

/// The positions of the stalled draws, in chains of `len`. A step that is too large for a funnel's
/// neck often turns back before its error counts as a divergence, and the chain just stays where it is.
fn stalled_draws(acceptance: &[f64], len: usize) -> Vec<usize> {
    let rejected: Vec<usize> =
        (0..acceptance.len()).filter(|&at| acceptance[at] < STALL_ACCEPTANCE).collect();
    let runs = rejected.chunk_by(|a, b| a + 1 == *b && b % len != 0);
    runs.filter(|run| run.len() >= SHORTEST_STALL).flatten().copied().collect()
}

fn e_bfmi(energies: &[f64]) -> f64 {
    let jumps: Vec<f64> = energies.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).collect();
    mean(&jumps) / variance(energies)
}

/// Σ `term(x)`, in eight running sums that the compiler can keep in vector registers.
#[inline(always)]
fn sum_of(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let (lines, rest) = values.as_chunks::<8>();
    let sums = lines
        .iter()
        .fold([0.0; 8], |sums, line| priorly_math::lanes::zip(sums, *line, |sum, x| sum + term(x)));
    sums.iter().sum::<f64>() + rest.iter().map(|&x| term(x)).sum::<f64>()
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    sum_of(values, |x| x) / values.len() as f64
}

pub(crate) fn variance(values: &[f64]) -> f64 {
    let centre = mean(values);
    sum_of(values, |x| (x - centre) * (x - centre)) / (values.len() as f64 - 1.0)
}

pub(crate) fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    quantile(sorted.len(), |rank| sorted[rank], 0.5)
}

/// The quantile that interpolates between `len` order statistics (Hyndman and Fan's type 7).
fn quantile(len: usize, ordered: impl Fn(usize) -> f64, probability: f64) -> f64 {
    let place = (len - 1) as f64 * probability;
    let (below, above) = (ordered(place.floor() as usize), ordered(place.ceil() as usize));
    if below == above { below } else { below + (above - below) * place.fract() }
}
