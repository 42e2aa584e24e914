//! Distributions of pairs.

use super::{Pmf, Value};
use crate::error::{Error, Result};

/// The joint distribution of two variables. For more, make one of them a pair.
pub type Joint<A = f64, B = f64> = Pmf<(A, B)>;

impl<A: Value, B: Value> Joint<A, B> {
    /// The joint distribution of two independent variables.
    pub fn independent(first: &Pmf<A>, second: &Pmf<B>) -> Self {
        let pairs = first
            .log_items()
            .flat_map(|a| second.log_items().map(move |b| ((a.0.clone(), b.0.clone()), a.1 + b.1)));
        Pmf::gathered(pairs.collect(), Value::is_same)
    }

    /// The marginal distribution of the first variable.
    pub fn first(&self) -> Pmf<A> {
        self.map(|pair| pair.0.clone()).expect("its values are valid")
    }

    /// The marginal distribution of the second variable.
    pub fn second(&self) -> Pmf<B> {
        self.map(|pair| pair.1.clone()).expect("its values are valid")
    }

    /// The distribution of the first variable where the second is `value`.
    pub fn first_given(&self, value: &B) -> Result<Pmf<A>> {
        Ok(self.given(|pair| pair.1.is_same(value)).map_err(|_| never("second", value))?.first())
    }

    /// The distribution of the second variable where the first is `value`.
    pub fn second_given(&self, value: &A) -> Result<Pmf<B>> {
        Ok(self.given(|pair| pair.0.is_same(value)).map_err(|_| never("first", value))?.second())
    }
}

fn never(which: &str, value: &impl Value) -> Error {
    Error::new(format!("the {which} variable is never {value:?}"))
}
