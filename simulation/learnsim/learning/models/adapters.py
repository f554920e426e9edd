"""One output's estimator, in scikit-learn's dialect or in River's. Each takes rows of a sheet."""

import re
from typing import Any, Self

import numpy as np
import pandas as pd

from learnsim.arrays import Doubles
from learnsim.learning.records.columns import Columns
from learnsim.world.column import Column


def _innermost(estimator: Any, through_pipelines: bool) -> Any:
    """The estimator inside a search, a calibration or a change of the target, which hand the inputs on."""
    inner = getattr(estimator, "estimator", getattr(estimator, "regressor", None))
    if through_pipelines and hasattr(estimator, "steps"):
        inner = estimator.steps[-1][1]
    return estimator if inner is None else _innermost(inner, through_pipelines)


def _labels(classes: tuple[str, ...]) -> np.ndarray:
    """Whole numbers stay such, for `class_weight` or a `pos_label` names them so."""
    whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in classes)
    return np.array(classes).astype(np.int64) if whole else np.array(classes, object)


def values_of(column: Column, codes: Doubles) -> Any:
    """As the file has them: classes as text, and NaN for a missing value."""
    if not column.classes:
        return codes.copy()
    return np.array([*column.classes, np.nan], object)[np.nan_to_num(codes, nan=-1).astype(int)]


def _finite(answers: Any) -> Doubles:
    if not np.isfinite(numbers := np.asarray(answers, np.float64)).all():
        raise ValueError("an answer is not a finite number")
    return numbers


class Adapter:
    def __init__(self, estimator: Any, columns: Columns, output: int) -> None:
        self.estimator, self._inputs = estimator, columns.inputs
        self._output, self._at = columns.outputs[output], columns.first_output + output
        self._labels = _labels(self._output.classes or ())
        self._codes = {label: code for code, label in enumerate(self._labels.tolist())}

    def fit(self, records: Doubles) -> Self:
        raise NotImplementedError

    def learn(self, records: Doubles) -> None:
        """Take in some more, in place."""
        raise NotImplementedError

    def predict(self, rows: Doubles) -> Doubles:
        """For each row a number, or a class's code and then the probability of each. NaN is no answer."""
        raise NotImplementedError


