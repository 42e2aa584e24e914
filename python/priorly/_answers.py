"""The results of `grid`, `optimize`, `check` and `compare`."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, Literal

import numpy as np

from priorly import _native
from priorly._columns import Variable, variables
from priorly._figures import Figure
from priorly._pmf import Pmf
from priorly._progress import finish
from priorly._results import Illustrated, Record, Variables, with_nan
from priorly.errors import InputError

GridFigure = Literal["overview", "marginals"]


class _Elements(Variables[Any]):
    @functools.cached_property
    def _variables(self) -> Mapping[str, Variable]:
        return variables(self._record["variables"])

    def _gathered(self, name: str, pick: Callable[[Record], Any]) -> Any:
        """What is picked from an element, or an array of it for a whole variable."""
        elements = self._record["variables"]
        if name in elements:
            return pick(elements[name])
        if name not in self._variables:
            raise self._missing(name)
        (positions, shape, _), ordered = self._variables[name], list(elements.values())
        return np.reshape([pick(ordered[position]) for position in positions], shape)


class Marginal:
    """One number's posterior from a grid. What is undefined, such as a Cauchy's mean, is NaN."""

    def __init__(self, figures: Record) -> None:
        self._figures, self._masses = with_nan(figures), figures["marginal"]

    def mean(self) -> float:
        return float(self._figures["mean"])

    def sd(self) -> float:
        return float(self._figures["sd"])

    def median(self) -> float:
        return float(self._figures["median"])

    def interval(self) -> tuple[float, float]:
        """The central interval, whose probability is 0.9 unless `grid` was given another."""
        low, high = (float("nan") if end is None else end for end in self._figures["interval"])
        return low, high

    def pmf(self) -> Pmf:
        """Its distribution: on its own values if they are few, or else on a hundred even cells."""
        if self._masses is None:
            raise InputError("some of its values are infinite or NaN, so it has no distribution")
        return Pmf(dict(zip(self._masses["values"], self._masses["masses"], strict=True)))

    def __repr__(self) -> str:
        low, high = self.interval()
        return f"Marginal(mean={self.mean():.6g}, sd={self.sd():.6g}, interval=({low:.6g}, {high:.6g}))"


class GridFit(_Elements, Illustrated):
    """A posterior from a grid. `grid[name]` is a `Marginal`, or an array of them."""

    def __getitem__(self, name: str) -> Any:
        return self._gathered(name, Marginal)

    def plot(self, *names: str, kind: GridFigure = "overview") -> Figure:
        """The marginals and the joint densities or, given some `names`, the joint density of each pair of them."""
        elements = [own for name in names for own in self._record["variables"] if name in (own, own.partition("[")[0])]
        for name in names:
            if name not in self:
                raise self._missing(name)
        if len(elements) == 1:
            marginal: Marginal = self[elements[0]]
            return marginal.pmf().plot(elements[0])
        return Figure._of(self._live.figure("joint", elements, [])) if names else self._figure(kind, GridFigure)

    def _asked_again(self) -> _native.Outcome:
        engine = self._question["model"]._engine.deriving(self._question["derive"])
        return finish(_native.grid(engine, self.seed, None, self._question["ranges"], None), None)

    @property
    def log_evidence(self) -> float:
        """The logarithm of the data's probability under the prior. If there is none, the error says why."""
        if self._record["log_evidence"] is None:
            raise InputError(f"there is no log evidence: {self._record['no_evidence_reason']}")
        return float(self._record["log_evidence"])


class Optimum(_Elements):
    """The highest point that was found. `optimum[name]` is a number, or an array."""

    def __getitem__(self, name: str) -> Any:
        return self._gathered(name, lambda figures: with_nan(figures)["mode"])

    def sd(self, name: str) -> Any:
        """A variable's standard deviation under the normal approximation. It is NaN without `laplace=True`."""
        return self._gathered(name, lambda figures: with_nan(figures)["sd"])

    @property
    def converged(self) -> bool:
        """Whether the point is a finite mode."""
        return self.trusted

    @property
    def log_density(self) -> float:
        return float(with_nan(self._record)["log_density"])


class Comparison(Illustrated):
    """Some models' scores on the same data."""

    @property
    def models(self) -> list[Record]:
        """Each one's `name`, `elpd`, `se`, `elpd_diff`, `se_diff`, `p_loo`, `pointwise` and `pareto_k`, best first."""
        return list(self._record["models"])

    def plot(self) -> Figure:
        """Each model's distance from the best."""
        return self._figure("overview", Literal["overview"])

    def _asked_again(self) -> _native.Outcome:
        raise InputError("a comparison that was pickled has no figures; compare the fits again")


class Findings(Illustrated):
    """What `check` found. Each message names its line."""

    @property
    def calibration(self) -> Record | None:
        """`passed`, `fits`, `failed`, `untrusted`, and each of the `variables`' `p_value` and `ranks`."""
        calibration: Record | None = self._record["calibration"]
        return calibration

    def plot(self) -> Figure:
        """The calibration's ranks, for the quantities in which they are least even."""
        return self._figure("overview", Literal["overview"])

    def _asked_again(self) -> _native.Outcome:
        if self._question["model"] is None:
            raise InputError("only a check with calibrate= has figures")
        engine, fits = self._question["model"]._engine, self._question["fits"]
        return finish(_native.check(engine, self._record["seed"], None, fits), None)

    def _messages(self, kind: str) -> list[str]:
        return [finding["message"] for finding in self._record[kind]]

    @property
    def problems(self) -> list[str]:
        """Mistakes, which make the results wrong."""
        return self._messages("problems")

    failures = problems

    @property
    def warnings(self) -> list[str]:
        """What leaves the posterior right, but may not be meant."""
        return self._messages("warnings")

    @property
    def not_checked(self) -> list[str]:
        return self._messages("not_checked")
