//! Adds a quantity to a model, from an expression in the Stan language.

use priorly_model::{Error, Model, Result, Role, Source, Tensor};

use crate::executor::add_derived;
use crate::{StanProgram, elementwise_formula, on_large_stack, suggest};

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The names in an expression that are called, or else the others.
fn names_in(text: &str, are_called: bool) -> impl Iterator<Item = &str> {
    let words = text.split_inclusive(|own| !is_word(own)).scan(text, |rest, piece| {
        let word = piece.trim_end_matches(|own| !is_word(own));
        let is_called = rest[word.len()..].trim_start().starts_with('(');
        *rest = &rest[piece.len()..];
        Some((word, is_called))
    });
    words
        .filter(move |own| {
            own.1 == are_called && own.0.starts_with(|first: char| first.is_ascii_alphabetic())
        })
        .map(|own| own.0)
}

/// Whether each element of an expression's value is about the same elements of its `values`, and so has their labels.
fn keeps_order(text: &str, values: &[Tensor]) -> bool {
    let is_orderly = |name| {
        ["sum", "mean", "sd", "min", "max", "softmax"].contains(&name)
            || (1..=3).any(|count| elementwise_formula(name, count).is_some())
    };
    let may_multiply = values.iter().any(|own| own.shape().len() > 1) && text.contains(['*', '/', '\\']);
    !text.contains(['[', '{', '\'']) && !may_multiply && names_in(text, true).all(is_orderly)
}

fn declaration(name: &str, value: &Tensor, is_whole: bool) -> String {
    let item = if is_whole { 0 } else { value.shape().len().min(2) };
    let (array, sizes) = value.shape().split_at(value.shape().len() - item);
    let array = if array.is_empty() { String::new() } else { format!("array{array:?}") };
    match item {
        0 => format!("{array} {} {name};", if is_whole { "int" } else { "real" }),
        _ => format!("{array} {}{sizes:?} {name};", ["vector", "matrix"][item - 1]),
    }
}

/// Reports `expression` as `name` with each draw. It may use the model's variables and data, where one dimension
/// makes a vector and two a matrix, and may name elements by their labels.
pub fn derive(model: &mut Model, name: &str, expression: &str) -> Result<()> {
    if names_in(name, false).next() != Some(name) || name.ends_with("__") {
        return Err(Error::new(format!(
            "`{name}` can't name a variable; use letters, digits and `_`, and start with a letter"
        )));
    }
    let file =
        Source { name: format!("the expression for `{name}`"), text: model.without_labels(expression) };
    let data = model.data().iter().map(|(name, value)| (name.as_str(), value.clone(), Role::Fixed));
    let (known, mut used): (Vec<_>, Vec<&str>) =
        (model.variables().chain(data).collect(), names_in(&file.text, false).collect());
    used.sort_unstable();
    used.dedup();
    let (mut declarations, mut values) = (String::new(), Vec::new());
    for &word in &used {
        let (_, value, role) = known.iter().find(|own| own.0 == word).ok_or_else(|| {
            let names: Vec<&str> = known.iter().map(|own| own.0).collect();
            let help =
                suggest(word, &names).unwrap_or_else(|| format!("there are: {:.200}", names.join(", ")));
            Error::new(format!("{} has `{word}`, which is neither a variable nor a label of one", file.name))
                .help(help)
        })?;
        declarations += &declaration(word, value, *role == Role::Integer);
        values.push(value.clone());
    }
    // `print` takes a value of any type, and an included text has errors of its own.
    let text =
        format!("data {{ {declarations} }} generated quantities {{ print(\n#include expression\n); }}");
    let include = |_: &str, _: &str| Ok(Source { name: file.name.clone(), text: file.text.clone() });
    let StanProgram { source, program } =
        StanProgram::parse_including("", &text, &include).map_err(|error| match error.origin() {
            Some(origin) if origin.source.name.is_empty() => {
                Error::new(format!("{} is unfinished, or has an unmatched bracket: {expression}", file.name))
            }
            _ => error,
        })?;
    let has_labels = keeps_order(&file.text, &values);
    on_large_stack(|| add_derived(&source, &program, model, name, values))?;
    if has_labels {
        model.label_output_like(&used);
    }
    Ok(())
}
