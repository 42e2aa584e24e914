"""Pickles. Every later version must open them, so they hold only plain data, under a format number."""

from typing import Any

from priorly import _native
from priorly.errors import InputError

FORMAT = 1


class Stored:
    def _store(self) -> dict[str, Any]:
        raise NotImplementedError

    def _restore(self, state: dict[str, Any]) -> None:
        raise NotImplementedError

    def __getstate__(self) -> dict[str, Any]:
        return {"format": FORMAT, **self._store()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["format"] > FORMAT:
            raise InputError(
                f"this {type(self).__name__} was pickled in format {state['format']}, but priorly "
                f"{_native.VERSION} opens formats up to {FORMAT}; upgrade priorly"
            )
        self._restore(state)
