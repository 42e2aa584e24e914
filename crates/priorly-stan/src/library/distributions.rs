//! The functions that each family of distributions gives Stan programs: `_lpdf`, `_lcdf`, `_rng` and the rest.

use priorly_model::distributions::{NAMES, by_name};
use priorly_model::{Distribution, Domain, Family, Result, Slot, Subject, Tail, Tensor};

use super::Call;
use super::matrices::along;
use crate::types::{Base, Type};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Use {
    LogDensity,
    LogTail(Tail),
    Cdf,
    Draw,
}

const SUFFIXES: [(&str, Use); 6] = [
    ("_lpdf", Use::LogDensity),
    ("_lpmf", Use::LogDensity),
    ("_lcdf", Use::LogTail(Tail::Lower)),
    ("_lccdf", Use::LogTail(Tail::Upper)),
    ("_cdf", Use::Cdf),
    ("_rng", Use::Draw),
];

impl Use {
    /// A function's name without its suffix, and what that suffix asks for.
    pub(crate) fn of(name: &str) -> Option<(&str, Use)> {
        SUFFIXES.iter().find_map(|&(suffix, purpose)| Some((name.strip_suffix(suffix)?, purpose)))
    }
}

/// Regressions whose `x, alpha, beta` stand for their family's first real parameter. An ordered one has no `alpha`.
const REGRESSIONS: [(&str, &str); 7] = [
    ("categorical_logit_glm", "categorical_logit"),
    ("ordered_logistic_glm", "ordered_logistic"),
    ("normal_id_glm", "normal"),
    ("bernoulli_logit_glm", "bernoulli_logit"),
    ("poisson_log_glm", "poisson_log"),
    ("neg_binomial_2_log_glm", "neg_binomial_2_log"),
    ("binomial_logit_glm", "binomial_logit"),
];

