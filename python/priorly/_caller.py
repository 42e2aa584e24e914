"""Finds the user's own line, for errors and warnings."""

import linecache
import sys
import warnings
from contextvars import ContextVar
from types import FrameType

from priorly.errors import PriorlyWarning, TraceError

LIBRARIES = {"priorly", "numpy", "scipy", "pandas", "polars"}
# Set where one message will stand for many fits.
IS_QUIET = ContextVar("IS_QUIET", default=False)


def _users_frame() -> tuple[FrameType, int]:
    """The innermost frame outside the libraries, and how many are inside it."""
    frame, depth = sys._getframe(1), 0
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in LIBRARIES:
        frame, depth = frame.f_back, depth + 1
    return frame, depth


def place() -> tuple[str, int]:
    frame, _ = _users_frame()
    return frame.f_code.co_filename, frame.f_lineno


def warn(message: str, category: type[Warning] = PriorlyWarning) -> None:
    if not IS_QUIET.get():
        warnings.warn(message, category, stacklevel=_users_frame()[1] + 1)


def untraceable(reason: str, at: tuple[str, int] | None = None) -> TraceError:
    file, line = at or place()
    code = linecache.getline(file, line).strip()
    return TraceError(f"{file}, line {line}: {reason}" + (f"\n    {code}" if code else ""))
