//! Gathers a model's data from Stan's JSON, from tables, and from single values.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use priorly_model::{Error as ModelError, Labels, Tensor};
use priorly_stan::{Data, IndexBound, Need, StanProgram, suggest};

use super::columns::{Asked, Cells, Sheet, find_table, tidy};
use super::groups::{Groups, bound_of};
use super::json::read_object;
use super::read_table_text;
use super::table::Table;
use crate::error::Error;

/// Where a model's data come from.
#[derive(Clone, Debug, Default)]
pub struct DataSources {
    /// Stan's JSON, and tables in CSV, TSV or Parquet. Tables that give the same variables are stacked.
    pub files: Vec<PathBuf>,
    /// More of the same, each as a name for messages and its text.
    pub texts: Vec<(String, String)>,
    /// Values that replace any in the files.
    pub values: Vec<(String, Tensor)>,
    /// Variables to take from columns of other names. Several columns make a matrix.
    pub columns: Vec<(String, Vec<String>)>,
    /// The labels of some bounds, in order, such as [a fit's](crate::Draws::labels). Others are sorted.
    pub labels: Vec<Labels>,
    /// Whether the tables may have more labels than those.
    pub new_groups: bool,
}

/// A label, and its data or what is wrong with them.
pub type Group = (String, Result<Data, ModelError>);
type Named<'a> = (&'a str, Table<'a>);

fn is_size(name: &str, needs: &[Need]) -> bool {
    let uses = |own: &Need| {
        own.sizes.iter().flatten().any(|size| size == name)
            || own.index == Some(IndexBound::Named(name.to_owned()))
    };
    needs.iter().any(uses)
}

impl DataSources {
    /// The data for `program`, with the sizes and bounds that its tables imply.
    pub fn read(&self, program: &StanProgram) -> Result<Data, Error> {
        let needs = program.needs();
        let (data, texts) = self.load(&needs)?;
        self.with_tables(&needs, self.tables(&needs, &texts)?, data).map_err(Error::input)
    }

    /// The data for each label in a `column`, from that label's rows. What has no such column is shared by all.
    pub fn read_by(&self, program: &StanProgram, column: &str) -> Result<Vec<Group>, Error> {
        let needs = program.needs();
        let (data, texts) = self.load(&needs)?;
        let (tables, mut labels) = (self.tables(&needs, &texts)?, Vec::new());
        let (mut shared, mut parts) = (Vec::new(), HashMap::<String, Vec<Named<'_>>>::new());
        for (name, table) in &tables {
            let Some(position) = table.position(column) else {
                shared.push((*name, table.clone()));
                continue;
            };
            for (label, part) in
                table.split(position).map_err(|message| Error::input(format!("{name}{message}")))?
            {
                labels.extend((!parts.contains_key(&label)).then(|| label.clone()));
                parts.entry(label).or_default().push((name, part));
            }
        }
        if labels.is_empty() {
            return Err(Error::input(tables.first().map_or_else(
                || format!("there is no table to divide by `{column}`"),
                |(name, table)| format!("{name}{}", Table::lacks(&table.header, column)),
            )));
        }
        let group = |label: String| {
            let own = self.with_tables(&needs, [parts[&label].as_slice(), &shared].concat(), data.clone());
            (label, own.map_err(ModelError::new))
        };
        Ok(labels.into_iter().map(group).collect())
    }

    /// What is given by name, and the name and the text of each table.
    fn load(&self, needs: &[Need]) -> Result<(Data, Vec<(String, String)>), Error> {
        let (mut data, mut tables) = (Data::new(), Vec::new());
        let wanted: Vec<&str> = needs.iter().map(|own| own.name.as_str()).collect();
        let named = self.values.iter().map(|own| &own.0).chain(self.columns.iter().map(|own| &own.0));
        if let Some(name) =
            named.chain(self.labels.iter().map(|own| &own.bound)).find(|own| !wanted.contains(&own.as_str()))
        {
            return Err(ModelError::new(format!("the model has no data called `{name}`"))
                .help(suggest(name, &wanted))
                .into());
        }
        let files = self.files.iter().map(|path| Ok((path.display().to_string(), read_table_text(path)?)));
        for file in files.chain(self.texts.iter().cloned().map(Ok::<_, Error>)) {
            let (name, text) = file?;
            if text.trim_start().starts_with('{') || name.to_lowercase().ends_with(".json") {
                read_object(&name, &text, &wanted, &mut data)?;
            } else if let Some((earlier, _)) = tables.iter().find(|own: &&(String, String)| own.1 == text) {
                return Err(Error::input(format!(
                    "{name} repeats {earlier}, which would count its rows twice"
                )));
            } else {
                tables.push((name, text));
            }
        }
        self.values.iter().for_each(|(name, value)| data.insert(name, value.clone(), Some("--set")));
        Ok((data, tables))
    }

    fn known(&self, bound: &str) -> Option<&Labels> {
        self.labels.iter().find(|own| own.bound == bound)
    }

    fn asked<'a>(&'a self, needs: &'a [Need]) -> Vec<Asked<'a>> {
        let open = needs
            .iter()
            .filter(|own| !is_size(&own.name, needs) && self.values.iter().all(|set| set.0 != own.name));
        let ask = |need: &'a Need| {
            let named = self.columns.iter().find(|own| own.0 == need.name).map(|own| own.1.as_slice());
            (
                need,
                named.filter(|own| !own.is_empty()),
                bound_of(need).and_then(|bound| self.known(bound)).is_some_and(|own| !own.names.is_empty()),
            )
        };
        open.map(ask).collect()
    }

