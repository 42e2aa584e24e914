//! The families that are fitted to a tail, with their priors.
//!
//! Each has a *slope*, and some also a *bend* at 0 of which they become the power law. Both are in units
//! of xmin. In these terms a posterior is nearly normal, where in μ and σ, say, it is a long curved ridge.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use priorly_model::distributions::{exponential, lognormal, normal, pareto, weibull, yule_simon, zeta};
use priorly_model::{Distribution, Domain, Expr, Model, Result, Univariate};
use priorly_stan::suggest;

use super::cutoff::cutoff;

/// Below an xmax, the likelihood may rise all the way to α = 1. It is followed this far, past which the mass
/// of some whole numbers, as a difference of tails, would be lost in rounding.
pub(super) const LEAST_SLOPE: f64 = 1e-6;

/// A shape that a tail may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    /// A density in proportion to x^−α.
    PowerLaw,
    /// The distribution of preferential attachment, with shape ρ. It is for whole numbers only.
    YuleSimon,
    /// A density in proportion to x^−α e^−λx.
    CutoffPowerLaw,
    /// The distribution whose logarithm is normal, with mean μ and standard deviation σ.
    Lognormal,
    /// The stretched exponential, whose upper tail is exp(−(x / scale)^shape).
    Weibull,
    /// A density in proportion to e^−λx.
    Exponential,
}

/// The values that a tail covers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub low: f64,
    /// The highest value, which may be infinite; or where the last bin ends.
    pub high: f64,
    pub is_discrete: bool,
    pub is_binned: bool,
}

impl Span {
    /// The gap between neighbouring values. Bins have none: the families are continuous, cut at the edges.
    pub(super) fn step(self) -> f64 {
        f64::from(self.is_discrete && !self.is_binned)
    }

    pub(super) fn confine(self, distribution: Distribution) -> Distribution {
        distribution.truncated(self.low, self.high)
    }
}

/// The power law whose upper tail has this slope, α − 1, before it is confined to a span.
pub(super) fn power_law(span: Span, low: &Expr, slope: &Expr) -> Distribution {
    if span.step() > 0.0 { zeta(slope + 1.0) } else { pareto(low, slope) }
}

/// Weibull's distribution from `low` up, by its tail's slope there. Near a power law, the built-in one's
/// scale is below the smallest number.
fn weibull_tail(low: f64, slope: &Expr, shape: &Expr) -> Distribution {
    fn log_above(x: &Expr, [low, slope, shape]: [&Expr; 3]) -> Expr {
        -(slope / shape) * (shape * (x / low).ln()).exp_m1()
    }
    static FAMILY: LazyLock<priorly_model::Family> = LazyLock::new(|| {
        let parameters = ["low", "slope", "shape"].map(|name| (name, Domain::positive()));
        Univariate::new("weibull_tail", Domain::real(), parameters, |x, args @ [low, slope, shape]| {
            slope.ln() + shape * (x / low).ln() - x.ln() + log_above(x, args)
        })
        .bounds(|[low, ..]| [low.clone(), f64::INFINITY.into()])
        .log_tails(|x, args| log_above(x, args).ln_1m_exp(), log_above)
        .build()
    });
    FAMILY.of([&low.into(), slope, shape])
}

/// Where to start looking for the likeliest slope and bend.
#[derive(Clone, Copy)]
pub(super) struct Start {
    pub point: [f64; 2],
    /// Nearer than this to the power law, rounding would hide the difference.
    pub least_bend: f64,
    /// How fast the likeliest slope, or its logarithm if it has no sign, falls as the bend grows.
    pub tilt: f64,
}

/// A function's mean over rows of (value, weight).
fn mean(rows: &[(f64, f64)], function: impl Fn(f64) -> f64) -> f64 {
    let total: f64 = rows.iter().map(|row| row.1).sum();
    rows.iter().filter(|row| row.1 > 0.0).map(|row| row.1 / total * function(row.0)).sum()
}

/// The standard deviation of the values' logarithms.
pub(super) fn log_spread(rows: &[(f64, f64)]) -> f64 {
    let centre = mean(rows, f64::ln);
    mean(rows, |value| (value.ln() - centre).powi(2)).sqrt()
}

impl Family {
    /// All of them.
    pub const ALL: [Family; 6] = [
        Family::PowerLaw,
        Family::YuleSimon,
        Family::CutoffPowerLaw,
        Family::Lognormal,
        Family::Weibull,
        Family::Exponential,
    ];

