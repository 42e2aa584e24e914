"""The record of how each expression, support and distribution was made, from which it can be made again."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, TypeAlias

from priorly import _native
from priorly._stored import Stored
from priorly.errors import InputError

# An operation's name, its setting, and the positions of its arguments among the earlier entries.
Entry: TypeAlias = tuple[str, Any, list[int]]
# The owner of a traced function's arguments.
TRACED = object()


class Node(Stored):
    """An operation on earlier nodes, and its value in the engine."""

    _kinds: ClassVar[dict[str, type["Node"]]] = {}

    def __init_subclass__(cls, ops: Iterable[str] = ()) -> None:
        Node._kinds.update(dict.fromkeys(ops, cls))

    def __init__(self, op: str, setting: Any, *args: "Node") -> None:
        self._op, self._setting, self._args = op, setting, args
        # The model whose variables it depends on, if any.
        self._owner: object = TRACED if op == "symbol" else owner_of(args)
        self._operation, self._operands = self._lower()
        self._value: _native.Value = self._operation.apply([arg._value for arg in self._operands])

    def _lower(self) -> tuple[_native.Operation, Sequence["Node"]]:
        """The engine's operation, and those of the arguments that it takes."""
        return _native.Operation(self._op, self._setting), self._args

    def _store(self) -> dict[str, Any]:
        if self._owner is not None:
            raise InputError("this depends on a model's variables, so it can be pickled only as part of that model")
        return {"record": record([self])}

    def _restore(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(replay(state["record"], {})[-1]))


def owner_of(nodes: Iterable[Node]) -> object:
    owners = {node._owner for node in nodes if node._owner is not None}
    if len(owners) <= 1:
        return next(iter(owners), None)
    if TRACED in owners:
        raise InputError("a distribution's function can't read a model's variable; pass it as a parameter")
    raise InputError("variables of two different models can't be used together")


def in_order(roots: Iterable[Node], beneath: Callable[[Node], Sequence[Node]]) -> list[Node]:
    """The roots and all beneath them, each after its own arguments. Loops make chains too long for recursion."""
    order, seen = [], set()
    pending = [(root, False) for root in roots][::-1]
    while pending:
        node, is_entered = pending.pop()
        if is_entered:
            order.append(node)
        elif id(node) not in seen:
            seen.add(id(node))
            pending += [(node, True), *((arg, False) for arg in reversed(beneath(node)))]
    return order


def everything(roots: Iterable[Node]) -> list[Node]:
    return in_order(roots, lambda node: node._args)


def record(roots: Iterable[Node]) -> list[Entry]:
    nodes = everything(roots)
    position = {id(node): at for at, node in enumerate(nodes)}
    for node in nodes:
        if node._op == "call":
            _name_for_pickle(node._setting["function"])
    return [(node._op, node._setting, [position[id(arg)] for arg in node._args]) for node in nodes]


def _name_for_pickle(function: Any) -> None:
    """Pickle finds a function by its name, which a decorator has given to the distribution."""
    named = getattr(sys.modules.get(getattr(function, "__module__", "")), getattr(function, "__qualname__", ""), None)
    if isinstance(named, Node) and id(vars(named).get("__wrapped__")) == id(function):
        function.__qualname__ += ".__wrapped__"


def replay(entries: Iterable[Entry], makers: Mapping[str, Callable[..., Node]]) -> list[Node]:
    """Makes each entry's node again. `makers` has the operations that a model carries out itself."""
    nodes: list[Node] = []
    for op, setting, args in entries:
        nodes.append((makers.get(op) or Node._kinds[op])(op, setting, *(nodes[at] for at in args)))
    return nodes


def formula(inputs: Sequence[Node], result: Node) -> tuple[list[tuple[_native.Operation, list[int]]], int]:
    """`result` as a function of `inputs`, which the engine can run without Python."""
    position = {id(node): at for at, node in enumerate(inputs)}
    steps = []
    for node in in_order([result], lambda node: node._operands):
        if id(node) not in position:
            steps.append((node._operation, [position[id(arg)] for arg in node._operands]))
            position[id(node)] = len(position)
    return steps, position[id(result)]
