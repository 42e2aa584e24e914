//! Distributions over a finite set of values, in the vocabulary of *Think Bayes*.

mod cdf;
mod from_distribution;
mod joint;
mod numeric;
mod suite;
mod value;

use std::borrow::Cow;
use std::cmp::Ordering;

pub use cdf::Cdf;
pub use joint::Joint;
pub use numeric::linspace;
use rand::{Rng, RngExt};
pub use suite::{Evidence, Likelihood, LogLikelihood, Suite};
pub use value::Value;
use value::order;

use crate::error::{Error, Result};

/// A probability mass function. Its values are sorted and distinct, and may have no mass.
///
/// Masses are held as logarithms, so thousands of updates lose nothing.
///
/// ```
/// use priorly_model::Pmf;
///
/// let die = Pmf::uniform(1..=6)?;
/// let two_dice = die.plus(&die);
/// assert_eq!(*two_dice.mode(), 7.0);
/// assert!((two_dice.prob_greater(10) - 3.0 / 36.0).abs() < 1e-15);
/// # Ok::<(), priorly_model::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Pmf<V = f64> {
    values: Vec<V>,
    log_masses: Vec<f64>,
    /// The support of the continuous distribution that it stands for, if it is known to be a grid.
    continuum: Option<(f64, f64)>,
}

/// What a [`Pmf`] can be compared or combined with: one value, or an independent `Pmf`.
pub trait Operand<V: Value> {
    /// It as a distribution.
    fn to_pmf(&self) -> Cow<'_, Pmf<V>>;
}

impl<V: Value> Operand<V> for V {
    fn to_pmf(&self) -> Cow<'_, Pmf<V>> {
        Cow::Owned(Pmf { values: vec![self.clone()], log_masses: vec![0.0], continuum: None })
    }
}

impl<V: Value> Operand<V> for &Pmf<V> {
    fn to_pmf(&self) -> Cow<'_, Pmf<V>> {
        Cow::Borrowed(self)
    }
}

impl<V: Value> Operand<V> for &Suite<V> {
    fn to_pmf(&self) -> Cow<'_, Pmf<V>> {
        Cow::Borrowed(self)
    }
}

impl Operand<f64> for i32 {
    fn to_pmf(&self) -> Cow<'_, Pmf<f64>> {
        Cow::Owned(Operand::<f64>::to_pmf(&f64::from(*self)).into_owned())
    }
}

/// ln Σ e^x.
pub fn log_sum_exp(logs: &[f64]) -> f64 {
    let top = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if top.is_infinite() { top } else { top + logs.iter().map(|log| (log - top).exp()).sum::<f64>().ln() }
}

/// 0, and then the total after each mass.
fn running_totals(masses: impl Iterator<Item = f64>) -> Vec<f64> {
    masses.fold(vec![0.0], |mut totals, mass| {
        totals.push(totals[totals.len() - 1] + mass);
        totals
    })
}

/// Scales logarithms of weights to sum to 1, and returns the logarithm of what they summed to.
fn normalise(logs: &mut [f64]) -> f64 {
    // In two steps, because the total of large logarithms has lost the digits that the masses need.
    let top = logs.iter().copied().fold(f64::MIN, f64::max);
    logs.iter_mut().for_each(|log| *log -= top);
    let rest = log_sum_exp(logs);
    logs.iter_mut().for_each(|log| *log -= rest);
    top + rest
}

impl<V: Value> Pmf<V> {
    /// Values with masses in proportion to their weights. The weights of equal values are added.
    pub fn from_pairs(pairs: impl IntoIterator<Item = (V, f64)>) -> Result<Self> {
        let logarithm = |(value, weight): (V, f64)| match weight {
            0.0.. => Ok((value, weight.ln())),
            _ => Err(Error::new(format!("the weight of {value:?} is {weight}, but must be at least 0"))),
        };
        Pmf::from_log_pairs(pairs.into_iter().map(logarithm).collect::<Result<Vec<_>>>()?)
    }

