//! Checking models, and predicting from them.

mod check;
mod predict;

use priorly::files::parse_value;
use priorly::{Data, Model, StanProgram};

/// Data written as `name=JSON`, with spaces between them.
fn data(values: &str) -> Data {
    let pairs = values.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    pairs.fold(Data::new(), |data, (name, value)| data.with(name, parse_value(name, value).unwrap()))
}

fn program(text: &str) -> StanProgram {
    StanProgram::parse("test.stan", text).unwrap()
}

fn model(text: &str, values: &str) -> Model {
    program(text).bind(&data(values), 1).unwrap()
}
