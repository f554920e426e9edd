"""From the data's own units and classes to the values of neurons, and back."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learnsim.arrays import Doubles, Floats
from learnsim.errors import InputError
from learnsim.jit.decorators import lean_kernel, pinned
from learnsim.networks.estimators import validation as inputs

Span = tuple[float, float]
"""The lowest and highest value of an output neuron."""

_FARTHEST = 1e15  # its square still fits a float32


@pinned
@lean_kernel
def _scale(values: Doubles, centre: Doubles, spread: Doubles, scaled: Floats) -> bool:
    """All are flat. `centre` and `spread` may cover several rows, which makes a loop that vectorises."""
    faults = 0
    for start in range(0, len(values), len(centre)):
        own, out = values[start : start + len(centre)], scaled[start:]
        for at in range(len(own)):
            faults += not abs(own[at]) < np.inf
            value = (own[at] - centre[at]) / spread[at]
            out[at] = _FARTHEST if value > _FARTHEST else -_FARTHEST if value < -_FARTHEST else value
    return faults == 0


@pinned
@lean_kernel
def _unscale(scaled: Floats, centre: Doubles, spread: Doubles, rows: Doubles) -> None:
    for column in range(len(centre)):
        middle, size = centre[column], spread[column]
        for row in range(len(rows)):
            rows[row, column] = scaled[row, column] * size + middle


class Scaling(NamedTuple):
    centre: Doubles
    spread: Doubles

    @classmethod
    def none(cls, columns: int) -> "Scaling":
        return cls(np.zeros(columns), np.ones(columns))

    @classmethod
    def standard(cls, rows: NDArray[Any]) -> "Scaling":
        """To mean 0 and spread 1. A constant column is only moved."""
        rows = np.ascontiguousarray(rows, np.float64)  # the order of a sum must not depend on the layout
        centre = rows.mean(axis=0)
        spread = (rows - centre).std(axis=0)
        return cls(centre, np.where(spread > 1e-14 * np.abs(centre), spread, 1.0))

    @classmethod
    def onto(cls, rows: NDArray[Any], span: Span) -> "Scaling":
        """Each column's range onto `span`. A constant column that lies within it stays."""
        least, most = rows.min(axis=0).astype(np.float64), rows.max(axis=0).astype(np.float64)
        spread = np.where(most > least, (most - least) / (span[1] - span[0]), 1.0)
        return cls(least - spread * np.where(most > least, span[0], least.clip(*span)), spread)

    def apply(self, rows: NDArray[Any]) -> Floats | None:
        """None if a value is not finite."""
        scaled, several = np.empty(rows.shape, np.float32), min(len(rows), 1024 // len(self.centre)) // 8
        centre, spread = np.array(self)[:, None].repeat(several, 1).reshape(2, -1) if several > 1 else self
        finite = _scale(
            rows.astype(np.float64, order="C", copy=False).ravel(), centre, spread, scaled.ravel()
        )
        return scaled if finite else None

    def undo(self, scaled: NDArray[Any]) -> Doubles:
        rows = np.empty(scaled.shape)
        _unscale(np.ascontiguousarray(scaled, np.float32), *self, rows)
        return rows


class Numbers(NamedTuple):
    """An output neuron for each column of y."""

    scaling: Scaling
    shape: tuple[int, ...]
    """Of one record's target."""

    @classmethod
    def of(cls, y: NDArray[Any], scale: bool, span: Span | None) -> "Numbers":
        rows = inputs.finite(y, "y").reshape(len(y), -1)
        if scale:
            return cls(Scaling.onto(rows, span) if span else Scaling.standard(rows), y.shape[1:])
        if span and not span[0] <= rows.min() <= rows.max() <= span[1]:
            raise InputError(
                f"The outputs reach only from {span[0]} to {span[1]}, and y goes beyond. Scale it."
            )
        return cls(Scaling.none(rows.shape[1]), y.shape[1:])

    def encode(self, y: NDArray[Any]) -> Floats:
        rows = inputs.finite(y, "y").reshape(len(y), -1)
        if rows.shape[1] != len(self.scaling.centre):
            raise InputError(
                f"y has shape {y.shape}, but the network has {len(self.scaling.centre)} outputs."
            )
        return self.scaling.apply(rows)  # type: ignore[return-value]

    def decode(self, outputs: Floats) -> Doubles:
        return self.scaling.undo(outputs).reshape(len(outputs), *self.shape)


class Classes(NamedTuple):
    """An output neuron for each class: high for its own, and low for the others."""

    names: NDArray[Any]
    span: Span

    @classmethod
    def of(cls, y: NDArray[Any], span: Span | None) -> "Classes":
        names = np.unique(inputs.labels(y))
        if len(names) > 1000 and 2 * len(names) > len(y):
            raise InputError(
                f"y has {len(names)} classes in {len(y)} rows. If they are numbers, convert them."
            )
        return cls(names, span or (0, 1))

    def encode(self, y: NDArray[Any]) -> Floats:
        seen, codes = np.unique(inputs.labels(y), return_inverse=True)
        known = {name: code for code, name in enumerate(self.names.tolist())}
        if unknown := [name for name in seen.tolist() if name not in known]:
            raise InputError(
                f"The class {unknown[0]!r} was not in the first records. "
                "Give the first partial_fit every class as `classes`, or fit again."
            )
        outputs = np.full((len(codes), len(known)), self.span[0], np.float32)
        outputs[np.arange(len(codes)), np.array([known[name] for name in seen.tolist()])[codes]] = self.span[
            1
        ]
        return outputs

    def decode(self, outputs: Floats) -> NDArray[Any]:
        return self.names[outputs.argmax(axis=1)]  # type: ignore[no-any-return]
