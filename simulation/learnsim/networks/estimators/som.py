"""The self-organising map (Kohonen, 1982)."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field
from scipy.spatial import KDTree
from sklearn.base import TransformerMixin

from learnsim.arrays import Doubles, Floats, Indices
from learnsim.errors import InputError
from learnsim.networks.estimators.base import Records
from learnsim.networks.estimators.coding import Classes, Numbers
from learnsim.networks.estimators.competitive import Competitive
from learnsim.networks.estimators.validation import Count, Positive
from learnsim.networks.rules.competition import nearest
from learnsim.networks.rules.kohonen import labelled, organise, tally, usual_schedule

Rate = Annotated[float, Field(gt=0, le=1)]
Side = Annotated[int, Field(ge=1, le=1000)]


@dataclass(eq=False, repr=False)
class SOM(TransformerMixin, Competitive):  # type: ignore[misc]
    """With y, each neuron answers the commonest class or the mean of the records that it wins.

    Without y, `predict` gives the winner's number: row × columns + column.

    Examples:
        >>> chain = SOM(shape=(1, 3)).fit([[0], [1], [10], [11], [20], [21]])
        >>> chain.transform([[10]]).tolist()  # the map is ordered, so the middle records go to its middle
        [[0, 1]]
    """

    shape: Annotated[Sequence[Side], Field(min_length=2, max_length=2)] = (10, 10)
    _: KW_ONLY
    neighbourhood: Literal["gaussian", "square"] = "gaussian"
    steps: Count = 10_000
    """Records shown, over which the rate and the radius shrink."""
    rate: Rate = 0.5
    last_rate: Rate = 0.05
    radius: Positive | None = None
    """By default half the map's longer side."""
    last_radius: Positive = 0.5

    @property
    def map_(self) -> Doubles:
        """The prototypes, as rows × columns × signals."""
        return self.prototypes_.reshape(*self._shape, -1)

    def predict(self, x: ArrayLike) -> NDArray[Any]:
        self._require_fitted()
        return super().predict(x) if self._answers.size else self._in_chunks(x, self._winners)

    def transform(self, x: ArrayLike) -> NDArray[np.int64]:
        """The row and column of each record's winner."""
        return np.column_stack(np.unravel_index(self._in_chunks(x, self._winners), self._shape))

    def score(self, x: ArrayLike, y: ArrayLike | None = None) -> float:
        """For a map without labels, minus the quantisation error."""
        self._require_fitted()
        return super().score(x, y) if self._answers.size else -self.quantisation_error(x)  # type: ignore[arg-type]

    def quantisation_error(self, x: ArrayLike) -> float:
        """The mean distance from a scaled record to its winner."""
        return float(self.distances(x).mean())

    def topographic_error(self, x: ArrayLike) -> float:
        """The share of records whose two nearest neurons do not touch, even at a corner."""
        signals = self._signals(x)
        two = KDTree(self._prototypes.T).query(signals, [1, min(2, self._prototypes.shape[1])])[1]
        return float(np.mean(np.abs(np.diff(np.unravel_index(two, self._shape))).max(axis=0) > 1))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required, tags.transformer_tags.preserves_dtype = False, []
        return tags

    def _winners(self, signals: Floats) -> Indices:
        return nearest(self._prototypes, signals)[0]

    def _code(self, y: ArrayLike | None, count: int, classes: ArrayLike | None) -> Numbers | Classes:
        return Numbers.of(np.empty((1, 0)), False, None) if y is None else super()._code(y, count, classes)

    def _coded(self, x: ArrayLike, y: ArrayLike | None) -> Records:
        if isinstance(self._coding, Classes) or self._coding.shape != (0,):
            return super()._coded(x, y)
        if y is not None:
            raise InputError("This map was fitted without y. To label it, fit it again.")
        signals = self._signals(x)
        return Records(signals, signals[:, :0])

    def _start(self, records: Records) -> None:
        self._shape = rows, columns = int(self.shape[0]), int(self.shape[1])
        first = records.signals[self._rng.integers(len(records.signals), size=rows * columns)]
        self._take(first.T.copy(), records.targets[:0], 0.0)
        self._sums, self._done = np.zeros((rows * columns, 1 + records.targets.shape[1])), 0

    def _learn(self, records: Records) -> None:
        self._organise(records, self.steps)

    def _learn_more(self, records: Records) -> None:
        """A step for each record, further along the same schedule."""
        self._organise(records, len(records.signals))

    def _organise(self, records: Records, steps: int) -> None:
        usual = usual_schedule(self._shape, self.steps, self.neighbourhood == "square")
        schedule = usual._replace(
            rate=self.rate,
            last_rate=self.last_rate,
            radius=self.radius or usual.radius,
            last_radius=self.last_radius,
        )
        prototypes, count = self._prototypes, len(records.signals)
        self.work_ += organise(
            prototypes, self._shape, records.signals, schedule, self._rng, self._done, steps
        )
        self._done += steps
        sums, reach = tally(prototypes, *records)
        # Neurons move, so what they won long ago fades: by e for every ten records a neuron.
        fading = np.exp(-count / (10 * len(sums)))
        self._sums = fading * self._sums + sums
        self._take(prototypes, labelled(prototypes, self._sums), max(reach, fading * self._reach))
        self.work_ += count * self.size_
