//! Hypotheses whose probabilities are updated datum by datum.

use std::fmt::Debug;
use std::ops::Deref;

use super::{Pmf, Value, normalise};
use crate::distribution::Distribution;
use crate::error::{Error, Result};
use crate::tensor::Tensor;

/// Fewer hypotheses than this are taken to be distinct cases, and not a grid.
const FEWEST_GRID_POINTS: usize = 10;

/// A [`Pmf`] of hypotheses that data can update.
///
/// ```
/// use priorly_model::{Pmf, Suite};
///
/// let mut bowls = Suite::new(Pmf::uniform(["first", "second"])?);
/// let evidence = bowls.update("vanilla", |_, &bowl| if bowl == "first" { 0.75 } else { 0.5 })?;
/// assert!((evidence.value() - 0.625).abs() < 1e-15);
/// assert!((bowls.prob_equal("first") - 0.6).abs() < 1e-15);
/// # Ok::<(), priorly_model::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Suite<V = f64> {
    beliefs: Pmf<V>,
    log_evidence: f64,
}

/// What an update found.
#[derive(Clone, Debug)]
pub struct Evidence {
    /// The logarithm of the datum's probability, averaged over the hypotheses as they were before it.
    pub log: f64,
    /// Whether the grid is now too coarse for the posterior, or cuts it off.
    pub warnings: Vec<String>,
}

impl Evidence {
    /// The datum's probability itself.
    pub fn value(&self) -> f64 {
        self.log.exp()
    }
}

/// What a hypothesis says of a datum: its likelihood, a [`LogLikelihood`], or its whole [`Distribution`].
pub trait Likelihood<D> {
    /// The logarithm of the likelihood.
    fn log_at(self, datum: &D) -> Result<f64>;
}

/// A likelihood that is too small to write without a logarithm.
#[derive(Clone, Copy, Debug)]
pub struct LogLikelihood(pub f64);

impl<D> Likelihood<D> for LogLikelihood {
    fn log_at(self, _: &D) -> Result<f64> {
        Ok(self.0)
    }
}

impl<D> Likelihood<D> for f64 {
    fn log_at(self, _: &D) -> Result<f64> {
        if self < 0.0 {
            Err(Error::new(format!("the likelihood is {self}, but must be at least 0")))
        } else {
            Ok(self.ln())
        }
    }
}

/// The datum may be one number, or a list of independent ones.
impl<D: Clone + Into<Tensor>> Likelihood<D> for Distribution {
    fn log_at(self, datum: &D) -> Result<f64> {
        let log = self.log_density(&datum.clone().into())?.sum().number().unwrap_or(f64::NAN);
        // A grid's end is often just outside a parameter's range, as a rate of 0 is.
        if log == f64::NEG_INFINITY { Ok(log) } else { self.validate().map(|()| log) }
    }
}

impl<V: Value> Suite<V> {
    /// Hypotheses with this prior.
    pub fn new(prior: Pmf<V>) -> Self {
        Suite { beliefs: prior, log_evidence: 0.0 }
    }

    /// Weighs each hypothesis by `likelihood(datum, hypothesis)`. Those already ruled out are not
    /// asked. If this fails, nothing changes.
    pub fn update<D: Debug, L: Likelihood<D>>(
        &mut self,
        datum: D,
        mut likelihood: impl FnMut(&D, &V) -> L,
    ) -> Result<Evidence> {
        let mut weigh = |(hypothesis, prior): (&V, f64)| {
            let log = if prior == f64::NEG_INFINITY {
                Ok(0.0)
            } else {
                likelihood(&datum, hypothesis).log_at(&datum)
            };
            let finite = |log: f64| {
                if log < f64::INFINITY {
                    Ok(log + prior)
                } else {
                    Err(Error::new(format!("the likelihood is {log}")))
                }
            };
            log.and_then(finite).map_err(|error| {
                error.reworded(|message| {
                    format!("for the datum {datum:?} under the hypothesis {hypothesis:?}, {message}")
                })
            })
        };
        let mut logs: Vec<f64> = self.beliefs.log_items().map(&mut weigh).collect::<Result<_>>()?;
        let log = normalise(&mut logs);
        if log == f64::NEG_INFINITY {
            return Err(Error::new(format!("the datum {datum:?} is impossible under every hypothesis")));
        }
        self.beliefs.log_masses = logs;
        self.log_evidence += log;
        Ok(Evidence { log, warnings: self.warnings() })
    }

    /// The logarithm of the probability of all the data so far.
    pub fn log_evidence(&self) -> f64 {
        self.log_evidence
    }

    /// The probabilities of the hypotheses now.
    pub fn pmf(&self) -> &Pmf<V> {
        &self.beliefs
    }

    fn warnings(&self) -> Vec<String> {
        let axes = self.values[0].coordinates().len();
        let along = |axis: usize| {
            let marginal = self.map(|value| value.coordinates()[axis]).expect("its values are valid");
            marginal.with_continuum(self.continuum).hypothesis_warnings((axes > 1).then_some(axis))
        };
        (0..axes).flat_map(along).collect()
    }
}

impl Pmf {
    /// What is wrong with these hypotheses, or with this one `axis` of them, if they seem to be a grid.
    pub fn hypothesis_warnings(&self, axis: Option<usize>) -> Vec<String> {
        let values = self.values();
        let name =
            axis.map_or("the hypothesis".to_owned(), |axis| format!("number {} of the hypothesis", axis + 1));
        let is_counting = values[0].fract() == 0.0 && values.windows(2).all(|pair| pair[1] - pair[0] == 1.0);
        // Without a prior's support to go by, a grid that stops at 0, or at 1 from above 0, is taken to mean it.
        let is_unit = values[0] >= 0.0 && values[values.len() - 1] <= 1.0;
        let guess = (
            if values[0] >= 0.0 { 0.0 } else { f64::NEG_INFINITY },
            if is_unit { 1.0 } else { f64::INFINITY },
        );
        let limits = self.continuum.or((values.len() >= FEWEST_GRID_POINTS && !is_counting).then_some(guess));
        limits.map_or(Vec::new(), |limits| self.grid_warnings(&name, limits))
    }
}

impl<V> Deref for Suite<V> {
    type Target = Pmf<V>;

    fn deref(&self) -> &Pmf<V> {
        &self.beliefs
    }
}
