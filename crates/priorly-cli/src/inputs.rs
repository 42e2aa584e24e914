//! Turns a command's files and settings into a model.

use std::path::{Path, PathBuf};

use priorly::files::{DrawsFile, parse_value, read_data, read_model_including};
use priorly::{Data, Error, Model, ModelError, StanProgram, Tensor, suggest};

use crate::arguments::ModelInput;

pub(crate) fn load_model(input: &ModelInput, seed: u64) -> Result<Model, Error> {
    let (program, data) = load(input)?;
    Ok(program.bind(&data, seed)?)
}

/// The file for `output`, unless that is one of the model's files or of the `others` that are read.
pub(crate) fn create_output(
    output: Option<&Path>,
    input: &ModelInput,
    others: &[PathBuf],
) -> Result<Option<DrawsFile>, Error> {
    if let Some(output) = output.and_then(|output| output.canonicalize().ok()) {
        let mut inputs = input.data.iter().chain([&input.model]).chain(others);
        if let Some(input) = inputs.find(|input| input.canonicalize().is_ok_and(|input| input == output)) {
            return Err(Error::input(format!(
                "the draws would replace {}, which is an input",
                input.display()
            )));
        }
    }
    output.map(DrawsFile::create).transpose()
}

pub(crate) fn load(input: &ModelInput) -> Result<(StanProgram, Data), Error> {
    let program = read_model_including(&input.model, &input.include_paths)?;
    let (wanted, mut data) = (program.data_names().collect::<Vec<_>>(), Data::new());
    input.data.iter().try_for_each(|path| read_data(path, &wanted, &mut data))?;
    for setting in &input.set {
        let (name, value) = setting
            .split_once('=')
            .ok_or_else(|| Error::input(format!("`--set {setting}` must have the form NAME=VALUE")))?;
        let name = name.trim();
        if !wanted.contains(&name) {
            return Err(ModelError::new(format!("`--set {setting}`: the model has no data called `{name}`"))
                .help(suggest(name, &wanted))
                .into());
        }
        data.insert(name, parse_value(name, value)?, Some("--set"));
    }
    Ok((program, data))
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
