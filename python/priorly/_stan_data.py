"""A Stan program's data, from mappings, data frames and files."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from priorly import _native
from priorly._arguments import Array, as_array
from priorly.errors import InputError

# A mapping or a data frame, the path of a file, or a list of these.
StanData: TypeAlias = Any
# A bound, its value, and its labels.
Labels: TypeAlias = tuple[str, int, list[str]]
Columns: TypeAlias = dict[str, list[str]]


def as_labels(labels: Mapping[str, Iterable[str]] | None) -> list[Labels]:
    lists = {bound: list(map(str, names)) for bound, names in (labels or {}).items()}
    return [(bound, len(names), names) for bound, names in lists.items()]


def parts(data: StanData) -> Iterator[Any]:
    if isinstance(data, list | tuple):
        for part in data:
            yield from parts(part)
    elif data is not None:
        yield data


def sources(
    program: _native.Model, data: StanData, columns: Columns, labels: list[Labels], new_groups: bool = False
) -> dict[str, Any]:
    """What the engine reads. A data frame goes to it as CSV, so that it is read by the same rules as a file."""
    files, frames = [], []
    values: dict[str, Array] = {}
    for part in parts(data):
        if isinstance(part, str | os.PathLike):
            files.append(os.fspath(part))
        elif hasattr(part, "columns"):
            frames.append(part.write_csv() if hasattr(part, "write_csv") else part.to_csv(index=False))
        else:
            values.update(_wanted(program, part))
    return {
        "files": files,
        "texts": [(f"data frame {number} as CSV", text) for number, text in enumerate(frames, 1)],
        "values": list(values.items()),
        "columns": list(columns.items()) if files or frames else [],
        "labels": labels,
        "new_groups": new_groups,
    }


def read(
    program: _native.Model, data: StanData, columns: Columns, labels: list[Labels], new_groups: bool = False
) -> tuple[dict[str, Array], list[Labels]]:
    """What `data` holds of the program's own, and the labels. As in Stan, the rest is passed over."""
    values, found = program.read_data(sources(program, data, columns, labels, new_groups))
    # The engine needs only these names, to suggest one if it is a slip for something missing.
    names = {str(name) for part in parts(data) if isinstance(part, Mapping) for name in part}
    return {name: as_array([], name) for name in sorted(names - known_names(program))} | dict(values), found


def known_names(program: _native.Model) -> set[str]:
    return {own for name in program.data_names() for own in (name, name.partition(".")[0])}


def _wanted(program: _native.Model, data: Any) -> Iterator[tuple[str, Array]]:
    for name in program.data_names():
        whole, *fields = [name] if name in data else name.split(".")
        if whole in data:
            yield name, as_array(_part(data[whole], fields, name), name)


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
