"""What all results share: a verdict, the command's JSON, and tables that show themselves."""

import functools
import json
from collections.abc import Iterator, Mapping
from typing import Any, Self, TypeVar

from priorly import _native
from priorly._arguments import nearest
from priorly._caller import warn
from priorly._stored import Stored
from priorly.errors import TrustWarning

T = TypeVar("T")


class Record(dict[str, Any]):
    """A dictionary whose entries are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"there is no `{name}`; {nearest(name, self)}")
        return self[name]

    def __missing__(self, name: str) -> Any:
        raise KeyError(f"there is no `{name}`; {nearest(name, self)}")

    def __dir__(self) -> list[str]:
        return list(self)


def with_nan(figures: Mapping[str, Any]) -> Record:
    """JSON has null for a number that is undefined."""
    return Record({name: float("nan") if value is None else value for name, value in figures.items()})


class Rendering:
    """All that a pickle keeps of an outcome that has no draws."""

    def __init__(self, state: dict[str, Any]) -> None:
        self.state = state

    def json(self) -> str:
        return str(self.state["json"])

    def text(self) -> str:
        return str(self.state["text"])

    def html(self) -> str:
        return str(self.state["html"])

    def notes(self) -> tuple[list[str], list[str]]:
        return self.state["warnings"], self.state["failures"]


class Result(Stored):
    def __init__(self, outcome: _native.Outcome | Rendering) -> None:
        self._outcome = outcome

    @functools.cached_property
    def _record(self) -> Record:
        record: Record = json.loads(self._outcome.json(), object_pairs_hook=Record)
        return record

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        plain: dict[str, Any] = json.loads(self._outcome.json())
        return plain

    @property
    def warnings(self) -> list[str]:
        """What to know, though the results can still be used."""
        return list(self._outcome.notes()[0])

    @property
    def failures(self) -> list[str]:
        """Why the results can't be trusted, and what to try."""
        return list(self._outcome.notes()[1])

    @property
    def trusted(self) -> bool:
        return not self.failures

    def _announced(self) -> Self:
        for warning in self.warnings:
            warn(warning)
        for failure in self.failures:
            warn(failure, TrustWarning)
        return self

    def __repr__(self) -> str:
        return self._outcome.text()

    def _repr_html_(self) -> str:
        return self._outcome.html()

    def _store(self) -> dict[str, Any]:
        shown = {"json": self._outcome.json(), "text": repr(self), "html": self._repr_html_()}
        return {**shown, "warnings": self.warnings, "failures": self.failures}

    def _restore(self, state: dict[str, Any]) -> None:
        self._outcome = Rendering(state)


class Variables(Result, Mapping[str, T]):
    """A result with something for each variable, and for each element by a name such as `z[1,2]`."""

    __eq__, __hash__ = object.__eq__, object.__hash__

    @property
    def _variables(self) -> Mapping[str, Any]:
        raise NotImplementedError

    @property
    def seed(self) -> int:
        """The seed, which was chosen at random unless one was given."""
        return int(self._record["seed"])

    def __iter__(self) -> Iterator[str]:
        return iter(self._variables)

    def __len__(self) -> int:
        return len(self._variables)

    def _missing(self, name: str) -> KeyError:
        return KeyError(f"there is no variable called `{name}`; {nearest(name, self)}")
