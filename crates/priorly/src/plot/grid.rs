//! A grid's posterior, for people.

use priorly_infer::{GridFit, GridVariable};
use priorly_model::Pmf;
use priorly_plot::{Cell, Figure, Plot, Report, Table, Text, rounded};

use super::bins::are_whole;
use super::choice::is_unknown;
use super::distributions::{pmf, with_interval};
use super::tables::{abridged, interval_headings, leading_place, small_bins};
use super::{View, joint, tiled, triangle};
use crate::error::Error;

/// An exact figure is shown to this many digits of its variable's spread.
const DIGITS: i32 = 5;
const MOST_PLOTS: usize = 12;
const MOST_PAIRED: usize = 4;
/// A marginal is too coarse to draw if its 90% interval spans fewer cells than this.
const FEWEST_CELLS: f64 = 12.0;
const NO_POSTERIOR: &str = "No posterior was found.";

/// Shows a grid's posterior. Its main figure has the marginals and, for two or more unknowns, their joint densities.
#[derive(Clone, Copy)]
pub struct GridView<'a>(&'a GridFit);

impl<'a> GridView<'a> {
    /// The view of a grid's result.
    pub fn new(fit: &'a GridFit) -> GridView<'a> {
        GridView(fit)
    }

    /// A variable's marginal, or draws in its place if a heavy tail has stretched its cells.
    fn marginal(&self, variable: &GridVariable) -> Option<Pmf> {
        let marginal = variable.marginal.as_ref()?;
        let is_coarse = |cells: &[f64]| variable.q95 - variable.q5 < FEWEST_CELLS * (cells[1] - cells[0]);
        let is_chosen = self.0.error.is_some() && !are_whole(marginal.values());
        if is_chosen && marginal.values().get(..2).is_some_and(is_coarse) {
            let draws = self.0.draws(&[&variable.name], 50_000).ok()?.concat();
            return Pmf::from_sample(draws.into_iter().filter(|draw| draw.is_finite())).ok();
        }
        Some(marginal.clone())
    }

    fn row(&self, variable: &GridVariable) -> Vec<Cell> {
        let GridVariable { mean, sd, q5, median, q95, interval: [low, high], mcse_mean, .. } = *variable;
        let (error, finest) = (mcse_mean.or(variable.error), leading_place(sd, q5, median, q95) + 1 - DIGITS);
        let place = error
            .filter(|error| error.is_normal())
            .map_or(finest, |error| (error.log10().floor() as i32).clamp(finest, finest + DIGITS - 2));
        let figures = [mean, sd, low, median, high].map(|value| rounded(value, place));
        let error = error.filter(|error| error.is_finite()).map_or(String::new(), |error| {
            format!("{error:.0e}{}", if mcse_mean.is_some() { " (mcse)" } else { "" })
        });
        let heights = self.marginal(variable).map(|own| small_bins(q5, q95, own.values()).masses(&own));
        let words = [variable.name.clone()].into_iter().chain(figures).chain([error]);
        words.map(Cell::from).chain([Cell::Histogram(heights.unwrap_or_default())]).collect()
    }

    fn plot(&self, variable: &GridVariable) -> Plot {
        let &GridVariable { ref name, q5, median, q95, .. } = variable;
        let missing = || Plot::new(name, "density").note("some values are infinite or NaN");
        with_interval(
            self.marginal(variable).map_or_else(missing, |own| pmf(name, &own)),
            name,
            [q5, median, q95],
        )
    }

    fn unknowns(&self) -> Vec<&'a GridVariable> {
        self.0
            .variables
            .iter()
            .filter(|own| is_unknown(own.role) && own.sd != 0.0)
            .take(MOST_PAIRED)
            .collect()
    }

