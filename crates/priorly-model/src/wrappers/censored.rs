//! A distribution whose values beyond a limit are recorded as that limit.

use std::sync::Arc;

use super::unwrapped;
use crate::distribution::Distribution;
use crate::error::Result;
use crate::family::{Family, Generator, Law};
use crate::tensor::Tensor;

impl Distribution {
    /// The distribution of X moved up to `low` or down to `high`, as by an instrument with that range.
    /// Either may be infinite, and each observation may have its own.
    pub fn censored(self, low: impl Into<Tensor>, high: impl Into<Tensor>) -> Distribution {
        let law = Censored(self.family.clone());
        self.limited("censored", low.into(), high.into(), law)
    }
}

struct Censored(Family);

impl Law for Censored {
    fn log_density(&self, own: &Distribution, variate: &Tensor) -> Result<Tensor> {
        let (inner, [low, high]) = unwrapped(&self.0, &own.args);
        let mut terms = inner.log_density(variate)?;
        for (limit, beyond) in [(low, f64::NEG_INFINITY), (high, f64::INFINITY)] {
            let is_censored = variate.combine(limit, |x, limit| x.eq(limit))?;
            if is_censored.sum().number() == Some(0.0) {
                continue;
            }
            // An empty interval costs nothing to sum, so rows that are not censored get one.
            let from = match limit.shape().is_empty() && limit.rows() == 1 {
                true => limit.clone(),
                false => is_censored.combine(limit, |is, limit| is.select(limit, beyond))?,
            };
            let mass = match beyond < 0.0 {
                true => inner.log_probability_between(beyond, from)?,
                false => inner.log_probability_between(from, beyond)?,
            };
            terms = Tensor::zip(&[&is_censored, &mass, &terms], |x| x[0].select(&x[1], &x[2]))?;
        }
        Ok(terms)
    }

    fn bounds(&self, own: &Distribution) -> Option<[Tensor; 2]> {
        let (inner, [low, high]) = unwrapped(&self.0, &own.args);
        inner.support_within(low, high)
    }

    fn log_mass(&self, own: &Distribution, from: &Tensor, to: &Tensor) -> Result<Option<Tensor>> {
        let (inner, [low, high]) = unwrapped(&self.0, &own.args);
        let widened = |end: &Tensor| {
            Tensor::zip(&[end, low, high], |x| {
                x[0].lt(&x[1]).select(f64::NEG_INFINITY, x[0].ge(&x[2]).select(f64::INFINITY, &x[0]))
            })
        };
        inner.log_mass(&widened(from)?, &widened(to)?).map(Some)
    }

    fn generator(&self, own: &Distribution) -> Result<Option<Generator>> {
        let plain = unwrapped::<2>(&self.0, &own.args).0.generator()?;
        Ok(Some(Arc::new(move |rng, args, value| {
            let (inner_args, [low, high]) = args.split_last_chunk()?;
            plain(rng, inner_args, value).map(|()| value[0] = value[0].max(low[0]).min(high[0]))
        })))
    }

    fn has_atoms(&self) -> bool {
        true
    }

    fn parts(&self, own: &Distribution) -> Vec<Distribution> {
        vec![unwrapped::<2>(&self.0, &own.args).0]
    }
}
