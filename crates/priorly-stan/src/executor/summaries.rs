//! Records the values of the summaries of the data that new data must not change.

use std::collections::BTreeMap;

use priorly_model::{DataSummary, Tensor};

use super::{Executor, subject};
use crate::flow::Site;
use crate::syntax::Span;

/// The golden ratio's fraction, whose multiples give weights that no two changes cancel under.
const STRIDE: f64 = 0.618_033_988_749_895;

/// One making of a summary, or one for each pass of a traced loop.
pub(super) struct Record {
    name: Span,
    values: Vec<f64>,
    passes: usize,
    /// The size of what it summarises, where that is known.
    size: Option<usize>,
}

impl Executor<'_> {
    pub(super) fn record(&mut self, site: Site, value: &Tensor, size: Option<usize>) {
        let Some(&name) = self.program.flow.summaries.get(&site).filter(|_| value.is_known()) else { return };
        let values =
            value.cells().flat_map(|cell| cell.known().map(|own| own.into_owned()).unwrap_or_default());
        self.records.push(Record { name, values: values.collect(), passes: value.rows(), size });
    }

    /// Gives the model its summaries, given how many rows each observed variable has.
    pub(super) fn add_summaries(&mut self, rows: &[usize]) {
        let mut by_name: BTreeMap<String, Vec<&Record>> = BTreeMap::new();
        for record in &self.records {
            by_name.entry(subject(self.text(), record.name).0).or_default().push(record);
        }
        for (name, mut records) in by_name {
            let passes: usize = records.iter().map(|record| record.passes).sum();
            // A summary inside a loop over the rows is made again in each pass, or only once if the loop is traced.
            records.dedup_by(|a, b| a.values == b.values);
            let values = records.iter().flat_map(|record| &record.values).filter(|value| value.is_finite());
            self.model.add_summary(DataSummary {
                value: (0..)
                    .zip(values)
                    .map(|(rank, value)| (1.0 + (f64::from(rank) * STRIDE).fract()) * value)
                    .sum(),
                is_by_row: passes > 1 && rows.contains(&passes) && records[0].size != Some(passes),
                origin: records[0].name.origin(self.source),
                name,
            });
        }
    }
}
