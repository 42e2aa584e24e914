//! NumPy's broadcasting. The engine itself only repeats a single number, or a single item.

use numpy::ndarray::{Array1, IxDyn};
use priorly::{Distribution, Tensor};
use priorly_model::{Error, Result};

/// Rust ends the process if memory runs out, and a column against a row can ask for far more than there is.
const MOST_ELEMENTS: usize = 1 << 28;

pub(crate) fn require_room(shape: &[usize]) -> Result<()> {
    match shape.iter().fold(1, |count: usize, &size| count.saturating_mul(size)) {
        0..=MOST_ELEMENTS => Ok(()),
        _ => Err(Error::new(format!(
            "the shape {} is past the limit of {MOST_ELEMENTS} elements",
            written(shape)
        ))),
    }
}

/// A shape as Python writes it.
fn written(shape: &[usize]) -> String {
    let sizes: Vec<String> = shape.iter().map(usize::to_string).collect();
    format!("({}{})", sizes.join(", "), if sizes.len() == 1 { "," } else { "" })
}

fn common_shape<'a>(shapes: impl IntoIterator<Item = &'a [usize]>) -> Result<Vec<usize>> {
    shapes.into_iter().try_fold(Vec::new(), |so_far: Vec<usize>, shape| {
        let (longer, shorter) =
            if so_far.len() < shape.len() { (shape, &*so_far) } else { (&*so_far, shape) };
        let mut common = longer.to_vec();
        for (size, &other) in common.iter_mut().rev().zip(shorter.iter().rev()) {
            if *size == 1 {
                *size = other;
            } else if other != 1 && other != *size {
                let (first, second) = (written(&so_far), written(shape));
                return Err(Error::new(format!(
                    "the shapes {first} and {second} can't be broadcast together"
                )));
            }
        }
        Ok(common)
    })
}

/// A tensor, and how many of its last dimensions make one item.
type Ranked<'a> = (&'a Tensor, usize);

fn split((tensor, rank): Ranked<'_>) -> (&[usize], &[usize]) {
    tensor.shape().split_at(tensor.shape().len().saturating_sub(rank))
}

/// The items of `ranked`, repeated to fill an `array` of them.
fn stretched(ranked: Ranked<'_>, array: &[usize]) -> Result<Tensor> {
    let (tensor, shape) = (ranked.0, [array, split(ranked).1].concat());
    if tensor.shape() == shape {
        return Ok(tensor.clone());
    }
    require_room(&shape)?;
    let positions = Array1::from_iter(0..tensor.size()).into_shape_with_order(IxDyn(tensor.shape()));
    let positions = positions.expect("there is a position for each element");
    let misfit = || {
        Error::new(format!("the shape {} can't be broadcast to {}", written(split(ranked).0), written(array)))
    };
    let positions = positions.broadcast(IxDyn(&shape)).ok_or_else(misfit)?;
    Ok(tensor.take(shape, positions.iter().copied()))
}

/// The arguments, with each that is not a single item stretched to one shape, or else to `array`.
fn aligned(args: &[Ranked<'_>], array: Option<&[usize]>) -> Result<Vec<Tensor>> {
    let common = common_shape(args.iter().map(|&arg| split(arg).0))?;
    let align = |&arg: &Ranked<'_>| match split(arg).0 {
        [] => Ok(arg.0.clone()),
        _ => stretched(arg, array.unwrap_or(&common)),
    };
    args.iter().map(align).collect()
}

pub(crate) fn elements(args: &[&Tensor]) -> Result<Vec<Tensor>> {
    aligned(&args.iter().map(|&arg| (arg, 0)).collect::<Vec<_>>(), None)
}

fn ranked(distribution: &Distribution) -> Vec<Ranked<'_>> {
    distribution
        .args()
        .iter()
        .zip(distribution.family().parameters())
        .map(|(arg, slot)| (arg, slot.rank))
        .collect()
}

/// The distribution with its arguments broadcast together, or to an `array` of draws.
pub(crate) fn arguments(distribution: &Distribution, array: Option<&[usize]>) -> Result<Distribution> {
    let distribution = distribution.family().of(aligned(&ranked(distribution), array)?);
    distribution.shapes().map(|_| distribution)
}

/// The distribution of an `array` of draws, even where all have the same arguments.
pub(crate) fn draws(distribution: &Distribution, array: &[usize]) -> Result<Distribution> {
    let distribution = arguments(distribution, Some(array))?;
    if distribution.shapes()?.0 == array {
        return Ok(distribution);
    }
    let (family, mut args) = (distribution.family(), distribution.args().to_vec());
    let no_shape = || Error::new(format!("{} has no arguments to give it a shape", family.name()));
    let last = ranked(&distribution).pop().ok_or_else(no_shape)?;
    args[family.parameters().len() - 1] = stretched(last, array)?;
    Ok(family.of(args))
}

/// The distribution and some values of its variate, broadcast together.
pub(crate) fn with_variate(distribution: &Distribution, variate: &Tensor) -> Result<(Distribution, Tensor)> {
    let variate = (variate, distribution.family().variate().rank);
    let array = common_shape([distribution.shapes()?.0.as_slice(), split(variate).0])?;
    Ok((arguments(distribution, Some(&array))?, stretched(variate, &array)?))
}

/// The distribution of each of `values`, which are never repeated themselves.
pub(crate) fn for_observed(name: &str, distribution: &Distribution, values: &Tensor) -> Result<Distribution> {
    let (array, family) =
        (split((values, distribution.family().variate().rank)).0, distribution.family().name());
    let (given, own) = (written(values.shape()), written(&distribution.shapes()?.0));
    arguments(distribution, Some(array)).map_err(|_| {
        Error::new(format!("`{name}` has the shape {given}, but {family}'s arguments have the shape {own}"))
            .help("observed data are never repeated to fit; reshape them, or the arguments".to_owned())
    })
}
