"""Takes logarithms without forming what would overflow or underflow, as in `log(rho * beta(k, rho + 1))`."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from typing import NamedTuple

from priorly._expression import Expr, ExprLike, as_expr, each

# What lies deeper than this is left as it was written.
MOST_DEPTH = 40
# A power to a constant no larger than this is cheap, and stays in range.
PLAIN_EXPONENT = 8

LOGARITHMS: dict[str, Callable[[Expr], Expr]] = {
    "exp": lambda x: x,
    "exp2": lambda x: x * math.log(2),
    "inv_logit": lambda x: each("log_inv_logit", x),
    "Phi": lambda x: each("log_Phi", x),
    "erfc": lambda x: each("log_Phi", -math.sqrt(2) * x) + math.log(2),
    "cosh": lambda x: each("log_sum_exp", x, -x) - math.log(2),
}
POWERS = {"sqrt": 0.5, "square": 2, "inv": -1}


class Scaled(NamedTuple):
    """factor × exp(log). A missing factor is 1, and a missing logarithm is 0."""

    factor: Expr | None
    log: Expr | None


def log(x: Expr) -> Expr:
    match _call(x):
        case "-", [one, inner] if _number(one) == 1 and _call(inner)[0] != "erf":
            return _log1m(inner)
    factor, rest = _Splitter().split(x)
    if factor is None:
        return _or(rest, 0)
    return _plain_log(factor) if rest is None else _plain_log(factor) + rest


def log1p(x: Expr) -> Expr:
    match _call(x):
        case "-", [inner]:
            return _log1m(inner)
    factor, rest = _Splitter().split(x)
    return each("log1p_exp", rest) if factor is None and rest is not None else each("log1p", x)


def _log1m(x: Expr) -> Expr:
    match _call(x):
        case "inv_logit" | "Phi" as function, [inner]:
            return LOGARITHMS[function](-inner)
    factor, rest = _Splitter().split(x)
    return each("log1m_exp", rest) if factor is None and rest is not None else each("log1m", x)


def _plain_log(x: Expr) -> Expr:
    match _call(x):
        case "+", [one, rest] if _number(one) == 1:
            return each("log1p", rest)
        case "+", [rest, one] if _number(one) == 1:
            return each("log1p", rest)
        case "-", [one, rest] if _number(one) == 1:
            return each("log1m", rest)
    return each("log", x)


def _call(x: Expr) -> tuple[str, list[Expr]]:
    return (x._setting if x._op in ("map", "items") else x._op), [arg for arg in x._args if isinstance(arg, Expr)]


def _number(x: Expr) -> float | None:
    return float(x._setting) if x._op == "constant" and not x.shape else None


def _or(part: Expr | None, missing: ExprLike) -> Expr:
    return as_expr(missing) if part is None else part


def _finite(top: Expr) -> Expr:
    """What to take out of a sum. It cancels, so derivatives needn't pass through it."""
    return each("detach", each("fmin", each("fmax", top, -sys.float_info.max), sys.float_info.max))


