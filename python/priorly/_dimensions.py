"""The names of variables' dimensions, and the labels along them."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from priorly._arguments import Shape, nearest
from priorly.errors import InputError

Dims: TypeAlias = str | Sequence[str]


def as_dims(dims: Dims) -> tuple[str, ...]:
    return (dims,) if isinstance(dims, str) else tuple(dims)


class Dimensions:
    def __init__(self, coords: Mapping[str, Any], dims: Mapping[str, Dims]) -> None:
        self.coords: dict[str, NDArray[Any]] = {dim: np.array(labels) for dim, labels in coords.items()}
        self.dims = {name: as_dims(own) for name, own in dims.items()}
        for dim, labels in self.coords.items():
            if labels.ndim != 1:
                raise InputError(f"the coordinates of `{dim}` are {coords[dim]!r}, but must be a list of labels")

    def extended(self, coords: Mapping[str, Any], dims: Mapping[str, Dims]) -> "Dimensions":
        return Dimensions({**self.coords, **coords}, {**self.dims, **dims})

    def shape(self, dims: Dims) -> Shape:
        for dim in as_dims(dims):
            if dim not in self.coords:
                raise InputError(
                    f"the model has no coordinates to give the size of `{dim}`; {nearest(dim, self.coords)}"
                )
        return tuple(len(self.coords[dim]) for dim in as_dims(dims))

    def fits(self, dims: Sequence[str], shape: Shape) -> bool:
        sizes = [len(self.coords[dim]) if dim in self.coords else size for dim, size in zip(dims, shape, strict=False)]
        return len(dims) == len(shape) and tuple(sizes) == shape

    def check(self, name: str, dims: Sequence[str], shape: Shape) -> None:
        if not self.fits(dims, shape):
            sizes = ", ".join(f"{dim} of {len(self.coords[dim])}" if dim in self.coords else dim for dim in dims)
            raise InputError(f"`{name}` has the shape {shape}, but its dimensions are ({sizes})")
        if len({"chain", "draw", *dims}) < 2 + len(dims):
            raise InputError(f"the dimensions of `{name}` are {tuple(dims)}, but must differ, and not be chain or draw")
