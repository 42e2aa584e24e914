//! A Stan program's data, from files, tables and arrays.

use std::path::PathBuf;

use priorly::files::DataSources;
use priorly::{Data, Labels, StanProgram};
use pyo3::prelude::*;

use crate::arrays::{Array, NewArray, known, named_tensors};
use crate::errors::Result;

/// A bound, its value, and its labels.
pub(crate) type PlainLabels = (String, usize, Vec<String>);
pub(crate) type Found<'py> = (Vec<(String, NewArray<'py>)>, Vec<PlainLabels>);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Sources<'py> {
    files: Vec<PathBuf>,
    texts: Vec<(String, String)>,
    values: Vec<(String, Array<'py>)>,
    columns: Vec<(String, Vec<String>)>,
    labels: Vec<PlainLabels>,
    new_groups: bool,
}

pub(crate) fn labels_of((bound, count, names): PlainLabels) -> Labels {
    Labels { bound, count, names }
}

impl From<Sources<'_>> for DataSources {
    fn from(Sources { files, texts, values, columns, labels, new_groups }: Sources<'_>) -> DataSources {
        DataSources {
            files,
            texts,
            values: named_tensors(&values),
            columns,
            labels: labels.into_iter().map(labels_of).collect(),
            new_groups,
        }
    }
}

pub(crate) fn found<'py>(py: Python<'py>, program: &StanProgram, data: &Data) -> Result<Found<'py>> {
    let mut arrays = Vec::new();
    for (name, value) in program.data_names().filter_map(|name| Some((name, data.get(name)?))) {
        arrays.extend(known(py, value)?.map(|array| (name.to_owned(), array)));
    }
    Ok((arrays, data.labels().map(|own| (own.bound.clone(), own.count, own.names.clone())).collect()))
}
