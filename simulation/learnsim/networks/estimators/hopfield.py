"""The associative memory of Hopfield (1982)."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from learnsim.arrays import Doubles
from learnsim.errors import InputError
from learnsim.jit.decorators import lean_kernel, pinned
from learnsim.networks.estimators.checked import Checked
from learnsim.networks.estimators.validation import Whole, check, finite

MOST_NEURONS = 20_000


@pinned
@lean_kernel
def _sweep(sums: Doubles, states: Doubles, fields: Doubles, order: np.ndarray) -> bool:
    """Each neuron in turn takes the sign of its field, and a tie gives +1. Returns whether any changed."""
    changed = False
    for pattern in range(len(states)):
        state, field = states[pattern], fields[pattern]
        for neuron in order:
            change = (1.0 if field[neuron] >= 0 else -1.0) - state[neuron]
            if change:
                state[neuron], changed = state[neuron] + change, True
                for other in range(len(field)):
                    field[other] += change * sums[neuron, other]
    return changed


def _low_of(patterns: NDArray[Any]) -> int | None:
    """−1 or 0; None while they hold only ones."""
    least = patterns.min(initial=1)
    return -1 if least < 0 else 0 if least == 0 else None


@dataclass(eq=False, repr=False)
class Hopfield(Checked):
    """Stores patterns of −1 and 1, or of 0 and 1, by Hebb's rule. It holds about 0.138 for each neuron.

    Examples:
        >>> memory = Hopfield().fit([[1, 1, 1, 1, 0, 0, 0, 0], [1, 0, 1, 0, 1, 0, 1, 0]])
        >>> memory.recall([1, 1, 1, 1, 0, 0, 0, 1]).tolist()
        [1, 1, 1, 1, 0, 0, 0, 0]
    """

    threshold: float | None = None
    """To store other numbers, such as grey levels: those above this count as 1, and the rest as 0."""

    def fit(self, x: ArrayLike, y: None = None) -> Self:
        """Store these patterns alone, one in each row."""
        with self._unchanged_on_failure():
            patterns = self._cut(self._first_table(x))
            if (size := patterns.shape[1]) > MOST_NEURONS:
                raise InputError(f"A pattern has {size:,} values. The most is {MOST_NEURONS:,}.")
            self._store(patterns, np.zeros((size, size)), _low_of(patterns))
        return self

    def partial_fit(self, x: ArrayLike, y: None = None) -> Self:
        """Store these patterns too."""
        if not self.__sklearn_is_fitted__():
            return self.fit(x)
        patterns = self._rows(x)
        self._store(patterns, self._sums, _low_of(patterns) if self._low is None else self._low)
        return self

    @property
    def weights_(self) -> Doubles:
        """Symmetric, with a diagonal of zero."""
        return np.divide(self._sums, len(self._sums))

    def recall(self, x: ArrayLike, steps: int | None = None, together: bool = False) -> NDArray[np.int64]:
        """The stable state that each pattern falls into. Give an unknown value as the middle of the two.

        In a step every neuron is updated once: in a random order, or `together`. Neurons updated together
        may swing between two states for ever, so that stops when a state comes back.
        """
        check("steps", steps, Whole | None)
        states, rng = self._states(x), np.random.default_rng(self.seed)
        fields, before = states @ self._sums, states
        for _ in range(2**62 if steps is None else steps):
            if together:
                earlier, before, states = before, states, np.where(fields >= 0, 1.0, -1.0)
                fields = states @ self._sums
                if steps is None and np.array_equal(states, earlier):
                    break
            elif not _sweep(self._sums, states, fields, rng.permutation(len(self._sums))):
                break
        return np.where(states >= 0, 1, self._floor).reshape((-1,) if np.ndim(x) == 1 else states.shape)

    def predict(self, x: ArrayLike) -> NDArray[np.int64]:
        """`recall`, for a table of patterns."""
        return self.recall(self._table(self._in_order(x)))

    def energy(self, x: ArrayLike) -> Any:
        """−½ Σ w·s·s of a pattern, or of each row. No step of a single neuron raises it."""
        states = self._states(x)
        energies = -np.sum(states @ self._sums * states, axis=1) / (2 * len(self._sums))
        return energies[0] if np.ndim(x) == 1 else energies

    @property
    def _floor(self) -> int:
        return (-1 if self.threshold is None else 0) if self._low is None else self._low

    def _store(self, patterns: NDArray[Any], sums: Doubles, low: int | None) -> None:
        """The sums stay whole numbers, so that a tie is exact."""
        if len(odd := patterns[(patterns != 1) & (patterns != (low or 0))]):
            raise InputError(
                f"Patterns must hold only −1 and 1, or only 0 and 1, but x has {odd[0]}. Give a threshold."
            )
        states = np.where(patterns == 1, 1.0, -1.0)
        self._sums: Doubles = sums + states.T @ states
        self._low = low
        np.fill_diagonal(self._sums, 0)

    def _rows(self, x: ArrayLike) -> NDArray[Any]:
        return self._cut(self._table(np.atleast_2d(finite(self._in_order(x), "x"))))

    def _cut(self, rows: NDArray[Any]) -> NDArray[Any]:
        return rows if self.threshold is None else rows > self.threshold

    def _states(self, x: ArrayLike) -> Doubles:
        rows = np.ascontiguousarray(self._rows(x), np.float64)
        if rows.size and not self._floor <= rows.min() <= rows.max() <= 1:
            raise InputError(f"The stored patterns run from {self._floor} to 1, and x goes beyond.")
        return np.sign(rows - (1 + self._floor) / 2)
