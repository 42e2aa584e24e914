"""NumPy's and SciPy's functions, on expressions. They are found by name, so SciPy need not be installed."""

from __future__ import annotations

import functools
import inspect
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from priorly import _layout, _stable
from priorly._caller import untraceable
from priorly._expression import Axes, Expr, ExprLike, arrange, as_expr, each
from priorly._node import Node
from priorly.errors import InputError

# Each of these ufuncs is one of the engine's functions, whose name follows a colon if it differs.
SAME = """
    add:+ subtract:- multiply:* divide:/ true_divide:/ negative:- positive:+ power:pow float_power:pow reciprocal:inv
    less:< less_equal:<= greater:> greater_equal:>= equal:== not_equal:!= logical_and:and logical_or:or logical_not:!
    absolute:abs fabs fmin fmax fmod floor ceil trunc square sqrt cbrt hypot exp exp2 expm1 log2 log10
    isnan:is_nan isinf:is_inf logaddexp:log_sum_exp sin cos tan sinh cosh tanh arcsin:asin arccos:acos arctan:atan
    arctan2:atan2 arcsinh:asinh arccosh:acosh arctanh:atanh
    gamma:tgamma gammaln:lgamma betaln:lbeta psi:digamma erf erfc ndtr:Phi log_ndtr:log_Phi ndtri:inv_Phi
    expit:inv_logit log_expit:log_inv_logit logit xlogy:lmultiply
"""
ENGINE_NAMES = {pair.partition(":")[0]: pair.split(":")[-1] for pair in SAME.split()}


def where(condition: ExprLike, then: ExprLike, otherwise: ExprLike, /) -> Expr:
    return each("where", condition, then, otherwise)


def _exp(x: Expr) -> Expr:
    return each("exp", x)


def _extreme(function: str, a: Expr, b: Expr) -> Expr:
    """Unlike the engine's, NumPy's `maximum` and `minimum` keep a NaN."""
    return where((a == a) & (b == b), each(function, a, b), np.nan)


def _remainder(a: Expr, b: Expr) -> Expr:
    rest = each("fmod", a, b)
    return where((rest != 0) & ((rest < 0) != (b < 0)), rest + b, rest)


def _logic(function: str) -> Callable[..., Expr]:
    def logical(*args: Expr) -> Expr:
        if not all(arg._is_condition() for arg in args):
            raise untraceable("`&`, `|` and `~` take only comparisons; bracket each one, or write `x != 0`")
        return each(function, *args)

    return logical


def _binom(n: Expr, k: Expr) -> Expr:
    is_none = (k == each("floor", k)) & ((k < 0) | (k > n) & (n >= 0) & (n == each("floor", n)))
    return _exp(where(is_none, -np.inf, each("lchoose", n, k)))


def _probability(kind: str, family: str, x: ExprLike, *args: ExprLike) -> Expr:
    """A logarithm from a built-in distribution, which has the formula already."""
    distribution = Node._kinds["distribution"](
        "distribution", "of", Node._kinds["built_in"]("built_in", family), *map(as_expr, args)
    )
    return Expr("probability", kind, distribution, as_expr(x))


def _zeta(s: Expr, q: ExprLike = 1) -> Expr:
    first = as_expr(q)._numbers("`zeta` needs its second argument")
    if np.any((first < 1) | (first % 1 != 0)):
        raise untraceable("the second argument of `zeta` must be a whole number, at least 1")
    return _exp(_probability("upper", "zeta", first - 1, s) - _probability("density", "zeta", 1, s))


def matmul(left: Expr, right: Expr) -> Expr:
    if not (1 <= left.ndim <= 2 and 1 <= right.ndim <= 2):
        raise InputError(f"`@` takes vectors and matrices, but these have the shapes {left.shape} and {right.shape}")
    if left.ndim == 2:
        return Expr("matmul", None, left, right)
    product = Expr("matmul", None, left[None], right)
    return arrange("squeeze", [product], 0)._as_summary()


def dot(a: ExprLike, b: ExprLike) -> Expr:
    a, b = as_expr(a), as_expr(b)
    return matmul(a, b) if a.ndim and b.ndim else a * b


UFUNCS: dict[str, Callable[..., Expr]] = {
    "log": lambda x: _stable.log(x),
    "log1p": lambda x: _stable.log1p(x),
    "maximum": functools.partial(_extreme, "fmax"),
    "minimum": functools.partial(_extreme, "fmin"),
    "remainder": _remainder,
    "floor_divide": lambda a, b: each("round", (a - _remainder(a, b)) / b),
    "rint": lambda x: where(abs(x % 1) == 0.5, 2 * each("round", x / 2), each("round", x)),
    "sign": lambda x: where(x == x, (x > 0) - (x < 0), np.nan),
    "heaviside": lambda x, half: where(x == 0, half, x > 0),
    "isfinite": lambda x: each("!", each("or", each("is_nan", x), each("is_inf", x))),
    "bitwise_and": _logic("and"),
    "bitwise_or": _logic("or"),
    "invert": _logic("!"),
    "matmul": matmul,
    "beta": lambda a, b: _exp(each("lbeta", a, b)),
    "loggamma": lambda x: where(x >= 0, each("lgamma", x), np.nan),
    "rgamma": lambda x: 1 / each("tgamma", x),
    "poch": lambda x, n: _exp(each("log_rising_factorial", x, n)),
    "binom": _binom,
    "xlog1py": lambda x, y: where(x == 0, 0, x * each("log1p", y)),
    "erfinv": lambda x: each("inv_Phi", (x + 1) / 2) / math.sqrt(2),
    "gammainc": lambda a, x: _exp(_probability("lower", "gamma", x, a, 1)),
    "gammaincc": lambda a, x: _exp(_probability("upper", "gamma", x, a, 1)),
    "betainc": lambda a, b, x: _exp(_probability("lower", "beta", x, a, b)),
    "betaincc": lambda a, b, x: _exp(_probability("upper", "beta", x, a, b)),
    "stdtr": lambda nu, x: _exp(_probability("lower", "student_t", x, nu, 0, 1)),
    "_riemann_zeta": _zeta,
    "_zeta": _zeta,
}
REDUCTIONS = {"add": "sum", "multiply": "prod", "maximum": "max", "logaddexp": "log_sum_exp"}


