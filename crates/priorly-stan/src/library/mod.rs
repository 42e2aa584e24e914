//! Stan's functions and operators: each one's name, types and meaning in one entry.

mod constraints;
mod containers;
mod decompositions;
mod distributions;
mod elementwise;
mod higher_order;
mod kernels;
mod markov;
mod matrices;
#[cfg(test)]
mod page;
mod signature;
mod sparse;
mod special;

pub(crate) use distributions::{DistributionCall, Use};
pub(crate) use higher_order::{HigherOrder, Task};
use priorly_model::{Domain, Error, Expr, Result, Tensor};

use crate::executor::Executor;
use crate::syntax::Expression;
use crate::types::Type;

pub(crate) struct Builtin {
    /// Its names, with spaces between them.
    names: &'static str,
    /// In the notation of [`signature`].
    signatures: &'static str,
    meaning: Meaning,
}

enum Meaning {
    /// The same formula for each element.
    Each(fn(&[Expr]) -> Expr),
    Whole(fn(&mut Call<'_, '_>) -> Result<Tensor>),
    /// It gives a tuple.
    Parts(fn(&mut Call<'_, '_>) -> Result<Vec<Tensor>>),
}

/// The functions that take tuples, or arrays of them.
const OF_TUPLES: [&str; 7] = ["size", "rep_array", "append_array", "head", "tail", "segment", "reverse"];

const fn each(names: &'static str, signatures: &'static str, formula: fn(&[Expr]) -> Expr) -> Builtin {
    Builtin { names, signatures, meaning: Meaning::Each(formula) }
}

const fn whole(
    names: &'static str,
    signatures: &'static str,
    run: fn(&mut Call<'_, '_>) -> Result<Tensor>,
) -> Builtin {
    Builtin { names, signatures, meaning: Meaning::Whole(run) }
}

const fn parts(
    names: &'static str,
    signatures: &'static str,
    run: fn(&mut Call<'_, '_>) -> Result<Vec<Tensor>>,
) -> Builtin {
    Builtin { names, signatures, meaning: Meaning::Parts(run) }
}

/// The tables, under the headings that the manual gives them.
static TABLES: [(&str, &[Builtin]); 10] = [
    ("Operators", elementwise::OPERATORS),
    ("Scalar and elementwise", elementwise::FUNCTIONS),
    ("Special functions", special::FUNCTIONS),
    ("Containers", containers::FUNCTIONS),
    ("Matrices", matrices::FUNCTIONS),
    ("Decompositions", decompositions::FUNCTIONS),
    ("Sparse matrices", sparse::FUNCTIONS),
    ("Gaussian processes", kernels::FUNCTIONS),
    ("Hidden states", markov::FUNCTIONS),
    ("Transforms", constraints::FUNCTIONS),
];

fn all() -> impl Iterator<Item = &'static Builtin> {
    TABLES.iter().flat_map(|table| table.1)
}

/// The entries of this name, in the order in which to try them.
pub(crate) fn builtins(name: &str) -> impl Iterator<Item = &'static Builtin> {
    all().filter(move |builtin| {
        builtin.names.contains(name) && builtin.names.split(' ').any(|own| own == name)
    })
}

/// The formula of the function or operator of this name that works on each element of so many arguments.
pub fn elementwise_formula(name: &str, arguments: usize) -> Option<fn(&[Expr]) -> Expr> {
    let takes = |signature: &str| signature.split(' ').take_while(|word| *word != ">").count() == arguments;
    builtins(name).find_map(|builtin| match builtin.meaning {
        Meaning::Each(formula) if takes(builtin.signatures) => Some(formula),
        _ => None,
    })
}

/// Every name that can be called.
pub(crate) fn names() -> impl Iterator<Item = String> {
    let words = all()
        .flat_map(|builtin| builtin.names.split(' '))
        .filter(|name| name.starts_with(char::is_alphabetic));
    words.map(str::to_owned).chain(DistributionCall::names()).chain(HigherOrder::names())
}

impl Builtin {
    /// The type of its result for arguments of these types, if it takes them.
    pub(crate) fn result(&self, types: &[Type]) -> Option<Type> {
        if types.iter().any(|ty| ty.is_tuple()) && !OF_TUPLES.contains(&self.names) {
            return None;
        }
        self.signatures.split("; ").find_map(|signature| signature::apply(signature, types))
    }

    /// What it takes, for a message.
    pub(crate) fn signatures(&self) -> impl Iterator<Item = String> {
        self.signatures.split("; ").map(signature::describe)
    }

    /// Its result, or each part of it if that is a tuple.
    pub(crate) fn run(&self, call: &mut Call<'_, '_>) -> Result<Vec<Tensor>> {
        match self.meaning {
            Meaning::Each(formula) => Ok(vec![Tensor::zip(&call.args.iter().collect::<Vec<_>>(), formula)?]),
            Meaning::Whole(run) => Ok(vec![run(call)?]),
            Meaning::Parts(run) => run(call),
        }
    }
}

/// A call in progress.
pub(crate) struct Call<'a, 'b> {
    pub executor: &'a mut Executor<'b>,
    pub args: Vec<Tensor>,
    /// The arguments as they were written.
    pub written: &'a [Expression],
}

impl std::ops::Index<usize> for Call<'_, '_> {
    type Output = Tensor;

    fn index(&self, position: usize) -> &Tensor {
        &self.args[position]
    }
}

impl Call<'_, '_> {
    fn ty(&self, position: usize) -> Type {
        self.written[position].ty
    }

    /// The arguments from `first` on, as a shape.
    fn shape(&self, first: usize) -> Result<Vec<usize>> {
        self.executor.shape(&self.args[first..], &self.written[first..])
    }

    /// An argument that is a size.
    fn size(&self, position: usize) -> Result<usize> {
        Ok(self.executor.shape(&self.args[position..=position], &self.written[position..=position])?[0])
    }

    fn require(&mut self, position: usize, domain: &Domain) -> Result<()> {
        self.executor.require(&self.args[position], domain, self.written[position].span, String::new)
    }

    fn not_empty(&self, position: usize) -> Result<&Tensor> {
        match &self.args[position] {
            empty if empty.size() == 0 => Err(Error::new(format!(
                "{} has no elements",
                self.executor.quote(self.written[position].span)
            ))),
            tensor => Ok(tensor),
        }
    }
}
