//! A comparison of models, for people.

use priorly_infer::{Comparison, Score};
use priorly_plot::{Colour, Figure, Plot, Report, Series, Table, Text, rounded};

use super::View;
use crate::error::Error;

/// A smaller difference in elpd says little, whatever its standard error (Sivula and others, 2020).
const LEAST_DIFFERENCE: f64 = 4.0;

/// Shows a comparison. Its main figure has each model's distance from the best.
#[derive(Clone, Copy)]
pub struct ComparisonView<'a>(pub &'a Comparison);

impl ComparisonView<'_> {
    fn verdict(&self) -> String {
        let [best, others @ ..] = &self.0.models[..] else { return String::new() };
        let is_close = |own: &&Score| -own.elpd_diff < LEAST_DIFFERENCE.max(2.0 * own.se_diff);
        let close: Vec<&str> = others.iter().filter(is_close).map(|own| own.name.as_str()).collect();
        let finding = match (others.len(), close.len()) {
            (0, _) => String::new(),
            (_, 0) => format!("{} predicts best, by over twice the standard error. ", best.name),
            _ => format!(
                "{} predicts best, but these data can't tell it from {}. ",
                best.name,
                close.join(" or ")
            ),
        };
        format!("{finding}Each of {} observations was left out in turn.", best.pointwise.len())
    }

    fn table(&self) -> Table {
        let row = |own: &Score| {
            let figures =
                [own.elpd, own.se, own.elpd_diff, own.se_diff, own.p_loo].map(|value| rounded(value, -1));
            let worst = rounded(own.pareto_k.iter().copied().fold(f64::MIN, f64::max), -2);
            [own.name.clone()].into_iter().chain(figures).chain([worst]).collect::<Vec<_>>()
        };
        Table::new(
            &["model", "elpd", "se", "elpd_diff", "se_diff", "p_loo", "worst k"],
            self.0.models.iter().map(row),
        )
    }
}

impl View for ComparisonView<'_> {
    fn text(&self) -> Text {
        Text::default().table(self.table()).paragraph(self.verdict())
    }

    fn figure(&self) -> Result<Figure, Error> {
        let rows = || (0..).map(f64::from).zip(&self.0.models);
        let reach =
            rows().map(|(y, own)| [-2.0, 2.0].map(|errors| (own.elpd_diff + errors * own.se_diff, y)));
        let plot = Plot::new("elpd, less the best model's", "")
            .y_names(self.0.models.iter().map(|own| &own.name))
            .height(28.0 * self.0.models.len() as f64 + 10.0)
            .with(Series::vertical(0.0).colour(Colour::GREY).dashed())
            .with(Series::segments(reach).colour(Colour::BLUE).label("two standard errors"))
            .with(Series::dots(rows().map(|(y, own)| (own.elpd_diff, y))).colour(Colour::BLUE).width(9.0));
        Ok(plot.into())
    }

    fn report(&self) -> Result<Report, Error> {
        let rows = |own: &Score| {
            Series::dots((1..).map(f64::from).zip(own.pareto_k.iter().copied())).label(&own.name)
        };
        let shapes = Plot::new("observation", "Pareto k")
            .with_all(self.0.models.iter().map(rows))
            .with(Series::horizontal(0.7).colour(Colour::GREY).dashed());
        Ok(Report::new("A comparison of models")
            .verdict(&self.verdict(), &self.0.failures, &self.0.warnings)
            .text(&Text::default().table(self.table()))
            .figure(
                self.figure()?,
                "How well each model predicts an observation that it has not seen. Higher is better.",
            )
            .figure(
                Figure::from(shapes),
                "An observation above the line sways its fit too much for its score to be reliable.",
            ))
    }
}
