//! The grid that chooses itself: finer and wider lattices, until two in a row agree.

use priorly_graph::Failure;
use priorly_model::{Density, Error, Model, Role, Summed};

use super::cloud::Cloud;
use super::evaluate::Tabulator;
use super::forecast::{forecasts, in_order, split_columns};
use super::integers::make_exact;
use super::lattice::{Filling, Overrun, cube, point_near};
use super::marginal::{Estimate, Level};
use super::peaks::{MOST_PEAKS, Peak, Survey, survey};
use super::{GridFit, GridVariable, MOST_UNKNOWNS};
use crate::error::InferError;

/// The most points that one level may have, and the most counted work that it may take.
const MOST_POINTS: usize = 3_000_000;
const MOST_COST: f64 = 1e11;
/// How many outputs beside the unknowns are followed from level to level.
const MOST_WATCHED: usize = 16;
/// Once the unknowns have settled, other outputs get so many more levels, while those stay this small.
const COURTESY: (usize, usize) = (3, 100_000);
/// A moment that keeps more than this share on the rim is infinite, or too heavy to add up.
const HEAVY_RIM: f64 = 0.01;

/// Where a lattice begins to stretch, in standard deviations: late, which suits a curved ridge, or
/// early if the tails are so long that the first lattice would not be compact.
const BENDS: [f64; 2] = [100.0, 2.5];

/// How a grid is refined. With more unknowns, each halving of the step would cost too much.
struct Plan {
    tolerance: f64,
    first_step: f64,
    shrink: f64,
    /// How far below the peak the first lattice goes, in log density; how much further when the rim matters; and the most.
    depths: (f64, f64, f64),
    /// The first lattice looks for mass this many steps out in every direction.
    reach: i32,
    /// The most points of a first lattice that is compact: about six times what a normal needs.
    compact: usize,
}

fn plan(dimension: usize) -> Plan {
    match dimension {
        1 => Plan {
            tolerance: 1e-6,
            first_step: 0.3,
            shrink: 2.0,
            depths: (28.0, 8.0, 100.0),
            reach: 100,
            compact: 0,
        },
        2 => Plan {
            tolerance: 1e-6,
            first_step: 0.35,
            shrink: 1.6,
            depths: (24.0, 6.0, 70.0),
            reach: 30,
            compact: 9000,
        },
        _ => Plan {
            tolerance: 1e-3,
            first_step: 0.7,
            shrink: 1.35,
            depths: (13.0, 3.0, 40.0),
            reach: 4,
            compact: if dimension == 3 { 12_000 } else { 80_000 },
        },
    }
}

/// Makes one level after another.
struct Refiner {
    density: Density,
    peaks: Vec<Peak>,
    plan: Plan,
    bend: f64,
    made: i32,
    /// How many times the lattices have been taken further out.
    deepened: i32,
}

/// Why a density has no integral.
enum Hopeless {
    Improper(String),
    Nowhere(Error),
    TooManyModes,
    TooWide,
}

impl Hopeless {
    fn describe(&self, what: &str) -> String {
        match self {
            Hopeless::Improper(name) => {
                format!("the {what} is probably improper: it doesn't fall away as `{name}` moves")
            }
            Hopeless::Nowhere(error) => format!("the {what} is 0 wherever it was tried: {}", error.message()),
            Hopeless::TooManyModes => {
                format!("the {what} has more than {MOST_PEAKS} modes, or a ring of them")
            }
            Hopeless::TooWide => format!(
                "the {what} doesn't fit within the budget of {MOST_POINTS} points, and may be improper"
            ),
        }
    }
}

impl Refiner {
    fn new(model: &Model) -> Result<Result<Refiner, Hopeless>, Failure> {
        let (slopes, density) = rayon::join(|| model.density(), || model.density_without_gradient());
        let mut order: Vec<usize> = (0..model.dimension()).collect();
        order.sort_by_key(|&coordinate| !model.is_constrained(coordinate));
        Ok(match survey(&slopes, &density, &order)? {
            Survey::Peaks(peaks) if peaks.len() > MOST_PEAKS => Err(Hopeless::TooManyModes),
            Survey::Peaks(peaks) => Ok(Refiner {
                plan: plan(model.dimension()),
                density,
                peaks,
                bend: BENDS[0],
                made: 0,
                deepened: 0,
            }),
            Survey::Unbounded(coordinate) => Err(Hopeless::Improper(model.coordinate_name(coordinate))),
            Survey::Nothing => Err(Hopeless::Nowhere(
                model
                    .find_fault(&[0.5; MOST_UNKNOWNS])
                    .unwrap_or_else(|| Error::new("the log density is not finite")),
            )),
        })
    }

