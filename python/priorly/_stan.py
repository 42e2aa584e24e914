"""Models in the Stan language."""

import os
from collections.abc import Mapping
from typing import Any

from priorly import _native
from priorly._arguments import Array, nearest
from priorly._dimensions import Dimensions
from priorly._model import Model
from priorly._stan_data import Columns, Labels, StanData, known_names, read
from priorly.errors import InputError


def parse(path: str | os.PathLike[str] | None, code: str | None) -> tuple[str, _native.Model]:
    """A program's name, and the program."""
    if (path is None) == (code is None):
        raise TypeError("give either the path of a Stan file, or code=")
    if path is None:
        return "<code>", _native.Model.parse("<code>", code or "")
    if "{" in os.fspath(path) and not os.path.exists(path):
        raise InputError("this looks like a program, and not a path; pass it as code=")
    return os.fspath(path), _native.Model.read(os.fspath(path))


class StanModel(Model):
    """A Stan program with its data, from `Model.from_stan`."""

    def __init__(
        self,
        name: str,
        program: _native.Model,
        data: dict[str, Array],
        labels: list[Labels],
        columns: Columns,
        dimensions: Dimensions,
    ) -> None:
        super().__init__()
        self._name, self._data, self._labels, self._columns = name, data, labels, columns
        self._dimensions = dimensions.extended({bound: names for bound, _, names in labels if names}, {})
        self._engine = program.with_data(list(data.items()), labels)

    @property
    def labels(self) -> dict[str, list[str]]:
        """For each bound of a column of text, the labels along the variables of that size."""
        return {bound: list(names) for bound, _, names in self._labels if names}

    def __repr__(self) -> str:
        return self._engine.text()

    def _named_data(self, seed: int) -> tuple[dict[str, Array], dict[str, Array]]:
        try:
            observed = self._engine.observed(seed)
        except InputError:
            # A program that can't run with its observations left open still has its data.
            observed = []
        data = {name: self._data[name] for name in self._engine.data_names() if name in self._data}
        return {name: data.pop(name) for name in observed}, data

    def _for_prediction(
        self, data: StanData, is_prior: bool, simulate: bool, log_likelihood: bool, new_groups: bool
    ) -> tuple[_native.Model, bool]:
        if isinstance(data, Mapping):
            for name in data.keys() - known_names(self._engine):
                raise InputError(f"the model has no data called `{name}`; {nearest(name, self._engine.data_names())}")
            if not data:
                return self._engine, simulate
        # New rows need not have the observed columns.
        given = self._named_data(0)[1]
        columns = {name: own for name, own in self._columns.items() if name in given or log_likelihood}
        new, labels = read(self._engine, data, columns, self._labels, new_groups)
        try:
            return self._engine.with_data(list((self._data | new).items()), labels), simulate
        except InputError:
            # The old observations may not fit the new sizes, and a simulation doesn't need them.
            return self._engine.with_data(list((given | new).items()), labels), simulate

    def _store(self) -> dict[str, Any]:
        tables = {"data": self._data, "labels": self._labels, "columns": self._columns}
        return {**super()._store(), "name": self._name, "code": self._engine.text(), **tables}

    def _restore(self, state: dict[str, Any]) -> None:
        program, dimensions = (
            _native.Model.parse(state["name"], state["code"]),
            Dimensions(state["coords"], state["dims"]),
        )
        StanModel.__init__(self, state["name"], program, state["data"], state["labels"], state["columns"], dimensions)
