//! Replicates of raw values, in each of which the power law is fitted again, xmin and all.

use priorly_graph::Rng;
use rayon::prelude::*;

use super::family::{Span, power_law};
use super::power_laws::PowerLaws;
use super::random::{binomial, deal, resample};
use super::replicates::{Purpose, Replicates};
use super::search::{Measured, Search};
use super::tally::Tally;
use crate::error::Error;

/// From here up, a discrete power law is a rounded continuous one to about α² parts in 10^7.
const SMOOTH: f64 = 1000.0;
/// The most whole numbers whose counts are drawn one by one.
const MOST_LISTED: f64 = 1e6;
/// The most values that one replicate may draw one by one.
const MOST_DRAWS: f64 = 2e8;

/// Draws from a fitted power law. Where whole numbers would come many times each, it draws their counts.
struct Source {
    low: f64,
    /// The chance of reaching each whole number from `low` to the start of the rest, and then a 0.
    listed: Vec<f64>,
    rest: Span,
    slope: f64,
}

impl Source {
    fn new(laws: &PowerLaws, low: f64, slope: f64, items: f64) -> Source {
        let (span, mut calculator) = (laws.span, laws.calculator());
        let mut end = low;
        if span.is_discrete {
            let mut left_at = |end: f64| items * calculator.chances([[low, slope, end]].into_iter())[0][0];
            end = end.max(SMOOTH);
            while end < span.high && left_at(end) > end && end - low < MOST_LISTED {
                end = low + 2.0 * (end - low + 1.0);
            }
            end = end.min(span.high + 1.0);
        }
        let rows = (0..(end - low) as usize).map(|step| [low, slope, low + step as f64]);
        let passing = calculator.chances(rows).into_iter().map(|[_, pass]| pass);
        let half = 0.5 * span.step();
        Source {
            low,
            listed: [1.0].into_iter().chain(passing).chain([0.0]).collect(),
            rest: Span { low: end - half, high: span.high + half, is_discrete: false, is_binned: false },
            slope,
        }
    }

    /// So many values, as (value, count) in rising order.
    fn draw(&self, items: f64, is_discrete: bool, rng: &mut Rng) -> Result<Vec<(f64, f64)>, Error> {
        let mut counts = deal(items, &self.listed, rng);
        let (left, rest) = (counts.pop().unwrap_or(0.0), self.rest);
        if left > MOST_DRAWS {
            return Err(Error::input(format!(
                "each bootstrap replicate would hold about {left} distinct values, which is too many; ask for 0 replicates"
            )));
        }
        let mut values = Vec::new();
        if left > 0.0 {
            values = rest
                .confine(power_law(rest, &rest.low.into(), &self.slope.into()))
                .draws(left as usize, rng)?;
        }
        values.sort_unstable_by_key(|value: &f64| value.to_bits());
        let most = (self.low * 1e300).min(f64::MAX);
        let rows =
            values.into_iter().map(|value| (if is_discrete { value.round() } else { value }.min(most), 1.0));
        Ok((0..).map(|step| self.low + f64::from(step)).zip(counts).chain(rows).collect())
    }
}

/// The share of simulated data sets that are at least as far from their own power law as the `fitted` one is.
///
/// Each takes its tail from that law. If xmin was chosen, it also resamples the values below, and chooses again.
pub(super) fn p_value(
    tally: &Tally,
    laws: &PowerLaws,
    fitted: Measured,
    was_chosen: bool,
    replicates: &Replicates<'_>,
) -> Result<f64, Error> {
    let Measured { law, distance } = fitted;
    let (in_tail, total) = (tally.at_least[law.first], tally.total());
    let source = Source::new(laws, law.low, law.slope, in_tail);
    let are_further = replicates.each(
        Purpose::Bootstrap,
        || laws.calculator(),
        |calculator, rng| {
            let (mut in_tail, mut body) = (in_tail, Vec::new());
            if was_chosen {
                in_tail = binomial(total, in_tail / total, rng);
                body = resample(total - in_tail, &tally.at_least[..=law.first], rng);
            }
            let tail = source.draw(in_tail, laws.span.is_discrete, rng)?;
            let replicate = Tally::occupied(tally.values.iter().copied().zip(body).chain(tail));
            let mut search = Search::new(&replicate, calculator);
            let own = if was_chosen { search.best() } else { search.from(law.low) };
            Ok(own.is_some_and(|own| own.distance >= distance))
        },
    );
    Ok(Replicates::p_value(are_further.collect::<Result<_, Error>>()?))
}

/// The power law's slope in each resample of the values.
pub(super) fn resampled_slopes(tally: &Tally, laws: &PowerLaws, replicates: &Replicates<'_>) -> Vec<f64> {
    let slopes = replicates.each(
        Purpose::Resampling,
        || laws.calculator(),
        |calculator, rng| {
            let counts = resample(tally.total(), &tally.at_least, rng);
            let replicate = Tally::occupied(tally.values.iter().copied().zip(counts));
            Search::new(&replicate, calculator).best().map(|best| best.law.slope)
        },
    );
    slopes.flatten().collect()
}