    /// The level after `last`, or `None` if that is past the budget.
    fn next(
        &mut self,
        model: &Model,
        last: Option<&Level>,
    ) -> Result<Result<Option<Level>, Hopeless>, Failure> {
        let (Plan { first_step, shrink, depths, reach, compact, .. }, dimension) =
            (&self.plan, model.dimension());
        let floor = self.peaks[0].log_mass() - depths.2.min(depths.0 + f64::from(self.deepened) * depths.1);
        let filling = Filling {
            density: &self.density,
            peaks: &self.peaks,
            step: first_step / shrink.powi(self.made),
            bend: self.bend,
            floor,
        };
        let mut budget = ((MOST_COST / self.density.program().cost()) as usize).clamp(20_000, MOST_POINTS);
        if last.is_some_and(|last| last.points.len() as f64 * shrink.powi(dimension as i32) > budget as f64) {
            return Ok(Ok(None));
        }
        let is_trial = last.is_none() && self.bend == BENDS[0];
        if is_trial {
            budget = budget.min(compact * self.peaks.len());
        }
        let mut lattices = Vec::new();
        let seeds = last.map_or_else(
            || vec![cube(dimension, *reach); self.peaks.len()],
            |last| filling.seeds(&last.lattices),
        );
        for (own, seeds) in seeds.into_iter().enumerate() {
            match filling.fill(own, seeds, budget)? {
                Ok(lattice) => {
                    budget -= lattice.keys.len();
                    lattices.push(lattice);
                }
                Err(Overrun::Budget) if is_trial => {
                    self.bend = BENDS[1];
                    return self.next(model, None);
                }
                Err(Overrun::Budget) => return Ok(last.map(|_| None).ok_or(Hopeless::TooWide)),
                Err(Overrun::Endless(coordinate)) => {
                    return Ok(Err(Hopeless::Improper(model.coordinate_name(coordinate))));
                }
            }
        }
        self.made += 1;
        Ok(Ok(Some(Level::new(lattices, dimension, floor))))
    }
}

/// The error in a logarithm of a total that is left once rounding is allowed for.
fn total_error(new: &Level, old: &Level) -> f64 {
    ((new.log_total - old.log_total).abs() - 16.0 * f64::EPSILON * new.log_total.abs()).max(0.0)
}

/// The logarithm of a prior's integral over the declared bounds, or why it has none.
fn log_prior_total(prior: &Model, tolerance: f64) -> Result<Result<f64, String>, Failure> {
    let mut sum = 0.0;
    for part in prior.parts_to_normalise() {
        let part = match part.summed_out() {
            Ok(summed) => summed.model.confined(),
            Err(error) => return Ok(Err(error.message().to_owned())),
        };
        if part.dimension() == 0 {
            sum += part.density().at(&[])?.0;
            continue;
        }
        let (mut refiner, mut last) = match Refiner::new(&part)? {
            Ok(refiner) => (refiner, None::<Level>),
            Err(why) => return Ok(Err(why.describe("prior"))),
        };
        sum += loop {
            match refiner.next(&part, last.as_ref())? {
                Ok(Some(level))
                    if last.as_ref().is_some_and(|last| total_error(&level, last) < 0.1 * tolerance) =>
                {
                    break level.log_total;
                }
                Ok(Some(level)) => (last, refiner.deepened) = (Some(level), refiner.deepened + 1),
                Ok(None) => {
                    return Ok(Err(
                        "the prior's total didn't settle within the budget, so it may be improper".to_owned(),
                    ));
                }
                Err(why) => return Ok(Err(why.describe("prior"))),
            }
        };
    }
    Ok(Ok(sum))
}

/// A variable's figures at the newer level, with how far they moved from the older. Moments that
/// look infinite become NaN. Also returns that error as a share of the variable's spread.
fn compared(new: &Estimate, old: &Estimate) -> (GridVariable, f64) {
    let mut variable = new.variable.clone();
    let [no_mean, no_sd] = [0, 1].map(|k| new.rim_shares[k] > HEAVY_RIM.max(0.7 * old.rim_shares[k]));
    variable.mean = if no_mean { f64::NAN } else { variable.mean };
    variable.sd = if no_mean || no_sd { f64::NAN } else { variable.sd };
    let figures = |own: &GridVariable| [own.mean, own.sd, own.q5, own.median, own.q95];
    let (now, before) = (figures(&variable), figures(&old.variable));
    let moves: [f64; 5] = std::array::from_fn(|k| (now[k] - before[k]).abs());
    let spread = if variable.sd.is_nan() { (variable.q95 - variable.q5) / 3.0 } else { variable.sd };
    let share = |k: usize| {
        // In the gap between two modes, a quantile can move far though no probability does.
        let density = k
            .checked_sub(2)
            .map_or(f64::NAN, |quantile| new.densities[quantile].max(old.densities[quantile]));
        let beyond_rounding = moves[k] - 64.0 * f64::EPSILON * variable.median.abs();
        if beyond_rounding > 0.0 { beyond_rounding * spread.recip().min(100.0 * density) } else { 0.0 }
    };
    let share = (0..moves.len()).map(share).fold(0.0, f64::max);
    (GridVariable { error: Some(moves.into_iter().fold(0.0, f64::max)), ..variable }, share)
}

