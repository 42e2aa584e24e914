//! One family on one tail: its posterior and evidence by the grid, and its maximum likelihood by the optimiser.

use priorly_infer::{GridFit, GridSettings, Infer, OptimizeSettings};
use priorly_model::{Distribution, Domain, Expr, Model};

use super::answer::{Chances, Estimate, FamilyFit};
use super::band::Posterior;
use super::bins::Bins;
use super::condense::condense;
use super::family::{Family, Span, Start, log_spread};
use super::tally::Tally;
use crate::error::Error;

/// A winner must also win under priors this many times wider.
const WIDER: f64 = 10.0;
/// The grid aims far higher, but this much error, in standard deviations or log evidence, changes nothing.
const TOLERABLE: f64 = 1e-2;
/// A density is smooth from one whole number to the next where it takes this many to change much.
const SMOOTH: f64 = 16.0;

/// The items from some xmin up.
pub(super) enum Tail<'a> {
    /// Rows of (value, weight).
    Values(Span, Vec<(f64, f64)>),
    /// The bins from this one up.
    Bins(&'a Bins, usize),
}

/// What is asked about items not yet seen.
#[derive(Clone, Copy)]
pub(super) struct Outlook {
    /// The size to be reached.
    pub size: f64,
    /// How many items there are in all, in the tail, and above xmax.
    pub items: f64,
    pub in_tail: f64,
    pub above: f64,
}

impl Outlook {
    /// The chances that one item reaches the size and that any of as many again does, given that one in the tail would.
    fn chances(self, within_tail: &Expr) -> [Expr; 3] {
        let one = (self.in_tail * within_tail + self.above) / self.items;
        let log_none = self.items * one.min(1.0).ln_1m();
        // The tail's share of the items is uncertain too. A gamma with this shape has its mean and variance.
        let shape = (self.in_tail + self.above) / (1.0 - (self.in_tail + self.above) / self.items).max(1e-9);
        let log_none_allowing = -shape * (-&log_none / shape).ln_1p();
        [one, -log_none.exp_m1(), -log_none_allowing.exp_m1()]
    }
}

/// The sum over rows of (value, weight) of each weight times the term for its value.
fn weighted(rows: &[(f64, f64)], terms: impl Fn(Expr) -> priorly_model::Result<Expr>) -> Result<Expr, Error> {
    let (values, weights): (Vec<f64>, Vec<f64>) = rows.iter().copied().unzip();
    Ok(if rows.is_empty() { 0.0.into() } else { (terms(values.into())? * weights).sum() })
}

/// ln P(k ≤ X < k + 1) by Gauss's rule of three points. For large k, a difference of tails would have no digits left.
fn log_mass_of_units(distribution: &Distribution, k: &Expr) -> priorly_model::Result<Expr> {
    let log_at = |offset: f64| distribution.log_density(&(k + (0.5 + offset)).into())?.flat();
    let (middle, side) = (log_at(0.0)?, 0.15f64.sqrt());
    let sides = (log_at(-side)? - &middle).exp() + (log_at(side)? - &middle).exp();
    Ok(middle + (8.0 / 18.0 + 5.0 / 18.0 * sides).ln())
}

