"""A fit in ArviZ's layout."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from priorly import _native
from priorly._arguments import Array, nearest
from priorly._caller import warn
from priorly._dimensions import Dimensions
from priorly._fit import Fit, Prediction
from priorly.errors import InputError

try:
    import arviz
    import xarray
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("to_arviz() needs ArviZ: pip install arviz") from error

STATISTICS: dict[str, tuple[str, type]] = {
    "lp__": ("lp", float),
    "accept_stat__": ("acceptance_rate", float),
    "stepsize__": ("step_size", float),
    "treedepth__": ("tree_depth", int),
    "n_leapfrog__": ("n_steps", int),
    "divergent__": ("diverging", bool),
    "energy__": ("energy", float),
}
# 800 MB of them.
MOST_LOG_LIKELIHOODS = 100_000_000
# The name that Stan programs give their own.
STAN_LOG_LIKELIHOOD = "log_lik"


def to_tree(
    fit: Fit,
    predictions: Prediction | None,
    log_likelihood: bool | None,
    coords: Mapping[str, Any],
    dims: Mapping[str, str | Sequence[str]],
) -> Any:
    observed, constants = fit.model._named_data(fit.seed)
    dimensions = fit.model._dimensions.extended({}, _labelled_dims(fit) | fit.model._dimensions.dims)
    dimensions, posterior = dimensions.extended(coords, dims), dict(fit)
    names = [*posterior, *observed, *constants, *(predictions or ())]
    for name in dimensions.dims.keys() - names - fit.model._named.keys():
        raise InputError(f"`dims` names `{name}`, which is not a variable; {nearest(name, names)}")
    if STAN_LOG_LIKELIHOOD in posterior:
        pointwise = {STAN_LOG_LIKELIHOOD: posterior.pop(STAN_LOG_LIKELIHOOD)}
    else:
        pointwise = {} if log_likelihood is False else _log_likelihoods(fit, observed, bool(log_likelihood))
    by_draw: dict[str, Mapping[str, Array]] = {
        "posterior": posterior,
        "sample_stats": {name: fit[column].astype(kind) for column, (name, kind) in STATISTICS.items()},
        "log_likelihood": pointwise,
        "posterior_predictive": dict(predictions or {}),
    }
    groups = {name: _dataset(arrays, ("chain", "draw"), dimensions, name) for name, arrays in by_draw.items() if arrays}
    for name, arrays in {"observed_data": observed, "constant_data": constants}.items():
        groups |= {name: _dataset(arrays, (), dimensions, name)} if arrays else {}
    tree = xarray.DataTree.from_dict(groups)
    # Python 3.11 can't have ArviZ 1, and the earlier ones take only a class of their own.
    return arviz.from_datatree(tree) if arviz.__version__.startswith("0.") else tree


def _labelled_dims(fit: Fit) -> dict[str, tuple[str, ...]]:
    """The dimensions of the variables whose elements are named by a table's labels."""
    bounds = {tuple(names): bound for bound, names in getattr(fit.model, "labels", {}).items()}
    dims = {}
    for name, variable in fit._variables.items():
        found = [bounds.get(tuple(map(_unquoted, axis))) for axis in variable.indices]
        if any(found):
            # A dimension can't stand twice in one variable.
            own = [bound if bound not in found[:axis] else None for axis, bound in enumerate(found)]
            dims[name] = tuple(bound or f"{name}_dim_{axis}" for axis, bound in enumerate(own))
    return dims


def _unquoted(label: str) -> str:
    return label[1:-1].replace('""', '"') if label.startswith('"') else label


def _log_likelihoods(fit: Fit, observed: Mapping[str, Array], is_required: bool) -> dict[str, Array]:
    count = fit["lp__"].size * sum(values.size for values in observed.values())
    if not is_required and count > MOST_LOG_LIKELIHOODS:
        warn(
            f"the log likelihoods would take {8e-9 * count:.1f} GB, so they are left out; ask with log_likelihood=True"
        )
    if not is_required and not 0 < count <= MOST_LOG_LIKELIHOODS:
        return {}
    try:
        pointwise = fit.model._predict(fit, {}, fit.seed, None, None, simulate=False, log_likelihood=True)
    except InputError as error:
        if is_required:
            raise
        warn(f"the log likelihoods are left out: {error}")
        return {}
    arrays = {name.removesuffix("_log_lik"): values for name, values in pointwise.items()}
    return {name: _by_observation(values, observed[name]) for name, values in arrays.items()}


def _by_observation(logs: Array, data: Array) -> Array:
    """Where a whole vector or matrix is one observation, its log likelihood loses those dimensions."""
    shapes = (data.shape[:ndim] for ndim in range(data.ndim, -1, -1))
    shape = next((shape for shape in shapes if np.prod(shape) == logs[0, 0].size), logs.shape[2:])
    return logs.reshape(*logs.shape[:2], *shape)


def _dataset(arrays: Mapping[str, Array], leading: tuple[str, ...], dimensions: Dimensions, group: str) -> Any:
    variables: dict[str, Any] = {}
    coords: dict[str, Any] = {}
    for name, values in arrays.items():
        shape, own = values.shape[len(leading) :], dimensions.dims.get(name, ())
        if group == "log_likelihood":
            own = own[: len(shape)]
        if own and group in ("posterior", "observed_data", "constant_data"):
            dimensions.check(name, own, shape)
        # Predictions for new data may have other sizes than the labels do.
        is_named = len(own) == len(shape) and dimensions.fits(own, shape)
        names = (*leading, *(own if is_named else (f"{name}_dim_{axis}" for axis in range(len(shape)))))
        variables[name] = (names, np.array(values))
        coords |= {
            dim: dimensions.coords.get(dim, np.arange(size)) for dim, size in zip(names, values.shape, strict=True)
        }
    attributes = {"inference_library": "priorly", "inference_library_version": _native.VERSION}
    return xarray.Dataset(variables, coords, attributes)
