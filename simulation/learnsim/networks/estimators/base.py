"""The verbs that the networks share. A subclass sees only scaled float32 signals and targets."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import loky
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import KDTree
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import ClassifierTags, RegressorTags
from sklearn.utils.metaestimators import available_if

from learnsim.arrays import Doubles, Floats
from learnsim.errors import InputError
from learnsim.networks.estimators.checked import Checked
from learnsim.networks.estimators.coding import Classes, Numbers, Scaling, Span
from learnsim.networks.estimators.validation import (
    are_classes,
    as_input_error,
    finite,
    integer_labels,
    targets,
)

_CHUNK = 4096  # rows answered at a time, so that what lies between the steps stays in the cache
_THREADED_SIZE, _THREADED_WORK = 1000, 10**8  # with less, threads mostly wait for each other
_FAR_OFF = 20  # standard deviations
_MOST_BATCHES = 1000  # of targets, before those that are alike are merged


class Records(NamedTuple):
    signals: Floats
    targets: Floats


@dataclass(eq=False, repr=False, kw_only=True)
class Estimator(Checked, ABC):
    scale: bool = True
    """Standardise the signals, and fit numeric targets to the outputs' range."""
    classify: bool | None = None
    """Whether y holds classes. By default text, truth values and pandas categories do, and so do
    integers that take two to ten different values, with at least twice as many rows."""

    def fit(self, x: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Learn afresh."""
        return self._fit_with(self._learn, x, y)

    def partial_fit(self, x: ArrayLike, y: ArrayLike | None = None, classes: ArrayLike | None = None) -> Self:
        """Go on learning. The first call fixes the scaling and the classes: name any that come later."""
        if not self.__sklearn_is_fitted__():
            return self._fit_with(self._learn_more, x, y, classes)
        self._check_parameters()
        records = self._records(x, y)
        self._check_scaling(records)
        self._learn_more(records)
        return self

    def predict(self, x: ArrayLike) -> NDArray[Any]:
        return self._in_chunks(x, lambda signals: self._coding.decode(self._evidence(signals)))

    def _classifies(self) -> bool:
        """Until it has seen y it counts as a classifier, so that folds of sorted classes are stratified."""
        return isinstance(self._coding, Classes) if hasattr(self, "_coding") else self.classify is not False

    @available_if(_classifies)  # type: ignore[untyped-decorator]
    def decision_function(self, x: ArrayLike) -> Doubles:
        """A score for each class. Of two classes, the second's score less the first's."""
        scores = self._in_chunks(x, lambda signals: self._classes.scores(self._evidence(signals)))
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    @available_if(_classifies)  # type: ignore[untyped-decorator]
    def predict_proba(self, x: ArrayLike) -> Doubles:
        """The scores, shifted and cut off so that each row sums to 1. They are not calibrated."""
        return self._in_chunks(x, lambda signals: self._classes.probabilities(self._evidence(signals)))

    def score(self, x: ArrayLike, y: ArrayLike) -> float:
        """The share of classes that are right; for numbers R², averaged over the outputs."""
        answers, measure = self.predict(x), accuracy_score if self._classifies() else r2_score
        with as_input_error():
            return float(measure(targets(y, len(answers)), answers))

    def outputs(self, x: ArrayLike) -> Floats:
        """The values of the output neurons, as records × neurons."""
        return self._in_chunks(x, self._outputs)

    def recognises(self, x: ArrayLike, within: float = 0.25) -> NDArray[np.bool_]:
        """For each record, whether all outputs lie `within` this of some target that was trained on."""
        outputs = self.outputs(x)
        return KDTree(self._targets_seen()).query(outputs, p=np.inf)[0] <= within  # type: ignore[no-any-return]

    @property
    def classes_(self) -> NDArray[Any]:
        return self._classes.names

    @property
    def _classes(self) -> Classes:
        if not isinstance(self._coding, Classes):
            raise AttributeError("This network learned numbers. For classes, say classify=True.")
        return self._coding

    @property
    @abstractmethod
    def size_(self) -> int:
        """The multiply-adds of one answer. `work_` has those of all the learning since `fit` began."""

    @abstractmethod
    def _start(self, records: Records) -> None:
        """Make an untrained network."""

    @abstractmethod
    def _learn(self, records: Records) -> None: ...

    def _learn_more(self, records: Records) -> None:
        self._learn(records)

    @abstractmethod
    def _outputs(self, signals: Floats) -> Floats: ...

    def _evidence(self, signals: Floats) -> NDArray[Any]:
        """What an answer is read from."""
        return self._outputs(signals)

    def _span(self, y: NDArray[Any], classes: bool) -> Span | None:
        """What the output neurons can reach, if they are bounded."""
        return None

    def _fit_with(
        self,
        learn: Callable[[Records], None],
        x: ArrayLike,
        y: ArrayLike | None,
        classes: ArrayLike | None = None,
    ) -> Self:
        with self._unchanged_on_failure():
            rows = self._first_table(x)
            self._scaling = Scaling.standard(rows) if self.scale else Scaling.none(rows.shape[1])
            self._coding: Numbers | Classes = self._code(y, len(rows), classes)
            self._rng, self.work_ = np.random.default_rng(self.seed), 0.0
            self._seen: list[Floats] = []
            records = self._records(x, y)
            self._start(records)
            learn(records)
        return self

    def _check_scaling(self, records: Records) -> None:
        """A column that began constant was given a spread of 1, which may prove far off."""
        scaled = [("x", self._scaling, records.signals)]
        if isinstance(self._coding, Numbers):
            scaled.append(("y", self._coding.scaling, records.targets))
        for name, scaling, values in scaled if self.scale else ():
            if np.abs(values[:, scaling.spread == 1]).max(initial=0) > _FAR_OFF:
                raise InputError(
                    f"The first records fixed the scaling, and were too few to show how far {name} varies. "
                    "Give the first call more, or standardise the data and say scale=False."
                )

    def _code(self, y: ArrayLike | None, count: int, classes: ArrayLike | None) -> Numbers | Classes:
        array = targets(y, count)
        if classes is not None:
            return Classes.of(np.asarray(classes), self._span(array, True))
        guessed = integer_labels(array) if self.classify is None else 0
        if guessed > 2 or (are_classes(y) if self.classify is None else self.classify):
            return Classes.of(array, self._span(array, True))
        make = Classes.of_two_integers if guessed else Numbers.of
        return make(array, self.scale, self._span(array, False))

    def _records(self, x: ArrayLike, y: ArrayLike | None) -> Records:
        """Records to train on. Their targets are noted, for `recognises`."""
        records = self._coded(x, y)
        self._seen.append(records.targets)
        if len(self._seen) > _MOST_BATCHES:
            self._seen = [self._targets_seen().round(2)]
        return records

    def _targets_seen(self) -> Floats:
        return np.unique(np.vstack(self._seen), axis=0)

    def _coded(self, x: ArrayLike, y: ArrayLike | None) -> Records:
        signals = self._signals(x)
        return Records(signals, self._coding.encode(targets(y, len(signals))))

    def _signals(self, x: ArrayLike) -> Floats:
        signals = self._in_chunks(x, lambda signals: signals, threads=False)
        if not len(signals):
            raise InputError("x is empty.")
        return signals

    def _in_chunks(
        self, x: ArrayLike, answer: Callable[[Floats], NDArray[Any]], threads: bool = True
    ) -> NDArray[Any]:
        rows = self._table(x := self._in_order(x))

        def answered(start: int) -> NDArray[Any]:
            if (signals := self._scaling.apply(rows[start : start + _CHUNK])) is None:
                finite(x, "x")
                raise InputError("x has a number that is too large.")
            return answer(signals)

        first = answered(0)
        if len(rows) <= _CHUNK:
            return first
        answers = np.empty((len(rows), *first.shape[1:]), first.dtype)

        def fill(start: int) -> None:
            answers[start : start + _CHUNK] = answered(start) if start else first

        threads = threads and self.size_ >= _THREADED_SIZE and self.size_ * len(rows) >= _THREADED_WORK
        with ThreadPoolExecutor(loky.cpu_count()) as pool:  # it starts no thread until it is used
            list((pool.map if threads else map)(fill, range(0, len(rows), _CHUNK)))
        return answers

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        if self._classifies():
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        else:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
            tags.target_tags.multi_output = True
        # Left to tell the kind of y itself, it takes continuous targets, which a classifier would refuse.
        tags.no_validation = self.classify is None
        return tags
