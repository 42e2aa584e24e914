//! How a family of distributions is defined. The built-in ones use nothing else.

use std::sync::Arc;

use priorly_graph::{Expr, Rng};

use crate::distribution::Distribution;
use crate::domain::Domain;
use crate::error::Result;
use crate::tensor::Tensor;

/// A variate or a parameter: its name, its number of dimensions and the values that it may take.
#[derive(Clone, Debug)]
pub struct Slot {
    /// What messages call it.
    pub name: String,
    /// 0 for a scalar, 1 for a vector and 2 for a matrix.
    pub rank: usize,
    /// The values that it may take.
    pub domain: Domain,
}

impl Slot {
    /// A slot for a scalar.
    pub fn scalar(name: &str, domain: Domain) -> Slot {
        Slot { name: name.to_owned(), rank: 0, domain }
    }

    /// A slot for a vector.
    pub fn vector(name: &str, domain: Domain) -> Slot {
        Slot { rank: 1, ..Slot::scalar(name, domain) }
    }

    /// A slot for a matrix.
    pub fn matrix(name: &str, domain: Domain) -> Slot {
        Slot { rank: 2, ..Slot::scalar(name, domain) }
    }
}

/// A function of the variate and then the parameters.
pub(crate) type Formula = Arc<dyn Fn(&[Expr]) -> Expr + Send + Sync>;
type ItemFormula = Arc<dyn Fn(&[Tensor]) -> Result<Expr> + Send + Sync>;
type Sizing = Arc<dyn Fn(&[Tensor]) -> Result<Vec<usize>> + Send + Sync>;
type Bounds = Arc<dyn Fn(&[Tensor]) -> [Tensor; 2] + Send + Sync>;
/// Fills its last argument with a draw, given valid parameters.
pub(crate) type Generator = Arc<dyn Fn(&mut Rng, &[&[f64]], &mut [f64]) -> Option<()> + Send + Sync>;

#[derive(Clone)]
pub(crate) enum Form {
    Elementwise { log_density: Formula, log_tails: Option<[Formula; 2]> },
    Itemwise { log_density: ItemFormula, shape: Sizing },
}

#[derive(Clone)]
pub(crate) struct Definition {
    pub name: String,
    pub variate: Slot,
    pub parameters: Vec<Slot>,
    pub form: Form,
    pub bounds: Option<Bounds>,
    pub generator: Option<Generator>,
}

/// A family of distributions, such as the normal. Build one with [`Univariate`] or [`Multivariate`].
#[derive(Clone)]
pub struct Family(pub(crate) Arc<Definition>);

impl Family {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its variate, whose domain is the part of the support that no parameter moves.
    pub fn variate(&self) -> &Slot {
        &self.0.variate
    }

    /// Its parameters, in order.
    pub fn parameters(&self) -> &[Slot] {
        &self.0.parameters
    }

    /// Whether it has a cdf and a complementary cdf.
    pub fn has_tails(&self) -> bool {
        matches!(self.0.form, Form::Elementwise { log_tails: Some(_), .. })
    }

    /// Whether it can be drawn from.
    pub fn has_generator(&self) -> bool {
        self.0.generator.is_some()
    }

    /// The member of the family that has these arguments.
    pub fn of(&self, args: impl IntoIterator<Item = impl Into<Tensor>>) -> Distribution {
        Distribution { family: self.clone(), args: args.into_iter().map(Into::into).collect() }
    }
}

fn by_position<T, const N: usize>(args: &[T]) -> [&T; N] {
    std::array::from_fn(|position| &args[position])
}

fn formula<const N: usize>(function: impl Fn(&Expr, [&Expr; N]) -> Expr + Send + Sync + 'static) -> Formula {
    Arc::new(move |args| function(&args[0], by_position(&args[1..])))
}

/// Defines a family of distributions of one number, with `N` parameters.
///
/// ```
/// use priorly_model::{Domain, Model, Univariate, distributions::exponential};
///
/// let yule_simon = Univariate::new(
///     "yule_simon",
///     Domain::integers(1, f64::INFINITY),
///     [("rho", Domain::positive())],
///     |k, [rho]| rho.ln() + k.lbeta(rho + 1.0),
/// )
/// .build();
///
/// let mut model = Model::new();
/// let rho = model.param("rho", exponential(1.0))?;
/// model.observe("stars", yule_simon.of([rho]), [1, 1, 2, 1, 7, 3])?;
/// # Ok::<(), priorly_model::Error>(())
/// ```
pub struct Univariate<const N: usize>(Definition);

