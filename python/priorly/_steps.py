"""Steps of a sampler that are written in Python."""

import abc
import copy
import functools
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from priorly import _native
from priorly._arguments import Array, Shape, as_array
from priorly.errors import InputError


class State:
    """One chain, as a step sees it. Values are on their own scale, so there are no Jacobians to think of."""

    def __init__(self, native: _native.State, shapes: Mapping[str, Shape]) -> None:
        self._engine, self._shapes = native, shapes

    def __getitem__(self, name: str) -> Any:
        """The value of any unknown."""
        return self._engine.get(name).reshape(self._shapes[name])[()]

    def __setitem__(self, name: str, value: ArrayLike) -> None:
        """Moves one of the step's unknowns with no correction, as to a draw from its conditional distribution."""
        self._engine.set(name, self._checked(name, value))

    def propose(self, changes: Mapping[str, ArrayLike], log_ratio: float = 0.0) -> bool:
        """Makes these changes, or none, by the rule of Metropolis and Hastings, and says whether it did.

        `log_ratio` is ln q(old | new) − ln q(new | old), which is 0 for a symmetric proposal.
        """
        return self._engine.propose([(name, self._checked(name, new)) for name, new in changes.items()], log_ratio)

    def log_density(self) -> float:
        """The terms of the log density that hold the step's unknowns. It is −∞ outside their bounds."""
        return self._engine.log_density()

    @property
    def is_warming_up(self) -> bool:
        """Whether the draws are still being discarded, so that the step may tune itself."""
        return self._engine.is_warming_up()

    def _checked(self, name: str, value: ArrayLike) -> Array:
        array = as_array(value, name)
        if array.shape != self._shapes.get(name, array.shape):
            raise InputError(f"a step gives `{name}` the shape {array.shape}, but it has {self._shapes[name]}")
        return array


class Step(abc.ABC):
    """A way to move some unknowns that leaves the posterior as it is. Each chain gets a deep copy."""

    @abc.abstractmethod
    def step(self, state: State, rng: "np.random.Generator") -> object:
        """Moves them once, by `state.propose` or by assignment. A seed fixes the run if all draws are from `rng`."""


StepLike: TypeAlias = "str | Step | Callable[[State, np.random.Generator], object]"


def starter(step: Any, shapes: Mapping[str, Shape]) -> Callable[[_native.State, int], Callable[[], object]]:
    """What the engine calls to get one chain's step."""
    if isinstance(step, type) or not (isinstance(step, Step) or callable(step)):
        raise TypeError(
            f"a step is {step!r}, but must be a name such as 'slice', a function, or an instance of pr.Step"
        )

    def start(state: _native.State, seed: int) -> Callable[[], object]:
        own = copy.deepcopy(step)
        move = own.step if isinstance(own, Step) else own
        return functools.partial(move, State(state, shapes), np.random.default_rng(seed))

    return start
