//! Writes many groups' results as one table.

use std::path::{Path, PathBuf};

use priorly_graph::Failure;
use priorly_infer::GroupFits;

use super::write_draws::{DrawsFile, guard_cells};
use crate::error::Error;

const HEADER: &str =
    "group,variable,mean,mcse_mean,sd,low,median,high,ess_bulk,ess_tail,rhat,trusted,problem";

/// Text that a spreadsheet can't take for a formula.
fn cell(text: &str) -> String {
    let is_formula = text.starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    format!("{}{}", if is_formula { "'" } else { "" }, guard_cells(text))
}

/// Writes CSV with a row for each variable of each group, and one row for a group that failed.
pub fn write_groups(path: &Path, fits: &GroupFits) -> Result<Option<PathBuf>, Error> {
    let text = || -> Result<Vec<u8>, Failure> {
        let mut table = csv::Writer::from_writer(Vec::new());
        table.write_record(HEADER.split(','))?;
        for (label, result) in &fits.groups {
            let problem = result.as_ref().map_or_else(
                |error| error.lines().next().unwrap_or_default().to_owned(),
                |own| own.failures.join(". "),
            );
            let mut write = |name: &str, figures: [f64; 9]| {
                let figures = figures.map(|own| {
                    if own.is_nan() { String::new() } else { zmij::Buffer::new().format(own).to_owned() }
                });
                table.write_record(
                    [cell(label), cell(name)]
                        .into_iter()
                        .chain(figures)
                        .chain([problem.is_empty().to_string(), cell(&problem)]),
                )
            };
            match result {
                Err(_) => write("", [f64::NAN; 9])?,
                Ok(summary) => summary.variables.iter().try_for_each(|own| {
                    let [low, high] = own.interval;
                    write(
                        &own.name,
                        [
                            own.mean,
                            own.mcse_mean,
                            own.sd,
                            low,
                            own.median,
                            high,
                            own.ess_bulk,
                            own.ess_tail,
                            own.rhat,
                        ],
                    )
                })?,
            }
        }
        Ok(table.into_inner()?)
    };
    DrawsFile::create(path)?.finish_with(&text()?, !fits.is_interrupted)
}
