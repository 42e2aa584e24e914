//! Names for the positions along a dimension, as in `attack[Brazil]`.

use std::sync::Arc;

use crate::model::{Model, Output};
use crate::tensor::element_name;

/// What the values from 1 to some bound in the data stand for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Labels {
    /// The name of the bound or, if that is a plain number, of the variable that it bounds.
    pub bound: String,
    /// How many there are.
    pub count: usize,
    /// Each one's text. There are none if the data gave them as numbers.
    pub names: Vec<String>,
}

/// An element's variable and its indices, which may be labels. One that holds a bracket or a comma keeps its quotes.
pub fn split_element(name: &str) -> (&str, Vec<&str>) {
    let Some((variable, indices)) = name.strip_suffix(']').and_then(|own| own.split_once('[')) else {
        return (name, Vec::new());
    };
    let mut is_quoted = false;
    let is_separator = |own: char| {
        is_quoted ^= own == '"';
        own == ',' && !is_quoted
    };
    (variable, indices.split(is_separator).collect())
}

impl Output {
    pub(crate) fn element_name(&self, position: usize) -> String {
        if self.axes.is_empty() {
            return element_name(&self.name, &self.shape, position);
        }
        let index = |(axis, labels): (usize, &Option<Arc<Labels>>)| {
            let at = position / self.shape[axis + 1..].iter().product::<usize>() % self.shape[axis];
            match labels.as_ref().and_then(|own| own.names.get(at)) {
                None => (at + 1).to_string(),
                Some(label) if label.contains([',', '[', ']', '"']) => {
                    format!("\"{}\"", label.replace('"', "\"\""))
                }
                Some(label) => label.clone(),
            }
        };
        format!("{}[{}]", self.name, self.axes.iter().enumerate().map(index).collect::<Vec<_>>().join(","))
    }
}

/// For front ends.
impl Model {
    /// Records labels that the data were read with, so that they are saved with the draws.
    pub fn add_labels(&mut self, labels: Arc<Labels>) {
        self.labels.push(labels);
    }

    /// Names the elements of the last output by the labels of the `bounds` that are its sizes, where they have any.
    pub fn label_output<'a>(&mut self, bounds: impl IntoIterator<Item = Option<&'a str>>) {
        let find = |bound| {
            self.labels.iter().find(|own| Some(own.bound.as_str()) == bound && !own.names.is_empty()).cloned()
        };
        let axes: Vec<_> = bounds.into_iter().map(find).collect();
        if let Some(output) = self.outputs.last_mut().filter(|_| axes.iter().any(Option::is_some)) {
            output.axes = axes;
        }
    }

    /// Gives the last output the labels of the variables of these `names` that have its shape, if they agree.
    pub fn label_output_like(&mut self, names: &[&str]) {
        let Some((output, earlier)) = self.outputs.split_last_mut() else { return };
        let mut alike =
            earlier.iter().filter(|own| names.contains(&own.name.as_str()) && own.shape == output.shape);
        if let Some(first) = alike.next().filter(|first| alike.all(|own| own.axes == first.axes)) {
            output.axes = first.axes.clone();
        }
    }

    /// The labels that the data were read with.
    pub fn labels(&self) -> &[Arc<Labels>] {
        &self.labels
    }
}
