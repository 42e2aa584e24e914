//! Which variables to show, when there are too many for all.

use priorly_infer::diagnostics::{Undefined, VariableSummary};
use priorly_model::Role;

/// An element's variable: `z` for `z[1,2]`.
pub(super) fn stem(name: &str) -> &str {
    name.split('[').next().unwrap_or(name)
}

pub(super) fn is_unknown(role: Role) -> bool {
    matches!(role, Role::Parameter | Role::Integer)
}

/// How badly a variable mixes. It is 1 at an R-hat of 1.01, or at 400 effective draws.
fn trouble(variable: &VariableSummary) -> f64 {
    match variable.undefined {
        None => ((variable.rhat - 1.0) / 0.01).max(400.0 / variable.ess_bulk.min(variable.ess_tail)).max(0.0),
        Some(_) if variable.role == Role::Parameter => f64::INFINITY,
        Some(Undefined::Constant) => -1.0,
        Some(_) => 0.0,
    }
}

/// Some of a summary's variables, by their places in it.
#[derive(Clone)]
pub(super) struct Choice<'a> {
    all: &'a [VariableSummary],
    pub places: Vec<usize>,
}

impl<'a> Choice<'a> {
    pub(super) fn all(all: &'a [VariableSummary]) -> Choice<'a> {
        Choice { all, places: (0..all.len()).collect() }
    }

    pub(super) fn at(&self, places: impl IntoIterator<Item = usize>) -> Choice<'a> {
        Choice { all: self.all, places: places.into_iter().collect() }
    }

    pub(super) fn len(&self) -> usize {
        self.places.len()
    }

    pub(super) fn variables(&self) -> impl Iterator<Item = &'a VariableSummary> + Clone {
        self.places.iter().map(|&place| &self.all[place])
    }

    /// Its first variable's name, without any index.
    pub(super) fn stem(&self) -> &'a str {
        self.variables().next().map_or("", |first| stem(&first.name))
    }

    pub(super) fn such_that(&self, is_wanted: impl Fn(&VariableSummary) -> bool) -> Choice<'a> {
        self.at(self.places.iter().copied().filter(|&place| is_wanted(&self.all[place])))
    }

    /// Those that are wanted, or all if fewer than so many are.
    pub(super) fn preferring(
        &self,
        fewest: usize,
        is_wanted: impl Fn(&VariableSummary) -> bool,
    ) -> Choice<'a> {
        Some(self.such_that(is_wanted)).filter(|own| own.len() >= fewest).unwrap_or_else(|| self.clone())
    }

    /// The same, from the highest score down.
    pub(super) fn by(&self, score: impl Fn(&VariableSummary) -> f64) -> Choice<'a> {
        let mut places = self.places.clone();
        places.sort_by(|&a, &b| score(&self.all[b]).total_cmp(&score(&self.all[a])));
        self.at(places)
    }

    /// Each scalar by itself, and each container's elements together.
    pub(super) fn groups(&self) -> Vec<Choice<'a>> {
        let groups = self.places.chunk_by(|&a, &b| stem(&self.all[a].name) == stem(&self.all[b].name));
        groups.map(|places| self.at(places.iter().copied())).collect()
    }

    /// All of them in their order, if there are no more than `most`. Otherwise, the worst-mixing first, those that
    /// matter: the very worst unknowns, the scalars, and the worst element of each container.
    pub(super) fn that_matter(&self, most: usize) -> Choice<'a> {
        if self.len() <= most {
            return self.clone();
        }
        let varying = self.preferring(1, |own| trouble(own) >= 0.0);
        let worst = varying.preferring(1, |own| is_unknown(own.role)).by(trouble);
        let leaders = self.at(varying.groups().iter().map(|group| group.by(trouble).places[0]));
        let leaders =
            leaders.by(|own| f64::from(!own.name.contains('[')) * 2.0 + f64::from(is_unknown(own.role)));
        let mut places = Vec::new();
        let first = worst.places.iter().take(most.div_ceil(4));
        for &place in first.chain(&leaders.places).chain(&worst.places).chain(&varying.places) {
            places.extend((places.len() < most && !places.contains(&place)).then_some(place));
        }
        self.at(places).by(trouble)
    }

    /// Says that these are only some of `all`, if they are.
    pub(super) fn remark(&self, all: &Choice<'_>) -> String {
        let (some, all) = (self.len(), all.len());
        if some < all {
            format!("{some} of {} variables, the worst-mixing first", super::bins::count(all))
        } else {
            String::new()
        }
    }
}
