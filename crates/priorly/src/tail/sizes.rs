//! The data: the sizes of some items, one by one or in bins.

use priorly_model::readable;

use super::tally::Tally;
use crate::error::Error;

/// Past this, every number is whole, and counts can't be added exactly.
const EXACT_INTEGERS: f64 = 9007199254740992.0;

/// The sizes of some items, such as the stars of repositories or the populations of cities.
///
/// They are discrete if all are whole numbers. Zeros and negative values are set aside, and counted.
#[derive(Clone, Debug)]
pub struct Sizes {
    pub(super) tally: Tally,
    pub(super) is_binned: bool,
    pub(super) is_discrete: bool,
    pub(super) not_positive: f64,
}

/// The rows in rising order, once each is known to be a finite value and a count.
fn sorted(rows: impl IntoIterator<Item = (f64, f64)>) -> Result<Vec<(f64, f64)>, Error> {
    let mut rows: Vec<(f64, f64)> = rows.into_iter().collect();
    require_finite(rows.iter().map(|row| row.0))?;
    if let Some(&(value, count)) = rows.iter().find(|row| !(row.1 >= 0.0 && row.1.fract() == 0.0)) {
        let [value, count] = [value, count].map(readable);
        return Err(Error::input(format!(
            "the count at {value} is {count}, but must be a whole number, at least 0"
        )));
    }
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(rows)
}

/// As [`sorted`], for the edges of bins, none of which may come twice.
fn sorted_edges(rows: impl IntoIterator<Item = (f64, f64)>) -> Result<Vec<(f64, f64)>, Error> {
    let rows = sorted(rows)?;
    match rows.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(pair) => Err(Error::input(format!("there are two rows for {}", readable(pair[0].0)))),
        None => Ok(rows),
    }
}

fn require_finite(values: impl Iterator<Item = f64>) -> Result<(), Error> {
    match (1..).zip(values).find(|pair| !pair.1.is_finite()) {
        Some((place, value)) => Err(Error::input(format!("value {place} is {value}, but must be finite"))),
        None => Ok(()),
    }
}

impl Sizes {
    /// One value for each item, in any order.
    pub fn from_values(values: impl Into<Vec<f64>>) -> Result<Sizes, Error> {
        let mut values = values.into();
        require_finite(values.iter().copied())?;
        let total = values.len() as f64;
        values.retain(|&value| value > 0.0);
        // Positive numbers sort as their bits do, which is faster.
        values.sort_unstable_by_key(|value| value.to_bits());
        Sizes::new(Tally::new(values.into_iter().map(|value| (value, 1.0))), total, false)
    }

    /// Each (value, how many items have it).
    pub fn from_frequencies(rows: impl IntoIterator<Item = (f64, f64)>) -> Result<Sizes, Error> {
        let rows = sorted(rows)?;
        let total = rows.iter().map(|row| row.1).sum();
        Sizes::new(Tally::occupied(rows.into_iter().filter(|row| row.0 > 0.0)), total, false)
    }

    /// Each (lower edge, how many items are below the next edge). The last bin has no upper end.
    pub fn from_bins(rows: impl IntoIterator<Item = (f64, f64)>) -> Result<Sizes, Error> {
        let rows = sorted_edges(rows)?;
        let total = rows.iter().map(|row| row.1).sum();
        Sizes::new(Tally::new(rows.into_iter().filter(|row| row.0 > 0.0)), total, true)
    }

    /// Each (threshold, how many items reach it). These counts are nested, so they are differenced into bins.
    pub fn from_at_least(rows: impl IntoIterator<Item = (f64, f64)>) -> Result<Sizes, Error> {
        let mut rows = sorted_edges(rows)?;
        for next in 1..rows.len() {
            let ((lower, more), (higher, fewer)) = (rows[next - 1], rows[next]);
            if fewer > more {
                return Err(Error::input(format!(
                    "{fewer} items reach {higher} but only {more} reach {lower}, so these are not \"at least\" counts"
                )));
            }
            rows[next - 1].1 -= fewer;
        }
        Sizes::from_bins(rows)
    }

    fn new(tally: Tally, total: f64, is_binned: bool) -> Result<Sizes, Error> {
        if total > EXACT_INTEGERS {
            return Err(Error::input(format!("{total:e} items are too many to count exactly")));
        }
        if tally.total() == 0.0 {
            return Err(Error::input("no item is above 0, so there is no tail"));
        }
        let (least, most) = (tally.values[0], tally.values[tally.len() - 1]);
        if most / least > 1e300 {
            return Err(Error::input(format!(
                "the values run from {least:e} to {most:e}, which is too wide"
            )));
        }
        let is_discrete = least < EXACT_INTEGERS && tally.values.iter().all(|value| value.fract() == 0.0);
        Ok(Sizes { not_positive: total - tally.total(), tally, is_binned, is_discrete })
    }

    /// The same sizes as measurements of something continuous, though they may all be whole.
    pub fn continuous(self) -> Sizes {
        Sizes { is_discrete: false, ..self }
    }

    /// Whether they are taken to be whole numbers.
    pub fn is_discrete(&self) -> bool {
        self.is_discrete
    }

    /// Whether only their bins are known.
    pub(crate) fn is_binned(&self) -> bool {
        self.is_binned
    }

    /// Each different size or lower edge above 0, in rising order, and how many items reach it.
    pub fn at_least(&self) -> impl DoubleEndedIterator<Item = (f64, f64)> {
        (0..self.tally.len()).map(|row| (self.tally.values[row], self.tally.at_least[row]))
    }

    /// How many items there are in all.
    pub fn count(&self) -> u64 {
        (self.tally.total() + self.not_positive) as u64
    }

    /// How many items are set aside because they, or the lower edges of their bins, are not above 0.
    pub fn not_positive(&self) -> u64 {
        self.not_positive as u64
    }
}
