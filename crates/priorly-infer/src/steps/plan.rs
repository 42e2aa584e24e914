//! Gives each unknown a step, and compiles what each step needs.

use std::borrow::Cow;
use std::sync::Arc;

use priorly_graph::Program;
use priorly_model::{Density, Error, Labelling, Model, Place, Result};
use rayon::prelude::*;

use super::gibbs::Gibbs;
use super::own::Own;
use super::{Mover, StepKind, Walker};

/// An integer with more values than the first is sliced by default; Gibbs's step takes no more than the second.
const MOST_VALUES: (f64, f64) = (1000.0, 1e6);
/// With more numbers than this that lack a gradient, estimating one is cheaper than slicing.
const MOST_SLICED: usize = 10;

type Assignment = (Vec<usize>, StepKind);

/// A block of unknowns that NUTS doesn't move.
pub(crate) struct Block {
    pub density: Density,
    pub mover: Box<dyn Fn() -> Mover + Send + Sync>,
}

pub(crate) struct Plan<'a> {
    pub original: &'a Model,
    /// The model with the unknowns of users' steps on their own scale. A chain's point is this one's.
    pub model: Cow<'a, Model>,
    /// Which unknowns are on their own scale.
    pub untransformed: Vec<usize>,
    /// The whole density, with its gradient in what NUTS moves.
    pub whole: Density,
    /// In the order in which they move. NUTS comes last.
    pub blocks: Vec<Block>,
    /// The names in each block, and its step.
    pub steps: Vec<(Vec<String>, StepKind)>,
    /// Whether paths of a set length may take the place of NUTS: if it moves everything, and was not asked for.
    pub may_glide: bool,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(original: &'a Model, chosen: &[(Vec<String>, StepKind)]) -> Result<Plan<'a>> {
        let (nuts, others) = assign(original, chosen)?;
        let own = others.iter().filter(|block| matches!(block.1, StepKind::Own(_)));
        let untransformed: Vec<usize> = own.flat_map(|block| block.0.clone()).collect();
        let model = match untransformed.is_empty() {
            true => Cow::Borrowed(original),
            false => Cow::Owned(original.on_own_scale(&untransformed)?),
        };
        let places: Arc<[Place]> = model.places().into();
        let (whole, blocks) = rayon::join(
            || model.density_in(&nuts),
            || others.par_iter().map(|block| compile(&model, &places, block)).collect(),
        );
        let named =
            |(block, kind): Assignment| (block.iter().map(|&own| places[own].name.clone()).collect(), kind);
        let steps = others.into_iter().chain([(nuts, StepKind::Nuts)]).filter(|block| !block.0.is_empty());
        let may_glide = chosen.is_empty() && Vec::is_empty(&blocks);
        Ok(Plan {
            may_glide,
            original,
            steps: steps.map(named).collect(),
            model,
            untransformed,
            whole,
            blocks,
        })
    }

    /// The coordinates of real unknowns.
    pub(crate) fn unbounded(&self) -> impl Iterator<Item = usize> {
        self.model
            .places()
            .into_iter()
            .filter(|place| place.limits.is_none())
            .flat_map(|place| place.coordinates)
    }

    pub(crate) fn programs(&self) -> impl Iterator<Item = &Program> {
        self.blocks.iter().map(|block| &block.density).chain([&self.whole]).map(Density::program)
    }
}

fn compile(model: &Model, places: &Arc<[Place]>, (block, kind): &Assignment) -> Block {
    let (places, block) = (places.clone(), block.clone());
    match kind.clone() {
        StepKind::Gibbs => {
            let Labelling { density, groups, scores } = model.labelling(block[0]);
            let gibbs = Gibbs::new(places[block[0]].clone(), groups, scores);
            Block { density, mover: Box::new(move || Mover::Gibbs(gibbs.clone())) }
        }
        StepKind::Own(make) => {
            let (density, values) = (model.conditional(&block), Arc::new(model.values()));
            let mover = move || Mover::Own(Own::new(make(), places.clone(), block.clone(), values.clone()));
            Block { density, mover: Box::new(mover) }
        }
        kind => {
            let limits = block.iter().flat_map(|&own| {
                places[own].coordinates.clone().map(|_| places[own].limits).collect::<Vec<_>>()
            });
            let walker = Walker::new(limits.collect(), matches!(kind, StepKind::Slice));
            Block {
                density: model.conditional(&block),
                mover: Box::new(move || Mover::Walker(walker.clone())),
            }
        }
    }
}

