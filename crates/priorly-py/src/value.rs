//! What a node of a Python model stands for in the engine.

use priorly::{Distribution, Domain, Family, Likelihood, ModelError, Rng, Tensor};
use pyo3::prelude::*;
use rand::SeedableRng;

use crate::arrays::{Array, NewArray, array, known, tensor};
use crate::broadcast::require_room;
use crate::errors::{Result, guarded};

#[derive(Clone)]
pub(crate) enum Kind {
    Tensor(Tensor),
    Domain(Domain),
    Family(Family),
    Distribution(Distribution),
}

macro_rules! accessors {
    ($($method:ident: $kind:ident),+) => {$(
        impl Kind {
            pub(crate) fn $method(&self) -> priorly_model::Result<&$kind> {
                let Kind::$kind(own) = self else {
                    return Err(ModelError::new(concat!("a ", stringify!($method), " is needed here")));
                };
                Ok(own)
            }
        }

        impl From<$kind> for Kind {
            fn from(own: $kind) -> Kind {
                Kind::$kind(own)
            }
        }
    )+};
}

accessors!(tensor: Tensor, domain: Domain, family: Family, distribution: Distribution);

#[pyclass(frozen, module = "priorly._native")]
pub(crate) struct Value(pub Kind);

#[pymethods]
impl Value {
    fn shape(&self) -> Result<Vec<usize>> {
        Ok(self.0.tensor()?.shape().to_vec())
    }

    fn is_known(&self) -> Result<bool> {
        Ok(self.0.tensor()?.is_known())
    }

    fn numbers<'py>(&self, py: Python<'py>) -> Result<Option<NewArray<'py>>> {
        Ok(known(py, self.0.tensor()?)?)
    }

    /// Bounds on a tensor's elements, or a domain's. Both are NaN if an element may be.
    fn range(&self) -> Result<(f64, f64)> {
        let [low, high] = self
            .0
            .tensor()
            .map(|own| [own.clone(), own.clone()])
            .or_else(|_| self.0.domain().map(Domain::ends))?;
        Ok((low.flat()?.range().low, high.flat()?.range().high))
    }

    /// A family's parameters.
    fn parameters(&self) -> Result<Vec<String>> {
        Ok(self.0.family()?.parameters().iter().map(|slot| slot.name.clone()).collect())
    }

    /// The shapes of a distribution's array of draws, and of each draw.
    fn shapes(&self) -> Result<(Vec<usize>, Vec<usize>)> {
        Ok(self.0.distribution()?.shapes()?)
    }

    fn validate(&self) -> Result<()> {
        guarded(|| Ok(self.0.distribution()?.validate()?))
    }

    /// The log likelihood of one datum, or of a list of independent ones.
    fn log_likelihood(&self, data: Array<'_>) -> Result<f64> {
        guarded(|| Ok(self.0.distribution()?.clone().log_at(&tensor(&data))?))
    }

    fn draws<'py>(&self, py: Python<'py>, count: usize, seed: u64) -> Result<NewArray<'py>> {
        let distribution = self.0.distribution()?;
        let (array_shape, item) = distribution.shapes()?;
        require_room(&[&[count], &*array_shape, &item].concat())?;
        let draws =
            py.detach(|| guarded(|| Ok(distribution.draws(count, &mut Rng::seed_from_u64(seed))?)))?;
        Ok(array(py, &[draws.len()], draws)?)
    }
}
