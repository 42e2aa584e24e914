//! Distributions that are made from others: truncated, censored, floored, counted and mixed.
//!
//! A wrapper's arguments are those of what it wraps, followed by its own.

mod censored;
mod counted;
mod floored;
mod mixture;
mod truncated;

use crate::distribution::Distribution;
use crate::domain::Domain;
use crate::error::Result;
use crate::family::{Family, Law, Slot};
use crate::tensor::Tensor;

impl Distribution {
    fn wrapped<const N: usize>(
        self,
        adjective: &str,
        variate: Slot,
        own: [(Slot, Tensor); N],
        law: impl Law + 'static,
    ) -> Distribution {
        let (slots, args): (Vec<Slot>, Vec<Tensor>) = own.into_iter().unzip();
        let (name, parameters) =
            (format!("{adjective} {}", self.family.name()), [self.family.parameters(), &slots].concat());
        Family::new(name, variate, parameters, law).of([self.args, args].concat())
    }

    /// A wrapper with a lowest and a highest value.
    fn limited(self, adjective: &str, low: Tensor, high: Tensor, law: impl Law + 'static) -> Distribution {
        let (variate, limit) = (self.family.variate().clone(), |name| Slot::scalar(name, Domain::real()));
        self.wrapped(adjective, variate, [(limit("lower limit"), low), (limit("upper limit"), high)], law)
    }

    /// The part of the support that lies from `low` to `high`.
    fn support_within(&self, low: &Tensor, high: &Tensor) -> Option<[Tensor; 2]> {
        let [least, most] = self.support().ends();
        Some([greater(low, &least).ok()?, lesser(high, &most).ok()?])
    }
}

/// Parts a wrapper's arguments into a member of `inner` and its own last few.
fn unwrapped<'a, const N: usize>(inner: &Family, args: &'a [Tensor]) -> (Distribution, &'a [Tensor; N]) {
    let (first, own) = args.split_last_chunk().expect("a wrapper has its own arguments");
    (inner.of(first.to_vec()), own)
}

/// The other of two bounds, if one is this `infinity`. It then keeps its range, and can still be recognised.
fn unless_infinite(a: &Tensor, b: &Tensor, infinity: f64) -> Option<Tensor> {
    let is_infinite = |bound: &Tensor| bound.shape().is_empty() && bound.get(0).number() == Some(infinity);
    is_infinite(a).then(|| b.clone()).or_else(|| is_infinite(b).then(|| a.clone()))
}

pub(crate) fn greater(a: &Tensor, b: &Tensor) -> Result<Tensor> {
    unless_infinite(a, b, f64::NEG_INFINITY).map_or_else(|| a.combine(b, |a, b| a.max(b)), Ok)
}

pub(crate) fn lesser(a: &Tensor, b: &Tensor) -> Result<Tensor> {
    unless_infinite(a, b, f64::INFINITY).map_or_else(|| a.combine(b, |a, b| a.min(b)), Ok)
}
