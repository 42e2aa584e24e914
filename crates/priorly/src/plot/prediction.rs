//! Predictions for people, held against the data where those are known.

use priorly_infer::diagnostics::Summary;
use priorly_infer::{Draws, Prediction};
use priorly_model::Tensor;
use priorly_plot::{Colour, Figure, Plot, Report, Series, Text};

use super::bins::{Bins, Sorted, are_whole, count, extremes};
use super::chains::{spaced, traces};
use super::choice::Choice;
use super::intervals::{self, MOST_APART, quantiles, upright};
use super::sample::SampleView;
use super::tables::known;
use super::{View, tiled};
use crate::error::Error;

pub(super) const CHECK_CAPTION: &str = "The data against the model's predictions of them. If it fits, about nine in ten of the data lie within their intervals.";
/// A variable predicts the data of its own name, or of its name without one of these endings.
const ENDINGS: [&str; 5] = ["", "_rep", "_pred", "_sim", "_ppc"];
const LEGEND: [&str; 2] = ["90% of predictions", "median prediction"];
/// A check's histogram rests on about so many predicted data sets, and needs so many data.
const REPLICATES: usize = 200;
const FEWEST_BINNED: usize = 12;
/// How many data, checks and variables a figure shows.
const MOST_DATA: usize = 400;
const MOST_CHECKS: usize = 4;
const MOST_PLOTS: usize = 9;

fn data_dots(points: impl IntoIterator<Item = (f64, f64)>) -> Series {
    Series::dots(points).colour(Colour::ORANGE).label("data")
}

/// The data's histogram, with the predicted count in each bin.
fn by_value(name: &str, data: &[f64], predicted: &[f64]) -> Plot {
    let (sorted, pooled) =
        (Sorted::new(data.iter().copied()), Sorted::new(spaced(predicted.iter().copied(), 10_007)));
    let [low, high] = pooled.bulk();
    let range = extremes(
        sorted.bulk().into_iter().chain([pooled.quantile(0.01).max(low), pooled.quantile(0.99).min(high)]),
    );
    let is_whole = are_whole(data) && are_whole(&pooled.0);
    let most = if is_whole && range[1] - range[0] < 30.0 {
        30.0
    } else {
        (data.len() as f64).sqrt().clamp(6.0, 30.0)
    };
    let bins = Bins::new(range, most as usize, is_whole);
    let replicates: Vec<Vec<f64>> = predicted.chunks(data.len()).map(|own| bins.counts(own)).collect();
    let slice = |(bin, centre): (usize, f64)| {
        let counts = Sorted::new(replicates.iter().map(|own| own[bin]));
        (centre, [0.05, 0.5, 0.95].map(|probability| counts.quantile(probability)))
    };
    let plot = Plot::new(name, "count")
        .title(name)
        .with(bins.series(bins.counts(data)).colour(Colour::ORANGE).opacity(0.55).label("data"))
        .with_all(upright(&bins.centres().enumerate().map(slice).collect::<Vec<_>>(), LEGEND));
    sorted.left_out(bins.ends(), data.len()).into_iter().fold(plot, Plot::note)
}

/// Each datum, with its own predicted interval.
fn by_element(name: &str, data: &[f64], predicted: &Choice<'_>) -> Plot {
    let mut pairs: Vec<([f64; 3], f64)> =
        predicted.variables().map(quantiles).zip(data.iter().copied()).collect();
    let inside = pairs.iter().filter(|([low, _, high], datum)| (low..=high).contains(&datum)).count();
    // A long series keeps its order, but rows whose order means nothing are clearer when sorted.
    let roughness = |pairs: &[([f64; 3], f64)]| -> f64 {
        pairs
            .windows(2)
            .map(|own| (own[1].0[0] - own[0].0[0]).abs() + (own[1].0[2] - own[0].0[2]).abs())
            .sum()
    };
    let mut sorted = pairs.clone();
    sorted.sort_by(|a, b| a.0.iter().sum::<f64>().total_cmp(&b.0.iter().sum()));
    let is_sorted = pairs.len() > MOST_APART && roughness(&sorted) < 0.7 * roughness(&pairs);
    pairs = if is_sorted { sorted } else { pairs };
    let shown: Vec<_> =
        spaced(pairs.iter().enumerate(), MOST_DATA).map(|(place, own)| (place as f64 + 1.0, own)).collect();
    let some =
        if shown.len() < data.len() { format!(", and {} are drawn", shown.len()) } else { String::new() };
    Plot::new(if is_sorted { "element, in the order of the predictions" } else { "element" }, name)
        .note(format!("{} of {} are within their intervals{some}", count(inside), count(data.len())))
        .with_all(upright(&shown.iter().map(|(x, own)| (*x, own.0)).collect::<Vec<_>>(), LEGEND))
        .with(data_dots(shown.iter().map(|(x, own)| (*x, own.1))).width(if shown.len() > 50 {
            3.5
        } else {
            8.0
        }))
}

