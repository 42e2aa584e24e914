"""The ready-made analyses of rates and of tails."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from numpy.typing import ArrayLike

from priorly import _native
from priorly._arguments import as_count, as_number, as_seed, as_threads, as_vector, spelt
from priorly._figures import Figure
from priorly._pmf import Pmf
from priorly._progress import finish
from priorly._results import Illustrated, Record
from priorly.errors import InputError

RateFigure = Literal["overview", "beliefs", "forecasts", "fan"]
TailFigure = Literal["overview", "exponents"]


class _Fields(Illustrated):
    """A result whose attributes are the fields of the command's JSON."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._record, name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._record]


class RateForecast(_Fields):
    """The answer of `rate`: `prior` and `posterior` (each with a `shape` and a `rate`), `rate` (`mean`, `sd`), the
    `remaining` events and, against an opponent, the `outcome` (`win`, `draw`, `lose`)."""

    @property
    def remaining(self) -> Pmf:
        """The number of further events."""
        return Pmf(dict(enumerate(self._record["remaining"]["pmf"])))

    @property
    def plug_in(self) -> Pmf:
        """The same as if the rate were known to be its posterior mean. It is too sure of itself."""
        return Pmf(dict(enumerate(self._record["plug_in"]["pmf"])))

    def plot(self, *, kind: RateFigure = "overview") -> Figure:
        """The "beliefs" and the "forecasts", or the "fan" of Poisson forecasts that make the mixture."""
        return self._figure(kind, RateFigure)

    def _asked_again(self) -> _native.Outcome:
        return finish(_native.rate(self._question), None)


class TailAnswer(_Fields):
    """The answer of `tail`: the `verdict`, `xmin`, `n_tail`, the fit of each of the `families`, and so on."""

    verdict: str
    xmin: float
    n_tail: int
    families: Record

    def plot(self, *, kind: TailFigure = "overview") -> Figure:
        """The data with each family's fit, or the power law's "exponents" against xmin."""
        return self._figure(kind, TailFigure)

    def _asked_again(self) -> _native.Outcome:
        return finish(_native.tail(self._record["seed"], None, self._question), None)


def _optional(value: float | None, name: str) -> float | None:
    return None if value is None else as_number(value, name)


@spelt
def rate(
    events: ArrayLike | None = None,
    *,
    now: float,
    period: float,
    prior: tuple[float, float] | Mapping[str, float] | None = None,
    history: ArrayLike | None = None,
    count: int | None = None,
    horizon: float | None = None,
    versus: ArrayLike | None = None,
) -> RateForecast:
    """Forecasts a stream of events, such as goals or failures, from a gamma prior on their rate.

    Args:
        events: Their times so far.
        now: The present time.
        period: The length of the period that rates refer to, such as a game.
        prior: The shape and rate of the prior on events per period, or an earlier forecast's `posterior`.
        history: Past counts, one for each whole period, to learn the prior from instead.
        count: The number of events, in place of their times.
        horizon: How far ahead to forecast. Without it, to the end of the period.
        versus: The times of an opponent's events, or `[]` for one who has none.
    """
    if (prior is None) == (history is None) or (events is None) == (count is None):
        raise TypeError("rate() takes either prior= or history=, and either the events or their count=")
    gamma = as_vector((prior["shape"], prior["rate"]) if isinstance(prior, Mapping) else prior, "prior")
    if prior is not None and len(gamma) != 2:
        raise InputError(f"`prior` is {prior!r}, but must be a shape and a rate, as in (1.3, 1)")
    options = {
        "prior": as_vector(history, "history") if prior is None else tuple(gamma.tolist()),
        "period": as_number(period, "period"),
        "now": as_number(now, "now"),
        "horizon": _optional(horizon, "horizon"),
        "count": as_count(count or 0, "count", most=2**53),
        "events": None if events is None else as_vector(events, "events").tolist(),
        "versus": None if versus is None else as_vector(versus, "versus").tolist(),
    }
    return RateForecast(finish(_native.rate(options), None), options)._announced()


@spelt
def tail(
    sizes: ArrayLike,
    *,
    frequencies: ArrayLike | None = None,
    bins: ArrayLike | None = None,
    at_least: ArrayLike | None = None,
    continuous: bool = False,
    xmin: float | None = None,
    xmax: float | None = None,
    families: str | Iterable[str] = (),
    bootstrap: int = 1000,
    exceed: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> TailAnswer:
    """Finds where a heavy tail starts, fits a power law and its rivals to it, and says which to believe.

    Args:
        sizes: Each item's size, unless one of the next three gives counts for them.
        frequencies: How many items have each size.
        bins: How many items are in the bin from each size up to the next.
        at_least: How many items reach each size.
        continuous: Take the sizes as continuous, even if all are whole numbers.
        xmin: Where the tail starts. Without it, that is chosen from the data.
        xmax: The largest size that could have been recorded.
        families: Any of power_law, yule_simon, cutoff_power_law, lognormal, weibull and exponential. By default, all.
        bootstrap: The replicates of each simulation, or 0 for none.
        exceed: A size whose chances of being reached are wanted.
    """
    layouts = {"frequencies": frequencies, "bins": bins, "at_least": at_least}
    given = [(name, as_vector(counts, name)) for name, counts in layouts.items() if counts is not None]
    values = as_vector(sizes, "sizes")
    if len(given) > 1:
        raise TypeError(f"tail() takes only one of {given[0][0]}= and {given[1][0]}=")
    layout, counts = given[0] if given else ("values", values[:0])
    if given and len(counts) != len(values):
        raise InputError(f"there are {len(values)} sizes, but `{layout}` has {len(counts)} counts")
    options = {
        "layout": layout,
        "sizes": values,
        "counts": counts,
        "continuous": continuous,
        "xmin": _optional(xmin, "xmin"),
        "xmax": _optional(xmax, "xmax"),
        "families": [families] if isinstance(families, str) else list(families),
        "bootstrap": as_count(bootstrap, "bootstrap"),
        "exceed": _optional(exceed, "exceed"),
    }
    return TailAnswer(finish(_native.tail(as_seed(seed), as_threads(threads), options), progress), options)._announced()
