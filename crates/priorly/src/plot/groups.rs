//! One model's fits to many groups, for people.

use priorly_infer::GroupFits;
use priorly_infer::diagnostics::VariableSummary;
use priorly_plot::{Figure, Plot, Report, Table, Text};

use super::intervals::{quantiles, upright};
use super::tables::{estimate_headings, estimates};
use super::{View, tiled};
use crate::error::Error;

const MOST_PLOTS: usize = 6;
const MOST_NAMED: usize = 12;

/// Shows many groups' fits. Its main figure has each variable's intervals, in the order of their medians.
#[derive(Clone, Copy)]
pub struct GroupsView<'a>(pub &'a GroupFits);

impl GroupsView<'_> {
    fn rows(&self) -> impl Iterator<Item = (&String, &VariableSummary)> {
        let fitted = self.0.groups.iter().filter_map(|(label, own)| Some((label, own.as_ref().ok()?)));
        fitted.flat_map(|(label, summary)| summary.variables.iter().map(move |own| (label, own)))
    }

    /// How many groups there are, and how many can be trusted.
    pub fn verdict(&self) -> String {
        let (groups, doubtful) = (&self.0.groups, self.0.failures().len());
        let failed = groups.iter().filter(|own| own.1.is_err()).count();
        format!(
            "{} groups, seed {}: {} pass the checks, {} can't be trusted, and {failed} failed.",
            groups.len(),
            self.0.seed,
            groups.len() - doubtful,
            doubtful - failed
        )
    }

    fn table(&self) -> Text {
        let header = estimate_headings(self.0.interval);
        let header: Vec<&str> = ["group"].into_iter().chain(header.iter().map(String::as_str)).collect();
        let rows = self
            .rows()
            .map(|(label, own)| [label.clone()].into_iter().chain(estimates(own)).collect::<Vec<_>>());
        Text::default().table(Table::new(&header, rows))
    }

    fn plot(&self, name: &str) -> Plot {
        let mut rows: Vec<_> = self.rows().filter(|own| own.1.name == name).collect();
        rows.sort_by(|a, b| a.1.median.total_cmp(&b.1.median));
        let slices: Vec<_> = (0..).map(f64::from).zip(rows.iter().map(|own| quantiles(own.1))).collect();
        let plot =
            Plot::new("group, by its median", name).with_all(upright(&slices, ["90% interval", "median"]));
        plot.x_names(rows.iter().filter(|_| rows.len() <= MOST_NAMED).map(|own| own.0))
    }
}

impl View for GroupsView<'_> {
    fn text(&self) -> Text {
        self.table().paragraph(self.verdict())
    }

    fn figure(&self) -> Result<Figure, Error> {
        let first = self.rows().next().map(|own| own.0);
        Ok(tiled(
            self.rows()
                .take_while(|own| Some(own.0) == first)
                .take(MOST_PLOTS)
                .map(|own| self.plot(&own.1.name))
                .collect(),
        ))
    }

    fn report(&self) -> Result<Report, Error> {
        Ok(Report::new("A fit to each group")
            .verdict(&self.verdict(), &self.0.failures(), &self.0.warnings())
            .figure(self.figure()?, "The first variables, in every group.")
            .text(&self.table()))
    }
}
