//! The inverses of the transforms, which turn initial values into an unconstrained point.

use priorly_graph::{Expr, Substitution};

use crate::domain::{Bound, Domain};
use crate::error::{Error, Result};
use crate::model::{Context, Model, Stage, Subject, Unknown};
use crate::tensor::{Tensor, element_name, over_items};

impl Model {
    /// Changes an unconstrained `point` so that the unknowns for which `value_of` has a value take it.
    pub fn put_values<'a>(
        &self,
        point: &mut [f64],
        value_of: impl Fn(&str) -> Option<&'a Tensor>,
    ) -> Result<()> {
        let mut earlier = Substitution::default();
        for (unknown, place) in self.unknowns.iter().zip(self.places()) {
            let own = &mut point[place.coordinates];
            if let Some(value) = value_of(&unknown.name) {
                let free = unknown.free_at(value, &mut earlier).map_err(|error| error.at(&unknown.origin))?;
                own.copy_from_slice(&free);
            }
            earlier.bind(&unknown.free, Expr::from(&*own));
            let value = earlier.apply(&unknown.value);
            earlier.bind(&unknown.symbol, value);
        }
        Ok(())
    }
}

impl Unknown {
    fn free_at(&self, given: &Tensor, earlier: &mut Substitution) -> Result<Vec<f64>> {
        let (name, declared) = (&self.name, Tensor::new(self.shape(), 0.0));
        if given.shape() != declared.shape() && (given.size() != declared.size() || given.size() > 1) {
            let (declared, given) = (declared.describe_shape(), given.describe_shape());
            return Err(Error::new(format!(
                "`{name}` has size {declared}, but its initial value has size {given}"
            )));
        }
        let (value, mut domain) = (Tensor::new(self.shape(), given.flat()?), self.domain.clone());
        if let Domain::Interval {
            low: Bound { value: first, .. }, high: Bound { value: second, .. }, ..
        }
        | Domain::Scaled { offset: first, multiplier: second } = &mut domain
        {
            for part in [first, second] {
                *part = part.rewritten(|expr| earlier.apply(expr));
            }
        }
        let (context, words) = (Context::at(self.origin.clone(), Stage::Density), || {
            (Subject(name.clone()), " as an initial value".to_owned())
        });
        for domain in [&Domain::finite(), &domain] {
            Model::new().require(&context, &value, domain, &words)?;
        }
        let free = domain.invert(&value)?;
        let free =
            if domain.rank() == 0 && self.item.len() == 2 { free.transposed() } else { free }.flat()?;
        let free = free
            .known()
            .ok_or_else(|| Error::new(format!("the initial value of `{name}` must be numbers")))?;
        match free.iter().position(|number| !number.is_finite()) {
            None => Ok(free.into_owned()),
            Some(at) => {
                let name = if domain.rank() == 0 && self.item.len() < 2 {
                    element_name(name, &self.shape(), at)
                } else {
                    name.clone()
                };
                Err(Error::new(format!("the initial value of `{name}` is on a bound, but must be inside")))
            }
        }
    }
}

impl Domain {
    /// The inverse of [`Domain::transform`].
    pub fn invert(&self, value: &Tensor) -> Result<Tensor> {
        Ok(match self {
            Domain::Interval { is_whole: true, .. } => value.clone(),
            Domain::Interval { low, high, .. } => Tensor::zip(&[value, &low.value, &high.value], |args| {
                let [above, below] = [&args[0] - &args[1], &args[2] - &args[0]];
                let [has_low, has_high] = [&above, &below].map(|gap| gap.lt(f64::INFINITY));
                has_low.select(
                    above.ln() - has_high.select(below.ln(), 0.0),
                    has_high.select(below.ln(), &args[0]),
                )
            })?,
            Domain::Scaled { offset, multiplier } => {
                Tensor::zip(&[value, offset, multiplier], |x| (&x[0] - &x[1]) / &x[2])?
            }
            _ => over_items(&[(value, self.rank())], |own| Ok(vec![self.unconstrain_item(&own[0])?]))?
                .remove(0),
        })
    }

    fn unconstrain_item(&self, value: &Tensor) -> Result<Tensor> {
        let (len, width) = (value.shape()[0], value.shape()[value.shape().len() - 1]);
        let factor = if matches!(self, Domain::Covariance | Domain::Correlation) {
            value.cholesky()?
        } else {
            value.clone()
        };
        let x: Vec<Expr> = factor.cells().collect();
        let helmert = |x: &[Expr]| {
            let sums = x.iter().scan(Expr::from(0.0), |sum, own| Some(std::mem::replace(sum, &*sum + own)));
            let contrast = |(i, (sum, own)): (usize, (Expr, &Expr))| {
                (sum - i as f64 * own) / ((i * (i + 1)) as f64).sqrt()
            };
            sums.zip(x).enumerate().skip(1).map(contrast).collect()
        };
        // The share of what is left of row i's length that its entry j takes.
        let share = |(i, j): (usize, usize)| {
            let share = &x[i * width + j]
                / x[i * width + j..=i * width + i].iter().map(Expr::square).sum::<Expr>().sqrt();
            0.5 * (share.ln_1p() - share.ln_1m())
        };
        let rises = (1..len).map(|i| (&x[i] - &x[i - 1]).ln());
        let free: Vec<Expr> = match self {
            Domain::Ordered => x.first().cloned().into_iter().chain(rises).collect(),
            Domain::PositiveOrdered => x.first().map(Expr::ln).into_iter().chain(rises).collect(),
            Domain::SumToZero => helmert(&x),
            Domain::Simplex => helmert(&x.iter().map(Expr::ln).collect::<Vec<_>>()),
            Domain::CholeskyFactor | Domain::Covariance => (0..len)
                .flat_map(|i| (0..width.min(i + 1)).map(move |j| (i, j)))
                .map(|(i, j)| if i == j { x[i * width + j].ln() } else { x[i * width + j].clone() })
                .collect(),
            Domain::CholeskyCorrelation => {
                (0..len).flat_map(|i| (0..i).map(move |j| (i, j))).map(share).collect()
            }
            Domain::Correlation => {
                (0..len).flat_map(|j| (j + 1..len).map(move |i| (i, j))).map(share).collect()
            }
            Domain::RowStochastic => Domain::Simplex.invert(value)?.transposed().cells().collect(),
            Domain::ColumnStochastic => Domain::Simplex.invert(&value.transposed())?.cells().collect(),
            Domain::SumToZeroMatrix => {
                Domain::SumToZero.invert(&Domain::SumToZero.invert(value)?.transposed())?.cells().collect()
            }
            Domain::UnitVector | Domain::Interval { .. } | Domain::Scaled { .. } => x.clone(),
        };
        Ok(Tensor::from_cells([free.len()], free))
    }
}
