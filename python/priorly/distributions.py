"""The built-in families, which have Stan's parameters. `tools/python_stubs.py` writes their types."""

from priorly import _native
from priorly._distributions import Distribution, Family, python_name
from priorly._expression import ExprLike

__all__ = ["HalfCauchy", "HalfNormal"]

for _name, _description in _native.families():
    globals()[python_name(_name)] = _family = Family("built_in", _name)
    _family.__doc__ = _description
    __all__ += [python_name(_name)]


def HalfNormal(sigma: ExprLike) -> Distribution:
    """The size of a normal variable with mean 0 and standard deviation σ."""
    return Family("built_in", "normal")(0, sigma).truncated(low=0)


def HalfCauchy(sigma: ExprLike) -> Distribution:
    """The size of a Cauchy variable with location 0 and scale σ."""
    return Family("built_in", "cauchy")(0, sigma).truncated(low=0)
