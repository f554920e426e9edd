"""What the networks of prototypes share."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from learnsim.arrays import Doubles, Floats
from learnsim.networks.estimators.base import Estimator
from learnsim.networks.rules.competition import nearest


@dataclass(eq=False, repr=False)
class Competitive(Estimator):
    """The nearest prototype gives its own answer."""

    @property
    def prototypes_(self) -> Doubles:
        """A row for each, in the data's own units."""
        return self._scaling.undo(self._prototypes.T)

    @property
    def size_(self) -> int:
        return self._prototypes.size

    @property
    def neurons_(self) -> int:
        return len(self._prototypes.T)

    def distances(self, x: ArrayLike) -> Floats:
        """From each scaled record to its nearest prototype."""
        return self._in_chunks(x, lambda signals: nearest(self._prototypes, signals)[1])

    def recognises(self, x: ArrayLike, within: float = 0.25) -> NDArray[np.bool_]:
        """Every answer is one from training, so ask instead whether a record lies about as near a prototype
        as those in training did: no more than `within` beyond the farthest."""
        return self.distances(x) <= self._reach + within

    def _take(self, prototypes: Floats, answers: Floats, reach: float) -> None:
        self._prototypes, self._answers, self._reach = prototypes, answers, reach

    def _outputs(self, signals: Floats) -> Floats:
        return self._answers[nearest(self._prototypes, signals)[0]]
