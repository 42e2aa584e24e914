//! Turns a command's files and settings into a model.

use priorly::files::{parse_value, read_data, read_model};
use priorly::{Data, Error, Model, ModelError, suggest};

use crate::arguments::ModelInput;

pub(crate) fn load_model(input: &ModelInput, seed: u64) -> Result<Model, Error> {
    let program = read_model(&input.model)?;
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
    Ok(program.bind(&data, seed)?)
}
