//! Expressions → simplify → differentiate → schedule → evaluate.
//!
//! An [`Expr`] is a vector of numbers that may depend on symbols. A [`Program`] is a list of
//! expressions compiled for speed, and an [`Evaluator`] runs one at several points at once.
//!
//! ```
//! use priorly_graph::{Evaluator, Expr, Program};
//!
//! let x = Expr::symbol(1);
//! let misfit = (Expr::from(vec![1.0, 2.0, 6.0]) - &x).square().sum();
//! let program = Program::with_gradient(&[x], &misfit, &[]);
//!
//! let mut evaluator = Evaluator::new(program.into(), 2);
//! evaluator.set_point(0, &[0.0]);
//! evaluator.set_point(1, &[3.0]);
//! evaluator.run()?;
//! assert_eq!(evaluator.output(0, 0).next(), Some(41.0));
//! assert_eq!(evaluator.output(1, 1).next(), Some(0.0));
//! # Ok::<(), priorly_graph::Failure>(())
//! ```

mod closure;
mod data_matrix;
mod derivative;
mod eval;
mod expr;
mod functions;
pub mod linear_algebra;
mod lookup;
mod opaque;
mod primitive;
mod program;
mod range;
mod recurrence;
mod reference;
mod rewrite;
mod scan;
mod schedule;
mod separate;
mod walk;

pub use closure::{Closure, over_distinct_rows};
pub use data_matrix::DataMatrix;
pub use derivative::{Adjoint, gradient};
pub use eval::Evaluator;
pub use expr::{Expr, Indices};
pub use opaque::{Call, Derivatives, Failure, Opaque, Rng};
pub use priorly_math::{Level, WIDTH as MOST_LANES};
pub use program::Program;
pub use range::Range;
pub use recurrence::{Carry, Solved, solve_recurrence};
pub use reference::evaluate_plainly;
pub use separate::{Incidence, terms_with};
pub use walk::{Substitution, depends_on, has_derivatives, is_random};