    fn tables<'a>(&self, needs: &[Need], texts: &'a [(String, String)]) -> Result<Vec<Named<'a>>, Error> {
        let asked = self.asked(needs);
        let find = |(name, text): &'a (String, String)| {
            Ok((
                name.as_str(),
                find_table(text, &asked).map_err(|message| Error::input(format!("{name}{message}")))?,
            ))
        };
        texts.iter().map(find).collect()
    }

    fn with_tables(&self, needs: &[Need], tables: Vec<Named<'_>>, mut data: Data) -> Result<Data, String> {
        let (asked, mut sheets) = (self.asked(needs), Vec::new());
        for (name, table) in tables {
            data.add_columns(&table.header);
            sheets.push(Sheet::read(name, table, &asked).map_err(|message| format!("{name}{message}"))?);
        }
        let given =
            |sheet: &Sheet<'_>| sheet.cells.iter().map(|own| own.need.name.clone()).collect::<BTreeSet<_>>();
        for (name, columns) in
            self.columns.iter().filter(|own| sheets.iter().all(|sheet| !given(sheet).contains(&own.0)))
        {
            if let Some(column) = columns.first() {
                return Err(format!("no table gives `{name}` from a column called `{column}`"));
            }
        }
        for (position, sheet) in sheets.iter().enumerate() {
            let is_twice = |name: &&String| {
                data.get(name).is_some()
                    || sheets[..position]
                        .iter()
                        .any(|other| given(other).contains(*name) && given(other) != given(sheet))
            };
            if let Some(name) = given(sheet).iter().find(is_twice) {
                return Err(format!(
                    "{}: `{name}` is given twice; tables are stacked only if they give the same variables",
                    sheet.name
                ));
            }
        }

        let members = sheets.iter().flat_map(|own| &own.cells).map(|own| own.need);
        let mut bounds: BTreeMap<&str, Option<usize>> =
            self.labels.iter().map(|own| (own.bound.as_str(), None)).collect();
        bounds.extend(members.filter_map(|need| {
            Some((
                bound_of(need)?,
                if let Some(IndexBound::Fixed(count)) = need.index { Some(count) } else { None },
            ))
        }));
        for (bound, fixed) in bounds {
            self.add_groups(bound, fixed, needs, &mut sheets, &mut data)?;
        }
        let mut variables: BTreeMap<&str, Cells<'_>> = BTreeMap::new();
        for mut cells in sheets.into_iter().flat_map(|own| own.cells) {
            if let Some(earlier) = variables.remove(cells.need.name.as_str()) {
                (cells.numbers, cells.source) = (
                    [earlier.numbers, cells.numbers].concat(),
                    format!("{}, and then {}", earlier.source, cells.source),
                );
            }
            variables.insert(&cells.need.name, cells);
        }
        variables.into_values().try_for_each(|cells| add_variable(cells, &mut data)).map(|()| data)
    }

    fn add_groups(
        &self,
        bound: &str,
        fixed: Option<usize>,
        needs: &[Need],
        sheets: &mut [Sheet<'_>],
        data: &mut Data,
    ) -> Result<(), String> {
        let is_count = fixed.is_none() && needs.iter().any(|own| own.name == bound && own.sizes.is_empty());
        let given = fixed.or(data
            .get(bound)
            .filter(|own| is_count && own.size() == 1)
            .and_then(|own| own.get(0).number())
            .map(|own| own as usize));
        let known = self
            .known(bound)
            .map(|own| Labels { names: own.names.iter().map(|own| tidy(own)).collect(), ..own.clone() });
        let is_used = sheets.iter().flat_map(|own| &own.cells).any(|own| bound_of(own.need) == Some(bound));
        // Data from elsewhere that give the bound a value of their own have their own numbering.
        if !is_used && given.is_some() && given != known.as_ref().map(|own| own.count) {
            return Ok(());
        }
        let labels =
            Groups { bound, known: known.as_ref(), allows_new: self.new_groups, given }.number(sheets)?;
        let is_unlabelled = |own: &&Need| {
            own.sizes.iter().flatten().any(|size| size == bound) && data.get(&own.name).is_some()
        };
        if let Some(need) =
            needs.iter().find(is_unlabelled).filter(|_| known.is_none() && !labels.names.is_empty())
        {
            let name = &need.name;
            return Err(format!(
                "`{name}` has a value for each of `{bound}`, but doesn't say whose; give it in a table with a column of their labels, or give their order with `--labels {bound}=…`"
            ));
        }
        if is_count && given.is_none() {
            data.insert(bound, Tensor::scalar(labels.count as f64), Some("the groups of the tables"));
        }
        if !labels.names.is_empty() || given.is_none() {
            data.add_labels(labels);
        }
        Ok(())
    }
}

/// Adds a variable, and those of its sizes that are not yet given.
fn add_variable(
    Cells { need, source, width, mut numbers, .. }: Cells<'_>,
    data: &mut Data,
) -> Result<(), String> {
    let shape = [numbers.len() / width, width];
    if need.sizes.is_empty() {
        numbers.dedup_by(|a, b| a.to_bits() == b.to_bits());
        if numbers.len() != 1 {
            return Err(format!("`{}` is one number, but {source} doesn't hold just one", need.name));
        }
    }
    for (size, side) in need.sizes.iter().zip(shape) {
        if let Some(size) = size.as_ref().filter(|size| data.get(size).is_none()) {
            data.insert(size, Tensor::scalar(side as f64), Some(&format!("the size of {source}")));
        }
    }
    data.insert(&need.name, Tensor::new(&shape[..need.sizes.len()], numbers), Some(&source));
    Ok(())
}
