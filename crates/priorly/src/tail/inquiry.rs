//! The steps that answer a question, in their order.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use priorly_model::{Pmf, readable};

use super::answer::{Answer, Comparison, FamilyFit};
use super::bins::{Bins, FEWEST_BINS};
use super::family::{Family, Span};
use super::posterior::{Outlook, Tail};
use super::question::Question;
use super::replicates::Replicates;
use super::sizes::Sizes;
use super::start::{self, Findings};
use super::tally::Tally;
use super::verdict::verdict;
use crate::error::Error;

fn too_few_rows(xmin: f64) -> String {
    format!("a family with two parameters needs three different values or bins from {} up", readable(xmin))
}

/// A question that is known to make sense for its data.
pub(super) struct Inquiry<'a> {
    question: &'a Question,
    sizes: &'a Sizes,
    /// The sizes up to xmax.
    tally: Cow<'a, Tally>,
    span: Span,
    families: BTreeSet<Family>,
    replicates: Replicates<'a>,
}

impl<'a> Inquiry<'a> {
    pub(super) fn new(
        question: &'a Question,
        sizes: &'a Sizes,
        replicates: Replicates<'a>,
    ) -> Result<Inquiry<'a>, Error> {
        let span = question.span(sizes)?;
        let kept = sizes.tally.row_of(if span.is_binned { span.high } else { span.high.next_up() });
        let tally = match kept < sizes.tally.len() {
            true => Cow::Owned(Tally::new(sizes.tally.rows(0..kept))),
            false => Cow::Borrowed(&sizes.tally),
        };
        Ok(Inquiry { question, sizes, tally, span, families: question.families(sizes)?, replicates })
    }

    fn is_tested_by_bins(&self, family: Family) -> bool {
        self.span.is_binned || family != Family::PowerLaw
    }

    /// The lowest edge from which each family fits, unless xmin was given.
    fn fits_from(&self, bins: &Bins) -> Result<BTreeMap<Family, f64>, Error> {
        let mut edges = BTreeMap::new();
        for &family in
            self.families.iter().filter(|&&own| self.question.xmin.is_none() && self.is_tested_by_bins(own))
        {
            edges.extend(
                bins.lowest_fit(family, &self.replicates)?.map(|row| (family, bins.tally.values[row])),
            );
        }
        Ok(edges)
    }

    /// xmin, the bins on which families are tested, where each fits from, and the power law's findings.
    fn start(&self) -> Result<(f64, Bins, BTreeMap<Family, f64>, Findings), Error> {
        let (span, given) = (self.span, self.question.xmin.map(|_| self.span.low));
        let count = if self.families.contains(&Family::PowerLaw) { self.replicates.count } else { 0 };
        let replicates = Replicates { count, ..self.replicates };
        if !span.is_binned {
            let (xmin, findings) = start::of_values(&self.tally, span, given, &replicates)?;
            let bins = Bins::of_values(&self.tally, span, xmin);
            let fits_from = self.fits_from(&bins)?;
            return Ok((xmin, bins, fits_from, findings));
        }
        let bins = Bins { tally: self.tally.clone().into_owned(), span };
        let fits_from = self.fits_from(&bins)?;
        // Where nothing fits, the highest edge that was tried is the power law's best case.
        let fallback = match self.families.contains(&Family::PowerLaw) {
            true => None,
            false => fits_from.values().copied().reduce(f64::min),
        };
        let highest = bins.tally.values[Bins::candidates(&bins.tally).saturating_sub(1)];
        let xmin = given.or(fits_from.get(&Family::PowerLaw).copied()).or(fallback).unwrap_or(highest);
        let first = bins.tally.row_of(xmin);
        if bins.tally.at_least[first + 1] == 0.0 {
            let edge = readable(xmin);
            return Err(Error::input(format!(
                "there are too few values to tell: none is above the bin from {edge}"
            )));
        }
        let was_chosen = given.is_none() && fits_from.contains_key(&Family::PowerLaw);
        let findings = start::of_bins(&bins, first, was_chosen, &replicates)?;
        Ok((xmin, bins, fits_from, findings))
    }

    /// The families that the tail from `xmin` can pin down: two parameters take three values or bins.
    fn families_from(&self, xmin: f64) -> Result<Vec<Family>, Error> {
        let rows = self.tally.row_reached_by(1.0) + 1 - self.tally.row_of(xmin);
        let families: Vec<Family> =
            self.families.iter().copied().filter(|own| rows > 2 || !own.has_bend()).collect();
        if families.is_empty() {
            return Err(Error::input(format!("there are too few values to tell: {}", too_few_rows(xmin))));
        }
        Ok(families)
    }

    /// Fits these `families` from `xmin` up, and tests those that bins can test.
    fn compare(
        &self,
        bins: &Bins,
        xmin: f64,
        families: &[Family],
        failures: &mut Vec<String>,
    ) -> Result<Comparison, Error> {
        let first = bins.tally.row_of(xmin);
        let tail = match self.span.is_binned {
            true => Tail::Bins(bins, first),
            false => Tail::of_values(&self.tally, Span { low: xmin, ..self.span }),
        };
        let (items, in_tail) = (self.sizes.count() as f64, bins.tally.at_least[first]);
        let above = self.sizes.tally.total() - self.tally.total();
        let outlook = self.question.exceed.filter(|&size| size >= xmin).map(|size| Outlook {
            size,
            items,
            in_tail,
            above,
        });
        let fit = |(done, &family): (usize, &Family)| {
            (self.replicates.progress)("posteriors", done, families.len());
            let fit = tail.fit(family, outlook, self.question.threads, failures)?;
            let g_test = if self.is_tested_by_bins(family) {
                bins.test(family, first, &self.replicates)?.1
            } else {
                None
            };
            Ok(FamilyFit { p_value: g_test.map(|test| test.p_value), g_test, ..fit })
        };
        let fits = families.iter().enumerate().map(fit).collect::<Result<_, Error>>()?;
        Ok(Comparison { xmin, count: in_tail as u64, fits })
    }

    /// Fits each rival that starts below `xmin` to its own tail, beside the power law. Those that come near
    /// to fitting the longest such tail contend for the lead, so each is also fitted to the others'.
    fn compare_lower(
        &self,
        bins: &Bins,
        xmin: f64,
        fits_from: &BTreeMap<Family, f64>,
        failures: &mut Vec<String>,
    ) -> Result<Vec<Comparison>, Error> {
        let mut rivals: Vec<(f64, Family)> =
            fits_from.iter().map(|own| (*own.1, *own.0)).filter(|own| own.0 < xmin).collect();
        rivals.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut contenders = Vec::new();
        for &(_, family) in &rivals {
            if bins.nearly_fits(family, bins.tally.row_of(rivals[0].0), &self.replicates)? {
                contenders.push(family);
            }
        }
        let compare = |starting: &[(f64, Family)]| {
            let mut families: BTreeSet<Family> = starting.iter().map(|own| own.1).collect();
            if contenders.iter().any(|own| families.contains(own)) {
                families.extend(&contenders);
            }
            families.extend(self.families.get(&Family::PowerLaw));
            self.compare(bins, starting[0].0, &Vec::from_iter(families), failures)
        };
        rivals.chunk_by(|a, b| a.0 == b.0).map(compare).collect()
    }

    /// One unlucky bin can fail the true family from every edge below it. So before a power law is accepted,
    /// it is compared with a rival that nearly fits from far lower down, if one does.
    fn compare_near_miss(
        &self,
        bins: &Bins,
        xmin: f64,
        failures: &mut Vec<String>,
    ) -> Result<Option<Comparison>, Error> {
        for first in 0..(bins.tally.row_of(xmin) + 1).saturating_sub(FEWEST_BINS) {
            for &family in self.families.iter().filter(|&&own| own != Family::PowerLaw) {
                if bins.nearly_fits(family, first, &self.replicates)? {
                    let low = bins.tally.values[first];
                    return self.compare(bins, low, &[Family::PowerLaw, family], failures).map(Some);
                }
            }
        }
        Ok(None)
    }

    pub(super) fn answer(&self) -> Result<Answer, Error> {
        let (xmin, bins, mut fits_from, Findings { scan, p_value, resampled_slopes }) = self.start()?;
        let (mut failures, families) = (Vec::new(), self.families_from(xmin)?);
        let mut tail = self.compare(&bins, xmin, &families, &mut failures)?;
        if let Some(fit) = tail.fits.iter_mut().find(|fit| !self.is_tested_by_bins(fit.family)) {
            fit.p_value = p_value;
            fits_from.extend((fit.fits() && self.question.xmin.is_none()).then_some((fit.family, xmin)));
        }

        let mut lower = self.compare_lower(&bins, xmin, &fits_from, &mut failures)?;
        if lower.is_empty() && fits_from.contains_key(&Family::PowerLaw) {
            let near_miss = self.compare_near_miss(&bins, xmin, &mut failures)?;
            lower.extend(
                near_miss.filter(|own| own.winner().is_some_and(|family| family != Family::PowerLaw)),
            );
        }
        let (conclusion, verdict) = verdict(&tail, &lower, self.span.is_binned);
        let slopes =
            (!resampled_slopes.is_empty()).then(|| Pmf::from_sample(resampled_slopes)).transpose()?;
        let mut answer = Answer {
            alpha_with_xmin: slopes
                .map(|slopes| <[f64; 2]>::from(slopes.interval(0.9)).map(|slope| slope + 1.0)),
            above_xmax: (self.sizes.tally.total() - self.tally.total()) as u64,
            seed: self.replicates.seed,
            warnings: Vec::new(),
            tail,
            lower,
            fits_from,
            scan,
            conclusion,
            verdict,
            failures,
        };
        self.add_cautions(&mut answer);
        Ok(answer)
    }

    fn add_cautions(&self, answer: &mut Answer) {
        let xmin = readable(answer.tail.xmin);
        let of_exceeding = self.question.exceed.and_then(|size| match size < answer.tail.xmin {
            true => Some(format!(
                "{} is below xmin, {xmin}, so the fits from there say nothing of its chances",
                readable(size)
            )),
            false => answer
                .exceed_range()
                .is_none()
                .then(|| "no family fits, so none of their chances of exceeding can be relied on".to_owned()),
        });
        answer.warnings.extend(of_exceeding);
        if answer.tail.fits.len() < self.families.len() {
            answer
                .warnings
                .push(format!("some families are left out, since {}", too_few_rows(answer.tail.xmin)));
        }
        let Some(alpha) = answer.tail.get(Family::PowerLaw).map(|fit| fit["alpha"]) else { return };
        if let Some(mle) = alpha.mle.filter(|mle| (mle - alpha.mean).abs() > 2.0 * alpha.sd) {
            let mean = alpha.mean;
            answer.warnings.push(format!(
                "the prior has pulled α from its maximum likelihood estimate of {mle:.2} to {mean:.2}"
            ));
        }
        if let Some(row) = answer.scan.iter().find(|row| row.alpha.is_nan() && self.span.high.is_finite()) {
            if alpha.mle.is_some() { &mut answer.warnings } else { &mut answer.failures }.push(format!(
                "from {} to xmax the likelihood rises all the way to α = 1, and power laws flatter than that are not fitted",
                readable(row.xmin)
            ));
        }
    }
}