    /// Each variable's marginal. Of many, it shows the unknowns and then the scalars.
    pub fn marginals(&self) -> Figure {
        let (mut shown, all) = (Vec::from_iter(&self.0.variables), self.0.variables.len());
        if all > MOST_PLOTS {
            shown.sort_by_key(|own| (own.role != priorly_model::Role::Parameter, own.name.contains('[')));
        }
        tiled(shown.into_iter().take(MOST_PLOTS).map(|own| self.plot(own)).collect()).title(match all {
            0 => NO_POSTERIOR.to_owned(),
            1..=MOST_PLOTS => String::new(),
            _ => format!("{MOST_PLOTS} of {all} variables"),
        })
    }

    /// The joint density of each pair of these variables, which may be derived ones.
    pub fn joint(&self, names: &[&str]) -> Result<Figure, Error> {
        let draws = self.0.draws(names, usize::MAX)?;
        triangle(names.len(), |x, y| joint::plot([names[x], names[y]], [&draws[x], &draws[y]])).ok_or_else(
            || Error::input(format!("a joint density needs two variables, but was given {names:?}")),
        )
    }

    /// The unknowns' marginals on a diagonal, with each pair's joint density below it, unless there is no pair.
    fn corner(&self) -> Result<Option<Figure>, Error> {
        let unknowns @ [_, _, ..] = &self.unknowns()[..] else { return Ok(None) };
        let names: Vec<&str> = unknowns.iter().map(|own| own.name.as_str()).collect();
        let (draws, count) = (self.0.draws(&names, usize::MAX)?, names.len());
        let ranges: Vec<[f64; 2]> = draws.iter().map(|own| joint::range(own)).collect();
        let plot = |x: usize, y: usize| {
            let own = if x == y {
                self.plot(unknowns[x])
            } else {
                joint::plot([names[x], names[y]], [&draws[x], &draws[y]])
            };
            own.x_range(ranges[x][0], ranges[x][1])
        };
        let plots = (0..count).flat_map(|y| (0..count).map(move |x| (x <= y).then(|| plot(x, y))));
        Ok(Some(Figure::grid(count, plots)))
    }
}

impl View for GridView<'_> {
    fn text(&self) -> Text {
        let fit = self.0;
        if fit.variables.is_empty() && !fit.is_trusted() {
            return Text::default().paragraph(NO_POSTERIOR);
        }
        let (shown, note) = abridged(&fit.variables, |variable| &variable.name, |_| None);
        let [low, high] = interval_headings(fit.interval);
        let header = ["variable", "mean", "sd", &low, "median", &high, "error", "histogram"];
        let table = Table::new(&header, shown.into_iter().map(|place| self.row(&fit.variables[place])));
        let evidence = fit.log_evidence.as_ref().map_or_else(
            |reason| format!("There is no log evidence: {reason}."),
            |log| format!("Log evidence {log:.6}."),
        );
        let error = fit.error.map_or(String::new(), |error| format!(", estimated error {error:.0e}"));
        let footer = format!("{evidence}\n{} points{error}, seed {}.", fit.points, fit.seed);
        Text::default().table(table).paragraphs(note).paragraph(footer)
    }

    fn figure(&self) -> Result<Figure, Error> {
        Ok(self.corner()?.unwrap_or_else(|| self.marginals()))
    }

    fn report(&self) -> Result<Report, Error> {
        let (fit, names) = (self.0, Vec::from_iter(self.unknowns().iter().map(|own| own.name.as_str())));
        let gist = match (fit.is_trusted(), fit.error) {
            (false, _) => "The results can't be trusted.",
            (true, Some(_)) => "The grid met its aim of accuracy.",
            (true, None) => "The results are exact for the points that were asked for.",
        };
        let report = Report::new("The posterior on a grid")
            .verdict(gist, &fit.failures, &fit.warnings)
            .text(&self.text());
        if fit.variables.is_empty() {
            return Ok(report);
        }
        let joint = (names.len() > 1).then(|| self.joint(&names)).transpose()?;
        Ok(report.heading("The posterior").figure(self.marginals(), "Each variable by itself.").figure(
            joint,
            "The unknowns two at a time: the smallest regions that hold each share of the posterior.",
        ))
    }
}
