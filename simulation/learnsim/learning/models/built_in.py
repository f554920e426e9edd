"""The models `ridge` and `trees`, on scikit-learn."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import StandardScaler

from learnsim.arrays import Doubles


def ridge(is_class: bool, **options: Any) -> "Encoded":
    """For classes, a logistic regression with the same penalty."""
    if is_class:
        return Encoded(LogisticRegression(**{"max_iter": 1000} | options), missing=0.0)
    return Encoded(Ridge(**options), missing=0.0)


def trees(is_class: bool, **options: Any) -> "Encoded":
    """Few trees with small leaves, as suits a few hundred records."""
    boosting = HistGradientBoostingClassifier if is_class else HistGradientBoostingRegressor
    return Encoded(boosting(**{"max_iter": 30, "min_samples_leaf": 5, "random_state": 0} | options), np.nan)


class Encoded:
    """An estimator behind one-hot classes and standardised numbers.

    A `ColumnTransformer` would give the same, but takes several times as long as a ridge regression does.
    """

    def __init__(self, estimator: Any, missing: float) -> None:
        self._estimator, self._missing = estimator, missing

    def fit(self, frame: pd.DataFrame, target: Any) -> Self:
        text = [name for name, kind in frame.dtypes.items() if kind != np.float64]
        self._classes = {name: np.array(sorted(frame[name].dropna().unique()), object) for name in text}
        self._numbers = [name for name in frame.columns if name not in text and frame[name].notna().any()]
        self._scaler = StandardScaler().fit(self._numbers_of(frame)) if self._numbers else None
        self._estimator.fit(self._encoded(frame), np.asarray(target))
        return self

    def predict(self, frame: pd.DataFrame) -> Any:
        return self._estimator.predict(self._encoded(frame))

    def predict_proba(self, frame: pd.DataFrame) -> Any:
        return self._estimator.predict_proba(self._encoded(frame))

    @property
    def classes_(self) -> Any:
        return self._estimator.classes_

    def _numbers_of(self, frame: pd.DataFrame) -> Doubles:
        return np.array([frame[name].to_numpy() for name in self._numbers]).T

    def _encoded(self, frame: pd.DataFrame) -> Doubles:
        parts = [frame[name].to_numpy(object)[:, None] == own for name, own in self._classes.items()]
        if self._scaler:
            scaled = (self._numbers_of(frame) - self._scaler.mean_) / self._scaler.scale_
            parts.append(np.where(np.isnan(scaled), self._missing, scaled))
        table = np.hstack([np.empty((len(frame), 0)), *parts])
        return table if table.shape[1] else np.zeros((len(frame), 1))