pub(super) fn fit(
    original: &Model,
    summed: &Summed,
    (seed, interval): (u64, f64),
) -> Result<GridFit, InferError> {
    let (model, dimension) = (summed.model.confined(), summed.model.dimension());
    let give_up = |why: Hopeless| match why {
        Hopeless::Nowhere(error) => Err(error
            .reworded(|message| format!("no point with any density was found; at one, {message}"))
            .into()),
        why => Ok(GridFit {
            failures: vec![format!(
                "{}. Check its priors, give it a `--range`, or use `sample`",
                why.describe("posterior")
            )],
            ..GridFit::new(0, (seed, interval))
        }),
    };
    let mut refiner = match Refiner::new(&model)? {
        Ok(refiner) => refiner,
        Err(why) => return give_up(why),
    };
    let (outputs, is_random, tolerance) = (model.outputs(), model.random_columns(), refiner.plan.tolerance);
    let (tabulator, (steady, random)) =
        (Tabulator { outputs: &outputs, dimension, seed, interval }, split_columns(&is_random));
    let (unknowns, others): (Vec<usize>, Vec<usize>) =
        steady.iter().partition(|&&column| outputs.columns()[column].role == Role::Parameter);
    let watched = [unknowns.as_slice(), &others[..others.len().min(MOST_WATCHED)]].concat();
    let estimates = |level: &Level, columns: &[usize], with_marginals: bool| {
        tabulator.summaries(&level.points, columns, |column, values| {
            level.estimate(tabulator, column, values, with_marginals)
        })
    };

    let (mut older, mut newer): (Option<Level>, Option<(Level, Vec<Estimate>)>) = (None, None);
    let (mut error, mut courtesies) = (f64::INFINITY, 0);
    loop {
        let level = match refiner.next(&model, newer.as_ref().map(|newer| &newer.0))? {
            Ok(Some(level)) => level.with_lines(dimension, tolerance),
            Ok(None) => break,
            Err(why) => return give_up(why),
        };
        let (figures, mut other_error) = (estimates(&level, &watched, false)?, f64::INFINITY);
        if let Some((last, last_figures)) = &newer {
            let errors: Vec<f64> =
                figures.iter().zip(last_figures).map(|(new, old)| compared(new, old).1).collect();
            error = errors[..unknowns.len()].iter().copied().fold(total_error(&level, last), f64::max);
            other_error = errors[unknowns.len()..].iter().copied().fold(0.0, f64::max);
        }
        // The next level then differs by what lay beyond this one's rim, so the error covers that too.
        let rim_matters = figures.iter().any(|figure| figure.rim_shares[1] > 0.3 * tolerance);
        refiner.deepened += i32::from(rim_matters);
        let is_large = level.points.len() > COURTESY.1;
        older = newer.replace((level, figures)).map(|last| last.0);
        courtesies += usize::from(error <= tolerance);
        if error <= tolerance && (other_error <= tolerance || courtesies > COURTESY.0 || is_large) {
            break;
        }
    }
    let (Some(older), Some((level, _))) = (older, newer) else { return give_up(Hopeless::TooWide) };

    let pairs = estimates(&level, &steady, true)?.into_iter().zip(estimates(&older, &steady, false)?);
    let steady = pairs.map(|(new, old)| compared(&new, &old).0).collect();
    let log_prior = match original.prior() {
        Ok(prior) => log_prior_total(&prior, tolerance)?,
        Err(reason) => Err(reason),
    };
    let mut fit = GridFit {
        variables: in_order(&is_random, steady, forecasts(tabulator, &level.points, &level.masses, &random)?),
        log_evidence: log_prior.map(|log_prior| level.log_total - log_prior),
        error: Some(error),
        ..GridFit::new(level.points.len(), (seed, interval))
    };
    make_exact(&mut fit, summed, &model, (&level.points, &level.masses))?;
    if error > tolerance {
        fit.failures.push(format!(
            "the estimated error is {error:.1e}, above the aim of {tolerance:.0e}, and a finer grid would be past the budget. \
             Look for a cusp, a cliff or a funnel in the density, or use `sample`"
        ));
    }
    fit.warnings.extend((refiner.peaks.len() > 1).then(|| {
        format!("the posterior has {} peaks, so its mean may be far from all of them", refiner.peaks.len())
    }));
    fit.warn_of(
        |own| own.sd.is_nan() && !own.median.is_nan(),
        "the tails are too heavy for a mean or a standard deviation in",
    );
    let is_rough = |own: &GridVariable| {
        own.role != Role::Parameter
            && own.error.is_some_and(|error| error > 0.01 * own.sd.max(1e-9 * own.mean.abs()))
    };
    fit.warn_of(is_rough, "the estimated error is over 1% of the standard deviation in");
    let logs = level.lattices.iter().flat_map(|lattice| lattice.logs.iter().copied()).collect();
    let point = Box::new(move |index, offset| point_near(&level.lattices, index, offset));
    fit.cloud = Some(Cloud { outputs, dimension, logs, point }.into());
    Ok(fit)
}
