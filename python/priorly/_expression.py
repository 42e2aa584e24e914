"""Arrays whose values are not known yet."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from priorly import _layout, _native
from priorly._arguments import Array, Shape, as_array
from priorly._caller import untraceable
from priorly._node import TRACED, Node
from priorly._plain import OpaqueCall

ExprLike: TypeAlias = "Expr | ArrayLike | Sequence[ExprLike]"
Axes: TypeAlias = int | tuple[int, ...] | None
NEEDS_ARRAY = "this needs an array of numbers (`np.stack([a, b])`, `pr.constant(array)[k]` and `array @ x` don't)"
CONDITIONS = {"<", "<=", ">", ">=", "==", "!=", "!", "and", "or"}
OPS = ("constant", "symbol", "map", "arrange", "indexed", "size", "summary", "look_up", "matmul", "items", "call")


def _operator(ufunc: np.ufunc, reflected: bool = False) -> Callable[[Expr, ExprLike], Expr]:
    def method(self: Expr, other: ExprLike) -> Expr:
        return _numpy.apply(ufunc, *((other, self) if reflected else (self, other)))

    return method


class Expr(Node, ops=[*OPS, "inside", "probability"]):
    """An array that depends on a model's variables. NumPy's operators, functions and indexing work on it."""

    # A pandas column on the left of an operator leaves the work to this class.
    __pandas_priority__ = 5000
    __hash__ = Node.__hash__

    def _lower(self) -> tuple[_native.Operation, Sequence[Node]]:
        """Positions are worked out here, and not stored, so that they follow data of a new size."""
        op, setting, args = self._op, self._setting, [arg for arg in self._args if isinstance(arg, Expr)]
        if op == "constant":
            return _native.Operation(op, np.asarray(setting, dtype=np.float64)), ()
        if op == "size":
            return _native.Operation("constant", np.array(float(args[0].shape[setting]))), ()
        if op == "summary":
            return _native.Operation("map", "+"), args
        if op == "call":
            return _native.Operation(op, OpaqueCall(**setting)), args
        if op == "arrange":
            positions = _layout.arranged([arg.shape for arg in args], *setting)
            if np.any(positions < 0):
                positions, args = np.asarray(positions + 1), [constant(0), *args]
            return _native.Operation("take", positions), args
        if op == "indexed":
            (key, which), (table, *indices) = setting, args
            positions = _layout.indexed(key, table.shape, [index.shape for index in indices], which)
            if which is None:
                return _native.Operation("constant", positions.astype(np.float64)), ()
            _check_index(indices[which], table.shape[_layout.axes_of_expressions(key, table.ndim)[which]])
            return _native.Operation("take", positions), [indices[which]]
        return super()._lower()

    @property
    def shape(self) -> Shape:
        return tuple(self._value.shape())

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __len__(self) -> int:
        if not self.shape:
            raise untraceable("this is one number, so it has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Expr]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        name = f"{self._setting['name']!r}, " if self._op in ("param", "data", "derived", "forecast") else ""
        return f"Expr({name}shape={self.shape})"

    def _numbers(self, need: str) -> Array:
        numbers = self._value.numbers()
        if numbers is None:
            raise untraceable(f"{need}, but this value is not known while the model is being built")
        return numbers

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self._numbers(NEEDS_ARRAY), dtype=dtype)

    def __bool__(self) -> bool:
        return bool(self._numbers("`if`, `and`, `or`, `min` and `max` need a truth value (`np.where` doesn't)"))

    def __float__(self) -> float:
        return float(self._numbers("`float` and the `math` module need a number (NumPy's functions don't)"))

    def __index__(self) -> int:
        number = self._numbers("this needs a whole number")
        if number.ndim or number % 1:
            raise TypeError(f"{number} is not a whole number")
        return int(number)

    def __setitem__(self, key: Any, value: Any) -> NoReturn:
        raise untraceable("an expression can't be changed; use `np.where` or `np.concatenate` to make another")

    def __getitem__(self, key: Any) -> Expr:
        parts = [_as_index(index) for index in (key if isinstance(key, tuple) else [key])]
        key = tuple(_layout.EXPRESSION if isinstance(index, Expr) else index for index in parts)
        indices = [index for index in parts if isinstance(index, Expr)]
        if not indices:
            result = arrange("index", [self], key)
            return result._as_summary() if parts and isinstance(parts[0], int) else result
        positions = Expr("indexed", (key, None), self, *indices)
        for which, axis in enumerate(_layout.axes_of_expressions(key, self.ndim)):
            index, size = Expr("indexed", (key, which), self, *indices), Expr("size", axis, self)
            index = index if index._is_within(0, self.shape[axis] - 1) else _wrapped(index, size)
            positions = positions + index * math.prod(self.shape[axis + 1 :])
        return Expr("look_up", None, self, positions)

    def _is_within(self, low: float, high: float) -> bool:
        """Whether it is sure to be. Data may be replaced, and a traced function is shown any."""
        least, most = self._value.range()
        return self._owner is not TRACED and not self._value.is_known() and low <= least and most <= high

    def _is_condition(self) -> bool:
        source: Node = self
        while source._op in ("arrange", "data", "derived", "summary"):
            source = source._args[0]
        if source._op == "constant":
            return bool(source._setting.dtype == bool)
        return source._op == "map" and source._setting in CONDITIONS

    def _as_summary(self) -> Expr:
        """Marks what is worked out from the rows of named data as a whole, which new rows must not change."""
        return Expr("summary", None, self) if self._owner is not None and self._value.is_known() else self

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, **options: Any) -> Expr:
        return _numpy.apply(ufunc, *args, method=method, **options)

    def __array_function__(self, function: Callable[..., Any], types: Any, args: Any, options: Any) -> Any:
        return _numpy.apply_function(function, args, options)

    __add__, __radd__ = _operator(np.add), _operator(np.add, True)
    __sub__, __rsub__ = _operator(np.subtract), _operator(np.subtract, True)
    __mul__, __rmul__ = _operator(np.multiply), _operator(np.multiply, True)
    __truediv__, __rtruediv__ = _operator(np.divide), _operator(np.divide, True)
    __floordiv__, __rfloordiv__ = _operator(np.floor_divide), _operator(np.floor_divide, True)
    __mod__, __rmod__ = _operator(np.remainder), _operator(np.remainder, True)
    __pow__, __rpow__ = _operator(np.power), _operator(np.power, True)
    __matmul__, __rmatmul__ = _operator(np.matmul), _operator(np.matmul, True)
    __and__, __rand__ = _operator(np.bitwise_and), _operator(np.bitwise_and, True)
    __or__, __ror__ = _operator(np.bitwise_or), _operator(np.bitwise_or, True)
    __lt__, __le__ = _operator(np.less), _operator(np.less_equal)
    __gt__, __ge__ = _operator(np.greater), _operator(np.greater_equal)
    __eq__, __ne__ = _operator(np.equal), _operator(np.not_equal)  # type: ignore[assignment]

    def __neg__(self) -> Expr:
        return each("-", self)

    def __pos__(self) -> Expr:
        return self

    def __abs__(self) -> Expr:
        return each("abs", self)

    def __invert__(self) -> Expr:
        return _numpy.apply(np.invert, self)

    @property
    def T(self) -> Expr:
        return self.transpose()

    def transpose(self, *axes: Any) -> Expr:
        return arrange("transpose", [self], axes[0] if len(axes) == 1 else axes or None)

    def reshape(self, *shape: Any) -> Expr:
        return arrange("reshape", [self], shape[0] if len(shape) == 1 else shape)

    def ravel(self) -> Expr:
        return arrange("ravel", [self])

    flatten = ravel

    def sum(self, axis: Axes = None, *, keepdims: bool = False) -> Expr:
        return self._reduced("sum", axis, keepdims)

    def prod(self, axis: Axes = None, *, keepdims: bool = False) -> Expr:
        return self._reduced("prod", axis, keepdims)

    def max(self, axis: Axes = None, *, keepdims: bool = False) -> Expr:
        return self._reduced("max", axis, keepdims)

    def min(self, axis: Axes = None, *, keepdims: bool = False) -> Expr:
        return -(-self).max(axis, keepdims=keepdims)

    def mean(self, axis: Axes = None, *, keepdims: bool = False) -> Expr:
        return self.sum(axis, keepdims=keepdims) / self._count(axis)

    def var(self, axis: Axes = None, *, ddof: float = 0, keepdims: bool = False) -> Expr:
        squares = (self - self.mean(axis, keepdims=True)) ** 2
        return squares.sum(axis, keepdims=keepdims) / (self._count(axis) - ddof)

    def std(self, axis: Axes = None, *, ddof: float = 0, keepdims: bool = False) -> Expr:
        return each("sqrt", self.var(axis, ddof=ddof, keepdims=keepdims))

    def cumsum(self, axis: int | None = None) -> Expr:
        return self.ravel()._along("cumsum", 0) if axis is None else self._along("cumsum", axis)

    def dot(self, other: ExprLike) -> Expr:
        return _numpy.dot(self, other)

    def _axes(self, axis: Axes) -> list[int]:
        axes = list(range(self.ndim)) if axis is None else np.atleast_1d(axis).tolist()
        if not all(-self.ndim <= own < self.ndim for own in axes):
            raise IndexError(f"an array of shape {self.shape} has no axis {axis}")
        return sorted({own % self.ndim for own in axes})

    def _count(self, axis: Axes) -> Expr:
        return math.prod((Expr("size", own, self) for own in self._axes(axis)), start=constant(1))

    def _along(self, function: str, axis: int) -> Expr:
        """Applies a function that turns each vector along an axis into another."""
        return arrange("moveaxis", [Expr("items", function, arrange("moveaxis", [self], axis, -1))], -1, axis)

    def _reduced(self, function: str, axis: Axes, keepdims: bool) -> Expr:
        axes, result = self._axes(axis), self
        if len(axes) == self.ndim:
            result = Expr("items", function, self.ravel())
        else:
            for own in reversed(axes):
                result = Expr("items", function, arrange("moveaxis", [result], own, -1))
        result = result._as_summary() if 0 in axes else result
        return arrange("expand_dims", [result], tuple(axes)) if keepdims else result


def constant(values: ArrayLike) -> Expr:
    """Fixed numbers as an expression, which an unknown integer can then index."""
    return as_expr(values)


def as_expr(values: Any, name: str = "an operand") -> Expr:
    if isinstance(values, Expr):
        return values
    if _holds_expressions(values):
        return arrange("stack", [as_expr(value, name) for value in values])
    numbers = as_array(values, name)
    # A mask stays one, so that it is never taken for the indices 0 and 1.
    return Expr("constant", numbers.astype(bool) if np.asarray(values).dtype == bool else numbers)


def _holds_expressions(values: Any) -> bool:
    if not isinstance(values, list | tuple):
        return isinstance(values, Expr)
    return not set(map(type, values)) <= {int, float} and any(map(_holds_expressions, values))


def each(function: str, *args: ExprLike) -> Expr:
    """Applies one of the engine's functions, which has Stan's name, to each element."""
    return Expr("map", function, *map(as_expr, args))


def arrange(function: str, arrays: Sequence[ExprLike], *args: Any, **options: Any) -> Expr:
    """Applies one of NumPy's functions that only move elements."""
    return Expr("arrange", (function, tuple(map(_frozen, args)), options), *map(as_expr, arrays))


