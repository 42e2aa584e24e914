//! How a family is defined in Rust. The built-in ones use nothing else.

use std::sync::Arc;

use priorly_graph::{Closure, Expr, Rng};

use crate::Tail;
use crate::domain::Domain;
use crate::error::Result;
use crate::family::{Family, Slot};
use crate::recipe::{Formula, Recipe, Sampler};
use crate::tensor::Tensor;

fn by_position<T, const N: usize>(args: &[T]) -> [&T; N] {
    std::array::from_fn(|position| &args[position])
}

fn formula<const N: usize>(function: impl Fn(&Expr, [&Expr; N]) -> Expr + Send + Sync + 'static) -> Formula {
    Formula::Elementwise(Arc::new(move |args| function(&args[0], by_position(&args[1..]))))
}

/// Defines a family of distributions of one number, with `N` parameters. Only the log density
/// is needed: tails and a generator that are not given are computed from it.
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
pub struct Univariate<const N: usize> {
    recipe: Recipe,
    closure: Option<Closure>,
}

impl<const N: usize> Univariate<N> {
    /// A family with this `support`, these named parameters and this normalised log density.
    pub fn new(
        name: &str,
        support: Domain,
        parameters: [(&str, Domain); N],
        log_density: impl Fn(&Expr, [&Expr; N]) -> Expr + Send + Sync + 'static,
    ) -> Self {
        let parameters = parameters.map(|(name, domain)| Slot::scalar(name, domain)).into();
        let recipe = Recipe::of(name, Slot::scalar("variate", support), parameters, formula(log_density));
        Univariate { recipe, closure: None }
    }

    /// [`Univariate::new`] for a log density that is plain code. It is slower than an expression.
    pub fn opaque(
        name: &str,
        support: Domain,
        parameters: [(&str, Domain); N],
        log_density: impl Fn(f64, [f64; N]) -> f64 + Send + Sync + 'static,
    ) -> Self {
        let closure = Closure::new(move |args| log_density(args[0], by_position(&args[1..]).map(|arg| *arg)));
        Univariate { closure: Some(closure), ..Univariate::new(name, support, parameters, |y, _| y.clone()) }
    }

    /// Gives an [opaque](Univariate::opaque) log density's derivatives, in the variate and in each
    /// parameter. An expression needs none.
    pub fn gradient(
        self,
        gradient: impl Fn(f64, [f64; N]) -> (f64, [f64; N]) + Send + Sync + 'static,
    ) -> Self {
        let fill = move |args: &[f64], slopes: &mut [f64]| {
            let (in_variate, in_parameters) = gradient(args[0], by_position(&args[1..]).map(|arg| *arg));
            slopes[0] = in_variate;
            slopes[1..].copy_from_slice(&in_parameters);
        };
        Univariate { closure: self.closure.map(|closure| closure.gradient(fill)), ..self }
    }

    /// Narrows the support to the lowest and highest values that the parameters allow. Outside
    /// them, the density is 0.
    pub fn bounds(mut self, bounds: impl Fn([&Tensor; N]) -> [Tensor; 2] + Send + Sync + 'static) -> Self {
        self.recipe.bounds = Some(Arc::new(move |args| bounds(by_position(args))));
        self
    }

    /// Gives ln P(X ≤ x) or ln P(X > x). Neither is derived from the other, which would lose a tail.
    pub fn log_tail(
        mut self,
        tail: Tail,
        function: impl Fn(&Expr, [&Expr; N]) -> Expr + Send + Sync + 'static,
    ) -> Self {
        self.recipe.log_tails[tail as usize] = Some(formula(function));
        self
    }

    /// Says that the density repeats, so that between two finite limits it must be summed as it stands.
    pub(crate) fn periodic(mut self) -> Self {
        self.recipe.is_periodic = true;
        self
    }

    /// Gives both tails.
    pub fn log_tails(
        self,
        lower: impl Fn(&Expr, [&Expr; N]) -> Expr + Send + Sync + 'static,
        upper: impl Fn(&Expr, [&Expr; N]) -> Expr + Send + Sync + 'static,
    ) -> Self {
        self.log_tail(Tail::Lower, lower).log_tail(Tail::Upper, upper)
    }

    /// Gives both tails by one formula.
    pub(crate) fn either_tail(self, formula: fn(Tail, &Expr, [&Expr; N]) -> Expr) -> Self {
        self.log_tails(
            move |y, args| formula(Tail::Lower, y, args),
            move |y, args| formula(Tail::Upper, y, args),
        )
    }

    /// Gives a generator. It is called only with parameters in their ranges, and returns `None` if
    /// it can't draw even so.
    pub fn generator(
        mut self,
        draw: impl Fn(&mut Rng, [f64; N]) -> Option<f64> + Send + Sync + 'static,
    ) -> Self {
        self.recipe.sampler = Some(Sampler::Code(Arc::new(move |rng, args, value| {
            draw(rng, std::array::from_fn(|k| args[k][0])).map(|draw| value[0] = draw)
        })));
        self
    }

    /// The finished family.
    pub fn build(self) -> Family {
        let Univariate { mut recipe, closure } = self;
        if let Some(closure) = closure {
            let slots = [std::slice::from_ref(&recipe.variate), &recipe.parameters].concat();
            recipe.log_density = Formula::Elementwise(Arc::new(move |args| {
                // Plain code may panic at a value outside its range, so it is never shown one.
                let inside = |(arg, slot): (&Expr, &Slot)| slot.domain.holds(arg).select(arg, f64::NAN);
                closure.by_row(&args.iter().zip(&slots).map(inside).collect::<Vec<_>>())
            }));
        }
        recipe.build()
    }
}

/// Defines a family whose variate, or one of whose `N` parameters, is a vector or a matrix.
pub struct Multivariate<const N: usize>(Recipe);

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
        let log_density = move |args: &[Tensor]| log_density(&args[0], by_position(&args[1..]));
        let recipe = Recipe::new(name, variate, parameters.into(), log_density);
        Multivariate(recipe.shape(move |args| shape(by_position(args))))
    }

    /// As [`Univariate::bounds`], for a variate that is one number.
    pub fn bounds(self, bounds: impl Fn([&Tensor; N]) -> [Tensor; 2] + Send + Sync + 'static) -> Self {
        Multivariate(Univariate::<N> { recipe: self.0, closure: None }.bounds(bounds).recipe)
    }

    /// Gives a generator, which fills its last argument with one draw in row-major order.
    pub fn generator(
        mut self,
        draw: impl Fn(&mut Rng, [&[f64]; N], &mut [f64]) -> Option<()> + Send + Sync + 'static,
    ) -> Self {
        self.0.sampler = Some(Sampler::Code(Arc::new(move |rng, args, value| {
            draw(rng, std::array::from_fn(|k| args[k]), value)
        })));
        self
    }

    /// The finished family.
    pub fn build(self) -> Family {
        self.0.build()
    }
}
