//! Draws, and where they go as they are made.

use priorly_graph::Failure;
use priorly_model::Column;

/// What the sampler reports with each draw, under Stan's names. These come before the variables.
pub const SAMPLER_COLUMNS: [&str; 7] =
    ["lp__", "accept_stat__", "stepsize__", "treedepth__", "n_leapfrog__", "divergent__", "energy__"];

/// The name of the constant column that records a summary of the data, such as `mean(x)__`.
pub(crate) fn summary_column(name: &str) -> String {
    format!("{name}__")
}

/// The next draws of every chain.
pub struct Batch<'a> {
    /// How many draws each chain has made before these.
    pub first: usize,
    /// How many numbers each draw has: the statistics, and then the variables.
    pub width: usize,
    /// Each chain's draws, one after another.
    pub chains: Vec<&'a [f64]>,
}

/// Receives draws in an order that depends only on the seed and the settings.
pub trait Sink: Send {
    /// Called before the first batch, and again if the run restarts, when all earlier draws are to be discarded.
    fn begin(&mut self, statistics: &[String], variables: &[Column]) -> Result<(), Failure>;

    /// Takes a batch. This runs inside the run's thread pool.
    fn write(&mut self, batch: &Batch<'_>) -> Result<(), Failure>;
}

/// A table of draws from chains of equal length.
#[derive(Clone, Debug)]
pub struct Draws {
    statistics: Vec<String>,
    variables: Vec<Column>,
    /// Each chain's draws, one after another: the statistics, and then the variables.
    chains: Vec<Vec<f64>>,
}

impl Draws {
    /// A table in which each of `chains` holds its draws one after another, each with the sampler's
    /// `statistics` and then the `variables`.
    pub fn new(statistics: Vec<String>, variables: Vec<Column>, chains: Vec<Vec<f64>>) -> Draws {
        let draws = Draws { statistics, variables, chains };
        let expected = draws.len() * draws.width();
        assert!(
            draws.chains.iter().all(|chain| chain.len() == expected),
            "every chain has the same whole number of draws"
        );
        draws
    }

    /// Each chain's draws, as [`Draws::new`] takes them.
    pub fn rows(&self) -> &[Vec<f64>] {
        &self.chains
    }

    /// Each chain's draws, for the sampler to extend.
    pub(crate) fn tables(&mut self) -> &mut [Vec<f64>] {
        &mut self.chains
    }

    fn width(&self) -> usize {
        self.statistics.len() + self.variables.len()
    }

    /// The number of chains.
    pub fn chains(&self) -> usize {
        self.chains.len()
    }

    /// The number of draws in each chain.
    pub fn len(&self) -> usize {
        self.chains.first().map_or(0, |chain| chain.len() / self.width().max(1))
    }

    /// Whether there are no draws.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The variables, in order.
    pub fn variables(&self) -> &[Column] {
        &self.variables
    }

    /// The draws of a variable, such as `z[1,2]`, or of a statistic, such as `lp__`: one chain after another.
    pub fn get(&self, name: &str) -> Option<Vec<f64>> {
        let mut names = self.statistics.iter().chain(self.variables.iter().map(|column| &column.name));
        let position = names.position(|own| own == name)?;
        self.columns(position..position + 1).pop()
    }

    /// Gives them all to a sink.
    pub fn write_to(&self, sink: &mut dyn Sink, threads: Option<usize>) -> Result<(), Failure> {
        sink.begin(&self.statistics, &self.variables)?;
        let batch =
            Batch { first: 0, width: self.width(), chains: self.chains.iter().map(Vec::as_slice).collect() };
        crate::team::on_threads(threads, || sink.write(&batch))?
    }

    /// The statistics that are not the sampler's own, with their first values.
    pub(crate) fn summaries(&self) -> impl Iterator<Item = (&str, f64)> {
        let values = self.chains.iter().take(1).flatten().copied();
        self.statistics
            .iter()
            .map(String::as_str)
            .zip(values)
            .filter(|pair| !SAMPLER_COLUMNS.contains(&pair.0))
    }

    /// Each chain's rows, with only the variables at these positions.
    pub fn select(&self, positions: &[usize]) -> Vec<Vec<f64>> {
        let chain = |rows: &Vec<f64>| {
            let rows = rows.chunks(self.width()).map(|row| &row[self.statistics.len()..]);
            rows.flat_map(|row| positions.iter().map(|&position| row[position])).collect()
        };
        self.chains.iter().map(chain).collect()
    }

    /// At most so many draws of each chain, evenly spaced.
    pub fn thinned(&self, most: usize) -> Draws {
        let stride = self.len().div_ceil(most.max(1)).max(1);
        let chain =
            |rows: &Vec<f64>| rows.chunks(self.width().max(1)).step_by(stride).flatten().copied().collect();
        Draws::new(self.statistics.clone(), self.variables.clone(), self.chains.iter().map(chain).collect())
    }

    /// The names of the columns before the variables.
    pub fn statistics(&self) -> &[String] {
        &self.statistics
    }

    /// The draws of several neighbouring variables, which share cache lines.
    pub(crate) fn variable_draws(&self, variables: std::ops::Range<usize>) -> Vec<Vec<f64>> {
        self.columns(self.statistics.len() + variables.start..self.statistics.len() + variables.end)
    }

    fn columns(&self, positions: std::ops::Range<usize>) -> Vec<Vec<f64>> {
        let mut columns: Vec<Vec<f64>> =
            positions.clone().map(|_| Vec::with_capacity(self.chains() * self.len())).collect();
        for row in self.chains.iter().flat_map(|chain| chain.chunks_exact(self.width())) {
            columns.iter_mut().zip(&row[positions.clone()]).for_each(|(column, value)| column.push(*value));
        }
        columns
    }
}
