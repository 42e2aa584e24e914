//! Distributions, [`Pmf`]s, constraints and the [`Model`] builder.
//!
//! A model is a record of what its author said. Nothing in it is optimised: the density and the
//! outputs are separate programs compiled from it.

mod audit;
mod builder;
mod check;
mod compile;
mod define;
mod density;
mod distribution;
pub mod distributions;
mod domain;
mod draw;
mod error;
mod family;
mod fault;
mod labels;
mod message;
mod model;
mod numeric;
mod ode;
mod open;
mod pmf;
mod prior;
mod recipe;
mod reported;
mod rescale;
mod root;
mod statement;
mod summed;
mod tensor;
mod transform;
mod untransform;
mod wrappers;

pub use audit::Findings;
pub use compile::{Column, Outputs, Place, Printed, Rejection, Role};
pub use define::{Multivariate, Univariate};
pub use density::{Density, DensityEvaluator, Labelling, Reading};
pub use distribution::{Distribution, Tail};
pub use domain::{Bound, Domain};
pub use error::{Cause, Error, Origin, Result, Source, readable};
pub use family::{Family, Slot};
pub use labels::{Labels, split_element};
pub use message::Message;
pub use model::{Context, Mark, Model, Naming, Stage, Subject};
pub use ode::Ode;
pub use open::{DataSummary, OpenModel, Variable, is_log_likelihood};
pub use pmf::{
    Cdf, Evidence, Joint, Likelihood, LogLikelihood, Operand, Pmf, Suite, Value, linspace, log_sum_exp,
};
pub use priorly_graph::{Closure, Expr, Rng};
pub use recipe::Recipe;
pub use root::Root;
pub use statement::{About, Statement};
pub use summed::Summed;
pub use tensor::{Tensor, element_name};
