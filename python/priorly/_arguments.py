"""Checks what users pass, and turns it into what the engine takes."""

import functools
import inspect
import numbers
from collections.abc import Callable, Iterable
from typing import Any, ParamSpec, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from priorly import _native
from priorly.errors import InputError

Array: TypeAlias = NDArray[np.float64]
Shape: TypeAlias = tuple[int, ...]
P = ParamSpec("P")
T = TypeVar("T")


def as_array(values: Any, name: str) -> Array:
    """A copy of a number, a list, an array or a column, in which what is missing is NaN."""
    if isinstance(values, np.ndarray) and hasattr(values, "mask"):
        values = np.where(values.mask, np.nan, values)
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"`{name}` is not a rectangular array: its rows differ in length") from error
    if array.dtype.kind in "biuf":
        return array.astype(np.float64)
    if array.dtype.kind in "mM":
        raise InputError(f"`{name}` holds times, but must hold numbers; divide durations by their unit")
    cells = np.asarray(values, dtype=object)
    return np.reshape([_number(cell, name, index) for index, cell in np.ndenumerate(cells)], cells.shape)


def _number(cell: Any, name: str, index: Shape) -> float:
    if cell is None or type(cell).__name__ == "NAType":
        return np.nan
    if hasattr(cell, "__float__") and not isinstance(cell, str | bytes | np.complexfloating):
        return float(cell)
    raise InputError(f"`{element_name(name, index)}` is {cell!r}, but must be a number")


def element_name(name: str, index: Shape) -> str:
    """Elements are counted from 1 in messages and tables, as they are by the command."""
    return f"{name}[{','.join(str(own + 1) for own in index)}]" if index else name


def as_vector(values: Any, name: str) -> Array:
    array = as_array(values, name)
    if array.ndim > 1:
        raise InputError(f"`{name}` has the shape {array.shape}, but must be a list of numbers")
    return array.ravel()


def as_number(value: Any, name: str) -> float:
    array = as_array(value, name)
    if array.ndim or np.isnan(array):
        raise InputError(f"`{name}` is {value!r}, but must be a number")
    return float(array)


def as_probability(value: Any) -> float:
    probability = as_number(value, "probability")
    if not 0 <= probability <= 1:
        raise InputError(f"`probability` is {value!r}, but must be from 0 to 1")
    return probability


def as_count(value: Any, name: str, least: int = 0, most: int = 2**31 - 1) -> int:
    if not (isinstance(value, numbers.Real) and least <= float(value) <= most and value == int(float(value))):
        raise InputError(f"`{name}` is {value!r}, but must be a whole number from {least} to {most}")
    return int(float(value))


def as_shape(shape: int | Iterable[int]) -> Shape:
    return tuple(as_count(size, "shape") for size in (shape if isinstance(shape, Iterable) else [shape]))


def as_seed(seed: Any) -> int:
    if seed is None:
        return _native.random_seed()
    if not (isinstance(seed, numbers.Integral) and 0 <= int(seed) < 2**64):
        raise InputError(f"`seed` is {seed!r}, but must be a whole number from 0 to 2**64 - 1")
    return int(seed)


def as_threads(threads: int | None) -> int | None:
    return None if threads is None else as_count(threads, "threads", least=1)


def nearest(name: Any, names: Iterable[str]) -> str:
    """The end of a message about a name that is none of `names`."""
    names = list(names)
    listed = ", ".join(names[:20]) + (", …" if len(names) > 20 else "")
    return _native.suggest(str(name), names) or (f"there are {listed}" if names else "there are none")


def spelt(function: Callable[P, T]) -> Callable[P, T]:
    """Answers a misspelt option with the nearest one."""

    @functools.wraps(function)
    def checked(*args: P.args, **options: P.kwargs) -> T:
        if options:
            refuse_unknown(options, names(), function.__name__)
        return function(*args, **options)

    @functools.cache
    def names() -> list[str]:
        return [name for name in inspect.signature(function).parameters if name not in ("self", "cls")]

    return checked


def refuse_unknown(options: Iterable[str], names: list[str], owner: str) -> None:
    for option in options:
        if option not in names:
            raise TypeError(f"{owner}() has no argument called `{option}`; {nearest(option, names)}")
