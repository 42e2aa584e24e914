//! A draw from one of several distributions, chosen at random.

use std::sync::Arc;

use priorly_graph::Expr;
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;

use crate::distribution::Distribution;
use crate::domain::Domain;
use crate::error::{Error, Result};
use crate::family::{Family, Generator, Law, Slot};
use crate::tensor::Tensor;

impl Distribution {
    /// The mixture of `components` with these `weights`, which sum to 1. The label is summed out.
    pub fn mixture(
        weights: impl Into<Tensor>,
        components: impl IntoIterator<Item = Distribution>,
    ) -> Result<Distribution> {
        let (weights, components): (Tensor, Vec<Distribution>) =
            (weights.into(), components.into_iter().collect());
        if weights.shape().last() != Some(&components.len()) || components.len() < 2 {
            let (size, count) = (weights.describe_shape(), components.len());
            return Err(Error::new(format!(
                "a mixture needs two components or more and a weight for each, but has {count} and weights of size {size}"
            )));
        }
        let kind = |own: &Distribution| own.shapes().map(|(_, item)| (own.is_whole(), item));
        for other in &components[1..] {
            if kind(other)? != kind(&components[0])? {
                let (first, other) = (components[0].family.name(), other.family.name());
                return Err(Error::new(format!(
                    "{first} and {other} can't be mixed: their values differ in kind or size"
                )));
            }
        }
        let mut variate = components[0].family.variate().clone();
        if variate.rank == 0 {
            let [low, high] = hull(components.iter().map(|own| own.family.variate().domain.ends()))?;
            variate.domain = if variate.domain.is_whole() {
                Domain::integers(low, high)
            } else {
                Domain::between(low, high)
            };
        }
        let families: Vec<Family> = components.iter().map(|own| own.family.clone()).collect();
        let slots = families.iter().flat_map(|family| family.parameters().to_vec());
        let parameters = slots.chain([Slot::vector("weights", Domain::Simplex)]).collect();
        let args = components.into_iter().flat_map(|own| own.args).chain([weights]);
        Ok(Family::new("mixture".to_owned(), variate, parameters, Mixture(families)).of(args))
    }
}

/// The least interval that holds all of these.
fn hull(mut intervals: impl Iterator<Item = [Tensor; 2]>) -> Result<[Tensor; 2]> {
    let first = intervals.next().expect("there are components");
    intervals.try_fold(first, |[low, high], [least, most]| {
        Ok([low.combine(&least, |a, b| a.min(b))?, high.combine(&most, |a, b| a.max(b))?])
    })
}

struct Mixture(Vec<Family>);

impl Mixture {
    /// Each component's share of the arguments.
    fn shares<'a, T>(families: &'a [Family], mut args: &'a [T]) -> impl Iterator<Item = &'a [T]> {
        families.iter().map_while(move |family| args.split_off(..family.parameters().len()))
    }

    /// ln Σ weight × e^`log`.
    fn mixed(&self, own: &Distribution, log: impl Fn(&Distribution) -> Result<Tensor>) -> Result<Tensor> {
        let (weights, count) = (&own.args[own.args.len() - 1], self.0.len());
        let array = &weights.shape()[..weights.shape().len() - 1];
        let term = |(index, component): (usize, &Distribution)| {
            let weight = weights.take(array, (index..weights.size()).step_by(count));
            log(component)?.combine(&weight, |log, weight| weight.ln() + log)
        };
        let terms: Vec<Tensor> = self.parts(own).iter().enumerate().map(term).collect::<Result<_>>()?;
        Tensor::zip(&terms.iter().collect::<Vec<_>>(), |terms| {
            terms[1..].iter().fold(terms[0].clone(), |total: Expr, term| total.ln_add_exp(term))
        })
    }
}

impl Law for Mixture {
    fn item_shape(&self, items: &[Tensor]) -> Result<Vec<usize>> {
        self.0[0].0.law.item_shape(&items[..self.0[0].parameters().len()])
    }

    fn log_density(&self, own: &Distribution, variate: &Tensor) -> Result<Tensor> {
        self.mixed(own, |component| component.log_density(variate))
    }

    fn bounds(&self, own: &Distribution) -> Option<[Tensor; 2]> {
        let parts = self.parts(own);
        parts.iter().find_map(Distribution::bounds)?;
        hull(parts.iter().map(|part| part.support().ends())).ok()
    }

    fn log_mass(&self, own: &Distribution, from: &Tensor, to: &Tensor) -> Result<Option<Tensor>> {
        self.mixed(own, |component| component.log_mass(from, to)).map(Some)
    }

    fn generator(&self, own: &Distribution) -> Result<Option<Generator>> {
        let generators: Vec<Generator> =
            self.parts(own).iter().map(Distribution::generator).collect::<Result<_>>()?;
        let families = self.0.clone();
        Ok(Some(Arc::new(move |rng, args, value| {
            let chosen = rng.sample(WeightedIndex::new(*args.last()?).ok()?);
            generators[chosen](rng, Mixture::shares(&families, args).nth(chosen)?, value)
        })))
    }

    fn has_atoms(&self) -> bool {
        self.0.iter().any(|family| family.0.law.has_atoms())
    }

    fn parts(&self, own: &Distribution) -> Vec<Distribution> {
        self.0
            .iter()
            .zip(Mixture::shares(&self.0, &own.args))
            .map(|(family, args)| family.of(args.to_vec()))
            .collect()
    }
}
