//! Where the tail starts, and how the power law fares from there and from elsewhere.

use priorly_model::readable;

use super::answer::ScanRow;
use super::bins::Bins;
use super::bootstrap;
use super::family::{Family, LEAST_SLOPE, Span};
use super::power_laws::{Calculator, PowerLaws};
use super::replicates::Replicates;
use super::search::{Measured, Search};
use super::tally::{Tally, sums_onward};
use crate::error::Error;

/// A scan has about this many rows at most, and stops where a tail has so few values.
const SCAN_ROWS: usize = 16;
const SHORTEST_SCANNED: f64 = 10.0;

/// The power law's own findings.
pub(super) struct Findings {
    pub scan: Vec<ScanRow>,
    /// The bootstrap's, which only raw values have.
    pub p_value: Option<f64>,
    pub resampled_slopes: Vec<f64>,
}

/// Rows from the first to the one that `last` items reach, evenly spread in the logarithm of their items.
fn spread_rows(tally: &Tally, last: f64) -> Vec<usize> {
    let shrink = (last / tally.total()).min(1.0).powf(1.0 / (SCAN_ROWS - 1) as f64);
    let mut rows: Vec<usize> = (0..SCAN_ROWS as i32)
        .map(|step| tally.row_reached_by((tally.total() * shrink.powi(step)).round()))
        .collect();
    rows.dedup();
    rows
}

fn scan_row(tally: &Tally, calculator: &mut Calculator, Measured { law, distance }: Measured) -> ScanRow {
    let items = tally.at_least[law.first];
    ScanRow {
        xmin: law.low,
        count: items as u64,
        alpha: if law.slope > 2.0 * LEAST_SLOPE { law.slope + 1.0 } else { f64::NAN },
        standard_error: (items * calculator.information(law.low, law.slope)).sqrt().recip(),
        distance,
        p_value: None,
    }
}

/// For raw values: xmin, which is the `given` one or that of the nearest power law, and the findings there.
pub(super) fn of_values(
    tally: &Tally,
    span: Span,
    given: Option<f64>,
    replicates: &Replicates<'_>,
) -> Result<(f64, Findings), Error> {
    let laws = PowerLaws::new(span);
    let mut calculator = laws.calculator();
    let mut search = Search::new(tally, &mut calculator);
    let chosen = match given {
        Some(low) => search.from(low),
        None => search.best(),
    };
    let chosen = chosen.ok_or_else(|| {
        Error::input(format!("there are too few values to tell: none is above {}", readable(span.low)))
    })?;
    let others = spread_rows(tally, SHORTEST_SCANNED).into_iter().map(|row| tally.values[row]);
    let mut scan: Vec<Measured> = others.filter_map(|low| search.from(low)).chain([chosen]).collect();
    scan.sort_by(|a, b| a.law.low.total_cmp(&b.law.low));
    scan.dedup();
    drop(search);

    let mut findings = Findings {
        scan: scan.into_iter().map(|own| scan_row(tally, &mut calculator, own)).collect(),
        p_value: None,
        resampled_slopes: Vec::new(),
    };
    if replicates.count > 0 {
        findings.p_value = Some(bootstrap::p_value(tally, &laws, chosen, given.is_none(), replicates)?);
        if given.is_none() {
            findings.resampled_slopes = bootstrap::resampled_slopes(tally, &laws, replicates);
        }
    }
    Ok((chosen.law.low, findings))
}

/// For bins: the findings about a tail from the `chosen` one up.
pub(super) fn of_bins(
    bins: &Bins,
    chosen: usize,
    was_chosen: bool,
    replicates: &Replicates<'_>,
) -> Result<Findings, Error> {
    let tally = &bins.tally;
    let mut rows: Vec<usize> = (0..tally.row_reached_by(1.0).saturating_sub(1)).collect();
    if rows.len() > 2 * SCAN_ROWS {
        rows = spread_rows(tally, tally.at_least[rows.len() - 1]);
    }
    rows.push(chosen);
    rows.sort_unstable();
    rows.dedup();
    let scan_row = |first: usize| {
        let ((fit, test), items) = (bins.test(Family::PowerLaw, first, replicates)?, tally.at_least[first]);
        let gaps = sums_onward(fit.chances).into_iter().zip(&tally.at_least[first..]);
        Ok(ScanRow {
            xmin: tally.values[first],
            count: items as u64,
            alpha: if fit.point[0] > 1e-3 { fit.point[0] + 1.0 } else { f64::NAN },
            standard_error: fit.point[0] / fit.information[0][0].sqrt(),
            distance: gaps.map(|(chance, count)| (chance - count / items).abs()).fold(0.0, f64::max),
            p_value: test.map(|test| test.p_value),
        })
    };
    Ok(Findings {
        scan: rows.into_iter().map(scan_row).collect::<Result<_, Error>>()?,
        p_value: None,
        resampled_slopes: if was_chosen { bins.resampled_slopes(replicates)? } else { Vec::new() },
    })
}
