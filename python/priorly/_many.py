"""Many fits: made side by side, here or on a cluster, and compared."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from priorly import _native
from priorly._answers import Comparison
from priorly._arguments import as_seed, as_threads, spelt
from priorly._caller import IS_QUIET, warn
from priorly._dimensions import Dimensions, Dims, as_dims
from priorly._fit import Fit
from priorly._model import Model
from priorly._progress import finish
from priorly._stan import StanModel, parse
from priorly._stan_data import StanData, as_labels, sources
from priorly.errors import InputError, TrustWarning

MOST_NAMED = 5


def _fit(model: Model, seed: int, options: Mapping[str, Any]) -> Fit | Exception:
    token = IS_QUIET.set(True)
    try:
        return model.sample(**{"threads": 1, "progress": False, **options}, seed=seed)
    except InputError as error:
        return error
    finally:
        IS_QUIET.reset(token)


def _fit_all(
    models: Mapping[str, Model], seed: int, executor: Any, options: Mapping[str, Any]
) -> dict[str, Fit | Exception]:
    # It is slow to import, and most programs never need it.
    from concurrent.futures import BrokenExecutor, ThreadPoolExecutor

    if executor is None:
        with ThreadPoolExecutor(os.cpu_count()) as own:
            return _fit_all(models, seed, own, options)
    # A Dask client would take equal arguments for one task.
    executor = executor.get_executor(pure=False) if hasattr(executor, "get_executor") else executor
    tasks = {label: (model, _native.group_seed(seed, label), options) for label, model in models.items()}
    futures, results = {}, {}
    try:
        for label, task in tasks.items():
            futures[label] = executor.submit(_fit, *task)
        for label, future in futures.items():
            results[label] = future.result()
    except BrokenExecutor as error:
        warn(f"the executor broke, so the fits that were left are made here: {error}")
        results |= {label: own.result() for label, own in futures.items() if own.done() and not own.exception()}
        results |= _fit_all({label: models[label] for label in models.keys() - results.keys()}, seed, None, options)
    finally:
        for future in futures.values():
            future.cancel()
    return {label: results[label] for label in models}


def _announce(results: Mapping[str, Fit | Exception], what: str) -> None:
    reasons = {label: own.failures if isinstance(own, Fit) else [str(own)] for label, own in results.items()}
    if labels := [label for label, own in reasons.items() if own]:
        named = ", ".join(labels[:MOST_NAMED]) + (" and more" if len(labels) > MOST_NAMED else "")
        count = f"{len(labels)} of {len(results)} {what}"
        warn(f"{count} failed or can't be trusted: {named}. The first: {reasons[labels[0]][0]}", TrustWarning)


def sample_many(models: Iterable[Model], *, seed: int | None = None, executor: Any = None, **options: Any) -> list[Any]:
    """Each model's fit, in order. One that can't be fitted has its `InputError` instead, and a `TrustWarning` names it.

    A fit depends only on the `seed`, its model and its position, wherever it is made.

    Args:
        executor: A `concurrent.futures` executor or a Dask client. Without it, threads use this machine's cores.
        options: Those of `Model.sample`.
    """
    results = _fit_all({str(place): model for place, model in enumerate(models)}, as_seed(seed), executor, options)
    _announce(results, "models")
    return list(results.values())


class GroupFits(dict[str, Fit]):
    """Each group's fit, by its label. `errors` has those of the groups that have none."""

    errors: dict[str, str]

    def table(self) -> list[dict[str, Any]]:
        """A row for each variable of each group, as a data frame takes them."""
        return [
            {"group": label, "variable": name, **figures, "trusted": fit.trusted}
            for label, fit in self.items()
            for name, figures in fit.summary.items()
        ]

    def __repr__(self) -> str:
        trusted = sum(fit.trusted for fit in self.values())
        return f"GroupFits({trusted} trusted, {len(self) - trusted} not trusted, {len(self.errors)} failed)"


def sample_by(
    path: str | os.PathLike[str] | None = None,
    data: StanData = None,
    *,
    by: str,
    code: str | None = None,
    columns: Mapping[str, Dims] | None = None,
    labels: Mapping[str, Iterable[str]] | None = None,
    seed: int | None = None,
    executor: Any = None,
    **options: Any,
) -> GroupFits:
    """Fits a Stan program to each group of a table's rows, which the column `by` labels.

    The other arguments are those of `Model.from_stan` and `sample_many`.
    """
    (name, program), renamed = parse(path, code), {key: list(as_dims(own)) for key, own in (columns or {}).items()}
    groups = program.read_groups(sources(program, data, renamed, as_labels(labels)), by)
    models: dict[str, Model] = {}
    results: dict[str, Fit | Exception] = {label: InputError(error) for label, _, error in groups}
    for label, found, _ in groups:
        try:
            if found:
                models[label] = StanModel(name, program, dict(found[0]), found[1], renamed, Dimensions({}, {}))
        except InputError as error:
            results[label] = error
    results |= _fit_all(models, as_seed(seed), executor, options)
    _announce(results, "groups")
    fits = GroupFits({label: own for label, own in results.items() if isinstance(own, Fit)})
    fits.errors = {label: str(own) for label, own in results.items() if label not in fits}
    return fits


@spelt
def compare(fits: Mapping[str, Fit] | Sequence[Fit], *, threads: int | None = None) -> Comparison:
    """Ranks fits to the same data by how well each predicts an observation that is left out, by PSIS-LOO."""
    named = fits if isinstance(fits, Mapping) else {f"model {place}": fit for place, fit in enumerate(fits)}
    scored = []
    for name, fit in named.items():
        if not isinstance(fit, Fit):
            raise TypeError(f"compare() takes fits from sample(), but `{name}` is a {type(fit).__name__}")
        has_own = any(own == "log_lik" or own.endswith("_log_lik") for own in fit)
        logs = None if has_own else fit.model._predict(fit, {}, fit.seed, threads, None, False, True)._outcome
        scored.append((str(name), fit._outcome, logs))
    return Comparison(finish(_native.compare(scored, as_threads(threads)), None), {})._announced()
