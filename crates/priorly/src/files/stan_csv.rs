//! CmdStan's format: a file for each chain, with its settings in comments, and elements named like `z.1.2`.

use std::collections::HashMap;
use std::fmt::Write as _;
use std::io::Write as _;
use std::path::Path;

use priorly_infer::{Fit, SAMPLER_COLUMNS, Settings, on_threads};
use priorly_model::{Column, split_element};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::write_draws::push_numbers;
use crate::error::Error;

/// The release whose layout is followed.
const VERSION: [u32; 3] = [2, 36, 0];

const ENDINGS: [&str; 3] = [".csv", "_config.json", "_metric.json"];

/// Each column's position and its name as Stan writes it, in Stan's order, where the first index changes fastest.
fn stan_columns(variables: &[Column]) -> Vec<(usize, String)> {
    let split: Vec<_> = variables.iter().map(|own| split_element(&own.name)).enumerate().collect();
    let mut columns = Vec::new();
    for elements in split.chunk_by(|a, b| a.1.0 == b.1.0) {
        // Labels become numbers again, in the order in which they come.
        let mut seen = vec![HashMap::new(); elements[0].1.1.len()];
        let mut numbered = |indices: &[&str]| -> Vec<usize> {
            let number = |(index, seen): (&&str, &mut HashMap<String, usize>)| {
                let next = seen.len() + 1;
                *seen.entry((*index).to_owned()).or_insert(next)
            };
            indices.iter().zip(&mut seen).map(number).collect()
        };
        let mut own: Vec<_> =
            elements.iter().map(|(position, (_, indices))| (numbered(indices), *position)).collect();
        own.sort_by(|a, b| a.0.iter().rev().cmp(b.0.iter().rev()));
        let variable = elements[0].1.0.replace('.', ":");
        columns.extend(own.iter().map(|(indices, position)| {
            (*position, indices.iter().fold(variable.clone(), |name, index| format!("{name}.{index}")))
        }));
    }
    columns
}

/// Writes `NAME_1.csv` and so on into `folder`, replacing any from an earlier run.
pub fn write_stan_csv(folder: &Path, name: &str, fit: &Fit, settings: &Settings) -> Result<(), Error> {
    let (order, names): (Vec<usize>, Vec<String>) = stan_columns(fit.draws.variables()).into_iter().unzip();
    let header = SAMPLER_COLUMNS.map(str::to_owned).into_iter().chain(names).collect::<Vec<_>>().join(",");
    let statistics = SAMPLER_COLUMNS.map(|column| fit.draws.get(column).unwrap_or_default());
    let (len, path) = (fit.draws.len(), |chain: usize| {
        ENDINGS.map(|ending| folder.join(format!("{name}_{}{ending}", chain + 1)))
    });

    let write = |(chain, rows): (usize, &Vec<f64>)| {
        let metric: Vec<String> =
            fit.inverse_metrics[chain].iter().map(|variance| format!("{variance:e}")).collect();
        let mut text = preamble(name, chain, fit, settings);
        let (step, metric) = (statistics[2][chain * len], metric.join(", "));
        let _ = write!(
            text,
            "{header}\n# Adaptation terminated\n# Step size = {step}\n# Diagonal elements of inverse mass matrix:\n# {metric}\n"
        );
        let mut text = text.into_bytes();
        for (draw, row) in (chain * len..).zip(rows.chunks(order.len())) {
            let line: Vec<f64> = statistics.iter().map(|column| &column[draw]).chain(row).copied().collect();
            push_numbers(&mut text, &line);
            text.push(b'\n');
        }
        let [warming, sampling] = fit.durations.map(|own| own.as_secs_f64());
        let total = warming + sampling;
        write!(
            text,
            "# \n#  Elapsed Time: {warming:.3} seconds (Warm-up)\n#                {sampling:.3} seconds (Sampling)\n#                {total:.3} seconds (Total)\n# \n"
        )?;
        let [config, metric] =
            descriptions(name, chain, fit, settings, step).map(|own| own.to_string().into_bytes());
        let stage = |contents: Vec<u8>| {
            let mut file = tempfile::Builder::new()
                .prefix(".priorly-")
                .make_in(folder, |path| std::fs::File::create_new(path))?;
            file.write_all(&contents).map(|()| file.into_temp_path())
        };
        [text, config, metric].into_iter().map(stage).collect::<std::io::Result<Vec<_>>>()
    };
    let place = || -> std::io::Result<()> {
        let chains = fit.draws.select(&order);
        let written = on_threads(settings.threads, || {
            chains.par_iter().enumerate().map(write).collect::<Result<Vec<_>, _>>()
        });
        let files = written.map_err(std::io::Error::other)??;
        for (chain, files) in files.into_iter().enumerate() {
            files.into_iter().zip(path(chain)).try_for_each(|(file, path)| file.persist(path))?;
        }
        // An earlier run's further chains would be read as part of this one.
        (chains.len()..)
            .map(path)
            .take_while(|own| own[0].exists())
            .flatten()
            .filter(|own| own.exists())
            .try_for_each(std::fs::remove_file)
    };
    place().map_err(|error| Error::Failed(format!("can't write in {}: {error}", folder.display()).into()))
}

