"""Families of distributions, and their members."""

from __future__ import annotations

import functools
import inspect
import keyword
from collections.abc import Iterable, Sequence
from typing import Any

from priorly import _native
from priorly._arguments import Array, Shape, as_count, as_number, as_seed, refuse_unknown, spelt
from priorly._expression import Expr, ExprLike, as_expr, each
from priorly._node import Node
from priorly._pmf import Pmf
from priorly._supports import INFINITY, Support, as_support, reals, shown
from priorly.errors import InputError


def python_name(stan_name: str) -> str:
    return "".join(
        "LKJ" if word == "lkj" else "LogNormal" if word == "lognormal" else word.title()
        for word in stan_name.split("_")
    )


class Family(Node, ops=["built_in"]):
    """A family of distributions. Call it with its parameters to get one."""

    @property
    def _name(self) -> str:
        return python_name(self._setting)

    def _defaults(self) -> dict[str, Any]:
        return {}

    @functools.cached_property
    def __signature__(self) -> inspect.Signature:
        kind, defaults = inspect.Parameter.POSITIONAL_OR_KEYWORD, self._defaults()
        names = [name + "_" * keyword.iskeyword(name) for name in self._value.parameters()]
        return inspect.Signature(
            [inspect.Parameter(name, kind, default=defaults.get(name, inspect.Parameter.empty)) for name in names]
        )

    def __call__(self, *args: ExprLike, **named: ExprLike) -> Distribution:
        names = list(self.__signature__.parameters)
        refuse_unknown(named, names, self._name)
        try:
            bound = self.__signature__.bind(*args, **named)
        except TypeError as error:
            raise TypeError(f"{self!r}: {error}") from None
        bound.apply_defaults()
        return Distribution("distribution", "of", self, *(as_expr(bound.arguments[name], name) for name in names))

    def __repr__(self) -> str:
        return f"{self._name}{self.__signature__}"


class Distribution(Node, ops=["distribution"]):
    """One distribution, or one for each element of its arguments, which are broadcast together."""

    def __repr__(self) -> str:
        first, rest = self._args[0], ", ".join(map(shown, self._args[1:]))
        if isinstance(first, Family):
            return f"{first._name}({rest})"
        return (
            f"Mixture({shown(first)}, [{rest}])" if self._setting == "mixture" else f"{first!r}.{self._setting}({rest})"
        )

    @property
    def shape(self) -> Shape:
        """The shape of one draw from each of its members."""
        array, item = self._value.shapes()
        return (*array, *item)

    def _wrapped(self, kind: str, **args: ExprLike) -> Distribution:
        return Distribution("distribution", kind, self, *(as_expr(value, name) for name, value in args.items()))

    @spelt
    def truncated(self, low: ExprLike = -INFINITY, high: ExprLike = INFINITY) -> Distribution:
        """Given that `low` ≤ X ≤ `high`."""
        return self._wrapped("truncated", low=low, high=high)

    @spelt
    def censored(self, low: ExprLike = -INFINITY, high: ExprLike = INFINITY) -> Distribution:
        """With each value beyond a limit recorded as that limit."""
        return self._wrapped("censored", low=low, high=high)

    def floored(self) -> Distribution:
        """X rounded down."""
        return self._wrapped("floored")

    def binned(self, edges: ExprLike) -> Distribution:
        """Of the counts in the bins from each edge up to the next. The outer edges may be infinite."""
        return self._wrapped("binned", edges=edges)

    def tallied(self, values: ExprLike) -> Distribution:
        """Of how often each of these values was seen."""
        return self._wrapped("tallied", values=values)

    def _log(self, kind: str, values: ExprLike) -> Expr:
        values = as_expr(values, "values")
        if self._owner is None:
            self._value.validate()
        elif values.size > 1 and values.shape == (values.size, 1) and self.shape == (values.size,):
            raise InputError(
                f"values of shape {values.shape} against arguments of shape {self.shape} would give a term for every "
                "pair\nhelp: flatten the values or, if you mean it, give the arguments the shape (1, n)"
            )
        return Expr("probability", kind, self, values)

    def log_density(self, values: ExprLike) -> Any:
        """The log density or log probability of each value: as numbers, or as an `Expr` if a model is involved."""
        return _evaluated(self._log("density", values))

    def density(self, values: ExprLike) -> Any:
        """The density or probability of each value."""
        return _evaluated(each("exp", self._log("density", values)))

    def log_cdf(self, values: ExprLike) -> Any:
        """ln P(X ≤ value)."""
        return _evaluated(self._log("lower", values))

    def log_survival(self, values: ExprLike) -> Any:
        """ln P(X > value)."""
        return _evaluated(self._log("upper", values))

    @spelt
    def pmf(self, high: float = INFINITY) -> Pmf:
        """A discrete distribution's masses from its least value up to `high`, scaled to sum to 1."""
        return Pmf._of(_native.Pmf.up_to(self._value, as_number(high, "high")), is_whole=True)

    @spelt
    def draws(self, count: int, *, seed: int | None = None) -> Array:
        """`count` random values."""
        count = as_count(count, "count")
        return self._value.draws(count, as_seed(seed)).reshape(count, *self.shape)


def _evaluated(result: Expr) -> Any:
    return result if result._owner is not None else result._numbers("this needs numbers")[()]


def as_distribution(distribution: object, name: str) -> Distribution:
    if isinstance(distribution, Distribution):
        return distribution
    advice = (
        "call it with its parameters"
        if isinstance(distribution, Family)
        else "use one of priorly's, or your own by @pr.distribution"
    )
    raise TypeError(f"`{name}` needs a distribution, but was given {distribution!r}; {advice}")


def Mixture(weights: ExprLike, components: Iterable[Distribution]) -> Distribution:
    """One of several distributions, with the label summed out. The weights sum to 1."""
    parts: Sequence[Distribution] = [as_distribution(own, "components") for own in components]
    return Distribution("distribution", "mixture", as_expr(weights, "weights"), *parts)


class Flat:
    """An improper prior, which is the same everywhere in its support."""

    @spelt
    def __init__(self, support: Support | None = None) -> None:
        self.support = reals() if support is None else as_support(support, "support")

    def __repr__(self) -> str:
        return f"Flat({self.support!r})"
