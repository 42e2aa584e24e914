"""What can be asked of a model, however it was written."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from priorly import _native
from priorly._answers import Findings, GridFit, Optimum
from priorly._arguments import as_array, as_count, as_number, as_seed, as_threads, spelt
from priorly._caller import warn
from priorly._columns import variables
from priorly._dimensions import as_dims
from priorly._fit import Fit, Prediction
from priorly._progress import finish
from priorly._steps import StepLike, starter
from priorly.errors import InputError

if TYPE_CHECKING:
    from priorly._model import Model


class Inference:
    """Each method takes a `seed`, which fixes its result on one machine whatever the number of `threads`. A bar
    shows the `progress` of a long run in a notebook or a terminal, unless that is set."""

    _engine: _native.Model

    def _snapshot(self) -> Model:
        """A copy that later statements leave as it is."""
        raise NotImplementedError

    def _for_prediction(
        self, data: Mapping[str, Any], is_prior: bool, simulate: bool, log_likelihood: bool, new_groups: bool
    ) -> tuple[_native.Model, bool]:
        """The model with new data, and whether the engine must still be told to simulate."""
        raise NotImplementedError

    def _calls_python(self) -> bool:
        return False

    def _threads(self, threads: int | None, has_python_step: bool = False) -> int | None:
        # Threads that queue for the GIL are slower than one.
        return 1 if threads is None and (has_python_step or self._calls_python()) else as_threads(threads)

    @spelt
    def sample(
        self,
        *,
        seed: int | None = None,
        chains: int = 8,
        draws: int | None = None,
        warmup: int | None = None,
        thin: int = 1,
        target_accept: float = 0.8,
        max_depth: int = 10,
        init: Mapping[str, ArrayLike] | Sequence[Mapping[str, ArrayLike]] = (),
        steps: Mapping[Any, StepLike] | None = None,
        derive: Mapping[str, str] | None = None,
        interval: float = 0.9,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> Fit:
        """Samples the posterior by MCMC. If the draws can't be trusted, a `TrustWarning` says why.

        Ctrl-C stops it, and returns the draws so far if there are any.

        Args:
            chains: The number of chains.
            draws: The draws of each. Without it, chains take 500, and double them until they can be trusted.
            warmup: The tuning iterations of each. Without it, they last until the chains have settled.
            thin: How many iterations make one draw.
            target_accept: The mean acceptance rate at which the step size aims.
            max_depth: The most times that a trajectory may double.
            init: Where some unknowns start: one mapping for all the chains, or one for each.
            steps: For a name, or a tuple of names that move together: "nuts", "slice", "metropolis", "gibbs", a
                `Step`, or a function like `Step.step`.
            derive: More to report, as names and expressions in the Stan language: `{"better": "b > a"}`.
            interval: The probability of the summary's central intervals.
        """
        seed, model, steps = as_seed(seed), self._snapshot(), steps or {}
        has_own = not all(isinstance(step, str) for step in steps.values())
        shapes = {name: own.shape for name, own in variables(self._engine.columns(seed) if has_own else ()).items()}
        starts = [init] if isinstance(init, Mapping) else init
        options = {
            "chains": as_count(chains, "chains", 1),
            "draws": None if draws is None else as_count(draws, "draws", 1),
            "warmup": None if warmup is None else as_count(warmup, "warmup"),
            "thin": as_count(thin, "thin", 1),
            "target_accept": as_number(target_accept, "target_accept"),
            "max_depth": as_count(max_depth, "max_depth", 1),
            "interval": as_number(interval, "interval"),
            "starts": [[(name, as_array(value, name)) for name, value in start.items()] for start in starts],
            "steps": [
                (as_dims(names), own if isinstance(own, str) else starter(own, shapes)) for names, own in steps.items()
            ],
        }
        engine = model._engine.deriving(list((derive or {}).items()))
        run = _native.sample(engine, seed, self._threads(threads, has_own), options)
        fit = Fit(finish(run, progress, keeps_draws=True), {"model": model})
        if fit.interrupted:
            warn(f"interrupted after {fit['lp__'].shape[1]} draws of each chain, which are kept")
        return fit._announced()

    @spelt
    def grid(
        self,
        ranges: Mapping[str, tuple[float, float, int]] | None = None,
        *,
        derive: Mapping[str, str] | None = None,
        interval: float = 0.9,
        seed: int | None = None,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> GridFit:
        """Adds the posterior up over a grid, for up to four real unknowns. It finds the mass for itself.

        Args:
            ranges: For some unknowns, exactly the points to use, as (low, high, points).
            derive: More to report, as for `sample`.
            interval: The probability of the central intervals.
        """
        given = [(name, *_range(name, own)) for name, own in (ranges or {}).items()]
        quantities, probability = list((derive or {}).items()), as_number(interval, "interval")
        run = _native.grid(self._engine.deriving(quantities), as_seed(seed), self._threads(threads), given, probability)
        question = {"model": self._snapshot(), "ranges": given, "derive": quantities}
        return GridFit(finish(run, progress), question)._announced()

    @spelt
    def optimize(
        self,
        *,
        jacobian: bool = False,
        laplace: bool = False,
        seed: int | None = None,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> Optimum:
        """Finds the posterior's mode.

        Args:
            jacobian: Find it on the unconstrained scale, and not on the unknowns' own.
            laplace: Add the standard deviations of the normal approximation there.
        """
        run = _native.optimize(self._engine, as_seed(seed), self._threads(threads), jacobian, laplace)
        return Optimum(finish(run, progress))._announced()

    @spelt
    def check(
        self,
        *,
        calibrate: int | None = None,
        seed: int | None = None,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> Findings:
        """Looks for mistakes, such as a density that isn't normalised, or a generator that disagrees with it.

        Args:
            calibrate: Also fit so many data sets that are simulated from the prior, and test the true values' ranks.
        """
        fits = None if calibrate is None else as_count(calibrate, "calibrate")
        run = _native.check(self._engine, as_seed(seed), self._threads(threads), fits)
        return Findings(finish(run, progress), {"model": self._snapshot() if fits else None, "fits": fits})

    @spelt
    def predict(
        self,
        fit: Fit | None = None,
        *,
        prior: bool = False,
        data: Any = None,
        simulate: bool = False,
        log_likelihood: bool = False,
        new_groups: bool = False,
        chains: int = 8,
        draws: int = 500,
        seed: int | None = None,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> Prediction:
        """Gives the forecasts for each draw of a fit or, if there are none, simulates the observed variables.

        Args:
            prior: Draw the unknowns from the prior instead, as `chains` × `draws`, and report them too.
            data: New values for some of the named data: a mapping or a data frame or, for a Stan program, a file too.
            simulate: Simulate the observed variables even if there are forecasts.
            log_likelihood: Give each observation's log likelihood instead, as `y_log_lik` for `y`.
            new_groups: Draw the effects of groups that the fit has not seen from their population.
        """
        if prior == (fit is not None) or not isinstance(fit, Fit | None):
            raise TypeError("predict() takes either a fit from sample(), or prior=True")
        source = fit if fit is not None else (as_count(chains, "chains", 1), as_count(draws, "draws", 1))
        given = {} if data is None else data
        return self._predict(
            source, given, as_seed(seed), threads, progress, simulate, log_likelihood, new_groups
        )._announced()

    def _predict(
        self,
        source: Fit | tuple[int, int],
        data: Mapping[str, Any],
        seed: int,
        threads: int | None,
        progress: bool | None,
        simulate: bool,
        log_likelihood: bool,
        new_groups: bool = False,
    ) -> Prediction:
        native, simulate = self._for_prediction(data, isinstance(source, tuple), simulate, log_likelihood, new_groups)
        unknowns = source if isinstance(source, tuple) else source._outcome
        run = _native.predict(native, seed, self._threads(threads), unknowns, simulate, log_likelihood, new_groups)
        # Only the old rows have old observations to be held against.
        return Prediction(
            finish(run, progress), {"model": None if not isinstance(data, Mapping) or data else self._snapshot()}
        )


def _range(name: str, given: Any) -> tuple[float, float, int]:
    if not (isinstance(given, Sequence) and len(given) == 3):
        raise InputError(f"the range of `{name}` is {given!r}, but must be (low, high, points)")
    return as_number(given[0], "low"), as_number(given[1], "high"), as_count(given[2], "points")
