//! A rate and its forecast, for people.

use priorly_model::distributions::{gamma, poisson};
use priorly_model::{Pmf, linspace};
use priorly_plot::{Cell, Colour, Figure, Plot, Report, Series, Table, Text, significant};

use super::View;
use super::bins::{Bins, extremes};
use super::distributions::{densities, density};
use crate::error::Error;
use crate::rate::{Belief, Forecast, Question};

/// A forecast's table has at most this many rows, for which counts are grouped if need be.
const MOST_ROWS: usize = 16;
/// With more counts than this, a forecast is drawn as a line.
const MOST_BARS: usize = 40;
const POINTS: usize = 400;
/// The lines in the fan.
const COMPONENTS: usize = 40;
const PLUG_IN: &str = "The plug-in forecast takes the rate as known, so it understates the extremes.";

/// Shows a rate and its forecast. Its main figure has the prior and the posterior, and the forecast beside the plug-in one.
#[derive(Clone, Copy)]
pub struct RateView<'a> {
    question: &'a Question,
    forecast: &'a Forecast,
    warnings: &'a [String],
}

/// The rates within so many standard deviations of a belief's mean.
fn reach(belief: Belief, deviations: f64) -> [f64; 2] {
    [(belief.mean() - deviations * belief.sd()).max(0.0), belief.mean() + deviations * belief.sd()]
}

/// Evenly spaced rates that stop short of 0, where the density may be infinite.
fn rates(range: [f64; 2]) -> Vec<f64> {
    Bins::new(range, POINTS, false).centres().collect()
}

