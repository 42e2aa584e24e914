//! What a model says of one value, or adds to its density.

use priorly_graph::{Expr, Indices, Substitution};

use crate::distribution::Distribution;

use crate::model::Context;
use crate::tensor::{Tensor, from_rows};

/// Something that adds to the log density.
#[derive(Clone)]
pub struct Statement {
    /// What it gives the density of.
    pub about: About,
    /// The variate's distribution.
    pub distribution: Option<Distribution>,
    /// The interval within which the variate is declared, unless that can't be told.
    pub declared: Option<[Tensor; 2]>,
    /// The log density of each element or item, or of several together.
    pub terms: Tensor,
    /// Where it stands, and when it counts.
    pub context: Context,
}

/// What a statement gives the density of, which tells a prior from a likelihood.
#[derive(Clone)]
pub enum About {
    /// This value.
    Variate(Tensor),
    /// Some data, though it doesn't say which.
    Data,
    /// It doesn't say.
    Unsaid,
    /// It adjusts for a change of variables that the model makes itself.
    Jacobian,
    /// It adds nothing, and only records that this value's density is used in some expression.
    Mention(Tensor),
}

/// A statement with its rows and its array laid out as one list of items.
pub(crate) struct Listed {
    pub count: usize,
    pub variate: Tensor,
    /// Each of its arguments, and each bound, is one item for all or a list of them.
    pub distribution: Distribution,
    pub declared: Option<[Tensor; 2]>,
    pub mask: Tensor,
}

impl Statement {
    pub(crate) fn total(&self) -> Expr {
        self.context.mask.select(self.terms.sum(), 0.0).repeat(self.context.rows).sum()
    }

    pub(crate) fn variate(&self) -> Option<&Tensor> {
        if let About::Variate(variate) | About::Mention(variate) = &self.about { Some(variate) } else { None }
    }

    pub(crate) fn substituted(&self, substitution: &mut Substitution) -> Statement {
        let context = Context { mask: substitution.apply(&self.context.mask), ..self.context.clone() };
        let distribution = self.distribution.as_ref().map(|own| own.substituted(substitution));
        let mut apply = |tensor: &Tensor| tensor.rewritten(|expr| substitution.apply(expr));
        let mut about = self.about.clone();
        if let About::Variate(variate) | About::Mention(variate) = &mut about {
            *variate = apply(variate);
        }
        let declared = self.declared.as_ref().map(|ends| ends.each_ref().map(&mut apply));
        Statement { about, distribution, declared, terms: apply(&self.terms), context }
    }

    /// It is `None` if there is no variate, or if one value stands against an array of arguments.
    pub(crate) fn listed(&self) -> Option<Listed> {
        let (variate, distribution, rows) = (self.variate()?, self.distribution.as_ref()?, self.context.rows);
        let ((own_array, item), rank) = (distribution.shapes().ok()?, distribution.family.variate().rank);
        let array = variate
            .shape()
            .strip_suffix(item.as_slice())
            .filter(|own| own_array.is_empty() || *own == own_array)?;
        let size: usize = array.iter().product();
        let list = |tensor: &Tensor, rank: usize| {
            let (leading, item) = tensor.shape().split_at(tensor.shape().len() - rank);
            let mut flat =
                tensor.flat().ok().filter(|_| rows == 1).unwrap_or_else(|| from_rows(tensor, rows));
            if leading.is_empty() {
                let width = tensor.size();
                let source = |at: usize| (at / (size * width) * width + at % width) as u32;
                flat = flat.gather((0..rows * size * width).map(source).collect::<Indices>());
            }
            Tensor::new([&[rows * size], item].concat(), flat)
        };
        let shared_or_list = |tensor: &Tensor, rank: usize| match (tensor.rows(), tensor.shape().len() - rank)
        {
            (1, 0) => tensor.clone(),
            _ => list(tensor, rank),
        };
        let args = distribution.ranked_args().ok()?.into_iter().map(|(arg, rank)| shared_or_list(arg, rank));
        let declared = self.declared.as_ref().filter(|_| rank == 0);
        Some(Listed {
            count: rows * size,
            variate: list(variate, rank),
            distribution: distribution.family.of(args),
            declared: declared.map(|ends| ends.each_ref().map(|end| shared_or_list(end, 0))),
            mask: shared_or_list(&Tensor::scalar(&self.context.mask), 0),
        })
    }
}
