"""Bayesian inference: exact on a grid when the unknowns are few, and by MCMC when they are many.

>>> import priorly as pr
>>> model = pr.Model()
>>> rate = model.param("rate", pr.Gamma(1.3, 1))
>>> model.observe("games_between_goals", pr.Exponential(rate), [11 / 90, 12 / 90])
>>> round(model.grid()["rate"].mean(), 4)
2.6283
"""

from priorly import _native, distributions
from priorly._analyses import RateForecast, TailAnswer, rate, tail
from priorly._answers import Comparison, Findings, GridFit, Marginal, Optimum
from priorly._custom import CustomFamily, distribution, opaque
from priorly._distributions import Distribution, Family, Flat, Mixture
from priorly._expression import Expr, constant
from priorly._figures import Figure, Plot, Report, histogram
from priorly._fit import Fit, Prediction
from priorly._many import GroupFits, compare, sample_by, sample_many
from priorly._model import Model
from priorly._numpy import logsumexp, softmax
from priorly._pmf import Pmf
from priorly._results import Record
from priorly._stan import StanModel
from priorly._steps import State, Step
from priorly._suite import Suite
from priorly._supports import Support, integers, ordered, positive, positive_ordered, reals, simplex, sum_to_zero
from priorly.distributions import *  # noqa: F403
from priorly.errors import InputError, InternalError, PriorlyWarning, TraceError, TrustWarning

__version__: str = _native.VERSION
__all__ = [
    "Comparison",
    "CustomFamily",
    "Distribution",
    "Expr",
    "Family",
    "Figure",
    "Findings",
    "Fit",
    "Flat",
    "GridFit",
    "GroupFits",
    "InputError",
    "InternalError",
    "Marginal",
    "Mixture",
    "Model",
    "Optimum",
    "Plot",
    "Pmf",
    "Prediction",
    "PriorlyWarning",
    "RateForecast",
    "Record",
    "Report",
    "StanModel",
    "State",
    "Step",
    "Suite",
    "Support",
    "TailAnswer",
    "TraceError",
    "TrustWarning",
    "compare",
    "constant",
    "distribution",
    "histogram",
    "integers",
    "logsumexp",
    "opaque",
    "ordered",
    "positive",
    "positive_ordered",
    "rate",
    "reals",
    "sample_by",
    "sample_many",
    "simplex",
    "softmax",
    "sum_to_zero",
    "tail",
]
__all__ += distributions.__all__

# A pickle names its class's module, and the private ones may move.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