impl<'a> Tail<'a> {
    pub(super) fn of_values(tally: &Tally, span: Span) -> Tail<'a> {
        Tail::Values(span, condense(tally, tally.row_of(span.low), span.is_discrete))
    }

    fn span(&self) -> Span {
        match self {
            Tail::Values(span, _) => *span,
            Tail::Bins(bins, first) => bins.span_from(*first),
        }
    }

    fn start(&self, family: Family) -> Start {
        match self {
            Tail::Values(span, rows) => family.start(span.low, rows),
            Tail::Bins(bins, first) => bins.start(family, *first),
        }
    }

    fn observe(&self, model: &mut Model, family: Family, point: &[Expr; 2]) -> Result<(), Error> {
        let distribution = family.distribution(self.span(), point);
        match self {
            Tail::Values(span, rows) => {
                let is_floored = span.is_discrete && family.is_continuous();
                let smooth_from = if is_floored { SMOOTH / log_spread(rows).min(1.0) } else { f64::INFINITY };
                let (plain, smooth) = rows.split_at(rows.partition_point(|row| row.0 < smooth_from));
                model.likelihood(weighted(plain, |values| {
                    distribution.log_density(&values.into())?.flat()
                })?)?;
                let unfloored =
                    family.distribution(Span { high: span.high + 1.0, is_discrete: false, ..*span }, point);
                Ok(model.likelihood(weighted(smooth, |values| log_mass_of_units(&unfloored, &values))?)?)
            }
            Tail::Bins(bins, first) => {
                let counts = bins.tally.counts(*first..bins.tally.len());
                Ok(model.observe("counts", distribution.binned(bins.edges(*first)), counts)?)
            }
        }
    }

    /// Has the model report the family's parameters, and the chances of the outlook.
    fn report(
        &self,
        model: &mut Model,
        family: Family,
        point: &[Expr; 2],
        outlook: Option<Outlook>,
    ) -> Result<(), Error> {
        let span = self.span();
        for (name, value) in family.parameters(span.low, point) {
            model.derived(name, value)?;
        }
        if let Some(outlook) = outlook {
            let size = if span.is_discrete { outlook.size.ceil() } else { outlook.size };
            let log_chance = family.distribution(span, point).log_probability_between(size, f64::INFINITY)?;
            for (name, chance) in
                ["one", "any_if_known", "any"].into_iter().zip(outlook.chances(&log_chance.flat()?.exp()))
            {
                model.derived(name, chance)?;
            }
        }
        Ok(())
    }

    fn with_priors(&self, family: Family, width: f64) -> Result<(Model, [Expr; 2]), Error> {
        let mut model = Model::new();
        let point = family.with_priors(&mut model, width, self.start(family).tilt)?;
        self.observe(&mut model, family, &point)?;
        Ok((model, point))
    }

    /// The likelihood alone, with its unknowns measured from a rough fit.
    fn without_priors(&self, family: Family) -> Result<(Model, [Expr; 2]), Error> {
        let (mut model, Start { point: [slope, bend], least_bend, tilt }) =
            (Model::new(), self.start(family));
        let (mut shift, mut own_bend) = (model.flat_param("slope", &[], Domain::real())?, Expr::from(0.0));
        if family.has_bend() {
            own_bend = least_bend + bend * model.flat_param("bend", &[], Domain::real())?.exp();
            shift = shift - tilt * (&own_bend - bend);
            model.derived("clearance", &own_bend / least_bend)?;
        }
        let point = [if family.has_signed_slope() { slope + shift } else { slope * shift.exp() }, own_bend];
        self.observe(&mut model, family, &point)?;
        Ok((model, point))
    }

    /// Everything but the test of fit. The reasons not to trust it are added to `failures`.
    pub(super) fn fit(
        &self,
        family: Family,
        outlook: Option<Outlook>,
        threads: Option<usize>,
        failures: &mut Vec<String>,
    ) -> Result<FamilyFit, Error> {
        let mut grid = |model: &Model| {
            let fit = model.grid(&GridSettings { seed: Some(0), threads, ..GridSettings::default() })?;
            if fit.error.is_none_or(|error| error > TOLERABLE) {
                let low = self.span().low;
                failures.push(format!(
                    "the posterior of {family} from {low} up could not be added up accurately"
                ));
            }
            Ok::<_, Error>(fit)
        };
        let evidence = |fit: &GridFit| fit.log_evidence.clone().unwrap_or(f64::NAN);

        let (mut model, point) = self.with_priors(family, 1.0)?;
        self.report(&mut model, family, &point, outlook)?;
        let (posterior, wide) = (grid(&model)?, grid(&self.with_priors(family, WIDER)?.0)?);

        let (mut model, point) = self.without_priors(family)?;
        self.report(&mut model, family, &point, outlook)?;
        let top =
            model.optimize(&OptimizeSettings { seed: Some(0), threads, ..OptimizeSettings::default() })?;
        // Against the least bend, rounding can pass for a top.
        let is_finite = top.has_converged() && top.get("clearance").is_none_or(|own| own.mode > 2.0);
        let likeliest = |name: &str| is_finite.then(|| top[name].mode);

        let estimate = |(name, _): (&'static str, Expr)| {
            let [mean, sd, q5, q95] =
                posterior.get(name).map_or([f64::NAN; 4], |own| [own.mean, own.sd, own.q5, own.q95]);
            Estimate { name, mean, sd, q5, q95, mle: likeliest(name) }
        };
        // A chance has no mean only if nearly all of that lies where the posterior is too thin to follow.
        let mean = |name: &str| {
            posterior.get(name).filter(|own| !own.median.is_nan()).map_or(f64::NAN, |own| own.mean.max(0.0))
        };
        Ok(FamilyFit {
            family,
            parameters: family.parameters(self.span().low, &point).into_iter().map(estimate).collect(),
            log_evidence: evidence(&posterior),
            log_evidence_wide: evidence(&wide),
            p_value: None,
            g_test: None,
            exceed: outlook.map(|_| Chances { one: mean("one"), any: mean("any") }),
            exceed_at_mle: outlook
                .and_then(|_| Some(Chances { one: likeliest("one")?, any: likeliest("any_if_known")? })),
            posterior: Posterior { span: self.span(), tilt: self.start(family).tilt, grid: posterior },
        })
    }
}
