//! A vector of numbers that SIMD code can take in whole lines.

use std::ops::{Deref, DerefMut};

use priorly_math::prelude::*;
use priorly_math::{AlignedLine, Line, WIDTH, load, splat};
use serde::{Deserialize, Serialize};

/// Its last line is padded with zeros, which all arithmetic here leaves as zeros.
#[derive(Clone, Debug, Default)]
pub(crate) struct Vector {
    lines: Vec<AlignedLine>,
    len: usize,
}

impl Vector {
    pub(crate) fn zeros(len: usize) -> Vector {
        Vector { lines: vec![AlignedLine::default(); len.div_ceil(WIDTH)], len }
    }

    /// Changes its length, after which its padding may hold anything.
    pub(crate) fn resize(&mut self, len: usize) {
        self.lines.resize(len.div_ceil(WIDTH), AlignedLine::default());
        self.len = len;
    }

    #[inline(always)]
    pub(crate) fn lines(&self) -> &[Line] {
        AlignedLine::lines(&self.lines)
    }

    #[inline(always)]
    pub(crate) fn lines_mut(&mut self) -> &mut [Line] {
        AlignedLine::lines_mut(&mut self.lines)
    }

    #[inline(always)]
    pub(crate) fn dot<S: Simd>(&self, simd: S, other: &Vector) -> f64 {
        let mut total = splat(simd, 0.0);
        for (a, b) in self.lines().iter().zip(other.lines()) {
            total = load(simd, a).mul_add(load(simd, b), total);
        }
        total.reduce_sum()
    }

    #[inline(always)]
    pub(crate) fn add_multiples<S: Simd, T>(
        &mut self,
        simd: S,
        factors: &[f64],
        others: &[T],
        vector: impl Fn(&T) -> &Vector,
    ) {
        for (line, own) in self.lines_mut().iter_mut().enumerate() {
            let mut total = load(simd, own);
            for (&factor, other) in factors.iter().zip(others) {
                total = load(simd, &vector(other).lines()[line]).mul_add(factor, total);
            }
            *own = total.to_array();
        }
    }
}

impl FromIterator<f64> for Vector {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Vector {
        let values: Vec<f64> = values.into_iter().collect();
        let mut vector = Vector::zeros(values.len());
        vector.copy_from_slice(&values);
        vector
    }
}

impl Deref for Vector {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        &self.lines().as_flattened()[..self.len]
    }
}

impl DerefMut for Vector {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        let len = self.len;
        &mut self.lines_mut().as_flattened_mut()[..len]
    }
}

impl Serialize for Vector {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        (**self).serialize(to)
    }
}

impl<'de> Deserialize<'de> for Vector {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Vector, D::Error> {
        Vec::deserialize(from).map(Vector::from_iter::<Vec<f64>>)
    }
}