class BatchAdapter(Adapter):
    def __init__(self, estimator: Any, columns: Columns, output: int) -> None:
        super().__init__(estimator, columns, output)
        self._coded = type(_innermost(estimator, False)).__module__.startswith(("lightgbm", "xgboost"))
        """These libraries refuse text as an input, and want categories."""
        self._numbered = type(_innermost(estimator, True)).__module__.startswith("xgboost")
        """It wants the classes of its target numbered from 0."""
        self._categories: dict[str, Any] = {}
        self._met = np.empty(0)
        """The codes of the classes in the last fit, in the order of their names."""

    def fit(self, records: Doubles) -> Self:
        truths = records[:, self._at]
        if self._codes:
            met, numbers = np.unique(self._target(truths), return_inverse=True)
            self._met = np.array([self._codes[label] for label in met.tolist()])
        if self._coded:
            columns = ((at, own) for at, own in enumerate(self._inputs) if own.classes)
            self._categories = {
                own.name: pd.Categorical(values_of(own, records[:, at])).categories for at, own in columns
            }
            if "enable_categorical" in (inner := _innermost(self.estimator, False)).get_params():
                inner.set_params(enable_categorical=True)
        if len(self._met) != 1:  # a classifier refuses a single class
            numbered = self._numbered and self._codes
            target = numbers if numbered else self._target(truths)
            self.estimator.fit(self._frame(records), pd.Series(target, name=self._output.name))
        return self

    def learn(self, records: Doubles) -> None:
        # `partial_fit` must be told of every class at its first call.
        told = {"classes": np.sort(self._labels)} if self._codes else {}
        target = pd.Series(self._target(records[:, self._at]), name=self._output.name)
        self.estimator.partial_fit(self._frame(records), target, **told)
        self._met = np.empty(0)

    def predict(self, rows: Doubles) -> Doubles:
        frame = self._frame(rows)
        if not self._codes:
            return _finite(self.estimator.predict(frame)).reshape(len(rows), 1)
        chances = np.zeros((len(rows), len(self._codes)))
        if len(self._met) == 1:
            chances[:, int(self._met[0])] = 1
        elif hasattr(self.estimator, "predict_proba"):
            chances[:, self._codes_of(self.estimator.classes_)] = _finite(self.estimator.predict_proba(frame))
        else:
            chances[np.arange(len(rows)), self._codes_of(self.estimator.predict(frame))] = 1
        return np.column_stack([chances.argmax(axis=1), chances])

    def _target(self, truths: Doubles) -> Any:
        return self._labels[truths.astype(int)] if self._codes else truths.copy()

    def _codes_of(self, labels: Any) -> Any:
        codes = dict(enumerate(self._met.astype(int).tolist())) if self._numbered else self._codes
        if strays := [label for label in np.ravel(labels).tolist() if label not in codes]:
            raise ValueError(
                f"{self._output.name!r} holds classes, and the answer {strays[0]!r} is none of them"
            )
        return [codes[label] for label in np.ravel(labels).tolist()]

    def _frame(self, rows: Doubles) -> pd.DataFrame:
        frame = {own.name: values_of(own, rows[:, at]) for at, own in enumerate(self._inputs)}
        if not self._coded:
            return pd.DataFrame(frame, copy=False)
        for name, categories in self._categories.items():
            frame[name] = pd.Categorical.from_codes(categories.get_indexer(frame[name]), categories)
        # They refuse brackets in a name, and every lag has them.
        return pd.DataFrame({name.translate(_PLAIN): own for name, own in frame.items()}, copy=False)


_PLAIN = str.maketrans('[]<{}":,', "()_()___")


class RiverAdapter(Adapter):
    def fit(self, records: Doubles) -> Self:
        self.learn(records)
        return self

    def learn(self, records: Doubles) -> None:
        labels = [self._label(own) for own in self._codes]
        for record in records.tolist():
            truth = record[self._at]
            self.estimator.learn_one(self._features(record), labels[int(truth)] if labels else truth)

    def predict(self, rows: Doubles) -> Doubles:
        codes = {self._label(label): code for label, code in self._codes.items()}
        said = np.full((len(rows), 1 + len(codes)), 1 / max(1, len(codes)))
        said[:, 0] = np.nan
        for own, features in zip(said, map(self._features, rows.tolist()), strict=True):
            if not codes:
                if (answer := self.estimator.predict_one(features)) is not None:
                    own[0] = _finite(answer)
            elif given := self._probabilities(features):
                own[0] = codes[max(given, key=given.__getitem__)]
                own[1:] = _finite([given.get(label, 0) for label in codes])
        return said

    def _probabilities(self, features: dict[str, Any]) -> dict[Any, float]:
        try:
            return dict(self.estimator.predict_proba_one(features))
        except NotImplementedError:
            label = self.estimator.predict_one(features)
            return {} if label is None else {label: 1.0}

    def _label(self, label: str | int) -> Any:
        """River's binary classifiers know only True and False. True is the class that sorts last."""
        return label == max(self._codes) if len(self._codes) == 2 else label

    def _features(self, row: list[float]) -> dict[str, Any]:
        """River leaves a missing value out."""
        pairs = zip(self._inputs, row, strict=False)
        return {
            own.name: own.classes[int(cell)] if own.classes else cell for own, cell in pairs if cell == cell
        }


def adapter_for(estimator: Any, columns: Columns, output: int) -> Adapter:
    return (RiverAdapter if hasattr(estimator, "learn_one") else BatchAdapter)(estimator, columns, output)
