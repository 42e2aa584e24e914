//! A `Pmf` of numbers. Python keeps any other values in a list, and gives their positions here.

use numpy::PyArray1;
use priorly::{LogLikelihood, Rng, Suite};
use pyo3::prelude::*;
use rand::SeedableRng;

use crate::arrays::{Array, elements};
use crate::broadcast::require_room;
use crate::errors::{Result, bad_input, guarded};
use crate::value::Value;

type Vector<'py> = Bound<'py, PyArray1<f64>>;

#[pyclass(frozen, module = "priorly._native")]
pub(crate) struct Pmf(pub priorly::Pmf);

/// A datum as Python shows it, for messages.
struct Shown<'a>(&'a str);

impl std::fmt::Debug for Shown<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0)
    }
}

#[pymethods]
impl Pmf {
    #[new]
    fn new(values: Array<'_>, log_weights: Array<'_>, continuum: Option<(f64, f64)>) -> Result<Pmf> {
        let pairs = elements(&values).into_iter().zip(elements(&log_weights));
        guarded(|| Ok(Pmf(priorly::Pmf::from_log_pairs(pairs)?.with_continuum(continuum))))
    }

    #[staticmethod]
    fn from_density(distribution: &Value, values: Array<'_>) -> Result<Pmf> {
        guarded(|| Ok(Pmf(priorly::Pmf::from_density(distribution.0.distribution()?, elements(&values))?)))
    }

    #[staticmethod]
    fn up_to(distribution: &Value, high: f64) -> Result<Pmf> {
        guarded(|| Ok(Pmf(distribution.0.distribution()?.pmf(high)?)))
    }

    #[staticmethod]
    fn mixture(components: Vec<(PyRef<'_, Pmf>, f64)>) -> Result<Pmf> {
        guarded(|| {
            Ok(Pmf(priorly::Pmf::mixture(components.iter().map(|(own, weight)| (own.0.clone(), *weight)))?))
        })
    }

    fn values<'py>(&self, py: Python<'py>) -> Vector<'py> {
        PyArray1::from_slice(py, self.0.values())
    }

    fn log_masses<'py>(&self, py: Python<'py>) -> Vector<'py> {
        PyArray1::from_iter(py, self.0.log_items().map(|item| item.1))
    }

    fn cumulative<'py>(&self, py: Python<'py>) -> Vector<'py> {
        PyArray1::from_iter(py, self.0.cdf().items().map(|item| item.1))
    }

    fn continuum(&self) -> Option<(f64, f64)> {
        self.0.continuum()
    }

    fn mean(&self) -> f64 {
        self.0.mean()
    }

    fn variance(&self) -> f64 {
        self.0.variance()
    }

    fn sd(&self) -> f64 {
        self.0.sd()
    }

    fn mode(&self) -> f64 {
        *self.0.mode()
    }

    fn quantile(&self, probability: f64) -> Result<f64> {
        guarded(|| Ok(self.0.quantile(probability)))
    }

    fn interval(&self, probability: f64, is_shortest: bool) -> Result<(f64, f64)> {
        guarded(|| {
            Ok(if is_shortest {
                self.0.highest_density_interval(probability)
            } else {
                self.0.interval(probability)
            })
        })
    }

    fn prob(&self, relation: &str, other: &Pmf) -> Result<f64> {
        Ok(match relation {
            "less" => self.0.prob_less(&other.0),
            "at_most" => self.0.prob_at_most(&other.0),
            "equal" => self.0.prob_equal(&other.0),
            "at_least" => self.0.prob_at_least(&other.0),
            "greater" => self.0.prob_greater(&other.0),
            _ => return Err(bad_input(format!("there is no relation called {relation}"))),
        })
    }

    fn combined(&self, py: Python<'_>, operation: &str, other: &Pmf) -> Result<Pmf> {
        if matches!(operation, "plus" | "minus") {
            require_room(&[self.0.values().len(), other.0.values().len()])?;
        }
        let combine = || match operation {
            "plus" => Ok(self.0.plus(&other.0)),
            "minus" => Ok(self.0.minus(&other.0)),
            "max" => Ok(self.0.max_with(&other.0)),
            "min" => Ok(self.0.min_with(&other.0)),
            _ => Err(bad_input(format!("there is no operation called {operation}"))),
        };
        py.detach(|| guarded(combine)).map(Pmf)
    }

    fn max_of(&self, count: u64) -> Result<Pmf> {
        guarded(|| Ok(Pmf(self.0.max_of(count))))
    }

    fn draws<'py>(&self, py: Python<'py>, count: usize, seed: u64) -> Result<Vector<'py>> {
        require_room(&[count])?;
        guarded(|| Ok(PyArray1::from_vec(py, self.0.draws(count, &mut Rng::seed_from_u64(seed)))))
    }

    /// The posterior and the log evidence, given a log likelihood for each value that has mass.
    fn updated(&self, datum: &str, log_likelihoods: Array<'_>) -> Result<(Pmf, f64)> {
        let (mut suite, mut logs) = (Suite::new(self.0.clone()), elements(&log_likelihoods).into_iter());
        let evidence = guarded(|| {
            Ok(suite.update(Shown(datum), |_, _| LogLikelihood(logs.next().unwrap_or(f64::NAN)))?)
        })?;
        Ok((Pmf(suite.pmf().clone()), evidence.log))
    }

    fn warnings(&self, axis: Option<usize>) -> Result<Vec<String>> {
        guarded(|| Ok(self.0.hypothesis_warnings(axis)))
    }
}
