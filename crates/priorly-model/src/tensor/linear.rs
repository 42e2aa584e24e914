//! Matrix algebra on tensors. A vector counts as a column.

use priorly_graph::{DataMatrix, Expr, linear_algebra};

use super::Tensor;
use crate::error::{Error, Result};

/// Up to this many multiplications, a product is written out in scalars.
const SMALL_PRODUCT: usize = 16;
/// Up to this many columns, a data matrix multiplies each as a vector.
const FEW_COLUMNS: usize = 32;

impl Tensor {
    /// The numbers of rows and columns of a matrix or a column vector.
    pub(super) fn sides(&self) -> (usize, usize) {
        (self.shape.first().copied().unwrap_or(1), self.shape.get(1).copied().unwrap_or(1))
    }

    /// The side of a square matrix.
    pub fn side(&self) -> Result<usize> {
        match *self.shape() {
            [height, width] if height == width => Ok(height),
            _ => Err(Error::new(format!(
                "the matrix must be square, but its size is {}",
                self.describe_shape()
            ))),
        }
    }

    /// The identity matrix.
    pub fn identity(side: usize) -> Tensor {
        Tensor::new(
            [side, side],
            (0..side * side).map(|at| f64::from(at % (side + 1) == 0)).collect::<Expr>(),
        )
    }

    /// Swaps the last two dimensions.
    pub fn transposed(&self) -> Tensor {
        let [ref leading @ .., height, width] = *self.shape() else { return self.clone() };
        let area = height * width;
        let source = |at: usize| at - at % area + at % height * width + at % area / height;
        self.take([leading, &[width, height]].concat(), (0..self.size()).map(source))
    }

    /// The diagonal of a matrix.
    pub fn diagonal(&self) -> Tensor {
        let (height, width) = self.sides();
        self.take([height.min(width)], (0..height.min(width)).map(|i| i * (width + 1)))
    }

    /// The matrix product. It is a vector if `right` is.
    pub fn matmul(&self, right: &Tensor) -> Result<Tensor> {
        let ((height, inner), (depth, width)) = (self.sides(), right.sides());
        if inner != depth {
            let (left, right) = (self.describe_shape(), right.describe_shape());
            return Err(Error::new(format!("sizes {left} and {right} can't be multiplied")));
        }
        let shape = [&[height], &right.shape[1..]].concat();
        let work = height * inner * width;
        if work == 0 {
            return Ok(Tensor::new(shape, 0.0));
        }
        if self.rows > 1 || right.rows > 1 || work <= SMALL_PRODUCT && height * width > 1 {
            Tensor::may_vary(height * width, self.rows.max(right.rows))?;
            let entry = |at: usize| {
                let row = self.take([inner], (0..inner).map(|k| at / width * inner + k));
                row.dot(&right.take([inner], (0..inner).map(|k| k * width + at % width)))
            };
            return Ok(Tensor::from_cells(
                shape,
                (0..height * width).map(entry).collect::<Result<Vec<_>>>()?,
            ));
        }
        if height * width == 1 {
            return Ok(Tensor::new(shape, (self.flat()? * right.flat()?).sum()));
        }
        let (left, flat) = (self.flat()?, right.flat()?);
        let product = match (left.known(), flat.is_known()) {
            (Some(entries), false) if width <= FEW_COLUMNS => {
                let matrix = DataMatrix::new(height, inner, |i, k| entries[i * inner + k]);
                let columns = linear_algebra::transpose(&flat, width);
                let products = (0..width).map(|j| matrix.times(&columns.slice(j * inner..(j + 1) * inner)));
                linear_algebra::transpose(&Expr::concat(products), height)
            }
            (None, true) if height <= FEW_COLUMNS => right
                .reshaped([inner, width])
                .transposed()
                .matmul(&self.reshaped([height, inner]).transposed())?
                .transposed()
                .flat()?,
            _ => linear_algebra::multiply(&left, &flat, inner),
        };
        Ok(Tensor::new(shape, product))
    }

    /// The sum of each row of a matrix.
    pub fn row_sums(&self) -> Result<Tensor> {
        self.matmul(&Tensor::new([self.sides().1], 1.0))
    }

    /// The sum of the products of two vectors' elements.
    pub fn dot(&self, other: &Tensor) -> Result<Expr> {
        // A row of data that varies with a loop's index is a row of a data matrix.
        for (data, vector) in [(self, other), (other, self)] {
            if data.rows > 1
                && vector.rows == 1
                && data.shape == vector.shape
                && data.size() > 2
                && data.is_known()
            {
                let cells: Vec<Expr> = data.cells().map(|cell| cell.repeat(data.rows)).collect();
                let columns: Vec<_> = cells.iter().filter_map(Expr::known).collect();
                return Ok(
                    DataMatrix::new(data.rows, columns.len(), |i, k| columns[k][i]).times(&vector.flat()?)
                );
            }
        }
        Ok(self.combine(other, |a, b| a * b)?.sum())
    }

    /// The lower Cholesky factor, whose last entry is NaN unless the matrix is symmetric and positive definite.
    pub fn cholesky(&self) -> Result<Tensor> {
        self.side()?;
        Ok(Tensor::new(self.shape(), linear_algebra::cholesky(&self.flat()?)))
    }

    /// T⁻¹ × `right`, where T is this matrix's lower triangle, or that triangle `transposed`.
    pub fn solve_triangle(&self, right: &Tensor, transposed: bool) -> Result<Tensor> {
        let side = self.side()?;
        if right.sides().0 != side {
            let (left, right) = (self.describe_shape(), right.describe_shape());
            return Err(Error::new(format!("a matrix of size {left} can't divide one of size {right}")));
        }
        if right.rows > 1 {
            return self.solve_triangle(&Tensor::identity(side), transposed)?.matmul(right);
        }
        Ok(Tensor::new(
            right.shape(),
            linear_algebra::solve_triangle(&self.flat()?, &right.flat()?, transposed),
        ))
    }

    /// The matrix times its own transpose.
    pub fn times_own_transpose(&self) -> Result<Tensor> {
        self.matmul(&self.transposed())
    }
}