    /// [`Pmf::from_pairs`] with the logarithms of the weights.
    pub fn from_log_pairs(pairs: impl IntoIterator<Item = (V, f64)>) -> Result<Self> {
        let pairs: Vec<(V, f64)> = pairs.into_iter().collect();
        if let Some(position) = pairs.iter().position(|(value, _)| value.partial_cmp(value).is_none()) {
            return Err(Error::new(format!(
                "value {} is {:?}, which is not a number",
                position + 1,
                pairs[position].0
            )));
        }
        if let Some((value, log)) = pairs.iter().find(|pair| pair.1.is_nan() || pair.1 == f64::INFINITY) {
            return Err(Error::new(format!("the weight of {value:?} is {log}, but must be finite")));
        }
        if pairs.iter().all(|pair| pair.1 == f64::NEG_INFINITY) {
            return Err(Error::new("no value has any weight"));
        }
        Ok(Pmf::gathered(pairs, V::is_same))
    }

    /// Each value with the share of the sample that it makes up.
    pub fn from_sample(sample: impl IntoIterator<Item = V>) -> Result<Self> {
        Pmf::from_log_pairs(sample.into_iter().map(|value| (value, 0.0)))
    }

    /// Equal masses on each distinct value.
    pub fn uniform(values: impl IntoIterator<Item = V>) -> Result<Self> {
        Pmf::from_sample(Pmf::from_sample(values)?.values)
    }

    /// A weighted mixture of distributions.
    pub fn mixture(components: impl IntoIterator<Item = (Pmf<V>, f64)>) -> Result<Self> {
        let (components, weights): (Vec<Pmf<V>>, Vec<f64>) = components.into_iter().unzip();
        let shares = Pmf::from_pairs((1usize..).zip(weights))
            .map_err(|error| error.reworded(|message| format!("among the components, {message}")))?;
        let pairs = components.into_iter().zip(shares.log_masses).flat_map(|(own, share)| {
            own.values.into_iter().zip(own.log_masses).map(move |(value, log)| (value, log + share))
        });
        Ok(Pmf::gathered(pairs.collect(), V::is_same))
    }

    /// Sorts valid pairs, joins each run of values that are the same as its first, and normalises.
    fn gathered(mut pairs: Vec<(V, f64)>, is_same: impl Fn(&V, &V) -> bool) -> Self {
        pairs.sort_by(|a, b| a.0.partial_cmp(&b.0).expect("no value is NaN"));
        let (mut values, mut log_masses, mut run) = (Vec::<V>::new(), Vec::new(), Vec::new());
        for (value, log) in pairs {
            if !values.last().is_some_and(|last| is_same(last, &value)) {
                log_masses.extend((!run.is_empty()).then(|| log_sum_exp(&run)));
                run.clear();
                values.push(value);
            }
            run.push(log);
        }
        log_masses.push(log_sum_exp(&run));
        normalise(&mut log_masses);
        Pmf { values, log_masses, continuum: None }
    }

    /// The values, in rising order.
    pub fn values(&self) -> &[V] {
        &self.values
    }

    /// The mass of each value.
    pub fn masses(&self) -> impl DoubleEndedIterator<Item = f64> + ExactSizeIterator {
        self.log_masses.iter().map(|log| log.exp())
    }

    /// Each value with its mass.
    pub fn items(&self) -> impl DoubleEndedIterator<Item = (&V, f64)> + ExactSizeIterator {
        self.values.iter().zip(self.masses())
    }

    /// Each value with the logarithm of its mass.
    pub fn log_items(&self) -> impl Iterator<Item = (&V, f64)> {
        self.values.iter().zip(self.log_masses.iter().copied())
    }

    /// The support of the continuous distribution that it stands for, if it is known to be a grid.
    pub fn continuum(&self) -> Option<(f64, f64)> {
        self.continuum
    }

    /// The same masses, as a grid for a continuous distribution with this support, or for none.
    pub fn with_continuum(self, continuum: Option<(f64, f64)>) -> Self {
        Pmf { continuum, ..self }
    }

