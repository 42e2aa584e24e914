//! NumPy's arrays to and from the engine's.

use std::ops::Deref;

use numpy::{Element, PyArray1, PyArrayDyn, PyArrayMethods, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use priorly::Tensor;
use pyo3::prelude::*;

pub(crate) type NewArray<'py> = Bound<'py, PyArrayDyn<f64>>;

/// An array that can be viewed. One in a packed record or a received buffer can't until it is copied.
pub(crate) struct Array<'py, T: Element = f64>(PyReadonlyArrayDyn<'py, T>);

impl<'py, T: Element> FromPyObject<'_, 'py> for Array<'py, T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let array: PyReadonlyArrayDyn<'py, T> = object.extract()?;
        Ok(Array(if array.is_aligned() { array } else { array.call_method0("copy")?.extract()? }))
    }
}

impl<'py, T: Element> Deref for Array<'py, T> {
    type Target = PyReadonlyArrayDyn<'py, T>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// The elements in row-major order, however they lie in memory.
pub(crate) fn elements(array: &Array<'_>) -> Vec<f64> {
    let view = array.as_array();
    view.as_slice().map_or_else(|| view.iter().copied().collect(), <[f64]>::to_vec)
}

pub(crate) fn tensor(array: &Array<'_>) -> Tensor {
    Tensor::new(array.shape(), elements(array))
}

pub(crate) fn named_tensors(arrays: &[(String, Array<'_>)]) -> Vec<(String, Tensor)> {
    arrays.iter().map(|(name, array)| (name.clone(), tensor(array))).collect()
}

pub(crate) fn array<'py>(py: Python<'py>, shape: &[usize], elements: Vec<f64>) -> PyResult<NewArray<'py>> {
    PyArray1::from_vec(py, elements).reshape(shape)
}

/// The tensor's numbers, if they are known.
pub(crate) fn known<'py>(py: Python<'py>, tensor: &Tensor) -> PyResult<Option<NewArray<'py>>> {
    let numbers = tensor.flat().ok().and_then(|flat| Some(flat.known()?.into_owned()));
    numbers.map(|numbers| array(py, tensor.shape(), numbers)).transpose()
}
