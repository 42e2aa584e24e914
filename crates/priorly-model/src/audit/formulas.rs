//! Whether a family's tails and its generator agree with its density.

use priorly_graph::Rng;
use rand::SeedableRng;

use super::totals::TOLERANCE;
use super::{Findings, number, short, when};
use crate::distribution::{Distribution, Tail};
use crate::error::Error;
use crate::family::{BatchGenerator, Generator};

const DRAWS: usize = 40_000;
/// At how many of their quantiles the draws are compared with the density.
const QUANTILES: usize = 40;
/// Kolmogorov's statistic passes this by chance about once in 400,000 tries.
const MOST_DISTANCE: f64 = 2.6;
const TAIL_VALUES: usize = 12;

/// A distribution of one number whose arguments are known, with its density's total.
struct Subject<'a> {
    own: &'a Distribution,
    log_total: f64,
    rng: Rng,
}

pub(super) fn compare(own: &Distribution, seed: u64, findings: &mut Findings) {
    if !own.family.has_tails() {
        return;
    }
    let log_total = number(own.summed_mass(&f64::NEG_INFINITY.into(), &f64::INFINITY.into()));
    if !log_total.is_finite() {
        return;
    }
    let mut subject = Subject { own, log_total, rng: Rng::seed_from_u64(seed) };
    if let Ok(inverting) = own.inverting_generator() {
        let values = subject.draws(&inverting, None, TAIL_VALUES);
        findings.problems.extend(
            [Tail::Lower, Tail::Upper].into_iter().filter_map(|tail| subject.wrong_tail(tail, &values)),
        );
    }
    match own.law().generator(own) {
        Ok(generator) => {
            findings.problems.extend(generator.and_then(|generator| subject.wrong_generator(&generator)))
        }
        Err(error) => {
            let name = own.family.name();
            findings.unchecked.push(
                error.reworded(|message| format!("the generator of {name} was not checked: {message}")),
            );
        }
    }
}

impl Subject<'_> {
    /// In order. A draw that fails counts as too large, which is the usual reason.
    fn draws(&mut self, generator: &Generator, batch: Option<BatchGenerator>, count: usize) -> Vec<f64> {
        let args: Vec<Vec<f64>> =
            self.own.args.iter().map(|arg| arg.cells().filter_map(|cell| cell.number()).collect()).collect();
        let args: Vec<&[f64]> = args.iter().map(Vec::as_slice).collect();
        let mut draws = vec![f64::NAN; count];
        match batch {
            Some(batch) => batch(&mut self.rng, &args.concat().repeat(count), &mut draws),
            None => draws.chunks_mut(1).for_each(|draw| {
                generator(&mut self.rng, &args, draw).unwrap_or_else(|| draw.fill(f64::NAN))
            }),
        }
        draws.iter_mut().filter(|draw| draw.is_nan()).for_each(|draw| *draw = f64::INFINITY);
        draws.sort_by(f64::total_cmp);
        draws
    }

    fn summed(&self, low: f64, high: f64) -> f64 {
        number(self.own.summed_mass(&low.into(), &high.into())).exp()
    }

    /// With less than 1 in all, the support may be only the part of the distribution that was declared.
    fn may_be_cut(&self) -> bool {
        self.log_total < -TOLERANCE
    }

    fn wrong_tail(&self, tail: Tail, values: &[f64]) -> Option<Error> {
        let given = |x: f64| self.own.given_tail(tail, &x.into()).transpose().map(|log| number(log).exp());
        let (side, sign, end) = if tail == Tail::Lower {
            ("lower", "≤", f64::NEG_INFINITY)
        } else {
            ("upper", ">", f64::INFINITY)
        };
        let values: Vec<f64> = values.iter().copied().filter(|x| x.abs() < 1e9).collect();
        // What lies beyond a declared bound is taken from the formula itself.
        let anchor = *if tail == Tail::Lower { values.first() } else { values.last() }?;
        let (anchor, beyond) = if self.may_be_cut() { (anchor, given(anchor)?) } else { (end, 0.0) };
        values.iter().find_map(|&x| {
            let (given, summed) = (given(x)?, beyond + self.summed(x.min(anchor), x.max(anchor)));
            // A density that lacks a constant may still have the right tails.
            let whole = self.summed(x.min(end), x.max(end)) / self.log_total.exp();
            let is_near = |expected: f64| expected.is_nan() || (given - expected).abs() <= 10.0 * TOLERANCE * expected + 1e-12;
            (!is_near(summed) && !is_near(whole)).then(|| {
                Error::new(format!(
                    "the {side} tail of {} disagrees with its density: it gives P(X {sign} {}) = {}{}, but the density gives {}",
                    self.own.family.name(), short(x), short(given), when(self.own), short(summed)
                ))
            })
        })
    }

    fn wrong_generator(&mut self, generator: &Generator) -> Option<Error> {
        let (mut draws, [low, high]) = (
            self.draws(generator, self.own.law().batch_generator(), DRAWS),
            self.own.support().ends().map(|end| number(Ok(end))),
        );
        if self.may_be_cut() {
            draws.retain(|draw| (low..=high).contains(draw));
        }
        let count = draws.len() as f64;
        let gap = |&x: &f64| {
            let share = draws.partition_point(|&draw| draw <= x) as f64 / count;
            (x, share, self.summed(f64::NEG_INFINITY, x) / self.log_total.exp())
        };
        // Draws pile up by rounding on the ends of a continuous support.
        let is_fair = |&&x: &&f64| x < f64::INFINITY && (self.own.is_whole() || x != low && x != high);
        let quantiles = draws.iter().step_by(draws.len().div_ceil(QUANTILES).max(1)).filter(is_fair);
        let gaps = quantiles
            .chain(draws.first().filter(|first| **first == f64::INFINITY).map(|_| &f64::MAX))
            .map(gap);
        let (x, share, expected) = gaps
            .filter(|own| !own.2.is_nan())
            .max_by(|a, b| (a.1 - a.2).abs().total_cmp(&(b.1 - b.2).abs()))?;
        ((share - expected).abs() * count.sqrt() > MOST_DISTANCE).then(|| {
            Error::new(format!(
                "the generator of {} disagrees with its density: {:.1}% of its draws are at most {}{}, but {:.1}% should be",
                self.own.family.name(), 100.0 * share, short(x), when(self.own), 100.0 * expected
            ))
        })
    }
}
