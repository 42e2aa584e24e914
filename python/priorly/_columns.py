"""Gathers the engine's columns, such as `z[1,2]`, into arrays."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from priorly._arguments import Shape


class Variable(NamedTuple):
    positions: list[int]
    shape: Shape


def variables(columns: Iterable[str]) -> dict[str, Variable]:
    """Each variable's columns and shape. One with elements left out, as a log likelihood may have, is a vector."""
    groups: dict[str, list[tuple[int, str]]] = {}
    for position, column in enumerate(columns):
        name, _, index = column.partition("[")
        groups.setdefault(name, []).append((position, index))
    return {name: _variable(group) for name, group in groups.items()}


def _variable(group: list[tuple[int, str]]) -> Variable:
    last = group[-1][1].removesuffix("]")
    shape = tuple(map(int, last.split(","))) if last else ()
    return Variable([position for position, _ in group], shape if math.prod(shape) == len(group) else (len(group),))