    /// Its name in options and in JSON.
    pub fn name(self) -> &'static str {
        ["power_law", "yule_simon", "cutoff_power_law", "lognormal", "weibull", "exponential"][self as usize]
    }

    pub(super) fn has_bend(self) -> bool {
        matches!(self, Family::CutoffPowerLaw | Family::Lognormal | Family::Weibull)
    }

    /// Whether it has no discrete form, so that whole numbers are taken to be its values rounded down.
    pub(super) fn is_continuous(self) -> bool {
        matches!(self, Family::Lognormal | Family::Weibull | Family::Exponential)
    }

    /// Whether its slope may be negative, which gives it a hump.
    pub(super) fn has_signed_slope(self) -> bool {
        matches!(self, Family::CutoffPowerLaw | Family::Lognormal)
    }

    /// Adds its slope and bend to a model, with priors that are `width` times as wide as the stated ones.
    ///
    /// The unknown is the slope plus `tilt` times the bend. Its prior moves to match, so no result depends on that.
    pub(super) fn with_priors(self, model: &mut Model, width: f64, tilt: f64) -> Result<[Expr; 2]> {
        // A rate can be of any order, so it is its square root that is exponential.
        let rate = |scale: Expr| weibull(0.5, width * scale);
        let exponent = exponential(width.recip());
        let (bend, slope) = match self {
            Family::PowerLaw | Family::YuleSimon => (0.0.into(), exponent),
            Family::Exponential => (0.0.into(), rate(1.0.into())),
            Family::CutoffPowerLaw => {
                let bend = model.param("bend", rate(1.0.into()))?;
                (bend.clone(), normal(tilt * bend, width * 3.0))
            }
            Family::Lognormal => {
                let sigma = model.param("spread", exponential(0.5 / width))?;
                (sigma.clone(), normal(tilt * sigma.square().recip(), width * (5.0 / sigma)))
            }
            Family::Weibull => {
                let bend = model.param("bend", exponent)?;
                (bend.clone(), rate((tilt * bend).exp()))
            }
        };
        Ok(self.point(tilt, [model.param("slope", slope)?, bend]))
    }

    /// The slope and the bend, from the unknowns that [`Family::with_priors`] declares for them.
    pub(super) fn point(self, tilt: f64, [slope, bend]: [Expr; 2]) -> [Expr; 2] {
        let bend = if self == Family::Lognormal { bend.square().recip() } else { bend };
        match self {
            Family::CutoffPowerLaw | Family::Lognormal => [slope - tilt * &bend, bend],
            Family::Weibull => [slope / (tilt * &bend).exp(), bend],
            _ => [slope, bend],
        }
    }

    /// The parameters that are reported, in the data's own units.
    pub(super) fn parameters(self, low: f64, [slope, bend]: &[Expr; 2]) -> Vec<(&'static str, Expr)> {
        match self {
            Family::PowerLaw => vec![("alpha", slope + 1.0), ("beta", -slope)],
            Family::YuleSimon => vec![("rho", slope.clone())],
            Family::CutoffPowerLaw => vec![("alpha", slope + 1.0), ("lambda", bend / low)],
            Family::Lognormal => vec![("mu", low.ln() - slope / bend), ("sigma", bend.sqrt().recip())],
            Family::Weibull => {
                vec![("shape", bend.clone()), ("scale", low * ((bend / slope).ln() / bend).exp())]
            }
            Family::Exponential => vec![("lambda", slope / low)],
        }
    }

    /// The distribution of one item of the tail.
    pub(super) fn distribution(self, mut span: Span, point @ [slope, bend]: &[Expr; 2]) -> Distribution {
        let own = self.parameters(span.low, point);
        let is_counted = span.is_discrete && span.high.is_finite();
        let exponent = &if is_counted { slope.max(LEAST_SLOPE) } else { slope.clone() };
        let whole = match self {
            Family::PowerLaw => power_law(span, &span.low.into(), exponent),
            Family::YuleSimon => {
                span.high -= f64::from(span.is_binned);
                yule_simon(exponent)
            }
            Family::CutoffPowerLaw => cutoff(span.step() > 0.0, span.low, span.high, &own[0].1, bend),
            Family::Lognormal => lognormal(&own[0].1, &own[1].1),
            Family::Weibull => weibull_tail(span.low, slope, bend),
            Family::Exponential => exponential(&own[0].1),
        };
        span.confine(if span.step() > 0.0 && self.is_continuous() { whole.floored() } else { whole })
    }

    /// A rough fit by moments, to rows of (value, weight).
    pub(super) fn start(self, low: f64, rows: &[(f64, f64)]) -> Start {
        let mean = |of_log: &dyn Fn(f64) -> f64| mean(rows, |value| of_log((value / low).ln()));
        let (centre, excess) = (mean(&|log| log), mean(&f64::exp_m1));
        let variance = log_spread(rows).max(0.01 * centre).powi(2);
        let regression = |of_log: fn(f64) -> f64| mean(&|log| (log - centre) * of_log(log)) / variance;
        let (point, bend_scale, tilt) = match self {
            Family::PowerLaw | Family::YuleSimon => ([centre.recip(), 0.0], 0.0, 0.0),
            Family::Exponential => ([excess.recip(), 0.0], 0.0, 0.0),
            Family::CutoffPowerLaw => {
                ([0.0, excess.recip()], low / rows[rows.len() - 1].0, regression(f64::exp_m1))
            }
            Family::Lognormal => {
                ([-centre / variance, variance.recip()], centre.powi(-2), regression(|log| 0.5 * log * log))
            }
            Family::Weibull => {
                let shape = 0.5 / variance.sqrt();
                ([shape / mean(&|log| (shape * log).exp_m1()), shape], centre.recip(), centre)
            }
        };
        Start { point, least_bend: 1e-5 * bend_scale, tilt }
    }
}

/// Its name in a sentence, as in "a lognormal".
impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = [
            "a power law",
            "a Yule-Simon",
            "a power law with a cutoff",
            "a lognormal",
            "a Weibull",
            "an exponential",
        ];
        f.write_str(names[*self as usize])
    }
}

impl FromStr for Family {
    type Err = String;

    fn from_str(name: &str) -> Result<Family, String> {
        let spelt = name.to_lowercase().replace('-', "_");
        Family::ALL.into_iter().find(|family| family.name() == spelt).ok_or_else(|| {
            let names = Family::ALL.map(|family| family.name().to_owned());
            let help = suggest(&spelt, &names).unwrap_or_else(|| format!("there are {}", names.join(", ")));
            format!("there is no family called `{name}`; {help}")
        })
    }
}
