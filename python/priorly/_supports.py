"""The sets of values that a variate, a parameter or an unknown may take."""

from priorly._arguments import spelt
from priorly._expression import ExprLike, as_expr
from priorly._node import Node

INFINITY = float("inf")


class Support(Node, ops=["domain"]):
    """A set of values, from `reals`, `integers`, `positive`, `ordered` and their kin."""

    def __repr__(self) -> str:
        return f"{self._setting}({', '.join(map(shown, self._args))})"

    def _is_interval(self) -> bool:
        return self._setting in ("reals", "integers", "positive")


def shown(node: Node) -> str:
    """A node as an argument of another."""
    if node._op != "constant":
        return repr(node)
    return f"{float(node._setting):g}" if node._setting.ndim == 0 else f"array(shape={node._setting.shape})"


@spelt
def reals(low: ExprLike = -INFINITY, high: ExprLike = INFINITY) -> Support:
    """The numbers from `low` to `high`, both included."""
    return Support("domain", "reals", as_expr(low, "low"), as_expr(high, "high"))


@spelt
def integers(low: ExprLike = -INFINITY, high: ExprLike = INFINITY) -> Support:
    """The whole numbers from `low` to `high`, both included."""
    return Support("domain", "integers", as_expr(low, "low"), as_expr(high, "high"))


def positive() -> Support:
    """The finite numbers above 0."""
    return Support("domain", "positive")


def ordered() -> Support:
    """The vectors that rise."""
    return Support("domain", "ordered")


def positive_ordered() -> Support:
    """The positive vectors that rise."""
    return Support("domain", "positive_ordered")


def simplex() -> Support:
    """The vectors of probabilities that sum to 1."""
    return Support("domain", "simplex")


def sum_to_zero() -> Support:
    """The vectors that sum to 0."""
    return Support("domain", "sum_to_zero")


def as_support(support: object, name: str) -> Support:
    if not isinstance(support, Support):
        raise TypeError(
            f"`{name}` is {support!r}, but must be a support, such as pr.reals(low=0) or pr.integers(low=1)"
        )
    return support
