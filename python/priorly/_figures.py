"""Plots, figures and reports, which show themselves in a notebook. The engine draws them."""

from __future__ import annotations

import html
import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from numpy.typing import ArrayLike

from priorly import _native
from priorly._arguments import as_array, as_count, as_number, as_vector, refuse_unknown, spelt
from priorly.errors import InputError

if TYPE_CHECKING:
    from priorly._pmf import Pmf


class Style(TypedDict, total=False):
    """How a series looks. A colour is blue, orange, red, grey, black or "#rrggbb", and a width is in pixels."""

    label: str
    colour: str
    opacity: float
    width: float
    dashed: bool


class Figure:
    """Some plots, in rows of so many `columns`."""

    @spelt
    def __init__(self, plots: Iterable[Plot], *, columns: int = 2, title: str = "") -> None:
        engines = [plot._plot for plot in plots]
        self._figure = _native.Figure(engines, min(as_count(columns, "columns", 1), max(len(engines), 1)), title)

    @staticmethod
    def _of(native: _native.Figure) -> Figure:
        figure = Figure.__new__(Figure)
        figure._figure = native
        return figure

    def svg(self) -> str:
        return self._figure.svg()

    def png(self) -> bytes:
        return self._figure.png()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it as .svg or .png."""
        self._figure.save(os.fspath(path))

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}, which .save(path) writes as .svg or .png>"


class Plot(Figure):
    """A pair of axes. Each method returns a new plot with one more series, so calls can be chained."""

    @spelt
    def __init__(
        self,
        x_label: str = "",
        y_label: str = "",
        *,
        title: str | None = None,
        log_x: bool = False,
        log_y: bool = False,
        x_range: tuple[float, float] | None = None,
        y_range: tuple[float, float] | None = None,
        x_names: Sequence[str] | None = None,
    ) -> None:
        axes = {"title": title, "log_x": log_x, "log_y": log_y, "x_names": x_names}
        axes |= {"x_range": _ends(x_range, "x_range"), "y_range": _ends(y_range, "y_range")}
        self._set(_native.Plot(x_label, y_label).with_axes(axes))

    def _set(self, native: _native.Plot) -> Plot:
        self._plot, self._figure = native, _native.Figure([native], 1, "")
        return self

    @staticmethod
    def _holding(native: _native.Plot) -> Plot:
        return Plot.__new__(Plot)._set(native)

    def line(self, x: ArrayLike | Pmf, y: ArrayLike | None = None, **style: Unpack[Style]) -> Plot:
        """A line through each (x, y), or the density of a `Pmf` that is a grid."""
        return self._with("line", x, y, style)

    def dots(self, x: ArrayLike | Pmf, y: ArrayLike | None = None, **style: Unpack[Style]) -> Plot:
        """A dot at each (x, y), or at each of a `Pmf`'s masses."""
        return self._with("dots", x, y, style)

    def bars(self, x: ArrayLike | Pmf, y: ArrayLike | None = None, **style: Unpack[Style]) -> Plot:
        """A bar up to each (x, y), or for each of a `Pmf`'s masses. Those of several series stand side by side."""
        return self._with("bars", x, y, style)

    def _with(self, kind: str, x: Any, y: ArrayLike | None, style: Style) -> Plot:
        refuse_unknown(style, list(Style.__annotations__), kind)
        if y is None and not hasattr(x, "_numeric"):
            raise TypeError(f"{kind}() takes either a Pmf, or both x and y")
        points = x._numeric(f"{kind}()") if y is None else (as_vector(x, "x"), as_vector(y, "y"))
        if y is not None and len(points[0]) != len(points[1]):
            raise InputError(f"`x` has {len(points[0])} values, but `y` has {len(points[1])}")
        settings = {**dict.fromkeys(Style.__annotations__), "dashed": False, **style}
        return Plot._holding(self._plot.with_series(kind, points, settings))


def _ends(ends: tuple[float, float] | None, name: str) -> Any:
    if ends is not None and not (len(ends) == 2 and as_number(ends[0], name) < as_number(ends[1], name)):
        raise InputError(f"`{name}` is {ends!r}, but must be a low end and a higher one")
    return None if ends is None else tuple(ends)


def histogram(sample: ArrayLike, name: str = "") -> Plot:
    """A histogram of all the numbers in `sample`. Outliers that would squash it are left out, with a note."""
    return Plot._holding(_native.Plot.histogram(name, as_array(sample, "sample")))


class Report:
    """One web page with an answer, whether to trust it, and all its figures. It works offline."""

    def __init__(self, native: _native.Report) -> None:
        self._report = native

    def html(self) -> str:
        return self._report.html()

    def save(self, path: str | os.PathLike[str]) -> None:
        self._report.save(os.fspath(path))

    def _repr_html_(self) -> str:
        # In a frame, its style can't reach the notebook's.
        page = html.escape(self.html())
        return f'<iframe sandbox srcdoc="{page}" style="width: 100%; height: 40em; border: 0"></iframe>'

    def __repr__(self) -> str:
        return "<Report, which .save(path) writes as .html>"
