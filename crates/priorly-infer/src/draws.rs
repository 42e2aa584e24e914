//! Draws, and where they go as they are made.

mod shelf;

use std::borrow::Cow;
use std::io;
use std::ops::Range;

use priorly_graph::Failure;
use priorly_model::{Column, Labels};
pub(crate) use shelf::{Extent, Shelf};

/// About how many numbers are kept in memory, or read back at a time, where there is a file for them.
pub(crate) const MOST_HELD: usize = 8_000_000;
const LABELS: &str = "labels of ";

/// What the sampler reports with each draw, under Stan's names. These come before the variables.
pub const SAMPLER_COLUMNS: [&str; 7] =
    ["lp__", "accept_stat__", "stepsize__", "treedepth__", "n_leapfrog__", "divergent__", "energy__"];

/// The name of the constant column that records a summary of the data, such as `mean(x)__`.
pub(crate) fn summary_column(name: &str) -> String {
    format!("{name}__")
}

/// The name of the constant column that records some labels. Its value is their number.
pub(crate) fn labels_column(Labels { bound, names, .. }: &Labels) -> String {
    summary_column(&format!("{LABELS}{bound}: {}", serde_json::Value::from(names.as_slice())))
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
    /// Each chain's draws since those on the shelf, one after another: the statistics, and then the variables.
    chains: Vec<Vec<f64>>,
    pub(crate) shelf: Option<Shelf>,
}

impl Draws {
    /// A table in which each of `chains` holds its draws one after another, each with the sampler's
    /// `statistics` and then the `variables`.
    pub fn new(statistics: Vec<String>, variables: Vec<Column>, chains: Vec<Vec<f64>>) -> Draws {
        let draws = Draws { statistics, variables, chains, shelf: None };
        let expected = draws.len() * draws.width();
        assert!(
            draws.chains.iter().all(|chain| chain.len() == expected),
            "every chain has the same whole number of draws"
        );
        draws
    }

