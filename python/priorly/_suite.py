"""Hypotheses whose probabilities are updated datum by datum."""

import math
import reprlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from priorly import _native
from priorly._arguments import Array, as_array
from priorly._caller import warn
from priorly._distributions import Distribution
from priorly._plain import Cases
from priorly._pmf import Pmf
from priorly.errors import InputError


class Suite(Pmf):
    """A `Pmf` of hypotheses that data can update. Subclass it, and define `likelihood` or `log_likelihood`."""

    log_evidence: float = 0.0
    """The logarithm of the probability of all the data so far."""

    warnings: tuple[str, ...] = ()
    """Whether the hypotheses, if they are a grid, are now too coarse for the posterior, or cut it off."""

    def likelihood(self, data: Any, hypo: Any) -> Any:
        """The probability of `data` under one hypothesis, or the distribution that it would come from.

        It is tried on an array of all the hypotheses first, and called for each if that doesn't work.
        """
        raise NotImplementedError(f"{type(self).__name__} must define likelihood(self, data, hypo)")

    def log_likelihood(self, data: Any, hypo: Any) -> Any:
        """Define this instead of `likelihood` if that is too small to write without a logarithm."""
        raise NotImplementedError(f"{type(self).__name__} must define log_likelihood(self, data, hypo)")

    def update(self, data: Any) -> float:
        """Weighs each hypothesis by its likelihood, and returns the probability that the datum had.

        Hypotheses that are already ruled out are not asked. If it fails, nothing changes.
        """
        return self.update_all([data])

    def update_all(self, dataset: Iterable[Any]) -> float:
        """`update` for each datum in turn."""
        native, total, columns = self._engine, 0.0, self._columns()
        for data in dataset:
            native, log = native.updated(reprlib.repr(data), self._log_likelihoods(native, data, columns))
            total += log
        self._engine, self.log_evidence = native, self.log_evidence + total
        self._warn(columns)
        return math.exp(total) if total < 709 else math.inf

    def _columns(self) -> Array | None:
        """A row for each member of hypotheses that are tuples of numbers."""
        labels = self._labels or [None]
        if {type(label) for label in labels} != {tuple} or len(set(map(len, labels))) > 1:
            return None
        table = np.array(labels, dtype=object)
        is_numeric = table.ndim == 2 and all(issubclass(kind, int | float) for kind in set(map(type, table.flat)))
        return table.T.astype(np.float64)[:, self._engine.values().astype(int)] if is_numeric else None

    def _log_likelihoods(self, native: _native.Pmf, data: Any, columns: Array | None) -> Array:
        is_log = type(self).log_likelihood is not Suite.log_likelihood
        method, is_live = self.log_likelihood if is_log else self.likelihood, np.isfinite(native.log_masses())
        name, codes = f"{type(self).__name__}.{'log_' * is_log}likelihood", native.values()[is_live]
        hypotheses, cases = self._decoded(codes).tolist(), Cases(name)
        cases.takes_arrays = self._labels is None or columns is not None
        # A distribution gives logarithms, and any other result is as the method's name says.
        are_logs = np.full(len(codes), is_log)

        def of_all() -> Any:
            result = method(data, codes.copy() if columns is None else tuple(columns[:, is_live]))
            are_logs[:] = is_log or isinstance(result, Distribution)
            return result.log_density(data) if isinstance(result, Distribution) else result

        def of_one(at: int) -> Any:
            result = method(data, hypotheses[at])
            are_logs[at] = is_log or isinstance(result, Distribution)
            return result._value.log_likelihood(as_array(data, "data")) if isinstance(result, Distribution) else result

        results = cases.run(len(codes), of_all, of_one, lambda at: f"the hypothesis {hypotheses[at]!r}")
        with np.errstate(all="ignore"):
            logs = np.where(are_logs, results, np.log(results))
        for at in np.flatnonzero(~(logs < np.inf))[:1]:
            raise InputError(
                f"`{name}` gave {results[at]} for the datum {reprlib.repr(data)} under the hypothesis "
                f"{hypotheses[at]!r}, but a likelihood must be a finite number, at least 0"
            )
        return logs

    def _warn(self, columns: Array | None) -> None:
        found = self._engine.warnings(None) if self._labels is None else []
        for axis, column in enumerate([] if columns is None else columns):
            found += _native.Pmf(column, self.log_masses, None).warnings(axis)
        # One that only repeats the last update's, with other figures, is not raised again.
        told, self.warnings = {warning.partition(":")[0] for warning in self.warnings}, tuple(found)
        for warning in found:
            if warning.partition(":")[0] not in told:
                warn(warning)
