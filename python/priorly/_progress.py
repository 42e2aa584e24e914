"""Waits for a run, shows how far it has come, and lets Ctrl-C stop it."""

import html
import sys
import time
from importlib import import_module
from typing import Any

from priorly import _native

TICK_SECONDS = 0.05
# A run that ends sooner never shows a bar.
QUIET_SECONDS = 0.3
BAR_WIDTH = 30


class Bar:
    """A line on standard error."""

    def show(self, task: str, share: float | None, seconds: float) -> None:
        done = round(BAR_WIDTH * (share or 0))
        bar = "" if share is None else f"{'#' * done:-<{BAR_WIDTH}} {share:4.0%} "
        self._write(f"{task:10} {bar}{seconds:.0f}s")

    def clear(self) -> None:
        self._write("")

    def _write(self, line: str) -> None:
        print(f"\r{line:{BAR_WIDTH + 40}}\r", end="", file=sys.stderr, flush=True)


class NotebookBar(Bar):
    def __init__(self) -> None:
        self._display: Any = None

    def show(self, task: str, share: float | None, seconds: float) -> None:
        value = "" if share is None else f' value="{share:.3f}"'
        self._write(f"<progress{value}></progress> {html.escape(task)}, {seconds:.0f}s")

    def _write(self, line: str) -> None:
        is_first, self._display = (
            self._display is None,
            self._display or import_module("IPython.display").DisplayHandle(),
        )
        (self._display.display if is_first else self._display.update)({"text/html": line}, raw=True)


def _bar(is_wanted: bool | None) -> Bar | None:
    in_notebook = "ipykernel" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")
    if is_wanted is None:
        is_wanted = in_notebook or bool(sys.stderr and sys.stderr.isatty())
    return (NotebookBar() if in_notebook else Bar()) if is_wanted else None


def finish(run: _native.Run, progress: bool | None, *, keeps_draws: bool = False) -> _native.Outcome:
    """The run's outcome. Ctrl-C is raised as usual, unless the run `keeps_draws` and has made some."""
    began, bar = time.monotonic(), None
    try:
        while not run.wait(TICK_SECONDS):
            if (seconds := time.monotonic() - began) >= QUIET_SECONDS and (bar := bar or _bar(progress)):
                task, done, planned = run.progress()
                bar.show(task if planned else "working", min(done / planned, 1) if planned else None, seconds)
    except KeyboardInterrupt:
        run.stop()
        if not keeps_draws:
            raise
        while not run.wait(TICK_SECONDS):
            pass
    finally:
        run.stop()
        if bar:
            bar.clear()
    return run.take()
