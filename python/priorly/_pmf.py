"""Distributions over a finite set of values, in the vocabulary of *Think Bayes*."""

from __future__ import annotations

import contextlib
import functools
import itertools
import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from priorly import _native
from priorly._arguments import Array, as_count, as_number, as_probability, as_seed, as_vector, spelt
from priorly._figures import Plot
from priorly._stored import Stored
from priorly.errors import InputError

if TYPE_CHECKING:
    from priorly._distributions import Distribution

# A Pmf with more labels than this shows itself as text.
MOST_BARS = 30


class Pmf(Stored):
    """A probability mass function. Its values may be numbers, labels or tuples, and its masses always sum to 1.

    Args:
        values: A sample, whose values get their shares of it; a mapping from values to weights; or another `Pmf`.
    """

    # The engine holds numbers. For other values, it holds their positions among the labels.
    _engine: _native.Pmf
    _labels: list[Any] | None
    _is_whole: bool

    def __init__(self, values: Pmf | Mapping[Any, float] | Iterable[Any]) -> None:
        if isinstance(values, Mapping):
            values = _weighted(values.keys(), _logarithms(values.keys(), list(values.values())))
        elif not isinstance(values, Pmf):
            values = _weighted(values, None)
        self._engine, self._labels, self._is_whole = values._engine, values._labels, values._is_whole

    @staticmethod
    def _of(native: _native.Pmf, labels: list[Any] | None = None, is_whole: bool = False) -> Pmf:
        pmf = Pmf.__new__(Pmf)
        pmf._engine, pmf._labels, pmf._is_whole = native, labels, is_whole
        return pmf

    @classmethod
    def uniform(cls, values: Iterable[Any]) -> Self:
        """Equal masses on each distinct value."""
        return cls(Pmf(values).values)

    @classmethod
    def from_density(cls, distribution: Distribution, values: ArrayLike) -> Self:
        """A distribution on a grid: each value's mass is in proportion to its density, and to any uneven spacing."""
        if not hasattr(distribution, "_value"):
            raise TypeError(
                f"from_density needs a distribution such as pr.Gamma(1.3, 1), but was given {distribution!r}"
            )
        native = _native.Pmf.from_density(distribution._value, as_vector(values, "values"))
        return cls(Pmf._of(native, is_whole=np.asarray(values).dtype.kind in "iu"))

    @classmethod
    def mixture(cls, components: Pmf | Mapping[Pmf, float] | Iterable[tuple[Pmf, float]]) -> Self:
        """A weighted mixture, from pairs of a `Pmf` and its weight, or from a `Pmf` of `Pmf`s."""
        pairs = list(components.items() if isinstance(components, Pmf | Mapping) else components)
        for pmf, _ in pairs:
            if not isinstance(pmf, Pmf):
                raise TypeError(f"a component is {pmf!r}, but must be a Pmf, such as a distribution's .pmf(high)")
        natives, like = _in_common([pmf for pmf, _ in pairs])
        weights = as_vector([weight for _, weight in pairs], "weights").tolist()
        return cls(like(_native.Pmf.mixture(list(zip(natives, weights, strict=True)))))

    @classmethod
    def joint(cls, *parts: Pmf) -> Self:
        """The distribution of a tuple of independent values, one from each part."""
        logs = functools.reduce(np.add.outer, [part.log_masses for part in parts])
        return cls(_weighted(itertools.product(*parts), logs.ravel()))

    @property
    def values(self) -> NDArray[Any]:
        """The values, in rising order if they have one."""
        return self._decoded(self._engine.values())

    @property
    def masses(self) -> Array:
        """The mass of each value."""
        return np.exp(self.log_masses)

    @property
    def log_masses(self) -> Array:
        """The logarithms of the masses, which is how they are held."""
        return self._engine.log_masses()

    def _decoded(self, codes: Array) -> NDArray[Any]:
        if self._labels is None:
            return codes.astype(np.int64) if self._is_whole and np.all(abs(codes) < 2**53) else codes
        return np.fromiter((self._labels[int(code)] for code in codes), dtype=object, count=len(codes))

    def _value(self, code: float) -> Any:
        return self._decoded(np.array([code])).tolist()[0]

    def _numeric(self, need: str) -> _native.Pmf:
        if self._labels is not None:
            raise InputError(f"{need} needs numbers, but a value is {self._labels[0]!r}")
        return self._engine

    def items(self) -> list[tuple[Any, float]]:
        """Each value with its mass."""
        return list(zip(self, self.masses.tolist(), strict=True))

    def __iter__(self) -> Iterator[Any]:
        yield from self.values.tolist()

    def __len__(self) -> int:
        return len(self._engine.values())

    def __getitem__(self, value: Any) -> float:
        return self._prob("equal", Pmf([value]))

    def mean(self) -> float:
        return self._numeric("a mean").mean()

    def variance(self) -> float:
        return self._numeric("a variance").variance()

    def sd(self) -> float:
        return self._numeric("a standard deviation").sd()

    def mode(self) -> Any:
        """The value with the most mass, or the least of several."""
        return self._value(self._engine.mode())

    def median(self) -> Any:
        return self.quantile(0.5)

    def quantile(self, probability: float) -> Any:
        """The least value whose cumulative probability is at least this."""
        return self._value(self._engine.quantile(as_probability(probability)))

    def interval(self, probability: float = 0.9) -> tuple[Any, Any]:
        """The interval that holds at least this probability, with no more than half of the rest on either side."""
        low, high = self._engine.interval(as_probability(probability), False)
        return self._value(low), self._value(high)

    def highest_density_interval(self, probability: float = 0.9) -> tuple[Any, Any]:
        """The shortest interval that holds at least this probability."""
        low, high = self._numeric("a shortest interval").interval(as_probability(probability), True)
        return self._value(low), self._value(high)

    def cdf(self) -> Array:
        """For each value, the chance of being at most that."""
        return self._engine.cumulative()

    def _prob(self, relation: str, other: Any) -> float:
        (own, others), _ = _in_common([self, _as_pmf(other)], needs_order=relation != "equal")
        return own.prob(relation, others)

    def prob_less(self, other: Any) -> float:
        """The chance of being less than a value, or than an independent draw from another `Pmf`."""
        return self._prob("less", other)

    def prob_at_most(self, other: Any) -> float:
        return self._prob("at_most", other)

    def prob_equal(self, other: Any) -> float:
        return self._prob("equal", other)

    def prob_at_least(self, other: Any) -> float:
        return self._prob("at_least", other)

    def prob_greater(self, other: Any) -> float:
        return self._prob("greater", other)

    @spelt
    def draw(self, *, seed: int | None = None) -> Any:
        """One random value."""
        return self.draws(1, seed=seed).tolist()[0]

    @spelt
    def draws(self, count: int, *, seed: int | None = None) -> NDArray[Any]:
        """`count` independent random values."""
        return self._decoded(self._engine.draws(as_count(count, "count"), as_seed(seed)))

    def map(self, function: Callable[[Any], Any]) -> Pmf:
        """The distribution of a function of the value. Values that have no mass are left out."""
        has_mass = np.isfinite(self.log_masses)
        return _weighted([function(value) for value in itertools.compress(self, has_mass)], self.log_masses[has_mass])

    def given(self, condition: Callable[[Any], bool]) -> Pmf:
        """The distribution given that `condition` holds of the value."""
        holds = np.array([bool(condition(value)) for value in self])
        if not np.isfinite(self.log_masses[holds]).any():
            raise InputError("the condition has no chance of holding")
        return _weighted(itertools.compress(self, holds), self.log_masses[holds])

    def marginal(self, position: int) -> Pmf:
        """The distribution of one member of values that are tuples."""
        return _weighted([value[position] for value in self], self.log_masses)

    def _combined(self, operation: str, other: Pmf | float) -> Pmf:
        other = _as_pmf(other)
        first, second = self._numeric("arithmetic"), other._numeric("arithmetic")
        if operation in ("plus", "minus") and all(np.isinf(own.values()).any() for own in (first, second)):
            raise InputError("both distributions have an infinite value, so they can't be added or subtracted")
        native = first.combined(operation, second)
        return Pmf._of(native, is_whole=self._is_whole and other._is_whole)

    def plus(self, other: Pmf | float) -> Pmf:
        """The distribution of the sum of this and an independent `other`."""
        return self._combined("plus", other)

    def minus(self, other: Pmf | float) -> Pmf:
        return self._combined("minus", other)

    def max_with(self, other: Pmf | float) -> Pmf:
        """The distribution of the larger of this and an independent `other`."""
        return self._combined("max", other)

    def min_with(self, other: Pmf | float) -> Pmf:
        return self._combined("min", other)

    def max_of(self, count: int) -> Pmf:
        """The distribution of the largest of `count` independent draws."""
        return Pmf._of(self._engine.max_of(as_count(count, "count", 1, 2**53)), self._labels, self._is_whole)

    __add__ = __radd__ = plus
    __sub__ = minus
    # NumPy's scalars on the left of an operator would otherwise take it for a list.
    __array_ufunc__ = None

    def __mul__(self, factor: float) -> Pmf:
        as_number(factor, "factor")
        return _weighted(self._numeric("arithmetic").values() * factor, self.log_masses)

    __rmul__ = __mul__

    def __neg__(self) -> Pmf:
        return self * -1

    def __rsub__(self, other: float) -> Pmf:
        return _as_pmf(other) - self

    def copy(self) -> Self:
        """The same, which later updates of a `Suite` leave as it is."""
        twin = type(self).__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def plot(self, name: str = "") -> Plot:
        """The distribution of something called `name`: as bars, a curve or a histogram, whichever suits it."""
        if self._labels is None:
            return Plot._holding(_native.Plot.of_pmf(name, self._engine))
        return Plot(name, "probability", x_names=list(map(str, self))).bars(np.arange(len(self)), self.masses)

    def _repr_svg_(self) -> str | None:
        return self.plot().svg() if self._labels is None or len(self) <= MOST_BARS else None

    def __repr__(self) -> str:
        items = [f"{value!r}: {mass:.4g}" for value, mass in self.items()]
        listed = items if len(items) <= 12 else [*items[:3], f"… {len(items) - 6} more …", *items[-3:]]
        return f"{type(self).__name__}({{{', '.join(listed)}}})"

    def _store(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name not in ("_engine", "_labels", "_is_whole")}
        masses = {"values": self._engine.values(), "log_masses": self.log_masses, "continuum": self._engine.continuum()}
        return {**masses, "labels": self._labels, "whole": self._is_whole, "attributes": own}

    def _restore(self, state: dict[str, Any]) -> None:
        self._engine = _native.Pmf(state["values"], state["log_masses"], state["continuum"])
        self._labels, self._is_whole = state["labels"], state["whole"]
        vars(self).update(state["attributes"])


