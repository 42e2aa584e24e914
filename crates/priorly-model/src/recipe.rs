//! A family that is given by its formulas.

use std::sync::Arc;

use priorly_graph::{Expr, Rng};

use crate::distribution::{Distribution, Tail};
use crate::domain::Domain;
use crate::error::{Error, Result};
use crate::family::{BatchGenerator, Family, Generator, Law, Slot};
use crate::numeric::{Runner, Template};
use crate::tensor::{Tensor, over_items};

type OfItems<T> = Arc<dyn Fn(&[Tensor]) -> T + Send + Sync>;
type OfElements = Arc<dyn Fn(&[Expr]) -> Expr + Send + Sync>;

/// A function of the variate and then the parameters.
#[derive(Clone)]
pub(crate) enum Formula {
    Elementwise(OfElements),
    Itemwise(OfItems<Result<Expr>>),
}

#[derive(Clone)]
pub(crate) enum Sampler {
    Code(Generator),
    Batch(BatchGenerator),
    /// Gives an expression that holds random draws.
    Traced(OfItems<Result<Tensor>>),
}

/// Defines a family with any number of parameters. It is for front ends, whose functions take one
/// item of the variate and then of each parameter. The items may vary by row.
#[derive(Clone)]
pub struct Recipe {
    name: String,
    pub(crate) variate: Slot,
    pub(crate) parameters: Vec<Slot>,
    pub(crate) log_density: Formula,
    pub(crate) log_tails: [Option<Formula>; 2],
    shape: Option<OfItems<Result<Vec<usize>>>>,
    pub(crate) bounds: Option<OfItems<[Tensor; 2]>>,
    pub(crate) sampler: Option<Sampler>,
    pub(crate) is_periodic: bool,
}

impl Recipe {
    /// A family with this log density.
    pub fn new(
        name: &str,
        variate: Slot,
        parameters: Vec<Slot>,
        log_density: impl Fn(&[Tensor]) -> Result<Expr> + Send + Sync + 'static,
    ) -> Recipe {
        Recipe::of(name, variate, parameters, Formula::Itemwise(Arc::new(log_density)))
    }

    /// A family of one number whose parameters are single numbers, with this log density of each row.
    pub fn elementwise(
        name: &str,
        variate: Slot,
        parameters: Vec<Slot>,
        log_density: impl Fn(&[Expr]) -> Expr + Send + Sync + 'static,
    ) -> Recipe {
        Recipe::of(name, variate, parameters, Formula::Elementwise(Arc::new(log_density)))
    }

    pub(crate) fn of(name: &str, variate: Slot, parameters: Vec<Slot>, log_density: Formula) -> Recipe {
        let (name, log_tails) = (name.to_owned(), [None, None]);
        Recipe {
            name,
            variate,
            parameters,
            log_density,
            log_tails,
            shape: None,
            bounds: None,
            sampler: None,
            is_periodic: false,
        }
    }

    /// Gives the variate's shape, from the parameters alone, where it is not one number.
    pub fn shape(self, shape: impl Fn(&[Tensor]) -> Result<Vec<usize>> + Send + Sync + 'static) -> Recipe {
        Recipe { shape: Some(Arc::new(shape)), ..self }
    }

    /// Gives the logarithm of one tail's probability.
    pub fn log_tail(
        mut self,
        tail: Tail,
        formula: impl Fn(&[Tensor]) -> Result<Expr> + Send + Sync + 'static,
    ) -> Recipe {
        self.log_tails[tail as usize] = Some(Formula::Itemwise(Arc::new(formula)));
        self
    }

    /// [`Recipe::log_tail`] for an [elementwise](Recipe::elementwise) family. It is used only inside the support.
    pub fn elementwise_log_tail(
        mut self,
        tail: Tail,
        formula: impl Fn(&[Expr]) -> Expr + Send + Sync + 'static,
    ) -> Recipe {
        self.log_tails[tail as usize] = Some(Formula::Elementwise(Arc::new(formula)));
        self
    }

    /// Gives the lowest and highest values that the parameters allow.
    pub fn bounds(self, bounds: impl Fn(&[Tensor]) -> [Tensor; 2] + Send + Sync + 'static) -> Recipe {
        Recipe { bounds: Some(Arc::new(bounds)), ..self }
    }

    /// Gives an [elementwise](Recipe::elementwise) family a generator that is costly to call. It fills its last
    /// argument with independent draws, given a row of valid parameters for each, end to end.
    pub fn draw_in_batches(
        self,
        draw: impl Fn(&mut Rng, &[f64], &mut [f64]) + Send + Sync + 'static,
    ) -> Recipe {
        Recipe { sampler: Some(Sampler::Batch(Arc::new(draw))), ..self }
    }

