//! A distribution given that it lies between two limits.

use std::sync::{Arc, OnceLock};

use super::{greater, lesser, unwrapped};
use crate::distribution::Distribution;
use crate::error::Result;
use crate::family::{Family, Generator, Law};
use crate::tensor::Tensor;

/// So many plain draws cost about as much as one that works from the density.
const MOST_TRIES: usize = 100;

impl Distribution {
    /// The distribution given that `low` ≤ X ≤ `high`. Either may be infinite. If the family gives no
    /// tails, its density need not be normalised.
    pub fn truncated(self, low: impl Into<Tensor>, high: impl Into<Tensor>) -> Distribution {
        let law = Truncated(self.family.clone());
        self.limited("truncated", low.into(), high.into(), law)
    }
}

struct Truncated(Family);

impl Truncated {
    fn normalised(&self, own: &Distribution, logs: &Tensor) -> Result<Tensor> {
        let (inner, [low, high]) = unwrapped(&self.0, &own.args);
        logs.combine(&inner.log_probability_between(low.clone(), high.clone())?, |log, kept| log - kept)
    }
}

impl Law for Truncated {
    fn log_density(&self, own: &Distribution, variate: &Tensor) -> Result<Tensor> {
        let (inner, [_, _]) = unwrapped(&self.0, &own.args);
        self.normalised(own, &inner.log_density(variate)?)
    }

    fn bounds(&self, own: &Distribution) -> Option<[Tensor; 2]> {
        let (inner, [low, high]) = unwrapped(&self.0, &own.args);
        inner.support_within(low, high)
    }

    fn log_mass(&self, own: &Distribution, from: &Tensor, to: &Tensor) -> Result<Option<Tensor>> {
        let (inner, [low, high]) = unwrapped(&self.0, &own.args);
        self.normalised(own, &inner.log_mass(&greater(from, &inner.just_below(low))?, &lesser(to, high)?)?)
            .map(Some)
    }

    fn generator(&self, own: &Distribution) -> Result<Option<Generator>> {
        let (inner, [low, high]) = unwrapped(&self.0, &own.args);
        let plain = inner.law().generator(&inner).ok().flatten();
        let plain =
            plain.filter(|_| !inner.law().is_periodic() || !(high.sum() - low.sum()).range().is_finite());
        let (last_resort, unscaled) =
            (OnceLock::new(), inner.limited("cut", low.clone(), high.clone(), Cut(self.0.clone())));
        Ok(Some(Arc::new(move |rng, args, value| {
            let (inner_args, [low, high]) = args.split_last_chunk()?;
            for plain in plain.iter().cycle().take(MOST_TRIES) {
                if plain(rng, inner_args, value).is_some() && (low[0]..=high[0]).contains(&value[0]) {
                    return Some(());
                }
            }
            last_resort.get_or_init(|| unscaled.inverting_generator().ok()).as_ref()?(rng, args, value)
        })))
    }

    fn has_atoms(&self) -> bool {
        self.0.0.law.has_atoms()
    }

    fn parts(&self, own: &Distribution) -> Vec<Distribution> {
        vec![unwrapped::<2>(&self.0, &own.args).0]
    }
}

/// The same without its constant, which a draw doesn't need.
struct Cut(Family);

impl Law for Cut {
    fn log_density(&self, own: &Distribution, variate: &Tensor) -> Result<Tensor> {
        unwrapped::<2>(&self.0, &own.args).0.log_density(variate)
    }

    fn bounds(&self, own: &Distribution) -> Option<[Tensor; 2]> {
        Truncated(self.0.clone()).bounds(own)
    }
}
