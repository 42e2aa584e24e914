//! A model's reported variables, for front ends that add more.

use crate::compile::Role;
use crate::model::Model;
use crate::tensor::{Tensor, element_name};

impl Model {
    /// Each variable that is reported with a draw. One that has only some of its elements is a vector.
    pub fn variables(&self) -> impl Iterator<Item = (&str, Tensor, Role)> {
        self.outputs.iter().map(|own| {
            let shape = if own.shape.iter().product::<usize>() == own.value.len() {
                own.shape.clone()
            } else {
                vec![own.value.len()]
            };
            (own.name.as_str(), Tensor::new(shape, &own.value), own.role)
        })
    }

    /// `text`, with each element that it names by labels, as in `attack[Brazil]`, named by numbers.
    pub fn without_labels(&self, text: &str) -> String {
        let mut plain = text.to_owned();
        for output in self.outputs.iter().filter(|own| !own.axes.is_empty() && text.contains(&own.name)) {
            for position in 0..output.value.len() {
                let (labelled, numbered) =
                    (output.element_name(position), element_name(&output.name, &output.shape, position));
                for spelling in [labelled.replace(',', ", "), labelled] {
                    let starts_a_word =
                        |at: &usize| !plain[..*at].ends_with(|own: char| own.is_alphanumeric() || own == '_');
                    let places: Vec<usize> =
                        plain.rmatch_indices(&spelling).map(|own| own.0).filter(starts_a_word).collect();
                    places.into_iter().for_each(|at| plain.replace_range(at..at + spelling.len(), &numbered));
                }
            }
        }
        plain
    }
}
