"""Gathers the engine's columns, such as `z[1,2]` and `attack[Brazil]`, into arrays."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from priorly import _native
from priorly._arguments import Shape


class Variable(NamedTuple):
    positions: list[int]
    shape: Shape
    indices: list[list[str]]


def variables(columns: Iterable[str]) -> dict[str, Variable]:
    """Each variable's columns and shape. One with elements left out, as a log likelihood may have, is a vector."""
    groups: dict[str, list[tuple[int, list[str]]]] = {}
    for position, (name, index) in enumerate(map(_native.split_element, columns)):
        groups.setdefault(name, []).append((position, index))
    return {name: _variable(group) for name, group in groups.items()}


def _variable(group: list[tuple[int, list[str]]]) -> Variable:
    indices = [list(dict.fromkeys(axis)) for axis in zip(*(index for _, index in group), strict=True)]
    shape = tuple(map(len, indices))
    is_whole = math.prod(shape) == len(group)
    return Variable([position for position, _ in group], shape if is_whole else (len(group),), indices * is_whole)
