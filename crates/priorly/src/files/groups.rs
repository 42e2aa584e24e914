//! Numbers the groups that share a bound, and puts tables about those groups in their order.

use std::collections::{BTreeSet, HashMap};

use priorly_model::Labels;
use priorly_stan::{IndexBound, Need};

use super::columns::{Cells, Sheet};

/// The name under which a variable's labels are kept.
pub(super) fn bound_of(need: &Need) -> Option<&str> {
    Some(match need.index.as_ref()? {
        IndexBound::Named(bound) => bound,
        IndexBound::Fixed(_) => &need.name,
    })
}

/// What is known of some groups before the tables are read.
pub(super) struct Groups<'a> {
    pub bound: &'a str,
    /// Their labels in a fit, or as the user has ordered them.
    pub known: Option<&'a Labels>,
    pub allows_new: bool,
    /// Their number, if the model or the other data give it.
    pub given: Option<usize>,
}

impl Groups<'_> {
    fn is_member(&self, cells: &Cells<'_>) -> bool {
        bound_of(cells.need) == Some(self.bound)
    }

    fn is_about_them(&self, cells: &Cells<'_>) -> bool {
        cells.need.sizes.first().is_some_and(|size| size.as_deref() == Some(self.bound))
    }

    /// Turns the members' labels into indices from 1.
    pub(super) fn number(&self, sheets: &mut [Sheet<'_>]) -> Result<Labels, String> {
        let (bound, members): (_, Vec<&Cells<'_>>) = (
            self.bound,
            sheets.iter().flat_map(|own| &own.cells).filter(|own| self.is_member(own)).collect(),
        );
        let known: &[String] = self.known.map_or(&[], |own| &own.names);
        let text = members.iter().find(|own| !own.labels.is_empty());
        let numeric = members.iter().find(|own| own.labels.is_empty() && !own.numbers.is_empty());
        match (text, numeric) {
            (Some(text), Some(numeric)) => Err(format!(
                "{} holds labels and {} holds numbers, but they share the bound `{bound}`",
                text.source, numeric.source
            )),
            (Some(text), None) if self.known.is_some() && known.is_empty() => {
                Err(format!("{} holds labels, but the fit's data held numbers", text.source))
            }
            (Some(_), None) if known.is_empty() && members.iter().any(|own| own.need.is_ordinal) => {
                Err(format!(
                    "{} holds ordered categories, so give their order, as in `--labels {bound}=low,middle,high`",
                    members[0].source
                ))
            }
            (None, _) if known.is_empty() => self.count(&members, sheets),
            _ => {
                let names = self.names(&members, known)?;
                self.relabel(names, sheets)
            }
        }
    }

    /// The groups of a column of numbers run from 1 to its highest.
    fn count(&self, members: &[&Cells<'_>], sheets: &[Sheet<'_>]) -> Result<Labels, String> {
        let highest =
            members.iter().flat_map(|own| &own.numbers).fold(0.0, |most: f64, &own| most.max(own)) as usize;
        let described =
            sheets.iter().find(|own| own.cells.iter().any(|own| self.is_about_them(own))).map(|own| own.rows);
        let fitted = self.known.map(|own| own.count);
        let count = self.given.or(described).unwrap_or(highest.max(fitted.unwrap_or(0)));
        match fitted.filter(|&fitted| highest > fitted && !self.allows_new) {
            Some(fitted) => Err(format!(
                "the data have group {highest} of `{}`, but the fit had only {fitted}; {NEW}",
                self.bound
            )),
            None => Ok(Labels { bound: self.bound.to_owned(), count, names: Vec::new() }),
        }
    }

    /// The known labels, and then the others in alphabetical order.
    fn names(&self, members: &[&Cells<'_>], known: &[String]) -> Result<Vec<String>, String> {
        let old: BTreeSet<&String> = known.iter().collect();
        let new = members.iter().flat_map(|own| &own.labels).filter(|own| !old.contains(&own.0));
        if let Some((label, place)) = new.clone().next().filter(|_| self.known.is_some() && !self.allows_new)
        {
            let help = priorly_stan::suggest(label, known).unwrap_or_else(|| NEW.to_owned());
            return Err(format!(
                "{place} is {label:?}, which is not among the labels of `{}`; {help}",
                self.bound
            ));
        }
        Ok(known.iter().chain(new.map(|own| &own.0).collect::<BTreeSet<_>>()).cloned().collect())
    }

    fn relabel(&self, mut names: Vec<String>, sheets: &mut [Sheet<'_>]) -> Result<Labels, String> {
        let (bound, mut is_settled) = (self.bound, self.known.is_some());
        for sheet in sheets.iter_mut().filter(|own| own.cells.iter().any(|own| self.is_about_them(own))) {
            let labels = sheet.row_labels(&names).ok_or_else(|| {
                format!("{} has a row for each of `{bound}`, so a column must name each one once, from {:?} to {:?}", sheet.name, names[0], names[names.len() - 1])
            })?;
            // A group that has no data yet is still a group.
            if !std::mem::replace(&mut is_settled, true) {
                names = BTreeSet::from_iter(labels.clone()).into_iter().collect();
            }
            let rows: HashMap<&String, usize> = labels.iter().zip(0..).collect();
            for cells in sheet.cells.iter_mut().filter(|own| self.is_about_them(own)) {
                cells.numbers = names
                    .iter()
                    .flat_map(|own| &cells.numbers[rows[own] * cells.width..][..cells.width])
                    .copied()
                    .collect();
            }
        }
        if let Some(given) = self.given.filter(|&given| given != names.len()) {
            let list = names.iter().take(10).map(|own| format!("{own:?}")).collect::<Vec<_>>().join(", ");
            return Err(format!("`{bound}` calls for {given} labels, but there are {}: {list}", names.len()));
        }
        let indices: HashMap<&String, usize> = names.iter().zip(1..).collect();
        for cells in sheets.iter_mut().flat_map(|own| &mut own.cells).filter(|own| self.is_member(own)) {
            let own: Vec<f64> = cells.labels.iter().map(|label| indices[&label.0] as f64).collect();
            cells.numbers.iter_mut().for_each(|number| *number = own[*number as usize]);
        }
        Ok(Labels { bound: bound.to_owned(), count: names.len(), names })
    }
}

const NEW: &str = "with saved draws, `--new-groups` draws its effects from the population";
