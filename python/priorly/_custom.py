"""Users' own distributions and functions: traced into the engine, or called as they are."""

from __future__ import annotations

import functools
import inspect
import traceback
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias, overload

import numpy as np

from priorly import _native
from priorly._arguments import nearest, spelt
from priorly._caller import untraceable
from priorly._distributions import Family
from priorly._expression import Expr, ExprLike, as_expr
from priorly._node import TRACED, Node, formula, owner_of
from priorly._plain import Generator, name_of
from priorly._supports import INFINITY, Support, as_support, reals
from priorly.errors import InputError, TraceError

Function: TypeAlias = Callable[..., Any]
ADVICE = "help: or run it as it is, more slowly, with @pr.distribution(opaque=True)"


class CustomFamily(Family, ops=["custom"]):
    """A family from `distribution`. Its arguments are the domains, the inputs, and then the formulas."""

    @property
    def _name(self) -> str:
        return str(self._setting["name"])

    def _defaults(self) -> dict[str, Any]:
        return dict(self._setting["defaults"])

    def _lower(self) -> tuple[_native.Operation, Sequence[Node]]:
        self._owner, count = None, 1 + len(self._setting["parameters"])
        domains, inputs = self._args[:count], self._args[count : 2 * count]
        results = dict(zip(self._setting["formulas"], self._args[2 * count :], strict=True))
        generator = self._setting["generator"]
        definition = {
            **self._setting,
            **{kind: formula(inputs, results[kind]) if kind in results else None for kind in KINDS},
            "bounds": [formula(inputs[1:], results[end]) for end in ("low", "high")] if "low" in results else None,
            "generator": generator and Generator(generator),
        }
        return _native.Operation("custom", definition), domains


KINDS = ("log_density", "log_cdf", "log_survival")


@overload
def distribution(function: Function, /) -> Family: ...
@overload
def distribution(
    *,
    support: Support | Callable[..., Support] | None = None,
    parameters: Mapping[str, Support] | None = None,
    generator: Function | None = None,
    log_cdf: Function | None = None,
    log_survival: Function | None = None,
    opaque: bool = False,
) -> Callable[[Function], Family]: ...
@spelt
def distribution(
    function: Function | None = None,
    /,
    *,
    support: Support | Callable[..., Support] | None = None,
    parameters: Mapping[str, Support] | None = None,
    generator: Function | None = None,
    log_cdf: Function | None = None,
    log_survival: Function | None = None,
    opaque: bool = False,
) -> Family | Callable[[Function], Family]:
    """Makes a family from its log density: a function of one value, and then of the parameters.

    The function is run once, on symbols, so NumPy and `scipy.special` code becomes as fast as a built-in family.

    Args:
        support: The values that it gives mass to, or a function of the parameters that returns them. By default, all.
        parameters: The values that some of the parameters may take, by name.
        generator: Draws one value, given the parameters. It may also take `rng`, a NumPy generator, and `size`, in
            which case it is given arrays and returns one. Without it, draws are computed from the density.
        log_cdf: ln P(X ≤ value), with the same arguments as the density. Without it, the density is integrated.
        log_survival: The same for ln P(X > value).
        opaque: Call the functions as they are at every point, for code that can't be traced.
    """

    def define(function: Function) -> Family:
        signature = _parameters(function)
        domains = _domains([own.name for own in signature], parameters or {})
        symbols = [_symbol(domain) for domain in domains]
        given = _traced(support, symbols) if callable(support) else support
        own = reals() if given is None else _interval(given, "support", may_vary=callable(support))
        ends = {} if own._owner is None else dict(zip(("low", "high"), own._args, strict=True))
        domains = [_hull(own) if ends else own, *domains]
        inputs = [_symbol(domains[0]), *symbols]
        # Plain code may fail at a value outside its range, so it is never shown one.
        inside = [Expr("inside", None, *pair) for pair in zip([own, *domains[1:]], inputs, strict=True)]
        results = {
            kind: Expr("call", {"function": code}, *inside) if opaque else _one_number(code, inputs)
            for kind, code in zip(KINDS, (function, log_cdf, log_survival), strict=True)
            if code is not None
        }
        setting = {
            "name": name_of(function),
            "parameters": [own.name for own in signature],
            "defaults": {own.name: own.default for own in signature if own.default is not own.empty},
            "formulas": [*results, *ends],
            "generator": generator,
        }
        family = CustomFamily("custom", setting, *domains, *inputs, *results.values(), *ends.values())
        functools.update_wrapper(family, function, updated=())
        return family

    return define if function is None else define(function)


def _parameters(function: Function) -> list[inspect.Parameter]:
    arguments = list(inspect.signature(function).parameters.values())
    if not arguments or any(own.kind not in (own.POSITIONAL_ONLY, own.POSITIONAL_OR_KEYWORD) for own in arguments):
        raise TypeError(f"`{name_of(function)}` must take a value and then each parameter, by position")
    return arguments[1:]


def _domains(names: list[str], given: Mapping[str, Support]) -> list[Support]:
    for name in given.keys() - names:
        raise InputError(f"the function has no parameter called `{name}`; {nearest(name, names)}")
    return [_interval(given[name], name) if name in given else reals() for name in names]


def _interval(support: object, name: str, may_vary: bool = False) -> Support:
    support = as_support(support, name)
    if not support._is_interval() or any(end._value.shape() for end in support._args):
        raise InputError(f"`{name}` is {support!r}, but must be an interval of single numbers")
    if support._owner not in (None, TRACED if may_vary else None):
        raise InputError(f"`{name}` can't depend on a model's variable; make the support a function of the parameters")
    return support


def _hull(support: Support) -> Support:
    low, high = support._value.range()
    ends = (-INFINITY if np.isnan(low) else low, INFINITY if np.isnan(high) else high)
    return Support("domain", support._setting, *map(as_expr, ends))


def _symbol(domain: Support) -> Expr:
    return Expr("symbol", domain._value.range())


def _traced(function: Function, inputs: Sequence[Expr], advice: str = "") -> Any:
    try:
        return function(*inputs)
    except TraceError as error:
        error.args = (f"`{name_of(function)}` can't be traced: {error}\n{advice}".rstrip(),)
        raise
    except AttributeError as error:
        if not isinstance(error.obj, Expr):
            raise
        frame = traceback.extract_tb(error.__traceback__)[-1]
        reason = untraceable(f"an expression has no `{error.name}`", (frame.filename, frame.lineno or 0))
        raise TraceError(f"`{name_of(function)}` can't be traced: {reason}\n{advice}".rstrip()) from error


def _one_number(function: Function, inputs: Sequence[Expr]) -> Expr:
    result, name = _traced(function, inputs, ADVICE), name_of(function)
    if result is None:
        raise InputError(f"`{name}` returned None, but must return a logarithm")
    result = as_expr(result, f"the result of {name}")
    owner_of([result, *inputs])
    if result.shape:
        raise InputError(
            f"`{name}` returned an array of shape {result.shape} for one value, but must return one number"
        )
    return result


def opaque(function: Function, *args: ExprLike) -> Expr:
    """One number from any Python function of these arrays, which is called as it is at every point."""
    arrays = [as_expr(arg) for arg in args]
    elements = [element for array in arrays for element in array.ravel()]
    if not elements:
        raise InputError(f"`{name_of(function)}` must be given something to work on")
    return Expr("call", {"function": function, "shapes": [array.shape for array in arrays]}, *elements)