impl<'a> RateView<'a> {
    /// The view of a question and its answer.
    pub fn new(question: &'a Question, forecast: &'a Forecast) -> RateView<'a> {
        RateView { question, forecast, warnings: &[] }
    }

    /// Has its report give `warnings` about where the question came from, such as a prior that was capped.
    pub fn with_warnings(self, warnings: &'a [String]) -> RateView<'a> {
        RateView { warnings, ..self }
    }

    fn expectation(&self) -> String {
        let Forecast { remaining, horizon, .. } = self.forecast;
        let ((low, high), mean) = (remaining.interval(0.9), significant(remaining.mean(), 3));
        format!("In the next {}, expect {mean} more (90% interval: {low} to {high}).", *horizon as f32)
    }

    fn outcome(&self) -> Option<String> {
        self.forecast.outcome.map(|own| {
            format!("Final score: win {:.3}, draw {:.3}, lose {:.3}.", own.win, own.draw, own.lose)
        })
    }

    fn belief_table(&self) -> Table {
        let row = |(name, own): (&str, Belief)| -> Vec<String> {
            let figures = [own.mean(), own.sd(), own.shape(), own.rate()].map(|value| significant(value, 4));
            [name.to_owned()].into_iter().chain(figures).collect()
        };
        let rows = [("prior", self.question.prior), ("posterior", self.forecast.posterior)].map(row);
        Table::new(&["events per period", "mean", "sd", "shape", "rate"], rows)
    }

    /// The counts that are at all likely, in at most so many bins.
    fn likely(&self, most: usize) -> Bins {
        Bins::new(self.forecast.remaining.interval(0.998).into(), most, true)
    }

    fn count_table(&self) -> Table {
        let (bins, both) = (self.likely(MOST_ROWS), [&self.forecast.remaining, &self.forecast.plug_in]);
        let chances = both.map(|pmf| bins.masses(pmf));
        let row = |bin: usize| {
            let (first, last) = (bins.at(bin as f64) + 0.5, bins.at(bin as f64 + 1.0) - 0.5);
            let mut cells =
                vec![if first == last { format!("{first}") } else { format!("{first} to {last}") }];
            for (pmf, chances) in both.iter().zip(&chances) {
                cells.extend([chances[bin], pmf.prob_at_least(first)].map(|chance| format!("{chance:.3}")));
            }
            let bar = Cell::Bar(chances[0][bin] / extremes(chances[0].iter().copied())[1]);
            cells.into_iter().map(Cell::from).chain([bar]).collect::<Vec<_>>()
        };
        Table::new(
            &["more events", "chance", "at least", "plug-in", "at least", "chance"],
            (0..bins.count).map(row),
        )
    }

    fn count_plot(&self) -> Plot {
        Plot::new(format!("more events in the next {}", self.forecast.horizon as f32), "probability")
    }

    /// Some whole numbers across the likely counts.
    fn counts(&self) -> Vec<f64> {
        let (low, high) = self.forecast.remaining.interval(0.998);
        let mut counts: Vec<f64> = linspace(low, high, POINTS / 2).into_iter().map(f64::round).collect();
        counts.dedup();
        counts
    }

    fn masses(&self, pmf: &Pmf) -> Vec<(f64, f64)> {
        let masses: Vec<f64> = pmf.masses().collect();
        self.counts()
            .into_iter()
            .map(|count| (count, masses.get(count as usize).copied().unwrap_or(0.0)))
            .collect()
    }

    /// The prior and the posterior of the rate.
    pub fn beliefs(&self) -> Result<Plot, Error> {
        let (prior, posterior) = (self.question.prior, self.forecast.posterior);
        // A vague prior is shown only near the posterior.
        let (own, before, widest) = (reach(posterior, 4.5), reach(prior, 3.0), reach(posterior, 15.0));
        let rates = rates([own[0].min(before[0]).max(widest[0]), own[1].max(before[1]).min(widest[1])]);
        let heights = |own: Belief| densities(&gamma(own.shape(), own.rate()), &rates);
        let (before, after) = (heights(prior)?, heights(posterior)?);
        let [prior_peak, peak] = [&before, &after].map(|own| extremes(own.iter().copied())[1]);
        let line = |heights: &[f64]| Series::line(rates.iter().copied().zip(heights.iter().copied()));
        Ok(Plot::new(format!("events per period of {}", self.question.period as f32), "density")
            .title("The rate")
            .y_range(0.0, 1.05 * peak.max(prior_peak.min(3.0 * peak)))
            .with(line(&before).colour(Colour::GREY).dashed().label("prior"))
            .with(line(&after).label("posterior")))
    }

    /// The forecast, which is a mixture over the rates, beside the plug-in one.
    pub fn forecasts(&self) -> Plot {
        let shape = if self.counts().len() > MOST_BARS { Series::line } else { Series::bars };
        self.count_plot()
            .title("The forecast")
            .y_range(0.0, f64::INFINITY)
            .with(shape(self.masses(&self.forecast.remaining)).label("forecast"))
            .with(shape(self.masses(&self.forecast.plug_in)).label("plug-in forecast"))
    }

    /// The Poisson forecasts at some equally likely rates, and their mixture.
    pub fn fan(&self) -> Result<Plot, Error> {
        let (posterior, counts) = (self.forecast.posterior, self.counts());
        let rates =
            Pmf::from_density(&gamma(posterior.shape(), posterior.rate()), rates(reach(posterior, 6.0)))?
                .cdf();
        let mut plot = self.count_plot().y_range(0.0, f64::INFINITY);
        for component in 0..COMPONENTS {
            let rate = rates.quantile((component as f64 + 0.5) / COMPONENTS as f64);
            let line = density(&poisson(rate * self.forecast.horizon / self.question.period), &counts)?;
            plot = plot.with(line.colour(Colour::GREY).width(0.8).opacity(0.6).label("at one possible rate"));
        }
        Ok(plot.with(Series::line(self.masses(&self.forecast.remaining)).width(3.0).label("their mixture")))
    }
}

impl View for RateView<'_> {
    fn text(&self) -> Text {
        let text = Text::default().table(self.belief_table()).paragraph(self.expectation());
        text.table(self.count_table()).paragraph(PLUG_IN).paragraphs(self.outcome())
    }

    fn figure(&self) -> Result<Figure, Error> {
        Ok(Figure::grid(2, [self.beliefs()?, self.forecasts()]))
    }

    fn report(&self) -> Result<Report, Error> {
        let Question { prior, period, now, count, versus, .. } = self.question;
        let gist = [self.expectation()].into_iter().chain(self.outcome()).collect::<Vec<_>>().join(" ");
        let opponent = versus.map_or(String::new(), |count| {
            format!(" The opponent's count is {count}, and its rate is independent, with the same prior.")
        });
        Ok(Report::new("A rate and its forecast")
            .verdict(&format!("{gist} These figures are exact, if the rate is steady."), &[], self.warnings)
            .text(&Text::default().table(self.belief_table()).table(self.count_table()))
            .heading("The forecast")
            .figure(self.figure()?, PLUG_IN)
            .figure(Figure::from(self.fan()?), "Each possible rate gives its own forecast, and the whole forecast is their average.")
            .heading("The model")
            .paragraph(&format!(
                "Events are a Poisson process. The prior of their rate, per period of {period}, is gamma with shape {} and rate {}. \
                 By time {now}, the count is {count}.{opponent}",
                prior.shape() as f32,
                prior.rate() as f32
            )))
    }
}
