"""Builds a Python model again with other data, for predictions."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from priorly import _native
from priorly._arguments import Array, nearest
from priorly._expression import as_expr
from priorly._model import CALLS, Model
from priorly._node import Node, everything, record, replay
from priorly.errors import InputError


def with_new_data(
    model: Model, data: Mapping[str, Any], is_prior: bool, simulate: bool, log_likelihood: bool
) -> tuple[_native.Model, bool]:
    """The new model, and whether the engine must simulate from it.

    The old observations may not fit the new rows, so unless they are to be scored they become forecasts, or go.
    """
    ops = {name: statement._op for name, statement in model._named.items()}
    names = [name for name, op in ops.items() if op in ("data", "observe")]
    values = {name: as_expr(data[name], name) for name in columns(data)}
    for name in values.keys() - names:
        raise InputError(f"the model has no data called `{name}`; {nearest(name, names)}")
    simulates = simulate or "forecast" not in ops.values()
    wanted = {"param", "data", "derived", "forecast"}
    wanted |= {"observe"} if simulates or log_likelihood else set()
    wanted |= {"factor", "likelihood"} if is_prior or log_likelihood else set()
    statements, twin = [own for own in model._statements if own._op in wanted], Model()

    def say(op: str, setting: dict[str, Any], *args: Node) -> Node:
        if setting["name"] in values:
            args = (*args[:-1], values[setting["name"]])
        if op != "observe" or log_likelihood:
            return twin._add(op, setting, *args)
        (array, item), shape = args[0]._value.shapes(), args[1]._value.shape()
        rows = shape[: len(shape) - len(item)]
        is_kept = setting["name"] in values or array == model._named[setting["name"]]._args[0]._value.shapes()[0]
        return twin._add("forecast", {**setting, "array": rows if is_kept else None}, args[0])

    density = [own for own in model._statements if own._op in ("param", "observe", "factor", "likelihood")]
    summaries = [node for node in everything(density) if node._op == "summary"]
    roots = [*statements, *summaries]
    twins = dict(zip(map(id, everything(roots)), replay(record(roots), dict.fromkeys(CALLS, say)), strict=True))
    for summary in summaries:
        _refuse_change(np.asarray(summary), np.asarray(twins[id(summary)]))
    return twin._engine, simulate and log_likelihood


def columns(table: Any) -> list[str]:
    """The names in a mapping or a data frame."""
    return list(getattr(table, "columns", table))


def _refuse_change(then: Array, now: Array) -> None:
    """An intercept that was fitted beside `x - x.mean()` means something else once that mean changes."""
    if then.shape != now.shape or not np.allclose(then, now, rtol=1e-9, atol=1e-13):
        raise InputError(
            f"these data change what the unknowns mean: a summary of their rows was {then} in the fit, but is "
            f"{now} now\nhelp: work it out with NumPy, outside the model, so that it stays as it was"
        )
