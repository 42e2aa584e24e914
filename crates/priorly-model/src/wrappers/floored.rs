//! The whole part of a continuous variable.

use std::sync::Arc;

use priorly_graph::Expr;

use crate::distribution::Distribution;
use crate::domain::Domain;
use crate::error::Result;
use crate::family::{Family, Generator, Law, Slot};
use crate::tensor::Tensor;

impl Distribution {
    /// The distribution of X rounded down.
    pub fn floored(self) -> Distribution {
        if self.is_whole() {
            return self;
        }
        let [low, high] = self.family.variate().domain.ends().map(|end| end.map(Expr::floor));
        let (variate, law) =
            (Slot::scalar("variate", Domain::integers(low, high)), Floored(self.family.clone()));
        self.wrapped("floored", variate, [], law)
    }
}

struct Floored(Family);

impl Floored {
    fn inner(&self, own: &Distribution) -> Distribution {
        self.0.of(own.args.clone())
    }
}

impl Law for Floored {
    fn log_density(&self, own: &Distribution, variate: &Tensor) -> Result<Tensor> {
        self.inner(own).log_mass(variate, &variate.map(|k| k + 1.0))
    }

    fn bounds(&self, own: &Distribution) -> Option<[Tensor; 2]> {
        Some(self.inner(own).bounds()?.ends().map(|end| end.map(Expr::floor)))
    }

    fn log_mass(&self, own: &Distribution, from: &Tensor, to: &Tensor) -> Result<Option<Tensor>> {
        let next = |end: &Tensor| end.map(|end| end.floor() + 1.0);
        self.inner(own).log_mass(&next(from), &next(to)).map(Some)
    }

    fn generator(&self, own: &Distribution) -> Result<Option<Generator>> {
        let plain = self.inner(own).generator()?;
        Ok(Some(Arc::new(move |rng, args, value| {
            plain(rng, args, value).map(|()| value[0] = value[0].floor())
        })))
    }

    fn parts(&self, own: &Distribution) -> Vec<Distribution> {
        vec![self.inner(own)]
    }
}
