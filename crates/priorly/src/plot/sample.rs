//! A sample of a posterior, for people.

use priorly_infer::diagnostics::{Summary, VariableSummary};
use priorly_infer::{Draws, Fit, Infer, PredictSettings, StepKind, Unknowns};
use priorly_model::{About, Model, Role, Statement};
use priorly_plot::{Cell, Figure, Report, Table, Text};
use priorly_stan::suggest;

use super::chains::{self, Trace, Trouble, traces};
use super::choice::{Choice, extend, is_unknown, stem};
use super::prediction::{CHECK_CAPTION, checks};
use super::tables::{MOST_ROWS, abridged, estimate_headings, estimates, small_bins};
use super::{View, intervals, tiled, triangle};
use crate::error::Error;

/// How many variables a figure shows, unless they were named.
const MOST_SHOWN: usize = 6;
const MOST_PAIRED: usize = 4;
/// The rows of a report's table, when there are too many variables for all.
const MOST_REPORTED: usize = 30;
/// A report simulates the data from as many draws, within these limits, as make about so many numbers.
const SIMULATED_DRAWS: (usize, usize) = (64, 400);
const SIMULATED_NUMBERS: usize = 300_000;
/// More data than this are not simulated.
const MOST_SIMULATED: usize = 30_000;

/// Shows draws from a posterior. Its main figure has each variable's histogram, trace and autocorrelation.
///
/// Of many variables, each figure shows those that matter, the worst-mixing first, unless [`SampleView::only`] says which.
#[derive(Clone)]
pub struct SampleView<'a> {
    pub(super) draws: &'a Draws,
    pub(super) summary: &'a Summary,
    pub(super) choice: Choice<'a>,
    is_named: bool,
    /// What is known of the run, such as ", seed 1".
    pub(super) facts: String,
    fit: Option<&'a Fit>,
    model: Option<&'a Model>,
}

fn row(Trace { variable, values, .. }: Trace<'_>) -> Vec<Cell> {
    let histogram = Cell::Histogram(small_bins(variable.q5, variable.q95, &values).counts(&values));
    estimates(variable).map(Cell::from).chain([histogram]).collect()
}

