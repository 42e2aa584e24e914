"""Building a model in Python."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from priorly import _native
from priorly._arguments import Array, Shape, as_shape, nearest, spelt
from priorly._caller import place
from priorly._dimensions import Dimensions, Dims, as_dims
from priorly._distributions import Distribution, Flat, as_distribution
from priorly._expression import Expr, ExprLike, as_expr
from priorly._inference import Inference
from priorly._node import Node, everything, owner_of, record, replay
from priorly._stored import Stored
from priorly._supports import Support, as_support
from priorly.errors import InputError

if TYPE_CHECKING:
    from priorly._stan_data import StanData

CALLS = ("param", "data", "observe", "factor", "likelihood", "derived", "forecast")


class Statement(Expr):
    """One of a model's calls, which stands for its value. The model carries it out, so it has no operation."""

    def __init__(self, op: str, setting: dict[str, Any], *args: Node, value: _native.Value, owner: object) -> None:
        self._op, self._setting, self._args, self._value, self._owner = op, setting, args, value, owner
        self._operands = ()


class Model(Inference, Stored):
    """A Bayesian model: unknowns with their priors, and the data that depend on them.

    Args:
        coords: The labels along named dimensions, which variables can then take their shapes from by `dims`.
    """

    @spelt
    def __init__(self, coords: Mapping[str, Any] | None = None) -> None:
        self._engine, self._identity = _native.Model(), object()
        self._statements: list[Statement] = []
        self._named: dict[str, Statement] = {}
        self._dimensions = Dimensions(coords or {}, {})

    @staticmethod
    @spelt
    def from_stan(
        path: str | os.PathLike[str] | None = None,
        data: StanData = None,
        *,
        code: str | None = None,
        columns: Mapping[str, Dims] | None = None,
        labels: Mapping[str, Iterable[str]] | None = None,
        coords: Mapping[str, Any] | None = None,
        dims: Mapping[str, Dims] | None = None,
    ) -> Model:
        """A model in the Stan language, from a file or else from its `code`.

        Args:
            data: A mapping or a data frame, the path of a table or of Stan's JSON, or a list of these.
            columns: For some variables, the column of another name that fills each, or the columns of a matrix.
            labels: For some bounds, their labels in order. Others are sorted.
            coords: The labels along named dimensions, for `to_arviz`.
            dims: The names of variables' dimensions.
        """
        from priorly._stan import StanModel, parse
        from priorly._stan_data import as_labels, read

        name, program = parse(path, code)
        renamed = {variable: list(as_dims(own)) for variable, own in (columns or {}).items()}
        values, found = read(program, data, renamed, as_labels(labels))
        return StanModel(name, program, values, found, renamed, Dimensions(coords or {}, dims or {}))

    @spelt
    def param(
        self,
        name: str,
        prior: Distribution | Flat | type[Flat],
        shape: int | Iterable[int] | None = None,
        *,
        dims: Dims | None = None,
        support: Support | None = None,
    ) -> Expr:
        """Adds an unknown, which is confined to its prior's support.

        Args:
            shape: Its shape, to which the prior's arguments are broadcast. By default, theirs, or that of the `dims`.
            support: A constraint on the last dimension, such as `pr.ordered()`.
        """
        if prior is Flat or isinstance(prior, Flat):
            domain = as_support(support or (prior if isinstance(prior, Flat) else Flat()).support, "support")
            whole = self._shape(shape, dims, np.broadcast_shapes(*(end._value.shape() for end in domain._args)))
            return self._say("param", name, whole, whole, dims, domain)
        if support is not None and as_support(support, "support")._is_interval():
            raise InputError(f"to confine `{name}` to an interval, truncate its prior: prior.truncated(low, high)")
        return self._drawn("param", name, as_distribution(prior, name), shape, dims, *filter(None, [support]))

    @spelt
    def observe(self, name: str, distribution: Distribution, values: ExprLike, *, dims: Dims | None = None) -> None:
        """States that `values` came from `distribution`. They are never repeated to match its arguments."""
        data = self._known(name, values)
        self._say("observe", name, (), data.shape, dims, as_distribution(distribution, name), data)

    @spelt
    def data(self, name: str, values: ExprLike, *, dims: Dims | None = None) -> Expr:
        """Names some data, so that `predict` can replace them. Other arrays can be used as they are."""
        data = self._known(name, values)
        return self._say("data", name, (), data.shape, dims, data)

    def factor(self, terms: ExprLike) -> None:
        """Adds the sum of any `terms` to the log density."""
        self._add("factor", self._setting("", ()), as_expr(terms, "terms"))

    def likelihood(self, terms: ExprLike) -> None:
        """`factor` for terms that are a log likelihood, so that a grid can give the evidence."""
        self._add("likelihood", self._setting("", ()), as_expr(terms, "terms"))

    @spelt
    def derived(self, name: str, value: ExprLike, *, dims: Dims | None = None) -> Expr:
        """Reports a function of the unknowns with each draw, and returns it."""
        value = as_expr(value, name)
        return self._say("derived", name, (), value.shape, dims, value)

    @spelt
    def forecast(
        self,
        name: str,
        distribution: Distribution,
        shape: int | Iterable[int] | None = None,
        *,
        dims: Dims | None = None,
    ) -> Expr:
        """Reports a fresh random value with each draw, and returns it. The density can't depend on it."""
        return self._drawn("forecast", name, as_distribution(distribution, name), shape, dims)

    def __getitem__(self, name: str) -> Expr:
        """A variable, by its name."""
        if name not in self._named:
            raise KeyError(f"the model has no variable called `{name}`; {nearest(name, self._named)}")
        return self._named[name]

    def __repr__(self) -> str:
        def line(statement: Statement) -> str:
            shape = f" {statement.shape}" if statement.shape else ""
            first = Flat(own) if isinstance(own := statement._args[0], Support) else own
            source = f" ~ {first!r}" if isinstance(first, Flat | Distribution) else ""
            return f"\n  {statement._op:10} {statement._setting['name']}{shape}{source}".rstrip()

        return "Model" + "".join(map(line, self._statements))

    def _known(self, name: str, values: ExprLike) -> Expr:
        data = as_expr(values, name)
        if not data._value.is_known():
            raise InputError(f"`{name}` must be data, but depends on an unknown; for such a term, use model.factor")
        return data

    def _shape(self, shape: int | Iterable[int] | None, dims: Dims | None, default: Shape) -> Shape:
        if shape is not None:
            return as_shape(shape)
        return (
            default if dims is None or self._dimensions.fits(as_dims(dims), default) else self._dimensions.shape(dims)
        )

    def _drawn(
        self,
        op: str,
        name: str,
        distribution: Distribution,
        shape: int | Iterable[int] | None,
        dims: Dims | None,
        *rest: Node,
    ) -> Expr:
        whole, item = self._shape(shape, dims, distribution.shape), tuple(distribution._value.shapes()[1])
        array = whole[: max(len(whole) - len(item), 0)]
        if (*array, *item) != whole:
            raise InputError(
                f"`{name}` has the shape {whole}, but each draw from {distribution!r} has the shape {item}"
            )
        return self._say(op, name, None if whole == distribution.shape else array, whole, dims, distribution, *rest)

    @staticmethod
    def _setting(name: str, array: Shape | None) -> dict[str, Any]:
        """With no `array`, a variable has the shape of its distribution's arguments, which new data may change."""
        file, line = place()
        return {"name": name, "array": array, "file": file, "line": line}

    def _say(self, op: str, name: str, array: Shape | None, shape: Shape, dims: Dims | None, *args: Node) -> Expr:
        if not isinstance(name, str) or not name or "[" in name or name.endswith("__"):
            raise InputError(f"a variable's name is {name!r}, but must be text that has no `[` and doesn't end in `__`")
        if name in self._named:
            raise InputError(f"the model already has a variable called `{name}`")
        if dims is not None:
            self._dimensions.check(name, as_dims(dims), shape)
        statement = self._add(op, self._setting(name, array), *args)
        self._dimensions.dims |= {} if dims is None else {name: as_dims(dims)}
        return statement

    def _add(self, op: str, setting: dict[str, Any], *args: Node) -> Statement:
        name, array = setting["name"], setting["array"]
        if owner_of(args) not in (None, self._identity):
            raise InputError(f"`{name or op}` depends on a variable of another model")
        array = args[0]._value.shapes()[0] if array is None else array
        value = self._engine.add(op, name, array, [arg._value for arg in args], setting["file"], setting["line"])
        statement = Statement(op, setting, *args, value=value, owner=self._identity)
        self._statements.append(statement)
        self._named |= {name: statement} if name else {}
        return statement

    def _snapshot(self) -> Self:
        twin = type(self).__new__(type(self))
        vars(twin).update(vars(self), _engine=self._engine.copy(), _dimensions=self._dimensions.extended({}, {}))
        twin._statements, twin._named = list(self._statements), dict(self._named)
        return twin

    def _calls_python(self) -> bool:
        nodes = everything(self._statements)
        return any(node._op == "call" or node._op == "custom" and node._setting["generator"] for node in nodes)

    def _named_data(self, seed: int) -> tuple[dict[str, Array], dict[str, Array]]:
        """The observed variables, and the other data."""
        observed, others = (
            {name: np.asarray(own) for name, own in self._named.items() if own._op == op} for op in ("observe", "data")
        )
        return observed, others

    def _for_prediction(
        self, data: Mapping[str, Any], is_prior: bool, simulate: bool, log_likelihood: bool, new_groups: bool
    ) -> tuple[_native.Model, bool]:
        if not len(data):
            return self._engine, simulate
        from priorly._new_data import with_new_data

        return with_new_data(self, data, is_prior, simulate, log_likelihood)

    def _store(self) -> dict[str, Any]:
        return {"record": record(self._statements), "coords": self._dimensions.coords, "dims": self._dimensions.dims}

    def _restore(self, state: dict[str, Any]) -> None:
        Model.__init__(self)
        self._dimensions = Dimensions(state["coords"], state["dims"])
        replay(state["record"], dict.fromkeys(CALLS, self._add))
