"""Draws: from a posterior, or predicted."""

from __future__ import annotations

import functools
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from priorly import _native
from priorly._arguments import Array, spelt
from priorly._columns import Variable, variables
from priorly._figures import Figure, Report
from priorly._results import Illustrated, Record, Variables, with_nan

if TYPE_CHECKING:
    from priorly._model import Model

FitFigure = Literal["overview", "histograms", "ranks", "forest", "pairs", "energy"]
PredictionFigure = Literal["overview", "distributions"]


class Draws(Variables[Array], Illustrated):
    """`draws[name]` is an array whose shape is (chains, draws), followed by the variable's own."""

    _outcome: _native.Outcome

    @functools.cached_property
    def _variables(self) -> Mapping[str, Variable]:
        return variables(self._outcome.columns()[1])

    @functools.cached_property
    def _arrays(self) -> dict[str, Array]:
        return {}

    def __getitem__(self, name: str) -> Array:
        if name not in self._arrays:
            self._arrays[name] = self._read(name)
            # The summary, the predictions and a pickle would not see a change.
            self._arrays[name].flags.writeable = False
        return self._arrays[name]

    def _read(self, name: str) -> Array:
        if name in self._variables:
            positions, shape, _ = self._variables[name]
            table = self._outcome.select(positions)
            return table.reshape(*table.shape[:2], *shape)
        if any(name in names for names in self._outcome.columns()):
            return self._outcome.column(name)
        raise self._missing(name)

    @functools.cached_property
    def summary(self) -> Record:
        """Each element's `mean`, `sd`, `median`, `interval`, `rhat` and so on, as in the command's JSON."""
        return Record({name: with_nan(figures) for name, figures in self._record["variables"].items()})

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Writes the table that the command's `--output` does."""
        self._outcome.write(os.fspath(path))

    def _store(self) -> dict[str, Any]:
        return {"draws": self._outcome.store(), "question": self._question}

    def _restore(self, state: dict[str, Any]) -> None:
        self._outcome, self._question = _native.Outcome.restore(state["draws"]), state["question"]


class Prediction(Draws):
    """A prediction for each draw of the unknowns."""

    def _observations(self) -> list[tuple[str, Array]]:
        model: Model | None = self._question["model"]
        return [pair for part in model._named_data(self.seed) for pair in part.items()] if model else []

    def plot(self, *, kind: PredictionFigure = "overview") -> Figure:
        """The data against their predictions, if it has both; or else the predictions' "distributions"."""
        return self._figure(kind, PredictionFigure)


class Fit(Draws):
    """Draws from a posterior, and whether to trust them. The sampler's own columns, such as `lp__`, are here too."""

    @property
    def model(self) -> Model:
        """The model, as it was when it was sampled."""
        model: Model = self._question["model"]
        return model

    def plot(self, *names: str, kind: FitFigure = "overview") -> Figure:
        """Each variable's histogram, trace and autocorrelation, or another `kind` of figure.

        Without `names`, it shows the variables that matter most, the worst-mixing first.
        """
        return self._figure(kind, FitFigure, names)

    def report(self) -> Report:
        """One web page with the table, the verdict, all the figures, and the data against their predictions."""
        return Report(self._outcome.report(self.model._engine, []))

    @property
    def divergences(self) -> int:
        return int(self["divergent__"].sum())

    @property
    def interrupted(self) -> bool:
        """Whether Ctrl-C stopped the run early."""
        return self._outcome.is_interrupted()

    @spelt
    def to_arviz(
        self,
        *,
        predictions: Prediction | None = None,
        log_likelihood: bool | None = None,
        coords: Mapping[str, Any] | None = None,
        dims: Mapping[str, str | Sequence[str]] | None = None,
    ) -> Any:
        """The draws, the sampler's statistics, the data and the log likelihoods, as ArviZ takes them.

        Args:
            predictions: Those of `model.predict(fit)`, for the group `posterior_predictive`.
            log_likelihood: Whether to compute it. By default it is, if the model has one and it isn't huge.
            coords: The labels of some dimensions, besides the model's.
            dims: The names of some variables' dimensions, besides the model's.
        """
        from priorly._arviz import to_tree

        return to_tree(self, predictions, log_likelihood, coords or {}, dims or {})