def _as_pmf(other: Any) -> Pmf:
    return other if isinstance(other, Pmf) else Pmf([other])


def _logarithms(values: Iterable[Any], weights: list[float]) -> Array:
    checked = as_vector(weights, "weights")
    for value, weight in zip(values, checked, strict=True):
        if not 0 <= weight < np.inf:
            raise InputError(f"the weight of {value!r} is {weight}, but must be a finite number, at least 0")
    with np.errstate(divide="ignore"):
        return np.log(checked)


def _weighted(values: Iterable[Any], log_weights: Array | None) -> Pmf:
    """Values with these weights, or else with equal ones."""
    column: Any = np.asarray(values) if hasattr(values, "__array__") else list(values)
    logs = np.zeros(len(column)) if log_weights is None else log_weights
    if isinstance(column, np.ndarray) and column.ndim > 1:
        column = list(map(tuple, column.tolist()))
    elif isinstance(column, np.ndarray) and column.dtype.kind not in "biuf":
        column = column.tolist()
    kinds = {column.dtype.type} if isinstance(column, np.ndarray) else set(map(type, column))
    if all(issubclass(kind, numbers.Real | np.bool_ | type(None)) for kind in kinds):
        is_whole = all(issubclass(kind, numbers.Integral | np.bool_) for kind in kinds)
        return Pmf._of(_native.Pmf(as_vector(column, "values"), logs, None), is_whole=is_whole)
    labels = _distinct(column)
    return Pmf._of(_native.Pmf(_codes(column, labels), logs, None), labels)


def _distinct(values: Iterable[Any], needs_order: bool = False) -> list[Any]:
    labels = list(dict.fromkeys(values))
    with contextlib.suppress(*[] if needs_order else [TypeError]):
        labels = sorted(labels)
    return labels


def _codes(values: Iterable[Any], labels: list[Any]) -> Array:
    position = {label: at for at, label in enumerate(labels)}
    return np.array([position[value] for value in values], dtype=np.float64)


def _in_common(
    pmfs: Sequence[Pmf], needs_order: bool = False
) -> tuple[list[_native.Pmf], Callable[[_native.Pmf], Pmf]]:
    """The same distributions over one set of labels, and what turns a result over those into a `Pmf`."""
    if all(pmf._labels is None for pmf in pmfs):
        return [pmf._engine for pmf in pmfs], functools.partial(Pmf._of, is_whole=all(pmf._is_whole for pmf in pmfs))
    labels = _distinct(itertools.chain(*pmfs), needs_order)
    natives = [_native.Pmf(_codes(pmf, labels), pmf.log_masses, None) for pmf in pmfs]
    return natives, functools.partial(Pmf._of, labels=labels)
