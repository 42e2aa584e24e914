"""Models in the Stan language."""

import os
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from priorly import _native
from priorly._arguments import Array, as_array, nearest
from priorly._dimensions import Dimensions
from priorly._model import Model
from priorly._new_data import columns
from priorly.errors import InputError

# A mapping or a data frame, the path of a file, or a list of these.
StanData: TypeAlias = Any


class StanModel(Model):
    """A Stan program with its data, from `Model.from_stan`."""

    def __init__(
        self, path: str | os.PathLike[str] | None, code: str | None, data: StanData, dimensions: Dimensions
    ) -> None:
        if (path is None) == (code is None):
            raise TypeError("from_stan() takes either the path of a file, or code=")
        if path is not None and "{" in os.fspath(path) and not os.path.exists(path):
            raise InputError("this looks like a program, and not a path; pass it as code=")
        program = _native.Model.parse("<code>", code or "") if path is None else _native.Model.read(os.fspath(path))
        self._bind("<code>" if path is None else os.fspath(path), program, dict(_read(program, data)), dimensions)

    def _bind(self, name: str, program: _native.Model, data: dict[str, Array], dimensions: Dimensions) -> None:
        super().__init__()
        self._name, self._data, self._dimensions = name, data, dimensions
        self._engine = program.with_data(list(data.items()))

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
        self, data: StanData, is_prior: bool, simulate: bool, log_likelihood: bool
    ) -> tuple[_native.Model, bool]:
        names = self._engine.data_names()
        for name in (
            data.keys() - {own.partition(".")[0] for own in names} - {*names} if isinstance(data, Mapping) else ()
        ):
            raise InputError(f"the model has no data called `{name}`; {nearest(name, names)}")
        new = dict(_read(self._engine, data))
        if not new:
            return self._engine, simulate
        try:
            return self._engine.with_data(list((self._data | new).items())), simulate
        except InputError:
            # The old observations may not fit the new sizes, and a simulation doesn't need them.
            return self._engine.with_data(list((self._named_data(0)[1] | new).items())), simulate

    def _store(self) -> dict[str, Any]:
        return {**super()._store(), "name": self._name, "code": self._engine.text(), "data": self._data}

    def _restore(self, state: dict[str, Any]) -> None:
        program = _native.Model.parse(state["name"], state["code"])
        self._bind(state["name"], program, state["data"], Dimensions(state["coords"], state["dims"]))


def _read(program: _native.Model, data: StanData) -> Iterator[tuple[str, Array]]:
    """What `data` holds of the program's own. As in Stan, the rest is passed over."""
    if isinstance(data, str | os.PathLike):
        yield from program.read_data(os.fspath(data))
    elif isinstance(data, list | tuple):
        for part in data:
            yield from _read(program, part)
    elif data is not None:
        given, wanted = columns(data), program.data_names()
        for name in wanted:
            whole, *fields = [name] if name in given else name.split(".")
            if whole in given:
                yield name, as_array(_part(data[whole], fields, name), name)
        # The engine needs only these names, to suggest one if it is a slip for something missing.
        unused = {str(name) for name in given} - {name.partition(".")[0] for name in wanted} - {*wanted}
        yield from ((name, as_array([], name)) for name in sorted(unused))


def _part(value: Any, fields: list[str], name: str) -> Any:
    """A member of a Stan tuple, which is a Python tuple or a mapping from "1", "2" and so on; or of each in a list."""
    if not fields:
        return value
    if isinstance(value, list):
        return [_part(item, fields, name) for item in value]
    members = {str(at + 1): own for at, own in enumerate(value)} if isinstance(value, tuple) else value
    if not isinstance(members, Mapping) or fields[0] not in members:
        raise InputError(f"`{name}` is a part of a tuple, but was given {value!r}")
    return _part(members[fields[0]], fields[1:], name)