/// A parameter that Stan's densities take from the variate: its family, its position and its value.
type Implied = (&'static str, usize, fn(&Tensor) -> Tensor);

const IMPLIED: [Implied; 5] = [
    ("lkj_corr", 0, |matrix| Tensor::scalar(matrix.shape()[0] as f64)),
    ("lkj_corr_cholesky", 0, |matrix| Tensor::scalar(matrix.shape()[0] as f64)),
    ("multinomial", 1, |counts| Tensor::scalar(counts.sum())),
    ("multinomial_logit", 1, |counts| Tensor::scalar(counts.sum())),
    ("dirichlet_multinomial", 1, |counts| Tensor::scalar(counts.sum())),
];

#[derive(Clone)]
pub(crate) struct DistributionCall {
    pub family: Family,
    purpose: Use,
    is_regression: bool,
}

impl DistributionCall {
    pub(crate) fn named(name: &str) -> Option<DistributionCall> {
        let (stem, purpose) = Use::of(name)?;
        let regression = REGRESSIONS.iter().find(|entry| entry.0 == stem);
        let family = by_name(regression.map_or(stem, |entry| entry.1))?;
        let exists = match purpose {
            Use::LogDensity => family.variate().domain.is_whole() == name.ends_with("_lpmf"),
            Use::LogTail(_) | Use::Cdf => family.has_tails() && regression.is_none(),
            Use::Draw => true,
        };
        exists.then_some(DistributionCall { family, purpose, is_regression: regression.is_some() })
    }

    pub(super) fn names() -> impl Iterator<Item = String> {
        let stems = NAMES.iter().copied().chain(REGRESSIONS.map(|entry| entry.0));
        stems
            .flat_map(|stem| SUFFIXES.map(|entry| format!("{stem}{}", entry.0)))
            .filter(|name| Self::named(name).is_some())
    }

    pub(crate) fn is_density(&self) -> bool {
        self.purpose == Use::LogDensity
    }

    fn implied(&self) -> Option<&'static Implied> {
        IMPLIED.iter().find(|entry| entry.0 == self.family.name() && self.purpose != Use::Draw)
    }

    /// Where a regression's `x` stands among the written arguments.
    fn predictor(&self) -> Option<usize> {
        let first_real = self.family.parameters().iter().position(|slot| !slot.domain.is_whole())?;
        self.is_regression.then_some(first_real + usize::from(self.purpose != Use::Draw))
    }

    fn has_intercept(&self) -> bool {
        self.family.name() != "ordered_logistic"
    }

    /// The slots that a call must fill, in order.
    fn slots(&self) -> Vec<Slot> {
        let mut slots = self.family.parameters().to_vec();
        if let Some(&(_, position, _)) = self.implied() {
            slots.remove(position);
        }
        slots.splice(0..0, (self.purpose != Use::Draw).then(|| self.family.variate().clone()));
        if let Some(at) = self.predictor() {
            let slot = |(name, rank)| Slot { rank, ..Slot::scalar(name, Domain::real()) };
            let (rank, has_intercept) = (slots[at].rank, self.has_intercept());
            let written = [("x", 2), ("alpha", rank), ("beta", rank + 1)].into_iter();
            slots.splice(at..=at, written.filter(|own| has_intercept || own.0 != "alpha").map(slot));
        }
        slots
    }

    /// The type of its result for arguments of these types, if it takes them.
    pub(crate) fn result(&self, types: &[Type]) -> Option<Type> {
        let slots = self.slots();
        let is_batch = |(slot, ty): (&Slot, &Type)| {
            let fits = match (slot.domain.is_whole(), slot.rank) {
                (true, rank) => ty.base == Base::Int && (ty.rank() == rank || ty.rank() == 1),
                (false, 0) => ty.rank() <= 1,
                (false, 1) => ty.base.rank() == 1 && ty.dimensions <= usize::from(!self.is_regression),
                (false, _) => {
                    *ty == Base::Matrix.array(0) || slot.name == "x" && *ty == Base::RowVector.array(0)
                }
            };
            (fits && !ty.is_tuple()).then(|| ty.rank() > slot.rank)
        };
        let batches: Vec<bool> = slots
            .iter()
            .zip(types)
            .map(is_batch)
            .collect::<Option<_>>()
            .filter(|_| slots.len() == types.len())?;
        if self.purpose != Use::Draw {
            return Some(Type::REAL);
        }
        let (variate, batch) =
            (self.family.variate(), usize::from(self.is_regression || batches.contains(&true)));
        Some(match variate.domain.is_whole() {
            true => Base::Int.array(batch + variate.rank),
            false => [Base::Real, Base::Vector, Base::Matrix][variate.rank].array(batch),
        })
    }

    /// What it takes, for a message.
    pub(crate) fn signature(&self) -> String {
        let describe = |slot: &Slot| {
            let kinds = if slot.domain.is_whole() {
                ["ints", "array[] int", ""]
            } else {
                ["reals", "vectors", "matrix"]
            };
            format!("{} {}", kinds[slot.rank], slot.name)
        };
        format!("({})", self.slots().iter().map(describe).collect::<Vec<_>>().join(", "))
    }

    /// The variate, which is a dummy for a draw; the distribution; and what to call each of them.
    pub(crate) fn prepare<'a>(
        &self,
        call: &mut Call<'_, 'a>,
    ) -> Result<(Tensor, Distribution, impl Fn(usize) -> Subject + use<'a>)> {
        let mut args: Vec<_> =
            std::mem::take(&mut call.args).into_iter().zip(call.written.iter().map(|arg| arg.span)).collect();
        if let Some(at) = self.predictor() {
            let last = at + 1 + usize::from(self.has_intercept());
            let (x, slopes) = (&args[at].0, &args[last].0);
            let mut predictor = match (x.shape(), slopes.shape()) {
                ([_], [_]) => Tensor::scalar(x.dot(slopes)?),
                ([_], _) => slopes.transposed().matmul(x)?,
                _ => x.matmul(slopes)?,
            };
            if self.has_intercept() {
                let intercept = &args[at + 1].0;
                let intercept = if predictor.shape().len() == 2 {
                    along(intercept, predictor.shape(), 1)?
                } else {
                    intercept.clone()
                };
                predictor = predictor.combine(&intercept, |product, alpha| alpha + product)?;
            }
            let span = args[at].1.to(args[last].1);
            args.splice(at..=last, [(predictor, span)]);
        }
        if self.purpose == Use::Draw {
            args.insert(0, (Tensor::scalar(0.0), Default::default()));
        }
        if let Some(&(_, position, value)) = self.implied() {
            args.insert(position + 1, (call.executor.as_given(&value(&args[0].0)), args[0].1));
        }
        let ((mut tensors, spans), text): ((Vec<_>, Vec<_>), _) =
            (args.into_iter().unzip(), call.executor.text());
        let variate = tensors.remove(0);
        Ok((variate, self.family.of(tensors), move |position: usize| {
            // Only a truncation's limits come after the written arguments.
            spans
                .get(position)
                .map_or(Subject("T[…]".to_owned()), |&span| crate::executor::subject(text, span))
        }))
    }

    pub(crate) fn run(&self, call: &mut Call<'_, '_>) -> Result<Tensor> {
        let (variate, distribution, naming) = self.prepare(call)?;
        let context = call.executor.context();
        let model = &mut call.executor.model;
        let mut log_tail = |tail| {
            model.require_arguments(&context, &distribution, &naming)?;
            model.require(&context, &variate, &Domain::real(), &|| (naming(0), String::new()))?;
            distribution.log_tail(tail, &variate).map(|terms| terms.sum())
        };
        Ok(Tensor::scalar(match self.purpose {
            Use::LogTail(tail) => log_tail(tail)?,
            Use::Cdf => log_tail(Tail::Lower)?.exp(),
            Use::LogDensity => model.log_density(&context, &distribution, &variate, &naming)?.sum(),
            Use::Draw => {
                return model.add_draw(&context, &distribution, &naming, call.executor.data_rng.as_mut());
            }
        }))
    }
}
