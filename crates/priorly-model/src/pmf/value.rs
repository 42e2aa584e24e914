//! What a [`Pmf`](super::Pmf) can be over.

use std::cmp::Ordering;
use std::fmt::Debug;

/// A number, a label, or a pair of them. For a type of your own, an empty `impl` is enough.
pub trait Value: Clone + Debug + PartialOrd {
    /// Whether two values count as one.
    fn is_same(&self, other: &Self) -> bool {
        self == other
    }

    /// The real numbers that it is made of, each of which may be a point of a grid.
    fn coordinates(&self) -> Vec<f64> {
        Vec::new()
    }
}

impl Value for f64 {
    /// Numbers that differ only by rounding are the same, as 0.1 + 0.2 and 0.3 are. Whole numbers are exact.
    fn is_same(&self, other: &f64) -> bool {
        let is_near = (self - other).abs() <= 8.0 * f64::EPSILON * self.abs().min(other.abs());
        self == other || is_near && (self.fract() != 0.0 || other.fract() != 0.0)
    }

    fn coordinates(&self) -> Vec<f64> {
        vec![*self]
    }
}

impl<A: Value, B: Value> Value for (A, B) {
    fn is_same(&self, other: &Self) -> bool {
        self.0.is_same(&other.0) && self.1.is_same(&other.1)
    }

    fn coordinates(&self) -> Vec<f64> {
        [self.0.coordinates(), self.1.coordinates()].concat()
    }
}

macro_rules! exact_values {
    ($($kind:ty),+) => {
        $(impl Value for $kind {})+
    };
}

exact_values!(bool, char, i32, i64, u32, u64, usize, String, &str);

/// The order of two values, in which those that count as one are equal.
pub(super) fn order<V: Value>(a: &V, b: &V) -> Option<Ordering> {
    if a.is_same(b) { Some(Ordering::Equal) } else { a.partial_cmp(b) }
}
