//! A calibration, for people.

use priorly_infer::{Calibration, Ranks};
use priorly_plot::{Cell, Colour, Figure, Plot, Report, Series, Table, Text, significant};

use super::{View, tiled};
use crate::error::Error;

const MOST_PLOTS: usize = 6;
const MOST_ROWS: usize = 20;
const BINS: usize = 10;

/// Shows a calibration. Its main figure has the ranks of the least even quantities.
#[derive(Clone, Copy)]
pub struct CalibrationView<'a>(pub &'a Calibration);

impl CalibrationView<'_> {
    fn verdict(&self) -> String {
        let Calibration { fits, failed, untrusted, seed, .. } = self.0;
        let verdict = if self.0.is_calibrated() { "It passes calibration." } else { "It fails calibration." };
        format!(
            "{fits} fits to simulated data, {failed} failed, {untrusted} not trusted, seed {seed}. With {} quantities, a p-value below {} fails. {verdict}",
            self.0.variables.len(),
            significant(self.0.least_p_value(), 2)
        )
    }

    fn table(&self) -> Text {
        let row = |own: &Ranks| {
            let mut counts = vec![0.0; BINS];
            own.shares.iter().for_each(|share| counts[((share * BINS as f64) as usize).min(BINS - 1)] += 1.0);
            vec![own.name.clone().into(), significant(own.p_value, 2).into(), Cell::Histogram(counts)]
        };
        let hidden = self.0.variables.len().saturating_sub(MOST_ROWS);
        Text::default()
            .table(Table::new(
                &["variable", "p-value", "ranks"],
                self.0.variables.iter().take(MOST_ROWS).map(row),
            ))
            .paragraphs((hidden > 0).then(|| format!("{hidden} more have ranks that are more even.")))
    }

    fn plot(&self, Ranks { name, shares, p_value, .. }: &Ranks) -> Plot {
        let (size, gap) = (shares.len() as f64, self.0.widest_gap());
        let steps = (0..).zip(shares).flat_map(|(rank, &share)| {
            [0.0, 1.0].map(|step| (share, (f64::from(rank) + step) / size - share))
        });
        let colour = if *p_value < self.0.least_p_value() { Colour::RED } else { Colour::BLUE };
        Plot::new("rank of the true value", "excess at or below")
            .title(name)
            .note(format!("p = {}", significant(*p_value, 2)))
            .with(Series::band([(0.0, -gap, gap), (1.0, -gap, gap)]).colour(Colour::GREY).opacity(0.2))
            .with(Series::line([(0.0, 0.0)].into_iter().chain(steps).chain([(1.0, 0.0)])).colour(colour))
    }
}

impl View for CalibrationView<'_> {
    fn text(&self) -> Text {
        self.table().paragraph(self.verdict())
    }

    fn figure(&self) -> Result<Figure, Error> {
        Ok(tiled(self.0.variables.iter().take(MOST_PLOTS).map(|own| self.plot(own)).collect()))
    }

    fn report(&self) -> Result<Report, Error> {
        Ok(Report::new("A calibration check")
            .verdict(&self.verdict(), &self.0.failures, &self.0.warnings)
            .text(&self.table())
            .figure(self.figure()?, "How far the ranks of the true values are from even. A line that leaves the band fails, and so may one that swings from side to side."))
    }
}