impl<'a> SampleView<'a> {
    /// The view of some draws, such as those from a file, and of their [`Summary::of`].
    ///
    /// # Panics
    ///
    /// If the summary is of other variables than the draws have.
    pub fn new(draws: &'a Draws, summary: &'a Summary) -> SampleView<'a> {
        assert_eq!(draws.variables().len(), summary.variables.len(), "the summary is of these draws");
        let choice = Choice::all(&summary.variables);
        SampleView { draws, summary, choice, is_named: false, facts: String::new(), fit: None, model: None }
    }

    /// The view of a run.
    pub fn of(fit: &'a Fit) -> SampleView<'a> {
        let facts = format!(", seed {}, warmup {}", fit.seed, fit.warmup);
        SampleView { facts, fit: Some(fit), ..SampleView::new(&fit.draws, &fit.summary) }
    }

    /// Lets its report hold the model's data against predictions. If the draws have none, the report runs the model
    /// to simulate some.
    pub fn with_model(self, model: &'a Model) -> SampleView<'a> {
        SampleView { model: Some(model), ..self }
    }

    /// Has its figures show exactly these: elements such as `z[2]`, or variables such as `z` for all their elements.
    pub fn only(self, names: &[&str]) -> Result<SampleView<'a>, Error> {
        let (all, mut places) = (Choice::all(&self.summary.variables), Vec::new());
        for name in names {
            let wanted = name.replace(", ", ",");
            let found = all
                .such_that(|own| [*name, &wanted].contains(&own.name.as_str()) || stem(&own.name) == wanted);
            if found.len() == 0 {
                let stems: Vec<&str> = all.groups().iter().map(Choice::stem).collect();
                let error = priorly_model::Error::new(format!("there is no variable called `{name}`"));
                return Err(error.help(suggest(name, &stems)).into());
            }
            places.extend(found.places);
        }
        Ok(SampleView { choice: all.at(places), is_named: true, ..self })
    }

    /// The variables that a figure shows, and its title.
    fn shown(&self, most: usize) -> (Vec<Trace<'a>>, String) {
        let shown = self.choice.that_matter(if self.is_named { usize::MAX } else { most });
        (traces(self.draws, &shown), shown.remark(&self.choice))
    }

    /// The last lines of its text: how the run went, and whether it can be trusted.
    pub fn verdict(&self) -> String {
        let Summary { chains, draws, divergences, .. } = self.summary;
        let steps = self.fit.map_or(&[][..], |fit| &fit.steps);
        let blocks: Vec<String> =
            steps.iter().map(|(names, kind)| format!("{kind:?} for {}", names.join(", "))).collect();
        let is_plain = steps.iter().all(|block| matches!(block.1, StepKind::Nuts));
        let steps = if is_plain { String::new() } else { format!("\nSteps: {}.", blocks.join("; ")) };
        let verdict = if self.summary.is_trusted() {
            "The draws pass the checks."
        } else {
            "The draws can't be trusted."
        };
        format!("{chains} chains × {draws} draws{}, {divergences} divergent. {verdict}{steps}", self.facts)
    }

    /// The table of these variables, a `note`, and why any of its figures are missing.
    fn table(&self, shown: &Choice<'_>, note: Option<String>) -> Text {
        let header = estimate_headings(self.summary.interval);
        let header: Vec<&str> = header.iter().map(String::as_str).chain(["histogram"]).collect();
        let mut reasons: Vec<String> =
            shown.variables().filter_map(|own| Some(own.undefined?.to_string())).collect();
        reasons.sort();
        reasons.dedup();
        let dashes =
            (!reasons.is_empty()).then(|| format!("A dash is undefined, because {}.", reasons.join(", or ")));
        // A few at a time, so that a long table doesn't copy all the draws.
        let rows = shown
            .places
            .chunks(16)
            .flat_map(|places| traces(self.draws, &shown.at(places.to_vec())))
            .map(row);
        Text::default().table(Table::new(&header, rows)).paragraphs(note).paragraphs(dashes)
    }

    /// The top of a report: the verdict, and the table.
    pub(super) fn lead(&self, title: &str) -> Report {
        let shown =
            self.choice.that_matter(if self.choice.len() > MOST_ROWS { MOST_REPORTED } else { MOST_ROWS });
        let note = Some(shown.remark(&self.choice))
            .filter(|own| !own.is_empty())
            .map(|own| format!("These are {own}."));
        let mut warnings = self.summary.warnings.clone();
        warnings
            .extend(self.fit.filter(|fit| fit.is_interrupted).map(|_| "the run was interrupted".to_owned()));
        Report::new(title)
            .verdict(&self.verdict(), &self.summary.failures, &warnings)
            .text(&self.table(&shown, note))
    }

    /// Each variable's histogram, with its median and its 90% interval.
    pub fn histograms(&self) -> Figure {
        let (shown, title) = self.shown(2 * MOST_SHOWN);
        tiled(shown.iter().map(Trace::histogram).collect()).title(title)
    }

    /// Each chain's share of the ranks of all the draws, which is even if they have mixed.
    pub fn ranks(&self) -> Figure {
        let (shown, title) = self.shown(MOST_SHOWN);
        tiled(shown.iter().map(Trace::ranks).collect()).title(title)
    }

    /// The medians and intervals of the scalars, and of each container's elements.
    pub fn forest(&self) -> Figure {
        let choice = self.choice.preferring(1, |own| self.is_named || own.role != Role::Fixed);
        let (scalars, mut groups): (Vec<_>, Vec<_>) =
            choice.groups().into_iter().partition(|own| own.len() == 1);
        let scalars = choice.at(scalars.iter().map(|own| own.places[0]));
        let total = groups.len() + scalars.len();
        let most = if self.is_named { usize::MAX } else { MOST_SHOWN };
        let scalars = scalars.that_matter(most.max(intervals::MOST_ROWS));
        groups.truncate(most);
        let some = groups.len() + scalars.len();
        let scalars = scalars.places.chunks(intervals::MOST_ROWS).map(|places| choice.at(places.to_vec()));
        let plots = scalars.chain(groups).map(|group| intervals::plot(self.draws, &group));
        Figure::grid(1, plots).title(if some < total {
            format!("{some} of {total} variables")
        } else {
            String::new()
        })
    }

    /// Each unknown against each other, with divergences and stalls marked, unless there is only one variable.
    /// Of many, it shows those in which these gather.
    pub fn pairs(&self) -> Option<Figure> {
        let (trouble, mut choice) = (Trouble::of(self.draws, self.summary), self.choice.clone());
        if !self.is_named {
            let all = choice.preferring(2, |own| is_unknown(own.role));
            let lean = |own: &VariableSummary| (own.troubled_rank - 0.5).abs().max(0.0);
            let leaning =
                all.such_that(|own| trouble.places().nth(4).is_some() && lean(own) > 0.25).by(lean).places;
            let mut places: Vec<usize> = leaning.into_iter().take(2).collect();
            extend(&mut places, &all.that_matter(MOST_PAIRED).places, MOST_PAIRED);
            choice = all.at(places);
        }
        let shown = traces(self.draws, &choice);
        triangle(shown.len(), |x, y| shown[y].against(&shown[x], &trouble))
    }

    /// The spread of the energy beside that of its changes, unless NUTS was not used.
    pub fn energy(&self) -> Option<Figure> {
        chains::energy(self.draws, &self.summary.e_bfmi).map(Figure::from)
    }

    /// The model's data against the draws' own predictions of them, or else against fresh ones.
    fn checks(&self) -> Option<Figure> {
        let model = self.model?;
        checks(self.draws, self.summary, model.data()).or_else(|| {
            let size = |statement: &Statement| match &statement.about {
                About::Variate(variate) if variate.is_known() => variate.size() * variate.rows(),
                _ => 0,
            };
            let observed = Some(model.statements().iter().map(size).sum())
                .filter(|own| (1..=MOST_SIMULATED).contains(own))?;
            let draws = (SIMULATED_NUMBERS / observed).clamp(SIMULATED_DRAWS.0, SIMULATED_DRAWS.1);
            let few = self.draws.thinned(draws.div_ceil(self.draws.chains().max(1)));
            let seed = Some(self.fit.map_or(0, |fit| fit.seed));
            let settings =
                PredictSettings { simulate: true, seed, threads: Some(1), ..PredictSettings::default() };

            // Many a model can't be simulated, and its report is whole without this figure.
            let prediction = model.predict(Unknowns::From(&few), &settings).ok()?;
            checks(&prediction.draws, &prediction.summary, model.data())
        })
    }
}