class _Splitter:
    def __init__(self) -> None:
        # Each expression is kept beside its parts, so that its id isn't used again.
        self.done: dict[int, tuple[Expr, Scaled]] = {}
        self.depth = 0

    def split(self, x: Expr) -> Scaled:
        if id(x) not in self.done:
            self.depth += 1
            scaled = self._by_rule(x) if self.depth <= MOST_DEPTH else None
            self.depth -= 1
            self.done[id(x)] = x, Scaled(x, None) if scaled is None or scaled.log is None else scaled
        return self.done[id(x)][1]

    def _by_rule(self, x: Expr) -> Scaled | None:
        match _call(x):
            case function, [a] if function in LOGARITHMS:
                return Scaled(None, LOGARITHMS[function](a))
            case function, [a] if function in POWERS:
                return self._power(a, as_expr(POWERS[function]))
            case "pow", [a, b]:
                return self._power(a, b)
            case "tgamma", [a]:
                return Scaled(each("where", (a < 0) & (a % 2 > 1), -1, 1), each("lgamma", a))
            case "expm1", [a]:
                return self._sum(each("exp", a), as_expr(1), -1)
            case "-" | "abs" as function, [a]:
                factor, rest = self.split(a)
                return Scaled(each(function, _or(factor, 1)), rest)
            case "+" | "-" as function, [a, b]:
                return self._sum(a, b, 1 if function == "+" else -1)
            case "*" | "/" as function, [a, b]:
                return self._product(function, self.split(a), self.split(b))
            case "where", [condition, a, b]:
                return self._choice(condition, self.split(a), self.split(b))
            case "sum" | "prod" | "arrange" as function, [a]:
                return self._of_array(function, x, a)
        return None

    def _product(self, function: str, a: Scaled, b: Scaled) -> Scaled:
        factor = a.factor if b.factor is None else each(function, _or(a.factor, 1), b.factor)
        return Scaled(factor, a.log if b.log is None else each("+" if function == "*" else "-", _or(a.log, 0), b.log))

    def _choice(self, condition: Expr, a: Scaled, b: Scaled) -> Scaled | None:
        if a.log is None and b.log is None:
            return None
        factor = each("where", condition, _or(a.factor, 1), _or(b.factor, 1))
        return Scaled(factor, each("where", condition, _or(a.log, 0), _or(b.log, 0)))

    def _power(self, base: Expr, exponent: Expr) -> Scaled | None:
        (factor, rest), number = self.split(base), _number(exponent)
        rest = None if rest is None else each("where", exponent == 0, 0, rest * exponent)
        if factor is None or number is not None and abs(number) <= PLAIN_EXPONENT:
            return Scaled(None if factor is None else factor**exponent, rest)
        of_zero = each("where", exponent < 0, math.inf, exponent == 0)
        sign = each("where", factor > 0, 1, each("where", factor == 0, of_zero, (-1) ** exponent))
        size = exponent * each("where", factor < 0, each("log", -factor), _plain_log(factor))
        return Scaled(sign, each("where", factor == 0, 0, size) + _or(rest, 0))

    def _sum(self, a: Expr, b: Expr, sign: int) -> Scaled | None:
        if _number(a) == 1 and sign < 0:
            match _call(b):
                case "inv_logit" | "Phi" as function, [inner]:
                    return Scaled(None, LOGARITHMS[function](-inner))
                case "erf", [inner]:
                    return Scaled(None, LOGARITHMS["erfc"](inner))
        parts = [Scaled(None, None) if _number(own) == 1 else self.split(own) for own in (a, b)]
        if all(part.log is None for part in parts):
            return None
        logs, is_bare = [_or(part.log, 0) for part in parts], all(part.factor is None for part in parts)
        if is_bare and sign > 0:
            return Scaled(None, each("log_sum_exp", *logs))
        top = _finite(each("fmax", *logs))
        if is_bare:
            return Scaled(each("expm1", logs[0] - top) - each("expm1", logs[1] - top), top)
        first, second = (_or(part.factor, 1) * each("exp", own - top) for part, own in zip(parts, logs, strict=True))
        return Scaled(first + second if sign > 0 else first - second, top)

    def _of_array(self, function: str, x: Expr, array: Expr) -> Scaled | None:
        factor, rest = self.split(array)
        if rest is None:
            return None
        # A choice that is always the same repeats each part to the array's shape.
        whole, rest = each("where", 1, _or(factor, 1), array), each("where", 1, rest, array)
        if function == "arrange":
            return Scaled(Expr("arrange", x._setting, whole), Expr("arrange", x._setting, rest))
        if function == "prod":
            return Scaled(whole.prod(-1), rest.sum(-1))
        top = _finite(rest.max(-1))
        return Scaled((whole * each("exp", rest - top[..., None])).sum(-1), top)
