//! Matrices in compressed sparse rows: the values, their columns, and where each row starts among them.

use priorly_model::{Cause, Domain, Error, Expr, Result, Tensor};

use super::{Builtin, Call, parts, whole};
use crate::executor::checked_size;

pub(super) static FUNCTIONS: &[Builtin] = &[
    parts("csr_extract", "matrix > vector, int[], int[]", |call| extract(call)),
    whole("csr_extract_w", "matrix > vector", |call| Ok(extract(call)?.remove(0))),
    whole("csr_extract_v", "matrix > int[]", |call| Ok(extract(call)?.remove(1))),
    whole("csr_extract_u", "matrix > int[]", |call| Ok(extract(call)?.remove(2))),
    whole("csr_to_dense_matrix", "int int vector int[] int[] > matrix", |call| {
        let (shape, [rows, columns]) = ([call.size(0)?, call.size(1)?], places(call)?);
        let size = checked_size(&shape)?;
        let positions = rows.iter().zip(columns).map(|(row, column)| row * shape[1] as u32 + column);
        Ok(Tensor::new(shape, Expr::scatter(size, [(call[2].flat()?, positions.collect())])))
    }),
    whole("csr_matrix_times_vector", "int int vector int[] int[] vector > vector", |call| {
        let ([height, width], [rows, columns]) = ([call.size(0)?, call.size(1)?], places(call)?);
        if call[5].size() != width {
            return Err(Error::new(format!(
                "sizes {height} × {width} and {} can't be multiplied",
                call[5].size()
            )));
        }
        let terms = call[2].flat()? * call[5].flat()?.gather(columns);
        Ok(Tensor::new([height], Expr::scatter(height, [(terms, rows.into())])))
    }),
];

fn known(value: &Tensor) -> Result<Vec<f64>> {
    let unknown =
        || Error::new("a sparse matrix's pattern can't depend on the parameters").because(Cause::UnknownSize);
    value.flat()?.known().map(|own| own.into_owned()).ok_or_else(unknown)
}

fn extract(call: &Call<'_, '_>) -> Result<Vec<Tensor>> {
    let (entries, height, width) =
        (known(&call[0].map(Expr::truth))?, call[0].shape()[0], call[0].shape()[1]);
    let kept: Vec<usize> = (0..entries.len()).filter(|&at| entries[at] != 0.0).collect();
    let columns: Expr = kept.iter().map(|at| (at % width + 1) as f64).collect();
    let starts: Expr =
        (0..=height).map(|row| (kept.partition_point(|&at| at < row * width) + 1) as f64).collect();
    Ok(vec![
        call[0].take([kept.len()], kept),
        Tensor::new([columns.len()], columns),
        Tensor::new([height + 1], starts),
    ])
}

/// Each value's row and column, from 0.
fn places(call: &mut Call<'_, '_>) -> Result<[Vec<u32>; 2]> {
    call.require(3, &Domain::between(1.0, call[1].clone()))?;
    let (columns, starts, height, count) =
        (known(&call[3])?, known(&call[4])?, call.size(0)?, call[2].size());
    let is_inside = columns.iter().all(|&own| (1.0..=call.size(1).unwrap_or(0) as f64).contains(&own));
    if !(is_inside
        && columns.len() == count
        && starts.len() == height + 1
        && starts.is_sorted()
        && [starts[0], starts[height]] == [1.0, count as f64 + 1.0])
    {
        return Err(Error::new(format!(
            "{count} values in {height} rows need {count} columns, and {} starts that rise from 1 to {}",
            height + 1,
            count + 1
        )));
    }
    let rows = (0..)
        .zip(starts.windows(2))
        .flat_map(|(row, ends)| std::iter::repeat_n(row, (ends[1] - ends[0]) as usize));
    Ok([rows.collect(), columns.iter().map(|&own| own as u32 - 1).collect()])
}
