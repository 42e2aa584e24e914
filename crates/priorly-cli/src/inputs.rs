//! Turns a command's files and settings into a model.

use std::path::{Path, PathBuf};

use priorly::files::{DataSources, parse_value, read_data, read_model_including};
use priorly::{Data, Error, Labels, Model, StanProgram, Tensor};

use crate::arguments::ModelInput;

pub(crate) fn load_model(input: &ModelInput, seed: u64) -> Result<Model, Error> {
    let (program, data) = load(input)?;
    Ok(program.bind(&data, seed)?)
}

/// Fails if `output` is one of the model's files, or of the `others` that are read.
pub(crate) fn check_output(
    output: Option<&Path>,
    input: &ModelInput,
    others: &[PathBuf],
) -> Result<(), Error> {
    if let Some(output) = output.and_then(|output| output.canonicalize().ok()) {
        let mut inputs = input.data.iter().chain([&input.model]).chain(others);
        if let Some(input) = inputs.find(|input| input.canonicalize().is_ok_and(|input| input == output)) {
            return Err(Error::input(format!(
                "the draws would replace {}, which is an input",
                input.display()
            )));
        }
    }
    Ok(())
}

pub(crate) fn load(input: &ModelInput) -> Result<(StanProgram, Data), Error> {
    load_with_labels(input, Vec::new(), false)
}

/// [`load`], with the labels of a fit, to which `new_groups` may be added.
pub(crate) fn load_with_labels(
    input: &ModelInput,
    labels: Vec<Labels>,
    new_groups: bool,
) -> Result<(StanProgram, Data), Error> {
    let (program, sources) = locate(input, labels)?;
    let data = DataSources { new_groups, ..sources }.read(&program)?;
    Ok((program, data))
}

/// The program, and where its data are.
pub(crate) fn locate(
    input: &ModelInput,
    mut labels: Vec<Labels>,
) -> Result<(StanProgram, DataSources), Error> {
    let program = read_model_including(&input.model, &input.include_paths)?;
    let value = |setting: &String| {
        let (name, value) = setting
            .split_once('=')
            .ok_or_else(|| Error::input(format!("`--set {setting}` must have the form NAME=VALUE")))?;
        Ok((name.trim().to_owned(), parse_value(name.trim(), value)?))
    };
    labels.retain(|own| program.data_names().any(|name| name == own.bound));
    labels.extend(input.labels.iter().cloned().map(|(bound, names)| Labels {
        bound,
        count: names.len(),
        names,
    }));
    let values = input.set.iter().map(value).collect::<Result<_, Error>>()?;
    Ok((
        program,
        DataSources {
            files: input.data.clone(),
            values,
            columns: input.column.clone(),
            labels,
            ..DataSources::default()
        },
    ))
}

/// The values that a JSON file gives the model's unknowns. Like Stan, it passes over other names.
pub(crate) fn read_start(path: &Path, model: &Model) -> Result<Vec<(String, Tensor)>, Error> {
    let (places, mut data) = (model.places(), Data::new());
    let names: Vec<&str> = places.iter().map(|place| place.name.as_str()).collect();
    read_data(path, &names, &mut data)?;
    let values: Vec<_> =
        names.iter().filter_map(|&name| Some((name.to_owned(), data.get(name)?.clone()))).collect();
    if values.is_empty() {
        return Err(Error::input(format!(
            "{} has none of the unknowns, which are: {}",
            path.display(),
            names.join(", ")
        )));
    }
    Ok(values)
}
