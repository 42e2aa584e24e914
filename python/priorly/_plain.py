"""Calls users' Python code as it is: likelihoods, opaque functions and generators."""

import inspect
import math
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from priorly._arguments import Array, Shape
from priorly.errors import InputError

# After so many agreements, an opaque function's results for arrays are no longer compared.
TRIALS = 10
# How the `math` module's errors begin. Python 3.14 reworded the first as the last.
MATH_ERRORS = ("math domain error", "math range error", "expected a ")


def name_of(function: Callable[..., Any]) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


def _numbers(result: Any, name: str) -> Array:
    array = np.asarray(result)
    if array.dtype.kind in "biuf" or array.dtype == object and all(hasattr(own, "__float__") for own in array.flat):
        return array.astype(np.float64)
    raise InputError(f"`{name}` returned {result!r}, but must return a number")


def one_number(result: Any, name: str, case: Callable[[], str]) -> float:
    if isinstance(result, float):
        return result
    array = _numbers(result, name)
    if array.shape:
        raise InputError(f"`{name}` returned an array of shape {array.shape} for {case()}, but must return one number")
    return float(array)


class Cases:
    """Finds a function's number for each of many cases. It means what it gives for each alone, but one call on
    arrays is far quicker, so that is used if it works and agrees."""

    def __init__(self, name: str) -> None:
        self.name, self.agreements, self.takes_arrays = name, 0, True

    def run(
        self, count: int, of_all: Callable[[], Any], of_one: Callable[[int], Any], case: Callable[[int], str]
    ) -> Array:
        with np.errstate(all="ignore"):
            together = self._together(of_all) if self.takes_arrays else None
            if together is not None and together.shape == (count,) and self._agrees(together, of_one):
                return together
            self.takes_arrays = self.takes_arrays and count == 1
            is_misshapen = count > 1 and together is not None and together.shape != (count,)
            if together is not None and is_misshapen and self._together(lambda: of_one(0)) is None:
                raise InputError(
                    f"`{self.name}` returned an array of shape {together.shape} for {count} values, "
                    f"but must return the shape ({count},), or one number for each value alone"
                )
            return np.array([one_number(of_one(at), self.name, lambda at=at: case(at)) for at in range(count)])  # type: ignore[misc]

    def _together(self, call: Callable[[], Any]) -> Array | None:
        try:
            return _numbers(call(), self.name)
        except Exception:  # If it is a real error, the calls one by one raise it.
            return None

    def _agrees(self, together: Array, of_one: Callable[[int], Any]) -> bool:
        if self.agreements >= TRIALS:
            return True
        for at in {0, len(together) // 2, len(together) - 1}:
            alone = self._together(lambda at=at: of_one(at))  # type: ignore[misc]
            # Code that works only on arrays has nothing to be compared with.
            if alone is not None and not (alone.size == 1 and np.isclose(alone, together[at], 1e-9, 0, True)):
                return False
        self.agreements += len(together) > 1
        return True


class OpaqueCall:
    """A function as the engine calls it, on a table of its arguments. With `shapes`, a row holds whole arrays."""

    def __init__(self, function: Callable[..., Any], shapes: list[Shape] | None = None) -> None:
        self.function, self.shapes, self.cases = function, shapes, Cases(name_of(function))
        self.cases.takes_arrays, self.has_worked = shapes is None, False

    def _arguments(self, row: Array) -> list[Any]:
        if self.shapes is None:
            return list(row)
        parts = np.split(row.copy(), np.cumsum([math.prod(shape) for shape in self.shapes])[:-1])
        return [part.reshape(shape)[()] for part, shape in zip(parts, self.shapes, strict=True)]

    def _at(self, row: Array) -> Any:
        try:
            result = self.function(*self._arguments(row))
        except (ValueError, OverflowError) as error:
            # An engine looks far enough out for 0 and infinity, where NumPy would give NaN and reject the point.
            if self.has_worked and str(error).startswith(MATH_ERRORS):
                return np.nan
            raise
        self.has_worked = True
        return result

    def __call__(self, table: Array) -> Array:
        return self.cases.run(
            len(table),
            lambda: self.function(*table.T.copy()),
            lambda at: self._at(table[at]),
            lambda at: f"the arguments {table[at].tolist()}",
        )


class Generator:
    """A user's generator as the engine calls it, on a table of parameters and with a seed."""

    # NumPy's global state is shared by all threads.
    _lock = threading.RLock()

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.name, self.options = function, name_of(function), inspect.signature(function).parameters

    def __call__(self, table: Array, seed: int) -> Array:
        if "rng" in self.options:
            return self._draw(table, rng=np.random.default_rng(seed))
        with self._lock:
            state = np.random.get_state()
            np.random.seed(divmod(seed, 2**32))
            try:
                return self._draw(table)
            finally:
                np.random.set_state(state)

    def _draw(self, table: Array, **options: Any) -> Array:
        # Without `size`, a function that is given arrays might add one and the same noise to them all.
        if "size" not in self.options:
            results = (self.function(*row, **options) for row in table)
            return np.array([one_number(result, self.name, lambda: "one draw") for result in results])
        draws = _numbers(self.function(*table.T, size=len(table), **options), self.name)
        if draws.shape != (len(table),):
            raise InputError(f"`{self.name}` returned an array of shape {draws.shape} for a size of {len(table)}")
        return draws
