//! The answer about a tail, for people.

mod tables;

use priorly_plot::{Colour, Figure, Plot, Report, Series, Table, Text, grouped};

use super::bins::extremes;
use super::{View, tiled};
use crate::error::Error;
use crate::tail::{Answer, Comparison, FamilyFit, Question, Sizes};

/// The data are shown from no further than this factor below the lowest xmin.
const BODY: f64 = 1000.0;
/// Of the data within one cell of a lattice that has this many each way, one is drawn.
const CELLS: f64 = 90.0;
/// A normal's 90% interval reaches so many standard deviations each way.
const DEVIATIONS: f64 = 1.645;

/// Shows the answer about a tail. Its main figure has the data with each family's fit and its band.
#[derive(Clone, Copy)]
pub struct TailView<'a> {
    question: &'a Question,
    sizes: &'a Sizes,
    answer: &'a Answer,
}

impl<'a> TailView<'a> {
    /// The view of a question, its data and its answer.
    pub fn new(question: &'a Question, sizes: &'a Sizes, answer: &'a Answer) -> TailView<'a> {
        TailView { question, sizes, answer }
    }

    fn exceed(&self) -> Option<Table> {
        tables::exceed(self.question.exceed?, self.sizes, self.answer)
    }

    /// Each family on the longest tail that it fits or, if it fits none, from xmin.
    fn fits(&self) -> Vec<(&'a Comparison, &'a FamilyFit)> {
        let (fitting, main) = (self.answer.fitting(), &self.answer.tail);
        let longest = |fit: &'a FamilyFit| {
            fitting.iter().copied().find(|own| own.1.family == fit.family).unwrap_or((main, fit))
        };
        main.fits.iter().map(longest).collect()
    }

    /// Some of the (size, items that reach it) from `lowest` up: as many as can be told apart on log-log axes.
    fn data(&self, lowest: f64) -> Vec<(f64, f64)> {
        let mut points: Vec<(f64, f64)> =
            self.sizes.at_least().filter(|own| own.0 >= lowest && own.1 > 0.0).collect();
        let (first, last) = (points[0], points[points.len() - 1]);
        let spans = [(last.0 / first.0).ln(), first.1.ln()];
        points.dedup_by_key(|&mut (size, items)| {
            [(size / first.0).ln() / spans[0], items.ln() / spans[1]].map(|share| (CELLS * share) as i32)
        });
        points
    }

    fn plot(&self, (tail, fit): (&Comparison, &FamilyFit), data: &[(f64, f64)]) -> Result<Plot, Error> {
        let highest = (2.0 * data[data.len() - 1].0).max(1.2 * self.question.exceed.unwrap_or(0.0));
        let items = |share: f64| tail.count as f64 * share + self.answer.above_xmax as f64;
        let band: Vec<_> =
            fit.band(highest)?.into_iter().map(|(size, shares)| (size, shares.map(items))).collect();
        let (colour, label) =
            if fit.is_ruled_out() { (Colour::RED, "fit, ruled out") } else { (Colour::BLUE, "fit") };
        let line = Series::line(band.iter().map(|&(size, [_, median, _])| (size, median)))
            .colour(colour)
            .label(label);
        let verdict = match (tables::p_value(fit.p_value).replace('<', "< "), fit.is_ruled_out()) {
            _ if fit.p_value.is_none() => "not tested".to_owned(),
            (p, is_ruled_out) => {
                format!(
                    "p {}{p}{}",
                    if p.starts_with('<') { "" } else { "= " },
                    if is_ruled_out { ", ruled out" } else { "" }
                )
            }
        };
        let dots = Series::dots(data.iter().copied()).colour(Colour::BLACK).width(if data.len() > 40 {
            3.0
        } else {
            5.0
        });
        let target = self
            .question
            .exceed
            .map(|size| Series::vertical(size).colour(Colour::ORANGE).label("size to exceed"));
        Ok(Plot::new("size", "items of at least that size")
            .title(fit.family.name())
            .note(format!("from {} up: {verdict}", grouped(&tables::size(tail.xmin))))
            .log_x()
            .log_y()
            .x_range(data[0].0 / 1.3, highest)
            .y_range(0.1, 2.0 * data[0].1)
            .height(210.0)
            .with(Series::vertical(tail.xmin).colour(Colour::GREY).dashed().label("xmin"))
            .with_all(target)
            .with(
                Series::band(band.iter().map(|&(size, [low, _, high])| (size, low, high)))
                    .colour(colour)
                    .label("90% band"),
            )
            .with(dots.label("data"))
            .with(line.width(1.6)))
    }

    /// The likeliest power law's exponent against xmin. It is level where the tail is a power law.
    pub fn exponents(&self) -> Plot {
        let scan = || self.answer.scan.iter().filter(|row| row.alpha.is_finite());
        let band = scan().map(|row| {
            (
                row.xmin,
                row.alpha - DEVIATIONS * row.standard_error,
                row.alpha + DEVIATIONS * row.standard_error,
            )
        });
        let (points, band) = (|| scan().map(|row| (row.xmin, row.alpha)), band.collect::<Vec<_>>());
        let intervals = match band[..] {
            [(xmin, low, high)] => Series::segments([[(xmin, low), (xmin, high)]]),
            _ => Series::band(band),
        };
        Plot::new("xmin", "exponent α")
            .log_x()
            .with(
                Series::vertical(self.answer.tail.xmin)
                    .colour(Colour::GREY)
                    .dashed()
                    .label("the tail's xmin"),
            )
            .with(intervals.colour(Colour::BLUE).label("90% interval"))
            .with(Series::line(points()).colour(Colour::BLUE))
            .with(Series::dots(points()).colour(Colour::BLUE).label("maximum likelihood estimate"))
    }
}

impl View for TailView<'_> {
    fn text(&self) -> Text {
        tables::fits(self.sizes, self.answer)
            .tables(self.exceed())
            .paragraph(self.answer.verdict.replace(". ", ".\n"))
    }

    fn figure(&self) -> Result<Figure, Error> {
        let fits = self.fits();
        let data = self.data(extremes(fits.iter().map(|own| own.0.xmin))[0] / BODY);
        Ok(tiled(fits.into_iter().map(|fit| self.plot(fit, &data)).collect::<Result<_, _>>()?))
    }

    fn report(&self) -> Result<Report, Error> {
        let Answer { verdict, failures, warnings, .. } = self.answer;
        Ok(Report::new("The tail of some data")
            .verdict(verdict, failures, warnings)
            .text(&Text::default().tables(self.exceed()))
            .heading("The fits")
            .figure(self.figure()?, "Each family on the longest tail that it fits. The band is the uncertainty of the curve; the last few items scatter beyond it by chance.")
            .figure(Figure::from(self.exponents()), "Where the tail is a power law, its exponent stops changing with xmin.")
            .text(&tables::fits(self.sizes, self.answer))
            .heading("The model")
            .paragraph(
                "Each family is fitted to the items from xmin up, which are taken to be independent. It fits if its p-value is \
                 at least 0.1, and beats another if its log Bayes factor exceeds 3, under priors ten times wider too. α is the \
                 exponent of a power law's density, and β = 1 − α is that of the number of items of at least some size.",
            ))
    }
}
