"""Radial basis functions (Broomhead and Lowe, 1988; normalised: Moody and Darken, 1989)."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from scipy.spatial.distance import cdist

from learnsim.arrays import Doubles, Floats
from learnsim.errors import InputError
from learnsim.networks.estimators.base import Estimator, Records
from learnsim.networks.estimators.validation import Amount, Positive, finite
from learnsim.networks.rules.competition import nearest, some_of, sums_by
from learnsim.networks.rules.kohonen import small_map

_ROUNDS, _CHUNK = 10, 4096
_WIDTHS = np.array([0.5, 1.5, 4.5])  # in mean distances from a centre to the next


def k_means(signals: Floats, count: int, rng: np.random.Generator) -> tuple[Floats, float]:
    """Lloyd's rounds from random records. Returns the centres as prototypes, and the work."""
    centres = some_of(signals, count, rng)
    for _ in range(_ROUNDS):
        winners = nearest(centres, signals)[0]
        members = np.bincount(winners, minlength=centres.shape[1])
        np.divide(sums_by(winners, signals, len(members)).T, members, out=centres, where=members > 0)
    return centres, _ROUNDS * len(signals) * (centres.size + len(centres))


@dataclass(eq=False, repr=False)
class RBF(Estimator):
    """A hidden neuron's value is exp(−(distance / width)²). The outputs are fitted by least squares.

    Examples:
        >>> x = [[step / 10] for step in range(31)]
        >>> RBF(centres=10).fit(x, [value**2 for [value] in x]).predict([[2], [3]]).round().tolist()
        [4.0, 9.0]
    """

    centres: Annotated[int, Field(ge=1, le=10**4)] | Sequence[Sequence[float]] = 20
    """How many, or the centres themselves."""
    _: KW_ONLY
    placement: Literal["kmeans", "random", "som"] = "kmeans"
    width: Positive | None = None
    """On the scaled signals. By default the best of three that suit the gaps between the centres."""
    normalised: bool = False
    """Divide the hidden values by their sum."""
    bias: bool = True
    decay: Amount = 1e-3
    """Times the squared weights, it is added to the squared error."""

    @property
    def centres_(self) -> Doubles:
        return self._scaling.undo(self._centres)

    @property
    def size_(self) -> int:
        return self._centres.size + self.weights_.size

    @property
    def neurons_(self) -> int:
        return len(self._centres) + len(self.weights_)

    def _start(self, records: Records) -> None:
        self._centres = self._place(records.signals).astype(np.float64)
        self._normalised, self._bias = self.normalised, self.bias
        self.width_ = float(self.width or self._best_width(records))
        size = len(self._centres) + self.bias
        self._products, self._pulls = np.zeros((size, size)), np.zeros((size, records.targets.shape[1]))

    def _best_width(self, records: Records) -> float:
        gaps = cdist(self._centres, self._centres)
        gaps = np.where(gaps > 0, gaps, np.inf).min(axis=1)
        if not np.isfinite(gaps).all():
            return 1.0
        some = self._rng.permutation(len(records.signals))[: max(_CHUNK, 4 * len(gaps))]
        sample = Records(records.signals[some], records.targets[some])
        return min(gaps.mean() * _WIDTHS, key=lambda width: self._unseen_error(sample, width))  # type: ignore[no-any-return]

    def _unseen_error(self, records: Records, width: float) -> float:
        """An estimate by generalised cross-validation (Golub, Heath and Wahba, 1979)."""
        hidden = self._hidden(records.signals, width)
        products = hidden.T @ hidden
        inverse = self._inverse(products, len(hidden), records.targets.shape[1])
        misses = hidden @ (inverse @ (hidden.T @ records.targets)) - records.targets
        return float(np.sum(misses**2) / max(len(hidden) - np.sum(inverse * products), 1e-9) ** 2)

    def _inverse(self, products: Doubles, count: int, outputs: int) -> Doubles:
        """Of the products with the decay added. It charges the work of a whole fit to `count` records."""
        size = len(products)
        self.work_ += count * (self._centres.size + size * (outputs + size / 2)) + size**3
        return np.linalg.pinv(products + self.decay * np.diag(np.arange(size) >= self._bias), hermitian=True)

    def _place(self, signals: Floats) -> Floats:
        if not isinstance(self.centres, int | np.integer):
            given = finite(self.centres, "centres")
            if given.shape[1:] != signals.shape[1:]:
                raise InputError(f"centres has shape {given.shape}, but x has {signals.shape[1]} columns.")
            return self._signals(given)
        if self.placement == "random":
            return some_of(signals, self.centres, self._rng).T
        if self.placement == "som":
            centres, work = small_map(signals, int(self.centres), self._rng, _ROUNDS)
        else:
            centres, work = k_means(signals, self.centres, self._rng)
        self.work_ += work
        return centres.T

    def _learn(self, records: Records) -> None:
        """The sums go on from earlier calls, so the weights are the best for all the records so far."""
        for start in range(0, len(records.signals), _CHUNK):
            hidden = self._hidden(records.signals[start : start + _CHUNK], self.width_)
            self._products += hidden.T @ hidden
            self._pulls += hidden.T @ records.targets[start : start + _CHUNK]
        self.weights_ = (self._inverse(self._products, *records.targets.shape) @ self._pulls).T
        """A row for each output, with its bias first."""

    def _hidden(self, signals: Floats, width: float) -> Doubles:
        powers = cdist(signals, self._centres, "sqeuclidean") / -(width**2)
        if self._normalised:
            hidden = np.exp(powers - powers.max(axis=1, keepdims=True))  # so that far away they are not all 0
            hidden /= hidden.sum(axis=1, keepdims=True)
        else:
            hidden = np.exp(powers)
        return np.hstack([np.ones((len(hidden), int(self._bias))), hidden])

    def _outputs(self, signals: Floats) -> Floats:
        return (self._hidden(signals, self.width_) @ self.weights_.T).astype(np.float32)