impl View for SampleView<'_> {
    fn text(&self) -> Text {
        let variables = &self.summary.variables;
        let (shown, note) =
            abridged(variables, |own| &own.name, |own| Some(own.rhat).filter(|rhat| !rhat.is_nan()));
        self.table(&self.choice.at(shown), note).paragraph(self.verdict())
    }

    fn figure(&self) -> Result<Figure, Error> {
        let ((shown, title), trouble) = (self.shown(MOST_SHOWN), Trouble::of(self.draws, self.summary));
        let plots =
            shown.iter().flat_map(|own| [own.histogram(), own.history(&trouble), own.autocorrelation()]);
        Ok(Figure::grid(3, plots).title(title))
    }

    fn report(&self) -> Result<Report, Error> {
        let is_many = self.choice.len() > MOST_SHOWN;
        Ok(self
            .lead("A sample of the posterior")
            .heading("The posterior")
            .figure(self.figure()?, "Each variable's distribution, its draws in order, and how soon they forget their past. Healthy chains overlap, and their autocorrelation soon falls to 0.")
            .figure(is_many.then(|| self.forest()), "Medians and intervals.")
            .figure(self.pairs(), "Draws of two variables at a time. Divergences or stalls that gather in one place mark a region that the sampler can't explore.")
            .figure(self.checks(), CHECK_CAPTION)
            .heading("The chains")
            .figure(self.ranks(), "All the draws are ranked together. If the chains agree, each has an even share of every rank.")
            .figure(is_many.then(|| chains::mixing(&self.choice).into()), "Every variable's mixing. The lower right is good.")
            .figure(self.energy(), "If the changes are much narrower than the energy itself, the tails are poorly explored. An E-BFMI below 0.3 warns of that."))
    }
}