    /// The value with the most mass, or the least of several.
    pub fn mode(&self) -> &V {
        self.log_items()
            .reduce(|best, item| if item.1 > best.1 { item } else { best })
            .expect("there is a value")
            .0
    }

    /// The distribution of a function of the value. It fails if the function gives NaN for a value that has mass.
    pub fn map<W: Value>(&self, mut function: impl FnMut(&V) -> W) -> Result<Pmf<W>> {
        let pairs = self.log_items().map(|(value, log)| (function(value), log));
        Pmf::from_log_pairs(
            pairs.filter(|(value, log)| log.is_finite() || value.partial_cmp(value).is_some()),
        )
    }

    /// The distribution given that `condition` holds. It fails if that is impossible.
    pub fn given(&self, mut condition: impl FnMut(&V) -> bool) -> Result<Self> {
        let kept = self.log_items().filter(|item| condition(item.0)).map(|(value, log)| (value.clone(), log));
        Pmf::from_log_pairs(kept).map_err(|_| Error::new("the condition has no chance of holding"))
    }

    /// The chances that this is less than `other`, equal to it, and greater. Each is summed from its
    /// own end, so that a small one keeps its digits.
    fn compare(&self, other: &Pmf<V>) -> [f64; 3] {
        let (lowest, highest) = (running_totals(other.masses()), running_totals(other.masses().rev()));
        let mut chances = [0.0; 3];
        for (value, mass) in self.items() {
            let below = other.values.partition_point(|own| order(own, value) == Some(Ordering::Less));
            let not_above = other.values.partition_point(|own| order(own, value) != Some(Ordering::Greater));
            chances[0] += mass * highest[other.values.len() - not_above];
            chances[1] += mass * other.log_masses[below..not_above].iter().map(|log| log.exp()).sum::<f64>();
            chances[2] += mass * lowest[below];
        }
        let is_ordered = other.values.iter().all(|value| value.partial_cmp(value).is_some());
        chances.map(|chance| if is_ordered { chance.min(1.0) } else { f64::NAN })
    }

    /// The chance of being less than a value, or than an independent draw from another `Pmf`.
    pub fn prob_less(&self, other: impl Operand<V>) -> f64 {
        self.compare(&other.to_pmf())[0]
    }

    /// The chance of being equal to `other`.
    pub fn prob_equal(&self, other: impl Operand<V>) -> f64 {
        self.compare(&other.to_pmf())[1]
    }

    /// The chance of being greater than `other`.
    pub fn prob_greater(&self, other: impl Operand<V>) -> f64 {
        self.compare(&other.to_pmf())[2]
    }

    /// The chance of being less than `other` or equal to it.
    pub fn prob_at_most(&self, other: impl Operand<V>) -> f64 {
        self.compare(&other.to_pmf())[..2].iter().sum::<f64>().clamp(0.0, 1.0)
    }

    /// The chance of being greater than `other` or equal to it.
    pub fn prob_at_least(&self, other: impl Operand<V>) -> f64 {
        self.compare(&other.to_pmf())[1..].iter().sum::<f64>().clamp(0.0, 1.0)
    }

    /// The least value whose cumulative probability is at least `probability`, which is from 0 to 1.
    pub fn quantile(&self, probability: f64) -> V {
        self.cdf().quantile(probability).clone()
    }

    /// The quantile at one half.
    pub fn median(&self) -> V {
        self.quantile(0.5)
    }

    /// The interval that holds at least `probability`, with no more than half of the rest on either side.
    pub fn interval(&self, probability: f64) -> (V, V) {
        let cdf = self.cdf();
        (cdf.quantile((1.0 - probability) / 2.0).clone(), cdf.quantile((1.0 + probability) / 2.0).clone())
    }

    /// One random value.
    pub fn draw(&self, rng: &mut impl Rng) -> V {
        self.draws(1, rng).remove(0)
    }

    /// `count` independent random values.
    pub fn draws(&self, count: usize, rng: &mut impl Rng) -> Vec<V> {
        let cdf = self.cdf();
        (0..count).map(|_| cdf.quantile(rng.random()).clone()).collect()
    }
}