    /// Gives one draw, as an expression in the parameters and in other distributions' draws.
    pub fn draw(self, draw: impl Fn(&[Tensor]) -> Result<Tensor> + Send + Sync + 'static) -> Recipe {
        Recipe { sampler: Some(Sampler::Traced(Arc::new(draw))), ..self }
    }

    /// The finished family.
    pub fn build(self) -> Family {
        Family::new(self.name.clone(), self.variate.clone(), self.parameters.clone(), self)
    }
}

impl Formula {
    fn apply(&self, own: &Distribution, variate: &Tensor) -> Result<Tensor> {
        match self {
            Formula::Itemwise(formula) => own.over_items(variate, |items| formula(items)),
            Formula::Elementwise(formula) => {
                let args: Vec<&Tensor> = std::iter::once(variate).chain(&own.args).collect();
                Tensor::zip(&args, &**formula).map_err(|_| {
                    let sizes: Vec<String> = args.iter().map(|arg| arg.describe_shape()).collect();
                    let (name, variate, rest) = (own.family.name(), &sizes[0], sizes[1..].join(", "));
                    Error::new(format!(
                        "a variate of size {variate} doesn't match {name}'s arguments, of sizes {rest}"
                    ))
                })
            }
        }
    }
}

impl Distribution {
    /// Applies a formula to each item of `variate`, followed by the arguments' items.
    pub(crate) fn over_items(
        &self,
        variate: &Tensor,
        formula: impl Fn(&[Tensor]) -> Result<Expr>,
    ) -> Result<Tensor> {
        let (_, item) = self.shapes()?;
        if !variate.shape().ends_with(&item) {
            let (name, size) = (self.family.name(), variate.describe_shape());
            return Err(Error::new(format!(
                "the variate has size {size}, but {name}'s arguments call for {item:?}"
            )));
        }
        let args = [vec![(variate, item.len())], self.ranked_args()?].concat();
        Ok(over_items(&args, |items| Ok(vec![Tensor::scalar(formula(items)?)]))?.remove(0))
    }
}

impl Law for Recipe {
    fn item_shape(&self, items: &[Tensor]) -> Result<Vec<usize>> {
        self.shape.as_ref().map_or(Ok(Vec::new()), |shape| shape(items))
    }

    fn log_density(&self, own: &Distribution, variate: &Tensor) -> Result<Tensor> {
        self.log_density.apply(own, variate)
    }

    fn bounds(&self, own: &Distribution) -> Option<[Tensor; 2]> {
        self.bounds.as_ref().map(|bounds| bounds(&own.args))
    }

    fn log_tail(&self, own: &Distribution, tail: Tail, variate: &Tensor) -> Result<Option<Tensor>> {
        let Some(formula) = &self.log_tails[tail as usize] else { return Ok(None) };
        // At and beyond the ends of the support, a formula's derivatives are not to be trusted. A front
        // end's support may be only a declaration, beyond which its formulas go on.
        let support = if matches!(formula, Formula::Itemwise(_)) { Domain::real() } else { own.support() };
        let Domain::Interval { low, high, is_whole } = support else { return Ok(None) };
        let (none, all) = (f64::NEG_INFINITY, 0.0);
        let (below, above) = if tail == Tail::Lower { (none, all) } else { (all, none) };
        let clamped = |args: &[Expr]| {
            let [x, low, high, inside] = [&args[0], &args[1], &args[2], &args[3]];
            let is_below = if is_whole { x.lt(low) } else { x.le(low) };
            is_below.select(below, x.ge(high).select(above, inside))
        };
        Tensor::zip(&[variate, &low.value, &high.value, &formula.apply(own, variate)?], clamped).map(Some)
    }

    fn is_periodic(&self) -> bool {
        self.is_periodic
    }

    fn batch_generator(&self) -> Option<BatchGenerator> {
        if let Some(Sampler::Batch(generator)) = &self.sampler { Some(generator.clone()) } else { None }
    }

    fn generator(&self, own: &Distribution) -> Result<Option<Generator>> {
        match &self.sampler {
            None => Ok(None),
            Some(Sampler::Code(generator)) => Ok(Some(generator.clone())),
            Some(Sampler::Batch(generator)) => {
                let generator = generator.clone();
                Ok(Some(Arc::new(move |rng, args, value| {
                    generator(rng, &args.concat(), value);
                    Some(())
                })))
            }
            Some(Sampler::Traced(draw)) => {
                let template = Template::of(&own.args);
                let (draw, (_, item)) = (draw(&template.args)?, own.shapes()?);
                if draw.size() != item.iter().product() {
                    let (name, size) = (own.family.name(), draw.describe_shape());
                    return Err(Error::new(format!("{name}'s generator gives size {size}, not {item:?}")));
                }
                let runner = Runner::new(&template.symbols, draw.flat()?);
                Ok(Some(Arc::new(move |rng, args, value| {
                    runner.run(&template.values(args).collect::<Vec<_>>(), rng, value)
                })))
            }
        }
    }
}
