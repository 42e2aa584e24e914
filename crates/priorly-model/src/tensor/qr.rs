//! The QR factorisation, by Householder's reflections. They are written as expressions, so that the
//! columns which complete a square Q have derivatives too.

use priorly_graph::Expr;

use super::Tensor;
use crate::error::Result;

/// I − `weight` v vᵀ.
struct Reflection {
    direction: Tensor,
    weight: Expr,
}

impl Reflection {
    /// The one that clears `column` below position `at` and leaves it alone above, and the sign that it leaves at `at`.
    fn clearing(column: &Expr, at: usize) -> (Reflection, Expr) {
        let position: Expr = (0..column.len()).map(|own| own as f64).collect();
        let (head, below) = (column.at(at), position.gt(at as f64).select(column, 0.0));
        let (sign, rest) = (head.lt(0.0).select(-1.0, 1.0), below.square().sum());
        let length = &sign * (head.square() + &rest).sqrt();
        let is_clear = rest.eq(0.0);
        let direction = position.eq(at as f64).select(1.0, is_clear.select(0.0, below / (&head + &length)));
        let weight = is_clear.select(0.0, 1.0 + head / length);
        (
            Reflection { direction: Tensor::new([column.len()], direction), weight },
            is_clear.select(&sign, -&sign),
        )
    }

    /// Reflects each row of a matrix.
    fn apply(&self, rows: &Tensor) -> Result<Tensor> {
        let shares = rows.matmul(&self.direction)?.map(|own| own * &self.weight);
        let change = shares
            .reshaped([shares.size(), 1])
            .matmul(&self.direction.reshaped([1, self.direction.size()]))?;
        rows.combine(&change, |own, change| own - change)
    }
}

impl Tensor {
    /// Q with this many columns, and R, whose diagonal is not negative. There are at least as many as the matrix's shorter side.
    pub fn qr(&self, columns: usize) -> Result<[Tensor; 2]> {
        let (height, width) = self.sides();
        let (mut rest, mut reflections) = (self.transposed(), Vec::new());
        let (mut signs, mut triangle) = (Tensor::new([columns], 1.0), Tensor::new([columns, width], 0.0));
        for step in 0..height.min(width) {
            let (reflection, sign) = Reflection::clearing(&rest.flat()?.slice(0..height), step);
            let (reflected, left) = (reflection.apply(&rest)?, width - step);
            let row = reflected.take([left], (0..left).map(|own| own * height + step)).map(|own| own * &sign);
            triangle.put(&(step * width + step..(step + 1) * width).collect::<Vec<_>>(), &row);
            rest = reflected.take([left - 1, height], height..left * height);
            signs.set(step, sign);
            reflections.push(reflection);
        }
        let mut start = Tensor::new([columns, height], 0.0);
        start.put(&(0..columns).map(|own| own * (height + 1)).collect::<Vec<_>>(), &signs);
        let turned = reflections.iter().rev().try_fold(start, |rows, reflection| reflection.apply(&rows))?;
        Ok([turned.transposed(), triangle])
    }
}
