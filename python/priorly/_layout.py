"""Indexing and reshaping. NumPy does each to an array of positions, so its rules hold exactly."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from priorly._arguments import Shape

Positions = NDArray[np.intp]
# In a stored key, this stands for an index that is an expression.
EXPRESSION = "expression"


@functools.lru_cache(maxsize=4)
def _counted(shape: Shape) -> Positions:
    """Positions from 1, since the functions that pad do so with 0."""
    return np.arange(1, math.prod(shape) + 1).reshape(shape)


def arranged(shapes: list[Shape], function: str, args: Sequence[Any], options: dict[str, Any]) -> Positions:
    """Where each element of a NumPy function's result is, in the arrays laid end to end. Its own zeros are at -1."""
    if function == "index":
        result = _counted(shapes[0])[args[0]]
    elif function in JOINS:
        starts = np.cumsum([0, *map(math.prod, shapes)])
        parts = [_counted(shape) + start for shape, start in zip(shapes, starts, strict=False)]
        result = getattr(np, function)(parts, *args, **options)
    else:
        result = getattr(np, function)(_counted(shapes[0]), *args, **options)
    return np.asarray(result - 1, dtype=np.intp)


JOINS = {"concatenate", "stack", "hstack", "vstack", "column_stack"}
MOVES = {
    *("reshape", "ravel", "transpose", "swapaxes", "moveaxis", "squeeze", "expand_dims", "broadcast_to"),
    *("atleast_1d", "atleast_2d", "repeat", "tile", "flip", "roll", "delete", "diag", "diagonal", "tril", "triu"),
}


def axes_of_expressions(key: tuple[Any, ...], ndim: int) -> list[int]:
    """The axis that each expression in a key indexes."""

    def width(index: Any) -> int:
        is_mask = isinstance(index, np.ndarray) and index.dtype == bool
        return index.ndim if is_mask else int(index is not None and index is not Ellipsis)

    skipped, axis, axes = ndim - sum(map(width, key)), 0, []
    if skipped < 0:
        raise IndexError(f"there are too many indices for an array of {ndim} dimensions")
    for index in key:
        axes += [axis] * isinstance(index, str)
        axis += skipped if index is Ellipsis else width(index)
    return axes


def indexed(key: tuple[Any, ...], shape: Shape, index_shapes: list[Shape], which: int | None) -> Positions:
    """For each element of the result of a key that holds expressions: the element of expression number `which` that
    it follows or, with none, its position in the array if all of them were 0."""
    indices = [np.zeros(own, dtype=np.intp) for own in index_shapes]
    source = _counted(shape) - 1
    if which is not None:
        indices[which] = _counted(index_shapes[which]) - 1
        axis, count = axes_of_expressions(key, len(shape))[which], indices[which].size
        along = np.arange(count).reshape([count if own == axis else 1 for own in range(len(shape))])
        source = np.broadcast_to(along, (*shape[:axis], count, *shape[axis + 1 :]))
    remaining = iter(indices)
    return np.asarray(source[tuple(next(remaining) if isinstance(index, str) else index for index in key)])