/// The chain's settings and its metric, which newer readers take from files of their own.
fn descriptions(name: &str, chain: usize, fit: &Fit, settings: &Settings, step: f64) -> [Value; 2] {
    let ([major, minor, patch], thin) = (VERSION.map(|part| part.to_string()), settings.thinning);
    let algorithm = json!({ "value": "hmc", "hmc": { "engine": { "value": "nuts", "nuts": { "max_depth": settings.most_depth } } } });
    let sample = json!({
        "num_samples": fit.draws.len() * thin, "num_warmup": fit.warmup, "save_warmup": false, "thin": thin, "num_chains": 1, "algorithm": algorithm,
    });
    let config = json!({
        "stan_major_version": major, "stan_minor_version": minor, "stan_patch_version": patch, "model_name": format!("{name}_model"),
        "method": { "value": "sample", "sample": sample }, "id": chain + 1, "random": { "seed": fit.seed },
        "output": { "file": format!("{name}_{}.csv", chain + 1) },
    });
    [config, json!({ "stepsize": step, "metric_type": "diag_e", "inv_metric": fit.inverse_metrics[chain] })]
}

fn preamble(name: &str, chain: usize, fit: &Fit, settings: &Settings) -> String {
    let ([major, minor, patch], model) =
        (VERSION, name.replace(|own: char| !own.is_ascii_alphanumeric(), "_"));
    let Settings { thinning, target_acceptance, most_depth, .. } = settings;
    let (samples, warmup, seed, id) = (fit.draws.len() * thinning, fit.warmup, fit.seed, chain + 1);
    let lines = format!(
        "stan_version_major = {major}\nstan_version_minor = {minor}\nstan_version_patch = {patch}\n\
         priorly_version = {}\nmodel = {model}_model\nmethod = sample\n  sample\n    num_samples = {samples}\n    \
         num_warmup = {warmup}\n    save_warmup = false\n    thin = {thinning}\n    adapt\n      engaged = true\n      \
         delta = {target_acceptance}\n    algorithm = hmc\n      hmc\n        engine = nuts\n          nuts\n            \
         max_depth = {most_depth}\n        metric = diag_e\n    num_chains = 1\nid = {id}\nrandom\n  seed = {seed}",
        env!("CARGO_PKG_VERSION")
    );
    lines.lines().map(|line| format!("# {line}\n")).collect()
}

/// If `text` is in CmdStan's format, the same with its comments and any warm-up draws blank, and its
/// columns named as ours are. Every line keeps its number.
pub(super) fn as_plain_table(text: &str) -> Option<String> {
    let header = text.lines().position(|line| !line.starts_with('#'))?;
    text.lines().nth(header).filter(|line| line.starts_with("lp__,"))?;
    let first_draw =
        text.lines().position(|line| line.starts_with("# Adaptation terminated")).unwrap_or(header);
    // A full stop comes before an array's index, and a colon before a tuple's.
    let rename = |name: &str| {
        let (mut variable, mut indices) = (String::new(), Vec::new());
        for (position, mut parts) in name.trim().split(':').map(|field| field.split('.')).enumerate() {
            variable.extend((position > 0).then_some(".").into_iter().chain(parts.next()));
            indices.extend(parts);
        }
        if indices.is_empty() { variable } else { format!("\"{variable}[{}]\"", indices.join(",")) }
    };
    let line = |(number, line): (usize, &str)| match number {
        _ if number == header => line.split(',').map(rename).collect::<Vec<_>>().join(",") + "\n",
        _ if number < first_draw || line.starts_with('#') => ",\n".to_owned(),
        _ => format!("{line}\n"),
    };
    Some(text.lines().enumerate().map(line).collect())
}