    /// Each chain's draws, as [`Draws::new`] takes them.
    pub fn rows(&self) -> Cow<'_, [Vec<f64>]> {
        match self.shelf {
            None => Cow::Borrowed(&self.chains),
            Some(_) => Cow::Owned(self.picked(&Vec::from_iter(0..self.width()), 1)),
        }
    }

    /// Each chain's draws that are in memory, for the sampler to extend.
    pub(crate) fn tables(&mut self) -> &mut [Vec<f64>] {
        &mut self.chains
    }

    pub(crate) fn width(&self) -> usize {
        self.statistics.len() + self.variables.len()
    }

    /// The number of chains.
    pub fn chains(&self) -> usize {
        self.chains.len()
    }

    /// The number of draws in each chain.
    pub fn len(&self) -> usize {
        self.shelved() + self.chains.first().map_or(0, |chain| chain.len() / self.width().max(1))
    }

    /// How many draws of each chain are on the shelf.
    pub(crate) fn shelved(&self) -> usize {
        self.shelf.as_ref().map_or(0, |shelf| shelf.numbers() / (self.chains() * self.width()))
    }

    /// Moves the draws that are in memory to the shelf, if there is one.
    pub(crate) fn shelve(&mut self) -> io::Result<()> {
        let (width, held, chains) = (self.width(), self.len() - self.shelved(), &self.chains);
        let Some(shelf) = &mut self.shelf else { return Ok(()) };
        shelf.append(
            (0..held).flat_map(|draw| chains.iter().map(move |rows| &rows[draw * width..][..width])),
        )?;
        self.chains.iter_mut().for_each(Vec::clear);
        Ok(())
    }

    /// Gives `take` each chain's number, each draw's, and some `columns` of that draw. A chain's draws come in order.
    fn visit(
        &self,
        draws: Range<usize>,
        columns: Range<usize>,
        mut take: impl FnMut(usize, usize, &[f64]),
    ) -> io::Result<()> {
        let (chains, width, shelved) = (self.chains(), self.width(), self.shelved());
        if let Some(shelf) = self.shelf.as_ref().filter(|_| draws.start < shelved) {
            let rows = draws.start * chains..draws.end.min(shelved) * chains;
            shelf.read(rows, width, columns.clone(), |row, numbers| {
                take(row % chains, row / chains, numbers)
            })?;
        }
        for (chain, rows) in self.chains.iter().enumerate() {
            (draws.start.max(shelved)..draws.end)
                .for_each(|draw| take(chain, draw, &rows[(draw - shelved) * width..][columns.clone()]));
        }
        Ok(())
    }

    /// Each chain's rows, with only these columns, and only one in every `stride`.
    fn picked(&self, columns: &[usize], stride: usize) -> Vec<Vec<f64>> {
        let (first, end) =
            (columns.iter().min().map_or(0, |&own| own), columns.iter().max().map_or(0, |own| own + 1));
        let room = columns.len() * self.len().div_ceil(stride);
        let mut chains: Vec<Vec<f64>> = self.chains.iter().map(|_| Vec::with_capacity(room)).collect();
        let visited = self.visit(0..self.len(), first..end, |chain, draw, numbers| {
            if draw % stride == 0 {
                chains[chain].extend(columns.iter().map(|own| numbers[own - first]));
            }
        });
        visited.map(|()| chains).expect("the run's own file of draws can be read")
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
        Some(self.picked(&[position], 1).concat())
    }

    /// Gives them all to a sink.
    pub fn write_to(&self, sink: &mut dyn Sink, threads: Option<usize>) -> Result<(), Failure> {
        sink.begin(&self.statistics, &self.variables)?;
        let (width, most) = (self.width(), (MOST_HELD / (self.chains() * self.width()).max(1)).max(1));
        let mut write = |first: usize| {
            let (draws, mut copies) = (first..self.len().min(first + most), vec![Vec::new(); self.chains()]);
            let chains = if self.shelved() == 0 {
                self.chains.iter().map(|rows| &rows[draws.start * width..draws.end * width]).collect()
            } else {
                self.visit(draws, 0..width, |chain, _, row| copies[chain].extend_from_slice(row))?;
                copies.iter().map(Vec::as_slice).collect()
            };
            sink.write(&Batch { first, width, chains })
        };
        crate::team::on_threads(threads, || (0..self.len()).step_by(most).try_for_each(&mut write))?
    }

    /// The draws of each statistic and then of each variable, one chain after another.
    pub fn columns(&self) -> impl Iterator<Item = Vec<f64>> {
        let statistics = (0..self.statistics.len()).map(|own| self.picked(&[own], 1).concat());
        statistics.chain(self.slabs().flat_map(|slab| slab.variable_draws(0..slab.variables.len())))
    }

    /// Tables in memory that have all the variables between them, in order.
    pub(crate) fn slabs(&self) -> impl Iterator<Item = Cow<'_, Draws>> {
        let most =
            if self.shelved() == 0 { usize::MAX } else { (MOST_HELD / (self.chains() * self.len())).max(1) };
        self.variables.chunks(most).enumerate().map(move |(slab, own)| match self.shelved() {
            0 => Cow::Borrowed(self),
            _ => Cow::Owned(Draws::new(
                Vec::new(),
                own.to_vec(),
                self.select(&Vec::from_iter((slab * most..).take(own.len()))),
            )),
        })
    }

    /// The labels that the fit's data were read with.
    pub fn labels(&self) -> Result<Vec<Labels>, priorly_model::Error> {
        let recorded = self.summaries().filter_map(|(name, count)| {
            Some((name.strip_prefix(LABELS)?.strip_suffix("__")?.split_once(": ")?, count))
        });
        let read = |((bound, names), count): ((&str, &str), f64)| {
            let names = serde_json::from_str::<Vec<String>>(names)
                .ok()
                .filter(|own| own.is_empty() || own.len() as f64 == count);
            let damaged = || {
                priorly_model::Error::new(format!("the draws' column of the labels of `{bound}` is damaged"))
            };
            Ok(Labels { bound: bound.to_owned(), count: count as usize, names: names.ok_or_else(damaged)? })
        };
        recorded.map(read).collect()
    }

    /// The statistics that are not the sampler's own, with their first values.
    pub(crate) fn summaries(&self) -> impl Iterator<Item = (&str, f64)> {
        let values = self
            .picked(&Vec::from_iter(0..self.statistics.len()), self.len().max(1))
            .into_iter()
            .take(1)
            .flatten();
        self.statistics
            .iter()
            .map(String::as_str)
            .zip(values)
            .filter(|pair| !SAMPLER_COLUMNS.contains(&pair.0))
    }

    /// Each chain's rows, with only the variables at these positions.
    pub fn select(&self, positions: &[usize]) -> Vec<Vec<f64>> {
        self.picked(&Vec::from_iter(positions.iter().map(|own| self.statistics.len() + own)), 1)
    }

    /// These, with the further statistics and the variables of as many `other` draws.
    ///
    /// # Panics
    ///
    /// If their chains differ in number or in length.
    pub fn beside(&self, other: &Draws) -> Draws {
        assert_eq!((self.chains(), self.len()), (other.chains(), other.len()), "the draws are of one size");
        let (own, further) = (self.statistics.len(), other.statistics.len());
        let join = |(first, second): (&Vec<f64>, &Vec<f64>)| {
            let rows = (0..self.len()).map(|draw| {
                (
                    &first[draw * self.width()..][..self.width()],
                    &second[draw * other.width()..][..other.width()],
                )
            });
            rows.flat_map(|(a, b)| [&a[..own], &b[..further], &a[own..], &b[further..]])
                .collect::<Vec<_>>()
                .concat()
        };
        Draws::new(
            [&self.statistics[..], &other.statistics].concat(),
            [&self.variables[..], &other.variables].concat(),
            self.rows().iter().zip(other.rows().iter()).map(join).collect(),
        )
    }

    /// At most so many draws of each chain, evenly spaced.
    pub fn thinned(&self, most: usize) -> Draws {
        let stride = self.len().div_ceil(most.max(1)).max(1);
        Draws::new(
            self.statistics.clone(),
            self.variables.clone(),
            self.picked(&Vec::from_iter(0..self.width()), stride),
        )
    }

    /// The names of the columns before the variables.
    pub fn statistics(&self) -> &[String] {
        &self.statistics
    }

    /// The draws of several neighbouring variables of a slab, which share cache lines.
    pub(crate) fn variable_draws(&self, variables: Range<usize>) -> Vec<Vec<f64>> {
        let positions = self.statistics.len() + variables.start..self.statistics.len() + variables.end;
        let mut columns: Vec<Vec<f64>> =
            positions.clone().map(|_| Vec::with_capacity(self.chains() * self.len())).collect();
        // So few rows at a time that their lines stay in the cache from one column to the next.
        for rows in self.chains.iter().flat_map(|chain| chain.chunks(64 * self.width())) {
            for (column, position) in columns.iter_mut().zip(positions.clone()) {
                column.extend(rows.chunks_exact(self.width()).map(|row| row[position]));
            }
        }
        columns
    }
}
