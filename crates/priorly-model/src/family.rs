//! A family of distributions: its variate, its parameters and its law.

use std::sync::Arc;

use priorly_graph::Rng;

use crate::distribution::{Distribution, Tail};
use crate::domain::Domain;
use crate::error::Result;
use crate::tensor::Tensor;

/// A variate or a parameter: its name, its number of dimensions and the values that it may take.
#[derive(Clone, Debug)]
pub struct Slot {
    /// What messages call it.
    pub name: String,
    /// 0 for a scalar, 1 for a vector and 2 for a matrix.
    pub rank: usize,
    /// The values that it may take.
    pub domain: Domain,
}

impl Slot {
    /// A slot for a scalar.
    pub fn scalar(name: &str, domain: Domain) -> Slot {
        Slot { name: name.to_owned(), rank: 0, domain }
    }

    /// A slot for a vector.
    pub fn vector(name: &str, domain: Domain) -> Slot {
        Slot { rank: 1, ..Slot::scalar(name, domain) }
    }

    /// A slot for a matrix.
    pub fn matrix(name: &str, domain: Domain) -> Slot {
        Slot { rank: 2, ..Slot::scalar(name, domain) }
    }
}

/// Fills its last argument with one draw, given one valid item of each parameter.
pub(crate) type Generator = Arc<dyn Fn(&mut Rng, &[&[f64]], &mut [f64]) -> Option<()> + Send + Sync>;

/// Fills its last argument with independent draws of one number, given a row of valid parameters for each.
pub(crate) type BatchGenerator = Arc<dyn Fn(&mut Rng, &[f64], &mut [f64]) + Send + Sync>;

/// What a family can say of its member `own`. [`Distribution`] works out numerically what is `None`.
pub(crate) trait Law: Send + Sync {
    /// The shape of one draw, given one item of each argument.
    fn item_shape(&self, _items: &[Tensor]) -> Result<Vec<usize>> {
        Ok(Vec::new())
    }

    /// The log density of each element or item of `variate`, where it is inside the support.
    fn log_density(&self, own: &Distribution, variate: &Tensor) -> Result<Tensor>;

    /// The lowest and highest values that the arguments allow.
    fn bounds(&self, _own: &Distribution) -> Option<[Tensor; 2]> {
        None
    }

    fn log_tail(&self, _own: &Distribution, _tail: Tail, _variate: &Tensor) -> Result<Option<Tensor>> {
        Ok(None)
    }

    /// ln P(`low` < X ≤ `high`).
    fn log_mass(&self, _own: &Distribution, _low: &Tensor, _high: &Tensor) -> Result<Option<Tensor>> {
        Ok(None)
    }

    /// A generator for `own`, whose arguments are single items.
    fn generator(&self, _own: &Distribution) -> Result<Option<Generator>> {
        Ok(None)
    }

    /// A generator that costs less for many draws together than one by one.
    fn batch_generator(&self) -> Option<BatchGenerator> {
        None
    }

    /// Whether its density is a mass at some values of a continuous variate, and so can't be integrated.
    fn has_atoms(&self) -> bool {
        false
    }

    /// Whether its density repeats, so that its tails and its draws stand for only one of its turns.
    fn is_periodic(&self) -> bool {
        false
    }

    /// The distributions that it wraps.
    fn parts(&self, _own: &Distribution) -> Vec<Distribution> {
        Vec::new()
    }
}

pub(crate) struct Definition {
    pub name: String,
    pub variate: Slot,
    pub parameters: Vec<Slot>,
    pub law: Box<dyn Law>,
}

/// A family of distributions, such as the normal. Build one with [`Univariate`](crate::Univariate)
/// or [`Multivariate`](crate::Multivariate).
#[derive(Clone)]
pub struct Family(pub(crate) Arc<Definition>);

impl Family {
    pub(crate) fn new(name: String, variate: Slot, parameters: Vec<Slot>, law: impl Law + 'static) -> Family {
        Family(Arc::new(Definition { name, variate, parameters, law: Box::new(law) }))
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its variate, whose domain is the part of the support that no parameter moves.
    pub fn variate(&self) -> &Slot {
        &self.0.variate
    }

    /// Its parameters, in order.
    pub fn parameters(&self) -> &[Slot] {
        &self.0.parameters
    }

    /// Whether it has a cdf and a complementary cdf, as every family of one number does.
    pub fn has_tails(&self) -> bool {
        self.0.variate.rank == 0
    }

    /// The member of the family that has these arguments.
    pub fn of(&self, args: impl IntoIterator<Item = impl Into<Tensor>>) -> Distribution {
        Distribution { family: self.clone(), args: args.into_iter().map(Into::into).collect() }
    }
}