/// The unknowns that NUTS moves, and the other blocks.
fn assign(model: &Model, chosen: &[(Vec<String>, StepKind)]) -> Result<(Vec<usize>, Vec<Assignment>)> {
    let places = model.places();
    let (mut is_assigned, mut blocks) = (vec![false; places.len()], Vec::new());
    for (names, kind) in chosen {
        let mut block = Vec::new();
        for name in names {
            let own = find(&places, name, "a step")?;
            if std::mem::replace(&mut is_assigned[own], true) {
                return Err(Error::new(format!("`{name}` is given more than one step")));
            }
            refuse_misfit(&places[own], kind)?;
            block.push(own);
        }
        blocks.push((block, kind.clone()));
    }

    let (integers, reals): (Vec<usize>, Vec<usize>) =
        (0..places.len()).filter(|&own| !is_assigned[own]).partition(|&own| places[own].limits.is_some());
    for own in integers {
        blocks.push((
            vec![own],
            if values(&places[own]) <= MOST_VALUES.0 { StepKind::Gibbs } else { StepKind::Slice },
        ));
    }
    let is_estimated = model.has_estimated_gradient();
    let (rough, smooth): (Vec<usize>, Vec<usize>) = reals.into_iter().partition(|&own| is_estimated[own]);
    let are_few = rough.iter().map(|&own| places[own].coordinates.len()).sum::<usize>() <= MOST_SLICED;
    blocks
        .extend([(rough, if are_few { StepKind::Slice } else { StepKind::Nuts }), (smooth, StepKind::Nuts)]);

    let (mut nuts, mut others) = (Vec::new(), Vec::new());
    for (mut block, kind) in blocks {
        nuts.extend(
            block.extract_if(.., |own| matches!(kind, StepKind::Nuts) || places[*own].coordinates.is_empty()),
        );
        match kind {
            StepKind::Gibbs => others.extend(block.into_iter().map(|own| (vec![own], StepKind::Gibbs))),
            kind => others.extend((!block.is_empty()).then_some((block, kind))),
        }
    }
    nuts.sort_unstable();
    Ok((nuts, others))
}

fn values(place: &Place) -> f64 {
    place.limits.map_or(f64::INFINITY, |(low, high)| high - low + 1.0)
}

/// The position of the unknown of this name, which `what` has asked for.
pub(crate) fn find(places: &[Place], name: &str, what: &str) -> Result<usize> {
    places.iter().position(|place| place.name == name).ok_or_else(|| {
        let names: Vec<&str> = places.iter().map(|place| place.name.as_str()).collect();
        Error::new(format!("{what} names `{name}`, but the unknowns are: {}", names.join(", ")))
            .help(name.contains('[').then(|| format!("{what} takes whole variables, not their elements")))
    })
}

fn refuse_misfit(place: &Place, kind: &StepKind) -> Result<()> {
    let reason = match (kind, place.limits) {
        (StepKind::Nuts, Some(_)) => "is an integer, which has no gradient".to_owned(),
        (StepKind::Gibbs, None) => "is not an integer".to_owned(),
        (StepKind::Gibbs, _) if values(place) > MOST_VALUES.1 => {
            format!("has more than {} values", MOST_VALUES.1)
        }
        _ => return Ok(()),
    };
    Err(Error::new(format!("`{}` {reason}, so its step can't be {kind:?}", place.name))
        .help("slice and metropolis take any unknown".to_owned()))
}
