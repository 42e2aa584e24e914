//! Whether a family fits some bins, and the lowest edge from which it does.

use std::ops::Range;

use priorly_graph::Evaluator;
use priorly_model::Tail;
use priorly_model::distributions::chi_square;
use rayon::prelude::*;

use super::answer::{FEWEST_ITEMS, GTest, LEAST_P_VALUE};
use super::family::{Family, Span, Start};
use super::random::{deal, resample};
use super::replicates::{Purpose, Replicates};
use super::scoring::{Scored, Scoring};
use super::tally::{Tally, sums_onward};
use crate::error::Error;

/// A tail may start only where it has this many bins, up to the last that holds anything.
pub(super) const FEWEST_BINS: usize = 4;
/// G² is taken to be χ² only if every bin expects this many items.
const SMALL_COUNT: f64 = 5.0;
/// Small counts make G² larger than χ² by less than this factor. If it is hopeless even so, nothing is simulated.
const INFLATION: f64 = 1.2;
const HOPELESS: f64 = 1e-4;
/// How near to its least the data's G² is brought, and a replicate's.
const TOLERANCES: (f64, f64) = (1e-8, 1e-3);
/// So many replicates decide whether a family fits from an edge, unless their p-value is in this range.
const SCREEN: (usize, Range<f64>) = (150, 0.025..0.2);
/// A family whose p-value is above this may fit as well as one that passed.
const NEAR_MISS: f64 = 1e-3;
/// Raw values are grouped at even steps in the log odds of their rank, so that both ends are seen.
const GROUP_STEP: f64 = 0.6;

/// Counts in bins, the last of which ends where the span does.
pub(super) struct Bins {
    pub tally: Tally,
    pub span: Span,
}

/// A family that is ready to be fitted from one edge up.
struct Trial {
    family: Family,
    first: usize,
    scoring: Scoring,
    start: [f64; 2],
}

fn chi_square_tail(value: f64, freedom: usize) -> Result<f64, Error> {
    let log = chi_square(freedom as f64).log_tail(Tail::Upper, &value.into())?;
    Ok(log.get(0).number().map_or(0.0, f64::exp))
}

impl Trial {
    fn fit(&self, evaluator: &mut Evaluator, tally: &Tally) -> Result<Scored, Error> {
        self.scoring.fit(evaluator, &tally.counts(self.first..tally.len()), self.start, TOLERANCES.0)
    }

    /// The test of a fit to so many `items`, unless there are too few bins for one.
    fn test(&self, fit: &Scored, items: f64, replicates: &Replicates<'_>) -> Result<Option<GTest>, Error> {
        let freedom = fit.chances.len().saturating_sub(2 + usize::from(self.family.has_bend()));
        if freedom == 0 {
            return Ok(None);
        }
        let is_simulated = replicates.count > 0
            && fit.chances.iter().any(|chance| items * chance < SMALL_COUNT)
            && chi_square_tail(fit.g_squared / INFLATION, freedom)? > HOPELESS;
        let p_value = if is_simulated {
            let at_least = sums_onward(fit.chances.clone());
            let are_as_bad = replicates.each(
                Purpose::GTest,
                || self.scoring.evaluator(),
                |evaluator, rng| {
                    let own =
                        self.scoring.fit(evaluator, &deal(items, &at_least, rng), fit.point, TOLERANCES.1)?;
                    // The same counts may come again, and their fit differ by its tolerance.
                    Ok(own.g_squared > fit.g_squared - 10.0 * TOLERANCES.0)
                },
            );
            Replicates::p_value(are_as_bad.collect::<Result<_, Error>>()?)
        } else {
            chi_square_tail(fit.g_squared, freedom)?
        };
        Ok(Some(GTest { g_squared: fit.g_squared, degrees_of_freedom: freedom, p_value, is_simulated }))
    }
}

impl Bins {
    /// Groups raw values from the span's start, with one of the edges at `xmin`.
    pub(super) fn of_values(values: &Tally, span: Span, xmin: f64) -> Bins {
        let items = values.at_least[values.row_of(span.low)];
        let reached = |step: i32| items / (1.0 + 0.02 * (GROUP_STEP * f64::from(step)).exp());
        let ranks = (0..).map(reached).take_while(|&count| count > 0.5).filter(|&count| count < items - 3.0);
        let mut edges: Vec<f64> =
            ranks.map(|count| values.values[values.row_reached_by(count.round())]).collect();
        edges.retain(|&edge| edge < span.high + span.step());
        edges.extend([span.low, xmin]);
        edges.sort_by(f64::total_cmp);
        edges.dedup();
        let at_least = edges.iter().map(|&edge| values.at_least[values.row_of(edge)]).chain([0.0]).collect();
        Bins { tally: Tally { values: edges, at_least }, span }
    }