/// The data that have predictions among the draws, against them.
pub(super) fn checks(draws: &Draws, summary: &Summary, data: &[(String, Tensor)]) -> Option<Figure> {
    let mut plots = Vec::new();
    let matched = Choice::all(&summary.variables).groups().into_iter().filter_map(|group| {
        let is_predicted =
            |name: &str| ENDINGS.iter().any(|ending| group.stem().strip_suffix(ending) == Some(name));
        let (name, tensor) = data.iter().find(|own| is_predicted(&own.0) && own.1.size() == group.len())?;
        Some((name, known(tensor)?, group))
    });
    for (name, data, group) in matched.take(MOST_CHECKS) {
        if let [datum] = data[..] {
            let rule = Series::vertical(datum).colour(Colour::ORANGE).width(3.0).label("data");
            plots.extend(
                traces(draws, &group)
                    .iter()
                    .map(|own| own.histogram().x_range(f64::NEG_INFINITY, f64::INFINITY).with(rule.clone())),
            );
            continue;
        }
        if data.len() >= FEWEST_BINNED {
            let few = draws.thinned(REPLICATES.div_ceil(draws.chains().max(1)));
            plots.push(by_value(name, &data, &few.select(&group.places).concat()));
        }
        // An interval for a yes or a no says nothing.
        if data.len() < FEWEST_BINNED || data.iter().any(|datum| ![0.0, 1.0].contains(datum)) {
            plots.push(by_element(name, &data, &group));
        }
    }
    (!plots.is_empty()).then(|| Figure::grid(2, plots))
}

/// Shows predictions. Its main figure holds them against the data if it has those, and otherwise shows their distributions.
#[derive(Clone)]
pub struct PredictionView<'a> {
    sample: SampleView<'a>,
    data: &'a [(String, Tensor)],
}

impl<'a> PredictionView<'a> {
    /// The view of a prediction from a model with these [`data`](priorly_model::Model::data), which may be none.
    pub fn new(prediction: &'a Prediction, data: &'a [(String, Tensor)]) -> PredictionView<'a> {
        let mut sample = SampleView::new(&prediction.draws, &prediction.summary);
        sample.facts = format!(", seed {}", prediction.seed);
        PredictionView { sample, data }
    }

    /// The last line of its text: whether it can be trusted.
    pub fn verdict(&self) -> String {
        self.sample.verdict()
    }

    /// The data against their predictions, if there are any: those of `y` are called `y`, `y_rep`, `y_pred`, `y_sim` or `y_ppc`.
    pub fn against_data(&self) -> Option<Figure> {
        checks(self.sample.draws, self.sample.summary, self.data)
    }

    /// A histogram of each scalar, and the intervals of each container's elements.
    pub fn distributions(&self) -> Figure {
        let (draws, groups) = (self.sample.draws, self.sample.choice.groups());
        let plot = |group: &Choice<'_>| match group.len() {
            1 => traces(draws, group)[0].histogram(),
            _ => intervals::plot(draws, group).title(group.stem()),
        };
        let figure = tiled(groups.iter().take(MOST_PLOTS).map(plot).collect());
        if groups.len() > MOST_PLOTS {
            figure.title(format!("The first {MOST_PLOTS} of {} variables", groups.len()))
        } else {
            figure
        }
    }
}

impl View for PredictionView<'_> {
    fn text(&self) -> Text {
        self.sample.text()
    }

    fn figure(&self) -> Result<Figure, Error> {
        Ok(self.against_data().unwrap_or_else(|| self.distributions()))
    }

    fn report(&self) -> Result<Report, Error> {
        let report = self.sample.lead("Predictions").heading("The predictions");
        Ok(report
            .figure(self.against_data(), CHECK_CAPTION)
            .figure(self.distributions(), "What each variable may be."))
    }
}