def apply(ufunc: np.ufunc, *args: Any, method: str = "__call__", **options: Any) -> Expr:
    name, operands = ufunc.__name__, [as_expr(arg) for arg in args]
    if "out" in options:
        raise untraceable("an array of numbers can't be changed to hold unknowns; write `a = a + b` for `a += b`")
    if method == "reduce" and name in REDUCTIONS and options.keys() <= {"axis", "keepdims"}:
        return operands[0]._reduced(REDUCTIONS[name], options.get("axis", 0), options.get("keepdims", False))
    if method == "outer" and not options:
        return apply(ufunc, operands[0][(..., *[None] * operands[1].ndim)], operands[1])
    if method != "__call__" or options:
        raise untraceable(f"`{name}` can't be traced with `{next(iter(options), method)}`")
    if name in ENGINE_NAMES:
        return each(ENGINE_NAMES[name], *operands)
    if name not in UFUNCS:
        raise untraceable(f"the engine has no `{name}`")
    return UFUNCS[name](*operands)


def logsumexp(values: ExprLike, axis: Axes = None, *, keepdims: bool = False) -> Expr:
    """ln Σ exp(values), without overflow. SciPy's own can't be traced."""
    return as_expr(values)._reduced("log_sum_exp", axis, keepdims)


def softmax(values: ExprLike, axis: int = -1) -> Expr:
    """exp(values), scaled to sum to 1 along an axis. SciPy's own can't be traced."""
    return _exp(as_expr(values)._along("log_softmax", axis))


def _clip(a: ExprLike, a_min: ExprLike | None = None, a_max: ExprLike | None = None) -> Expr:
    a = as_expr(a) if a_min is None else apply(np.maximum, a, a_min)
    return a if a_max is None else apply(np.minimum, a, a_max)


def _select(condlist: list[ExprLike], choicelist: list[ExprLike], default: ExprLike = 0) -> Expr:
    pairs = list(zip(condlist, choicelist, strict=True))[::-1]
    return functools.reduce(lambda rest, pair: where(pair[0], pair[1], rest), pairs, as_expr(default))


def _diff(a: Expr, n: int = 1, axis: int = -1) -> Expr:
    before = (slice(None),) * a._axes(axis)[0]
    for _ in range(n):
        a = a[(*before, slice(1, None))] - a[(*before, slice(-1))]
    return a


def _take(a: Expr, indices: Any, axis: int | None = None) -> Expr:
    return a.ravel()[indices] if axis is None else a[(*[slice(None)] * a._axes(axis)[0], indices)]


def _append(arr: ExprLike, values: ExprLike, axis: int | None = None) -> Expr:
    return arrange("concatenate", [arr, values], axis)


def _slogdet(a: Expr) -> tuple[Expr, Expr]:
    both = Expr("items", "log_determinant", a)
    return both[..., 1], both[..., 0]


def _det(a: Expr) -> Expr:
    sign, log = _slogdet(a)
    return sign * _exp(log)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(Expr, name) for name in ("sum", "prod", "max", "min", "mean", "var", "std", "cumsum")},
    "amax": Expr.max,
    "amin": Expr.min,
    "shape": lambda a: a.shape,
    "ndim": lambda a: a.ndim,
    "size": lambda a: a.size,
    "where": where,
    "select": _select,
    "clip": _clip,
    "diff": _diff,
    "take": _take,
    "append": _append,
    "dot": dot,
    "outer": lambda a, b: as_expr(a).ravel()[:, None] * as_expr(b).ravel(),
    "trace": lambda a: arrange("diagonal", [a]).sum(-1),
    "zeros_like": lambda a, dtype=None: where(1, 0, a),
    "ones_like": lambda a, dtype=None: where(1, 1, a),
    "full_like": lambda a, fill_value, dtype=None: where(1, fill_value, a),
    "cholesky": lambda a: Expr("items", "cholesky", a),
    "inv": lambda a: Expr("items", "inverse", a),
    "solve": lambda a, b: Expr("items", "inverse", as_expr(a)) @ b,
    "slogdet": _slogdet,
    "det": _det,
}


def apply_function(function: Callable[..., Any], args: tuple[Any, ...], options: dict[str, Any]) -> Any:
    name = function.__name__
    if name in _layout.JOINS | _layout.MOVES and args:
        return arrange(name, list(args[0]) if name in _layout.JOINS else args[:1], *args[1:], **options)
    if name not in FUNCTIONS:
        raise untraceable(f"the engine has no `{name}`")
    try:
        inspect.signature(FUNCTIONS[name]).bind(*args, **options)
    except TypeError as error:
        raise untraceable(f"`{name}` can't be traced with these arguments: {error}") from None
    return FUNCTIONS[name](*args, **options)