def _frozen(setting: Any) -> Any:
    return np.array(setting) if hasattr(setting, "__array__") else setting


def _as_index(index: Any) -> Any:
    if isinstance(index, Expr):
        if index._is_condition():
            raise untraceable("an expression can't be a mask; use `np.where`, or a NumPy array")
        return index
    if isinstance(index, slice):
        return slice(*(end if end is None else end.__index__() for end in (index.start, index.stop, index.step)))
    if index is None or index is Ellipsis:
        return index
    array = np.array(index)
    if array.size and array.dtype.kind not in "biu":
        raise IndexError(f"an index must hold integers or truth values, but this holds {array.flat[0]!r}")
    return int(array) if array.ndim == 0 and array.dtype != bool else array if array.size else array.astype(int)


def _check_index(index: Expr, size: int) -> None:
    numbers, (low, high) = index._value.numbers(), index._value.range()
    if numbers is not None:
        wrong = numbers[~((numbers % 1 == 0) & (numbers >= -size) & (numbers < size))]
        if wrong.size:
            raise IndexError(f"{wrong[0]:g} is not an index of an axis of size {size}")
    elif index._owner is not TRACED and (low < -size or high >= size):
        raise IndexError(f"this index runs from {low:g} to {high:g}, but the axis has the size {size}, and starts at 0")


def _wrapped(index: Expr, size: Expr) -> Expr:
    """The index from the start of its axis, or NaN if it is beyond."""
    index = each("where", index < 0, index + size, index)
    return each("where", (index >= 0) & (index < size), index, np.nan)


from priorly import _numpy  # noqa: E402  It is written in terms of the above.
