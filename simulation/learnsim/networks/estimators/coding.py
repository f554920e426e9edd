"""From the data's own units and classes to the values of neurons, and back."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import StandardScaler

from learnsim.arrays import Doubles, Floats
from learnsim.errors import InputError
from learnsim.jit.decorators import lean_kernel, pinned
from learnsim.networks.estimators.validation import finite, labels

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
    """scikit-learn fits it. Kernels apply it, for `transform` takes far longer than a small network."""

    centre: Doubles
    spread: Doubles

    @classmethod
    def none(cls, columns: int) -> "Scaling":
        return cls(np.zeros(columns), np.ones(columns))

    @classmethod
    def standard(cls, rows: NDArray[Any]) -> "Scaling":
        """To mean 0 and spread 1. A constant column is only moved."""
        fitted = StandardScaler().fit(np.ascontiguousarray(rows, float))  # so no sum depends on the layout
        return cls(fitted.mean_, fitted.scale_)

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
        sound = _scale(rows.astype(np.float64, order="C", copy=False).ravel(), centre, spread, scaled.ravel())
        return scaled if sound else None

    def undo(self, scaled: NDArray[Any]) -> Doubles:
        rows = np.empty(scaled.shape)
        _unscale(np.ascontiguousarray(scaled, np.float32), *self, rows)
        return rows


@dataclass
class Numbers:
    """An output neuron for each column of y."""

    scaling: Scaling
    shape: tuple[int, ...]
    """Of one record's target."""
    constant: Doubles | None = None
    """While the target has never varied, it is the answer."""

    @classmethod
    def of(cls, y: NDArray[Any], scale: bool, span: Span | None) -> "Numbers":
        rows = finite(y, "y").reshape(len(y), -1)
        if scale:
            scaling = Scaling.onto(rows, span) if span else Scaling.standard(rows)
            return cls(scaling, y.shape[1:], rows[0].astype(float))
        if span and not span[0] <= rows.min() <= rows.max() <= span[1]:
            raise InputError(
                f"The outputs reach only from {span[0]} to {span[1]}, and y goes beyond. Scale it."
            )
        return cls(Scaling.none(rows.shape[1]), y.shape[1:])

    def encode(self, y: NDArray[Any]) -> Floats:
        rows, outputs = finite(y, "y").reshape(len(y), -1), len(self.scaling.centre)
        if rows.shape[1] != outputs:
            raise InputError(f"y has shape {y.shape}, but the network has {outputs} outputs.")
        if self.constant is not None and np.any(rows != self.constant):
            self.constant = None
        return self.scaling.apply(rows)  # type: ignore[return-value]

    def decode(self, outputs: NDArray[Any]) -> Doubles:
        rows = self.scaling.undo(outputs) if self.constant is None else 0 * outputs + self.constant
        return rows.reshape(len(outputs), *self.shape)


class Classes(NamedTuple):
    """An output neuron for each class, high for its own and low for the others; or one for two classes."""

    names: NDArray[Any]
    span: Span
    single: bool = False

    @classmethod
    def of(cls, y: NDArray[Any], span: Span | None) -> "Classes":
        names = np.unique(labels(y))
        if len(names) > 1000 and 2 * len(names) > len(y):
            raise InputError(
                f"y has {len(names)} classes in {len(y)} rows. If they are numbers, convert them."
            )
        return cls(names, span or (0, 1))

    @classmethod
    def of_two_integers(cls, y: NDArray[Any], scale: bool, span: Span | None) -> "Classes":
        """One neuron learns them as numbers, as in the textbooks, and the nearer one is the answer."""
        low, high = Numbers.of(y, scale, span).encode(np.unique(y)).ravel().tolist()
        return cls(np.unique(y), (low, high), single=True)

    def encode(self, y: NDArray[Any]) -> Floats:
        own = labels(y)[:, None] == self.names
        if not (known := own.any(axis=1)).all():
            raise InputError(
                f"The class {y.item(known.argmin())!r} was not in the first records. Give the first "
                "partial_fit every class as `classes`, or fit again. For numbers, say classify=False."
            )
        low, high = np.array(self.span, np.float32)
        return np.asarray(np.where(own[:, int(self.single) :], high, low))

    def scores(self, outputs: NDArray[Any]) -> Doubles:
        """Records × classes, on a scale where the targets are 0 and 1."""
        scores = (outputs.astype(float) - self.span[0]) / (self.span[1] - self.span[0])
        return np.hstack([1 - scores, scores]) if self.single else scores

    def probabilities(self, outputs: NDArray[Any]) -> Doubles:
        """The nearest row to the scores that has no negative value and sums to 1."""
        scores = self.scores(outputs)
        excess = (np.sort(scores)[:, ::-1].cumsum(axis=1) - 1) / np.arange(1, len(self.names) + 1)
        return np.clip(scores - excess.max(axis=1, keepdims=True), 0, 1)  # type: ignore[no-any-return]

    def decode(self, outputs: NDArray[Any]) -> NDArray[Any]:
        return self.names[(self.scores(outputs) if self.single else outputs).argmax(axis=1)]  # type: ignore[no-any-return]
