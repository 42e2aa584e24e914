//! The one kind of node that the graph can't see into: factorisations, scans, draws and users' code.

use std::sync::Arc;

use priorly_math::Level;

use crate::derivative::Adjoint;
use crate::expr::{Expr, Op};
use crate::range::Range;

/// The random number generator of every chain and every draw.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;

/// An error that ends the whole run.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// One evaluation of an [`Opaque`] function. Each slice holds rows of `lanes` numbers.
pub struct Call<'a> {
    /// The instruction set to use.
    pub level: Level,
    /// How many points are being evaluated.
    pub lanes: usize,
    /// The arguments.
    pub args: &'a [&'a [f64]],
    /// Where to write every row of the result.
    pub result: &'a mut [f64],
    /// Each lane's generator.
    pub rngs: &'a mut [Rng],
}

/// Where a function's derivatives come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Derivatives {
    /// The library's own rules.
    Exact,
    /// A user's code, which may be wrong.
    Supplied,
    /// Differences, which cost two evaluations for each argument.
    Estimated,
}

/// A function that supplies its own value and vector-Jacobian product.
pub trait Opaque: Send + Sync {
    /// Computes the result. A lane's result must not depend on the other lanes, or on their number.
    /// To reject one lane's point, give it NaN.
    fn evaluate(&self, call: Call<'_>) -> Result<(), Failure>;

    /// Each argument's share of `adjoint`, or `None` where no derivative passes.
    fn pull_back(&self, args: &[Expr], _result: &Expr, _adjoint: &Adjoint) -> Vec<Option<Adjoint>> {
        vec![None; args.len()]
    }

    /// Whether it uses the generators. If not, it is computed in advance wherever its arguments are known.
    fn is_random(&self) -> bool {
        false
    }

    /// Whether each row of the result reads only its own row of the argument at `position`, counting
    /// round again if the result is longer.
    fn follows_rows(&self, _position: usize) -> bool {
        false
    }

    /// Bounds on the result.
    fn range(&self, _args: &[Expr]) -> Range {
        Range::ANY
    }

    /// The result by simpler nodes, where these arguments allow it.
    fn shortcut(&self, _args: &[Expr]) -> Option<Expr> {
        None
    }

    /// Where its derivatives come from.
    fn derivatives(&self) -> Derivatives {
        Derivatives::Exact
    }

    /// A name and a setting that, with the arguments, fix the result, so that equal calls can be merged.
    fn identity(&self) -> Option<(&'static str, usize)> {
        None
    }
}

impl Expr {
    /// The result of `function` on `args`, which is `len` long.
    pub fn opaque(function: impl Opaque + 'static, args: Vec<Expr>, len: usize) -> Expr {
        call(Arc::new(function), args, len)
    }
}

/// Computes the result at once if it can. A function that fails now is left to fail when it is run.
pub(crate) fn call(function: Arc<dyn Opaque>, args: Vec<Expr>, len: usize) -> Expr {
    if len == 0 {
        return Expr::from(Vec::new());
    }
    if !function.is_random() && args.iter().all(Expr::is_known) {
        let known: Vec<_> = args.iter().filter_map(Expr::known).collect();
        let args: Vec<&[f64]> = known.iter().map(AsRef::as_ref).collect();
        let mut result = vec![0.0; len];
        if function
            .evaluate(Call { level: Level::new(), lanes: 1, args: &args, result: &mut result, rngs: &mut [] })
            .is_ok()
        {
            return Expr::from(result);
        }
    }
    function.shortcut(&args).unwrap_or_else(|| Expr::node(Op::Opaque(function), args, len))
}
