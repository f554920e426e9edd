"""One output's estimator, in scikit-learn's dialect or in River's. Each takes rows and gives codes."""

from typing import Any, Self

import numpy as np
import pandas as pd

from learnsim.arrays import Doubles
from learnsim.learning.records.columns import Columns
from learnsim.world.column import Column

Predictions = tuple[Doubles, Doubles | None]
"""A number or a class for each row; and for classes, the probability of each."""

_TAKE_CATEGORIES = ("lightgbm", "xgboost")


def values_of(column: Column, codes: Doubles) -> Any:
    """As the file has them: classes as text, and NaN for a missing value."""
    if not column.classes:
        return codes.copy()
    return np.array([*column.classes, np.nan], object)[np.nan_to_num(codes, nan=-1).astype(int)]


class Adapter:
    def __init__(self, estimator: Any, columns: Columns, output: int) -> None:
        self.estimator, self._inputs = estimator, columns.inputs
        self._output, self._at = columns.outputs[output], columns.first_output + output
        self._codes = {name: code for code, name in enumerate(self._output.classes or ())}

    def fit(self, records: Doubles) -> Self:
        raise NotImplementedError

    def learn(self, records: Doubles) -> None:
        """Take in some more, in place."""
        raise NotImplementedError

    def predict(self, rows: Doubles) -> Predictions:
        raise NotImplementedError


class BatchAdapter(Adapter):
    def __init__(self, estimator: Any, columns: Columns, output: int) -> None:
        super().__init__(estimator, columns, output)
        self._coded = type(estimator).__module__.startswith(_TAKE_CATEGORIES)
        """These libraries refuse text, and want categories and numbered classes."""
        self._categories: dict[str, Any] = {}
        self._met = np.empty(0)
        """The codes of the classes in the last fit."""

    def fit(self, records: Doubles) -> Self:
        truths = records[:, self._at]
        if self._codes:
            self._met = np.unique(truths)
        if self._coded:
            columns = ((at, own) for at, own in enumerate(self._inputs) if own.classes)
            self._categories = {
                own.name: pd.Series(values_of(own, records[:, at])).dropna().unique() for at, own in columns
            }
            if "enable_categorical" in self.estimator.get_params():
                self.estimator.set_params(enable_categorical=True)
        if len(self._met) != 1:  # a classifier refuses a single class
            target = (
                self._met.searchsorted(truths)
                if self._coded and self._codes
                else values_of(self._output, truths)
            )
            self.estimator.fit(self._frame(records), pd.Series(target, name=self._output.name))
        return self

    def learn(self, records: Doubles) -> None:
        # `partial_fit` must be told of every class at its first call.
        told = {"classes": np.array(sorted(self._codes), object)} if self._codes else {}
        target = pd.Series(values_of(self._output, records[:, self._at]), name=self._output.name)
        self.estimator.partial_fit(self._frame(records), target, **told)
        self._met = np.empty(0)

    def predict(self, rows: Doubles) -> Predictions:
        if not self._codes:
            return np.ravel(self.estimator.predict(self._frame(rows))).astype(np.float64), None
        chances = np.zeros((len(rows), len(self._codes)))
        if len(self._met) == 1:
            chances[:, int(self._met[0])] = 1
        elif hasattr(self.estimator, "predict_proba"):
            chances[:, self._codes_of(self.estimator.classes_)] = self.estimator.predict_proba(
                self._frame(rows)
            )
        else:
            chances[np.arange(len(rows)), self._codes_of(self.estimator.predict(self._frame(rows)))] = 1
        return chances.argmax(axis=1).astype(np.float64), chances

    def _codes_of(self, labels: Any) -> Any:
        if self._coded:
            return self._met[np.ravel(labels).astype(int)].astype(int)
        return [self._codes[label] for label in np.ravel(labels)]

    def _frame(self, rows: Doubles) -> pd.DataFrame:
        frame = {own.name: values_of(own, rows[:, at]) for at, own in enumerate(self._inputs)}
        if not self._coded:
            return pd.DataFrame(frame, copy=False)
        for name, categories in self._categories.items():
            frame[name] = pd.Categorical.from_codes(pd.Index(categories).get_indexer(frame[name]), categories)
        # They refuse brackets in a name, and every lag has them.
        return pd.DataFrame({name.translate(_PLAIN): own for name, own in frame.items()}, copy=False)


_PLAIN = str.maketrans('[]<{}":,', "()_()___")


class RiverAdapter(Adapter):
    def fit(self, records: Doubles) -> Self:
        self.learn(records)
        return self

    def learn(self, records: Doubles) -> None:
        classes = self._output.classes
        for record in records.tolist():
            truth = record[self._at]
            self.estimator.learn_one(
                self._features(record), self._label(classes[int(truth)]) if classes else truth
            )

    def predict(self, rows: Doubles) -> Predictions:
        features = [self._features(row) for row in rows.tolist()]
        if not self._codes:
            return np.array([self.estimator.predict_one(own) for own in features], np.float64), None
        codes = {self._label(name): code for name, code in self._codes.items()}
        answers, chances = np.full(len(rows), np.nan), np.zeros((len(rows), len(codes)))
        for row, own in enumerate(features):
            if given := self._probabilities(own):
                answers[row] = codes[max(given, key=given.__getitem__)]
                chances[row, [codes[label] for label in given]] = list(given.values())
        return answers, chances

    def _probabilities(self, features: dict[str, Any]) -> dict[Any, float]:
        try:
            return dict(self.estimator.predict_proba_one(features))
        except NotImplementedError:
            label = self.estimator.predict_one(features)
            return {} if label is None else {label: 1.0}

    def _label(self, name: str) -> Any:
        """River's binary classifiers know only True and False. True is the class whose name sorts last."""
        return name == max(self._codes) if len(self._codes) == 2 else name

    def _features(self, row: list[float]) -> dict[str, Any]:
        """River leaves a missing value out."""
        pairs = zip(self._inputs, row, strict=False)
        return {
            own.name: own.classes[int(cell)] if own.classes else cell for own, cell in pairs if cell == cell
        }


def adapter_for(estimator: Any, columns: Columns, output: int) -> Adapter:
    return (RiverAdapter if hasattr(estimator, "learn_one") else BatchAdapter)(estimator, columns, output)
