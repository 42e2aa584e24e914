"""What all results share: a verdict, the command's JSON, and tables that show themselves."""

import functools
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self, TypeVar, get_args

from priorly import _native
from priorly._arguments import Array, nearest
from priorly._caller import warn
from priorly._figures import Figure, Report
from priorly._stored import Stored
from priorly.errors import InputError, TrustWarning

T = TypeVar("T")
STYLE = """<style>
.priorly td, .priorly th { text-align: right } .priorly .name { text-align: left } .priorly p { white-space: pre-wrap }
.priorly td svg { display: block; width: 7em; height: 1.2em; fill: #0072b2 } .priorly ul:empty { display: none }
.priorly .untrusted { border-left: 6px solid #d55e00 }
</style>"""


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
        return f'<div class="priorly">{STYLE}{self._outcome.html()}</div>'

    def _store(self) -> dict[str, Any]:
        shown = {"json": self._outcome.json(), "text": repr(self), "html": self._outcome.html()}
        return {**shown, "warnings": self.warnings, "failures": self.failures}

    def _restore(self, state: dict[str, Any]) -> None:
        self._outcome = Rendering(state)


class Illustrated(Result):
    """A result that has figures. A pickle keeps the `question`, and asks it again if one is wanted."""

    def __init__(self, outcome: _native.Outcome, question: dict[str, Any]) -> None:
        super().__init__(outcome)
        self._question = question

    def _asked_again(self) -> _native.Outcome:
        raise NotImplementedError

    @functools.cached_property
    def _live(self) -> _native.Outcome:
        return self._asked_again() if isinstance(self._outcome, Rendering) else self._outcome

    def _observations(self) -> list[tuple[str, Array]]:
        return []

    def _figure(self, kind: str, kinds: Any, names: Sequence[str] = ()) -> Figure:
        if kind not in get_args(kinds):
            raise InputError(f"there is no figure called `{kind}`; {nearest(kind, get_args(kinds))}")
        return Figure._of(self._live.figure(kind, names, self._observations()))

    def report(self) -> Report:
        """One web page with the answer, whether to trust it, and all its figures."""
        return Report(self._live.report(None, self._observations()))

    def _store(self) -> dict[str, Any]:
        return {**super()._store(), "question": self._question}

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state)
        self._question = state["question"]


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
