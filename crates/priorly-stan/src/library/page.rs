//! Writes the manual's list of functions from the tables, and fails if it was out of date.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::{DistributionCall, HigherOrder, TABLES, Use};

const HEAD: &str = "# Stan functions

These are all that priorly has. Each takes the types of the Stan Functions Reference, less complex numbers.
[The Stan language](stan.md) says where they differ. `cargo test -p priorly-stan --lib` writes this page.
";

fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let sorted: BTreeSet<String> = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
    format!("`{}`", Vec::from_iter(sorted).join("`, `"))
}

fn page() -> Result<String, std::fmt::Error> {
    let (mut page, mut endings) = (HEAD.to_owned(), BTreeMap::<String, Vec<String>>::new());
    for name in DistributionCall::names() {
        let (stem, _) = Use::of(&name).expect("it has an ending");
        endings.entry(stem.to_owned()).or_default().push(name[stem.len()..].to_owned());
    }
    let mut groups = BTreeMap::<String, Vec<String>>::new();
    endings.into_iter().for_each(|(stem, own)| groups.entry(listed(own)).or_default().push(stem));
    writeln!(page, "\n## Distributions\n\n| With these endings | Names |\n|---|---|")?;
    groups
        .into_iter()
        .try_for_each(|(endings, stems)| writeln!(page, "| {endings} | {} |", listed(stems)))?;
    for (heading, table) in TABLES {
        writeln!(page, "\n## {heading}\n\n{}", listed(table.iter().flat_map(|own| own.names.split(' '))))?;
    }
    writeln!(page, "\n## Functions of functions\n\n{}", listed(HigherOrder::names())).map(|()| page)
}

#[test]
fn the_page_is_up_to_date() {
    let (path, page) = (concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/functions.md"), page().unwrap());
    if std::fs::read_to_string(path).ok().as_ref() != Some(&page) {
        std::fs::write(path, page).unwrap();
        panic!("docs/functions.md was out of date, and has been rewritten");
    }
}
