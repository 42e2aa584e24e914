//! The values that a program's `data` block is bound to.

use std::collections::BTreeMap;
use std::sync::Arc;

use priorly_model::{Labels, Tensor};

/// Numbers and arrays of numbers, by name.
#[derive(Clone, Debug, Default)]
pub struct Data {
    entries: BTreeMap<String, Entry>,
    pub(crate) labels: Vec<Arc<Labels>>,
    pub(crate) columns: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub value: Tensor,
    /// Where it came from, for messages.
    pub source: Option<String>,
}

impl Data {
    /// No data.
    pub fn new() -> Data {
        Data::default()
    }

    /// These data and one more value: a number, a list, or a [`Tensor`] of any shape.
    pub fn with(mut self, name: &str, value: impl Into<Tensor>) -> Data {
        self.insert(name, value.into(), None);
        self
    }

    /// Sets a value, replacing any of that name. Messages about it will name its `source`.
    pub fn insert(&mut self, name: &str, value: Tensor, source: Option<&str>) {
        self.entries.insert(name.to_owned(), Entry { value, source: source.map(str::to_owned) });
    }

    /// Names the elements of each variable whose size is the labels' bound.
    pub fn add_labels(&mut self, labels: Labels) {
        self.labels.push(Arc::new(labels));
    }

    /// Notes the columns of a table that the data came from, for the message about a variable that is missing.
    pub fn add_columns(&mut self, names: &[String]) {
        self.columns.extend_from_slice(names);
    }

    /// The labels that have been added.
    pub fn labels(&self) -> impl Iterator<Item = &Labels> {
        self.labels.iter().map(Arc::as_ref)
    }

    /// The value of this name.
    pub fn get(&self, name: &str) -> Option<&Tensor> {
        self.entry(name).map(|entry| &entry.value)
    }

    /// Every name, in alphabetical order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    pub(crate) fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.get(name)
    }
}
