//! Reads draws back from CSV or Parquet.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use priorly_infer::{Draws, SAMPLER_COLUMNS};
use priorly_model::{Column, Role};

use super::stan_csv::as_plain_table;
use super::table::{Table, plain};
use super::write_draws::unguard_cells;
use super::{parquet, read_table_text};
use crate::error::Error;

/// One chain's iteration numbers, and its rows end to end.
#[derive(Default)]
struct Chain {
    iterations: Vec<f64>,
    rows: Vec<f64>,
}

/// The draws in CSV files, ours or CmdStan's, or in folders of them, with the same columns.
/// Each file's chains are added to the others'.
///
/// A file doesn't say which variables are parameters, so all are taken to be, but for those that
/// are constant or not finite.
pub fn read_draws(paths: &[impl AsRef<Path>]) -> Result<Draws, Error> {
    let (mut names, mut chains) = (None, Vec::new());
    let paths = paths.iter().map(|path| tables_in(path.as_ref())).collect::<Result<Vec<_>, _>>()?.concat();
    for path in &paths {
        let at_file = |message: String| Error::input(format!("{}{message}", path.display()));
        let (mut own_names, own_chains) = read_table(&read_table_text(path)?).map_err(at_file)?;
        if !parquet::is_named(path) {
            own_names.iter_mut().for_each(|name| *name = unguard_cells(name));
        }
        if *names.get_or_insert_with(|| own_names.clone()) != own_names {
            return Err(at_file(format!(" doesn't have the same columns as {}", paths[0].display())));
        }
        for (label, rows) in own_chains {
            if let Some(first) = chains.first().map(Vec::len).filter(|&first| first != rows.len()) {
                let (own, first) = (rows.len() / own_names.len(), first / own_names.len());
                return Err(at_file(format!(
                    ": chain {label} has {own} draws, but the first chain has {first}"
                )));
            }
            if chains.contains(&rows) && paths.len() > 1 {
                return Err(at_file(format!(
                    ": chain {label} repeats an earlier chain, which would count its draws twice"
                )));
            }
            chains.push(rows);
        }
    }
    let names: Vec<String> = names.ok_or_else(|| Error::input("no file of draws was given"))?;
    let first_variable = names.iter().take_while(|name| is_statistic(name)).count();
    let column = |(position, name): (usize, &String)| {
        let values = || chains.iter().flat_map(|rows| rows.iter().skip(position).step_by(names.len()));
        let is_derived =
            values().all(|&value| value == chains[0][position]) || values().any(|value| !value.is_finite());
        Column { name: name.clone(), role: if is_derived { Role::Derived } else { Role::Parameter } }
    };
    let variables = names.iter().enumerate().skip(first_variable).map(column).collect();
    Ok(Draws::new(names[..first_variable].to_vec(), variables, chains))
}

/// A file, or the CSV files of a folder in the order of their numbers.
fn tables_in(path: &Path) -> Result<Vec<PathBuf>, Error> {
    let Ok(entries) = path.read_dir() else { return Ok(vec![path.to_owned()]) };
    let mut tables: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    tables
        .retain(|own| own.extension().is_some_and(|extension| extension == "csv" || extension == "parquet"));
    tables.sort_by_key(|own| (own.as_os_str().len(), own.clone()));
    if tables.is_empty() {
        Err(Error::input(format!("the folder {} has no CSV files", path.display())))
    } else {
        Ok(tables)
    }
}

fn is_statistic(name: &str) -> bool {
    name.ends_with("__")
}

/// A column's name, with the sampler's own in their usual case.
fn spelt(name: &str) -> String {
    SAMPLER_COLUMNS.into_iter().find(|own| *own == plain(name)).unwrap_or(name).to_owned()
}

/// The names of the statistics and then the variables, and each chain's rows.
type Chains = (Vec<String>, BTreeMap<u64, Vec<f64>>);

/// An error is to follow the file's name.
fn read_table(text: &str) -> Result<Chains, String> {
    let from_stan = as_plain_table(text);
    let table = from_stan
        .as_ref()
        .map_or_else(|| Table::with_column(text, ".chain"), |text| Table::with_column(text, "lp__"));
    let table = table.ok_or(
        " has no `.chain` column, so it doesn't hold draws as `sample --output` or CmdStan writes them",
    )?;
    let (header, chain_column, iteration_column) =
        (&table.header, table.position(".chain"), table.position(".iteration"));
    // R and pandas add a column of row names with no heading, and spreadsheets add empty ones.
    let mut kept: Vec<usize> = (0..header.len())
        .filter(|&i| !header[i].is_empty() && !header[i].starts_with('.') && !table.is_remarks(i))
        .collect();
    kept.sort_by_key(|&i| !is_statistic(&header[i]));
    table.refuse_twins(&kept)?;

    let mut chains: BTreeMap<u64, Chain> = BTreeMap::new();
    for row in table.rows() {
        let row = row?;
        let chain =
            chains.entry(chain_column.map_or(Ok(1.0), |column| row.count(column))? as u64).or_default();
        chain.iterations.extend(iteration_column.map(|column| row.number(column)).transpose()?);
        kept.iter().try_for_each(|&column| row.number(column).map(|value| chain.rows.push(value)))?;
    }
    if chains.is_empty() || kept.iter().all(|&i| is_statistic(&header[i])) {
        return Err(" holds no draws".to_owned());
    }
    let in_order = |(label, chain): (u64, Chain)| Ok((label, chain.in_order(label, kept.len())?));
    Ok((
        kept.iter().map(|&i| spelt(&header[i])).collect(),
        chains.into_iter().map(in_order).collect::<Result<_, String>>()?,
    ))
}

impl Chain {
    /// A sorted spreadsheet would otherwise look like a chain that drifts.
    fn in_order(self, label: u64, width: usize) -> Result<Vec<f64>, String> {
        if self.iterations.is_sorted_by(|a, b| a < b) {
            return Ok(self.rows);
        }
        let mut rows: Vec<(&f64, &[f64])> = self.iterations.iter().zip(self.rows.chunks(width)).collect();
        rows.sort_by(|a, b| a.0.total_cmp(b.0));
        match rows.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(format!(": chain {label} has iteration {} twice", pair[0].0)),
            None => Ok(rows.into_iter().flat_map(|pair| pair.1).copied().collect()),
        }
    }
}
