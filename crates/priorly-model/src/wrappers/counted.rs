//! Many observations, given as how many fell in each bin or on each value.
//!
//! The log density is that of the observations in any one order, with no multinomial coefficient, so
//! a table has the same evidence as the list that it was made from.

use super::unwrapped;
use crate::distribution::Distribution;
use crate::domain::Domain;
use crate::error::{Error, Result};
use crate::family::{Family, Law, Slot};
use crate::tensor::Tensor;

impl Distribution {
    /// The likelihood of counts in bins, each from one of the `edges` up to just below the next. The
    /// first and last edge may be infinite. If nothing outside them could have been counted, truncate first.
    pub fn binned(self, edges: impl Into<Tensor>) -> Distribution {
        self.counted("binned", Slot::vector("edges", Domain::Ordered), edges.into(), true)
    }

    /// The likelihood of how often each of `values` was seen.
    pub fn tallied(self, values: impl Into<Tensor>) -> Distribution {
        let slot = Slot::vector("values", self.family.variate().domain.clone());
        self.counted("tallied", slot, values.into(), false)
    }

    fn counted(self, adjective: &str, slot: Slot, marks: Tensor, has_bins: bool) -> Distribution {
        let marks = if marks.shape().is_empty() { marks.reshaped([1]) } else { marks };
        let law = Counted { inner: self.family.clone(), has_bins };
        self.wrapped(adjective, Slot::vector("counts", Domain::count()), [(slot, marks)], law)
    }
}

struct Counted {
    inner: Family,
    has_bins: bool,
}

impl Law for Counted {
    fn item_shape(&self, items: &[Tensor]) -> Result<Vec<usize>> {
        let len = items[items.len() - 1].size().checked_sub(usize::from(self.has_bins));
        len.map(|len| vec![len]).ok_or_else(|| Error::new("bins need edges"))
    }

    fn log_density(&self, own: &Distribution, counts: &Tensor) -> Result<Tensor> {
        let counts = if counts.shape().is_empty() { counts.reshaped([1]) } else { counts.clone() };
        own.over_items(&counts, |items| {
            let ((inner, [marks]), bins) = (unwrapped(&self.inner, &items[1..]), items[0].size());
            let logs = if self.has_bins {
                let edges = inner.just_below(marks);
                inner.log_mass(&edges.segment(0..bins), &edges.segment(1..bins + 1))?
            } else {
                inner.log_density(marks)?
            };
            Ok(items[0].combine(&logs, |count, log| count.guarded_mul(log))?.sum())
        })
    }

    fn parts(&self, own: &Distribution) -> Vec<Distribution> {
        vec![unwrapped::<1>(&self.inner, &own.args).0]
    }
}
