//! [`Pmf`]s from the families of distributions.

use super::Pmf;
use crate::distribution::Distribution;
use crate::domain::{Domain, span};
use crate::error::{Error, Origin, Result, readable};
use crate::model::{Context, Model, Stage, Subject};
use crate::tensor::Tensor;

const MOST_VALUES: f64 = 1e8;

impl Distribution {
    /// Fails unless every argument is known and in its range.
    pub fn validate(&self) -> Result<()> {
        if !self.args.iter().all(Tensor::is_known) {
            return Err(Error::new(format!(
                "{}'s arguments must be numbers here, not unknowns",
                self.family.name()
            )));
        }
        let naming = |position: usize| Subject(self.family.parameters()[position - 1].name.clone());
        let checked =
            Model::new().require_arguments(&Context::at(Origin::caller(), Stage::Density), self, &naming);
        checked.map(drop).map_err(|error| Error::new(error.message()))
    }

    /// The ends of the support of a valid distribution of one number.
    pub fn ends(&self) -> Result<(f64, f64)> {
        self.validate()?;
        match (self.support(), self.shapes()?) {
            (Domain::Interval { low, high, .. }, (array, item)) if array.is_empty() && item.is_empty() => {
                Ok((span(&low.value).low, span(&high.value).high))
            }
            _ => Err(Error::new(format!("this {} is not a distribution of one number", self.family.name()))),
        }
    }

    /// A discrete distribution's masses from its least value up to `high`, scaled to sum to 1.
    pub fn pmf(&self, high: impl Into<f64>) -> Result<Pmf> {
        let ((least, most), high, name) = (self.ends()?, high.into(), self.family.name());
        if !self.family.variate().domain.is_whole() {
            return Err(Error::new(format!("{name} is continuous"))
                .help("put it on a grid with `Pmf::from_density`".to_owned()));
        }
        let count = high.min(most).floor() - least + 1.0;
        if high.is_nan() || !(1.0..=MOST_VALUES).contains(&count) {
            let (least, high) = (readable(least), readable(high));
            return Err(Error::new(format!(
                "{name} starts at {least}, so a limit of {high} doesn't give it from 1 to {MOST_VALUES} values"
            )));
        }
        Pmf::from_density(self, (0..count as usize).map(|step| least + step as f64))
    }
}

impl Pmf {
    /// A distribution on a grid: each value's mass is in proportion to the density there. If a
    /// continuous one's values are unevenly spaced, the mass is in proportion to the spacing too.
    pub fn from_density(distribution: &Distribution, values: impl IntoIterator<Item = f64>) -> Result<Pmf> {
        let (ends, values) = (distribution.ends()?, Pmf::from_sample(values)?.values);
        let flat = distribution.log_density(&Tensor::new([values.len()], values.as_slice()))?.flat()?;
        let (mut logs, name) =
            (flat.known().expect("the arguments are known").into_owned(), distribution.family.name());
        if let Some(position) = logs.iter().position(|&log| log == f64::INFINITY) {
            let error = Error::new(format!("{name}'s density is infinite at {}", readable(values[position])));
            return Err(error.help("leave that point out of the grid".to_owned()));
        }
        let is_continuous = !distribution.family.variate().domain.is_whole();
        for (position, log) in logs.iter_mut().enumerate().filter(|_| is_continuous && values.len() > 1) {
            let (left, right) = (position.saturating_sub(1), (position + 1).min(values.len() - 1));
            *log += ((values[right] - values[left]) / (right - left) as f64).ln();
        }
        let pmf = Pmf::from_log_pairs(values.into_iter().zip(logs))
            .map_err(|error| error.reworded(|message| format!("under this {name}, {message}")))?;
        Ok(Pmf { continuum: is_continuous.then_some(ends), ..pmf })
    }
}