impl<const N: usize> Univariate<N> {
    /// A family with this `support`, these named parameters and this normalised log density.
    pub fn new(
        name: &str,
        support: Domain,
        parameters: [(&str, Domain); N],
        log_density: impl Fn(&Expr, [&Expr; N]) -> Expr + Send + Sync + 'static,
    ) -> Self {
        Univariate(Definition {
            name: name.to_owned(),
            variate: Slot::scalar("variate", support),
            parameters: parameters.map(|(name, domain)| Slot::scalar(name, domain)).into(),
            form: Form::Elementwise { log_density: formula(log_density), log_tails: None },
            bounds: None,
            generator: None,
        })
    }

    /// Narrows the support to the lowest and highest values that the parameters allow. Outside
    /// them, the density is 0.
    pub fn bounds(mut self, bounds: impl Fn([&Tensor; N]) -> [Tensor; 2] + Send + Sync + 'static) -> Self {
        self.0.bounds = Some(Arc::new(move |args| bounds(by_position(args))));
        self
    }

    /// Gives ln P(X ≤ x) and ln P(X > x). Neither is derived from the other, which would lose a tail.
    pub fn log_tails(
        mut self,
        lower: impl Fn(&Expr, [&Expr; N]) -> Expr + Send + Sync + 'static,
        upper: impl Fn(&Expr, [&Expr; N]) -> Expr + Send + Sync + 'static,
    ) -> Self {
        if let Form::Elementwise { log_tails, .. } = &mut self.0.form {
            *log_tails = Some([formula(lower), formula(upper)]);
        }
        self
    }

    /// Gives a generator. It is called only with parameters in their ranges, and returns `None` if
    /// it can't draw even so.
    pub fn generator(
        mut self,
        draw: impl Fn(&mut Rng, [f64; N]) -> Option<f64> + Send + Sync + 'static,
    ) -> Self {
        self.0.generator = Some(Arc::new(move |rng, args, draws| {
            for (row, value) in draws.iter_mut().enumerate() {
                *value = draw(rng, std::array::from_fn(|k| args[k][row.min(args[k].len() - 1)]))?;
            }
            Some(())
        }));
        self
    }

    /// The finished family.
    pub fn build(self) -> Family {
        Family(Arc::new(self.0))
    }
}

/// Defines a family whose variate, or one of whose `N` parameters, is a vector or a matrix.
pub struct Multivariate<const N: usize>(Definition);

impl<const N: usize> Multivariate<N> {
    /// A family with this normalised log density. `shape` gives the variate's, or says why the
    /// parameters' sizes don't fit together.
    pub fn new(
        name: &str,
        variate: Slot,
        parameters: [Slot; N],
        shape: impl Fn([&Tensor; N]) -> Result<Vec<usize>> + Send + Sync + 'static,
        log_density: impl Fn(&Tensor, [&Tensor; N]) -> Result<Expr> + Send + Sync + 'static,
    ) -> Self {
        let form = Form::Itemwise {
            log_density: Arc::new(move |args| log_density(&args[0], by_position(&args[1..]))),
            shape: Arc::new(move |args| shape(by_position(args))),
        };
        Multivariate(Definition {
            name: name.to_owned(),
            variate,
            parameters: parameters.into(),
            form,
            bounds: None,
            generator: None,
        })
    }

    /// As [`Univariate::bounds`], for a variate that is one number.
    pub fn bounds(self, bounds: impl Fn([&Tensor; N]) -> [Tensor; 2] + Send + Sync + 'static) -> Self {
        Multivariate(Univariate::<N>(self.0).bounds(bounds).0)
    }

    /// Gives a generator, which fills its last argument with one draw in row-major order.
    pub fn generator(
        mut self,
        draw: impl Fn(&mut Rng, [&[f64]; N], &mut [f64]) -> Option<()> + Send + Sync + 'static,
    ) -> Self {
        self.0.generator =
            Some(Arc::new(move |rng, args, value| draw(rng, std::array::from_fn(|k| args[k]), value)));
        self
    }

    /// The finished family.
    pub fn build(self) -> Family {
        Family(Arc::new(self.0))
    }
}
