//! Sums and other reductions over a tensor's elements. Each result varies by row if the tensor does.

use priorly_graph::{Call, Carry, Expr, Failure, Opaque, Range, solve_recurrence};

use super::{FEW, Tensor};
use crate::error::Result;

impl Tensor {
    /// The elements as one expression, if that is the better way to handle them.
    fn packed(&self) -> Option<Expr> {
        if self.is_scattered() { None } else { self.flat().ok() }
    }

    /// The sum of the elements.
    pub fn sum(&self) -> Expr {
        self.packed().map_or_else(|| self.cells().sum(), |flat| flat.sum())
    }

    /// Combines the elements by an associative function, or gives `empty` if there are none.
    pub fn reduce(&self, empty: f64, combine: impl Fn(&Expr, &Expr) -> Expr) -> Expr {
        let mut loose = Vec::new();
        match self.packed() {
            None => loose.extend(self.cells()),
            Some(mut flat) => {
                while flat.len() > FEW {
                    let half = flat.len() / 2;
                    loose.extend((flat.len() % 2 == 1).then(|| flat.at(2 * half)));
                    flat = combine(&flat.slice(0..half), &flat.slice(half..2 * half));
                }
                loose.extend((0..flat.len()).map(|row| flat.at(row)));
            }
        }
        loose.into_iter().reduce(|a, b| combine(&a, &b)).unwrap_or_else(|| Expr::from(empty))
    }

    /// The largest element.
    pub fn max(&self) -> Expr {
        self.reduce(f64::NEG_INFINITY, |a, b| a.max(b))
    }

    /// The elements less a constant that keeps their exponentials in range, and that constant.
    fn lowered(&self) -> Result<(Tensor, Expr)> {
        let top = self.max().max(f64::MIN).min(f64::MAX).detach();
        Ok((self.combine(&Tensor::scalar(&top), |x, top| x - top)?, top))
    }

    /// ln Σ e^x.
    pub fn ln_sum_exp(&self) -> Result<Expr> {
        if self.size() <= 2 {
            return Ok(self.reduce(f64::NEG_INFINITY, |a, b| a.ln_add_exp(b)));
        }
        let (lowered, top) = self.lowered()?;
        Ok(top + lowered.map(Expr::exp).sum().ln())
    }

    /// x − ln Σ e^x.
    pub fn ln_softmax(&self) -> Result<Tensor> {
        let (lowered, _) = self.lowered()?;
        lowered.combine(&Tensor::scalar(lowered.map(Expr::exp).sum().ln()), |x, total| x - total)
    }

    /// Applies a function to a vector, or to each in an array of them.
    pub fn for_each_vector(&self, function: impl Fn(&Tensor) -> Result<Tensor>) -> Result<Tensor> {
        Ok(super::over_items(&[(self, 1)], |items| Ok(vec![function(&items[0])?]))?.remove(0))
    }

    /// The running totals of the elements.
    pub fn cumulative_sum(&self) -> Tensor {
        let Some(flat) = self.packed().filter(|flat| flat.len() > FEW) else {
            let running = self.cells().scan(Expr::from(0.0), |total, cell| {
                *total = &*total + cell;
                Some(total.clone())
            });
            return Tensor::from_cells(self.shape(), running);
        };
        let symbol = Expr::symbol(flat.len());
        let next = &symbol + flat;
        let carry = Carry { symbol, start: Expr::from(0.0), next: next.clone() };
        let mut solved = solve_recurrence(&[carry]).expect("a running total is row-wise");
        Tensor::new(self.shape(), solved.substitution.apply(&next))
    }

    /// The positions, from 0, that put the elements in rising order along the last dimension.
    pub fn order(&self) -> Result<Tensor> {
        let run = self.shape().last().map_or(1, |&run| run.max(1));
        Ok(Tensor::new(self.shape(), Expr::opaque(Order(run), vec![self.flat()?], self.size())))
    }

    /// The elements in the opposite order.
    pub fn reversed(&self) -> Tensor {
        self.take(self.shape(), (0..self.size()).rev())
    }

    /// A run of elements, as a vector.
    pub fn segment(&self, positions: std::ops::Range<usize>) -> Tensor {
        self.take([positions.len()], positions)
    }
}

/// Orders each run of so many numbers.
struct Order(usize);

impl Opaque for Order {
    fn evaluate(&self, Call { lanes, args, result, .. }: Call<'_>) -> Result<(), Failure> {
        for lane in 0..lanes {
            let (mut order, value): (Vec<usize>, _) =
                ((0..result.len() / lanes).collect(), |row: usize| args[0][row * lanes + lane]);
            order.chunks_mut(self.0).for_each(|run| run.sort_by(|&a, &b| value(a).total_cmp(&value(b))));
            result.iter_mut().skip(lane).step_by(lanes).zip(order).for_each(|(to, row)| *to = row as f64);
        }
        Ok(())
    }

    fn range(&self, args: &[Expr]) -> Range {
        Range::new(0.0, args[0].len() as f64 - 1.0)
    }
}
