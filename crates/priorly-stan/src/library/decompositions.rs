//! Eigenvalues, singular values and the QR factorisation.

use priorly_model::{Result, Tensor};

use super::matrices::along;
use super::{Builtin, Call, parts, whole};
use crate::executor::checked_size;

pub(super) static FUNCTIONS: &[Builtin] = &[
    parts("eigendecompose_sym", "matrix > matrix, vector", |call| eigen(call).map(Vec::from)),
    whole("eigenvectors_sym", "matrix > matrix", |call| eigen(call).map(|[vectors, _]| vectors)),
    whole("eigenvalues_sym", "matrix > vector", |call| eigen(call).map(|[_, values]| values)),
    parts("qr_thin", "matrix > matrix, matrix", |call| thin_qr(call).map(Vec::from)),
    whole("qr_thin_Q", "matrix > matrix", |call| thin_qr(call).map(|[q, _]| q)),
    whole("qr_thin_R", "matrix > matrix", |call| thin_qr(call).map(|[_, r]| r)),
    parts("qr", "matrix > matrix, matrix", |call| fat_qr(call).map(Vec::from)),
    whole("qr_Q", "matrix > matrix", |call| fat_qr(call).map(|[q, _]| q)),
    whole("qr_R", "matrix > matrix", |call| {
        let [_, thin] = thin_qr(call)?;
        Tensor::concat(call[0].shape(), &[thin.clone(), Tensor::new([call[0].size() - thin.size()], 0.0)])
    }),
    parts("svd", "matrix > matrix, vector, matrix", |call| {
        call[0].singular().map(|[u, v, values]| vec![u, values, v])
    }),
    whole("svd_U", "matrix > matrix", |call| call[0].singular().map(|[u, ..]| u)),
    whole("svd_V", "matrix > matrix", |call| call[0].singular().map(|[_, v, _]| v)),
    whole("singular_values", "matrix > vector", |call| call[0].singular().map(|[.., values]| values)),
    whole("generalized_inverse", "matrix > matrix", |call| {
        let [u, v, values] = call[0].singular()?;
        let least = values.max() * (f64::EPSILON * u.shape()[0].max(v.shape()[0]) as f64);
        let inverses = along(&values.map(|own| own.gt(&least).select(own.recip(), 0.0)), v.shape(), 1)?;
        v.combine(&inverses, |own, inverse| own * inverse)?.matmul(&u.transposed())
    }),
];

fn eigen(call: &mut Call<'_, '_>) -> Result<[Tensor; 2]> {
    call[0].side()?;
    let differences = call[0].combine(&call[0].transposed(), |a, b| (a - b).abs().gt(1e-8))?;
    call.executor.reject_where(&differences.sum(), "the matrix must be symmetric")?;
    call[0].eigen()
}

fn thin_qr(call: &Call<'_, '_>) -> Result<[Tensor; 2]> {
    call[0].qr(call[0].shape()[0].min(call[0].shape()[1]))
}

fn fat_qr(call: &Call<'_, '_>) -> Result<[Tensor; 2]> {
    checked_size(&[call[0].shape()[0]; 2])?;
    call[0].qr(call[0].shape()[0])
}