    pub(super) fn span_from(&self, first: usize) -> Span {
        Span { low: self.tally.values[first], ..self.span }
    }

    /// The edges from this bin's to the upper end of the last.
    pub(super) fn edges(&self, first: usize) -> Vec<f64> {
        [&self.tally.values[first..], &[self.span.high + self.span.step()]].concat()
    }

    pub(super) fn start(&self, family: Family, first: usize) -> Start {
        let edges = self.edges(first);
        let middle = |pair: &[f64]| pair[0] * (pair[1] / pair[0]).min(4.0).sqrt();
        let rows: Vec<_> =
            edges.windows(2).map(middle).zip(self.tally.counts(first..self.tally.len())).collect();
        family.start(edges[0], &rows)
    }

    fn trial(&self, family: Family, first: usize) -> Result<Trial, Error> {
        let Start { point, least_bend, .. } = self.start(family, first);
        let scoring = Scoring::new(family, self.span_from(first), &self.edges(first), least_bend)?;
        Ok(Trial { family, first, scoring, start: point })
    }

    /// A family's likeliest member from the `first` bin up, and its test.
    pub(super) fn test(
        &self,
        family: Family,
        first: usize,
        replicates: &Replicates<'_>,
    ) -> Result<(Scored, Option<GTest>), Error> {
        let trial = self.trial(family, first)?;
        let fit = trial.fit(&mut trial.scoring.evaluator(), &self.tally)?;
        let test = trial.test(&fit, self.tally.at_least[first], replicates)?;
        Ok((fit, test))
    }

    /// How many of the lowest edges a tail may start from.
    pub(super) fn candidates(tally: &Tally) -> usize {
        let used = tally.row_reached_by(1.0) + 1;
        (0..(used + 1).saturating_sub(FEWEST_BINS))
            .take_while(|&row| tally.at_least[row] >= FEWEST_ITEMS)
            .count()
    }

    /// The lowest bin from which a family fits.
    pub(super) fn lowest_fit(
        &self,
        family: Family,
        replicates: &Replicates<'_>,
    ) -> Result<Option<usize>, Error> {
        let screen = Replicates { count: replicates.count.min(SCREEN.0), ..*replicates };
        for first in 0..Bins::candidates(&self.tally) {
            let mut test = self.test(family, first, &screen)?.1;
            if test.is_some_and(|test| test.is_simulated && SCREEN.1.contains(&test.p_value)) {
                test = self.test(family, first, replicates)?.1;
            }
            if test.is_some_and(|test| test.p_value >= LEAST_P_VALUE) {
                return Ok(Some(first));
            }
        }
        Ok(None)
    }

    /// Whether a family comes near to fitting from this bin up, going by χ².
    pub(super) fn nearly_fits(
        &self,
        family: Family,
        first: usize,
        replicates: &Replicates<'_>,
    ) -> Result<bool, Error> {
        let (_, test) = self.test(family, first, &Replicates { count: 0, ..*replicates })?;
        Ok(test.is_some_and(|test| test.p_value > NEAR_MISS))
    }

    /// The power law's slope in each resample of the items in which it fits from some edge, going by χ².
    pub(super) fn resampled_slopes(&self, replicates: &Replicates<'_>) -> Result<Vec<f64>, Error> {
        let reach = (Bins::candidates(&self.tally) + 1).min(self.tally.len() - 1);
        let trials: Vec<Trial> =
            (0..reach).map(|first| self.trial(Family::PowerLaw, first)).collect::<Result<_, _>>()?;
        let evaluators = || trials.iter().map(|trial| trial.scoring.evaluator()).collect::<Vec<_>>();
        let slopes = replicates.each(Purpose::Resampling, evaluators, |evaluators, rng| {
            let counts = resample(self.tally.total(), &self.tally.at_least, rng);
            let tally = Tally::new(self.tally.values.iter().copied().zip(counts));
            for (trial, evaluator) in trials.iter().zip(evaluators).take(Bins::candidates(&tally)) {
                let fit = trial.fit(evaluator, &tally)?;
                let test =
                    trial.test(&fit, tally.at_least[trial.first], &Replicates { count: 0, ..*replicates })?;
                if test.is_some_and(|test| test.p_value >= LEAST_P_VALUE) {
                    return Ok(Some(fit.point[0]));
                }
            }
            Ok(None)
        });
        slopes.filter_map(Result::transpose).collect()
    }
}
