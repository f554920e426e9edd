"""The time-delay network (Waibel and others, 1989), as Weigend and others (1990) used it to forecast."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from learnsim.arrays import Doubles
from learnsim.errors import InputError
from learnsim.networks.estimators.mlp import MLP
from learnsim.networks.estimators.validation import Amount, Count, Whole, check, finite, numbers


@dataclass(eq=False, repr=False)
class TDNN(MLP):
    """An MLP from the last `lags` values of a series to the next.

    Wherever it takes x and y, a series alone will do, and once it has learned a series `predict` takes one.
    With y, the rows of x are windows, oldest value first.

    Examples:
        >>> TDNN(lags=4).fit([10, 20, 30, 20] * 50).forecast(4).round().tolist()
        [10.0, 20.0, 30.0, 20.0]
    """

    _: KW_ONLY
    lags: Count = 12
    decay: Amount | None = 1.0

    def fit(self, x: ArrayLike, y: ArrayLike | None = None, validation: Any = None) -> Self:
        """A `validation` series is the part that follows x."""
        check("lags", self.lags, Count)
        windows, nexts = self._pairs(x, y, np.empty(0))
        if y is None and validation is not None and not isinstance(validation, tuple):
            validation = self._pairs(validation, None, _series(x)[-self.lags :])
            super().fit(windows, nexts, validation)
            return self._follow(validation[0], validation[1], True)
        super().fit(windows, nexts, validation)
        return self._follow(windows, nexts, y is None)

    def partial_fit(self, x: ArrayLike, y: ArrayLike | None = None, classes: ArrayLike | None = None) -> Self:
        """A series goes on where the last one ended."""
        check("lags", self.lags, Count)
        windows, nexts = self._pairs(x, y, getattr(self, "_latest", np.empty(0)))
        super().partial_fit(windows, nexts, classes)
        return self._follow(windows, nexts, y is None)

    def predict(self, x: ArrayLike) -> NDArray[Any]:
        """The value after each window. Of a series, the last answer is thus for the step beyond its end."""
        self._require_fitted()
        shape = numbers(x, "x").shape
        is_series = self._on_series and shape[1:] in ((), (1,))
        return super().predict(_windows(_series(x), self.n_features_in_) if is_series else x)

    def score(self, x: ArrayLike, y: ArrayLike | None = None) -> float:
        return super().score(*self._pairs(x, y, np.empty(0)))

    def prune(self, x: ArrayLike, y: ArrayLike | None = None, tolerance: float = 0.05) -> Self:
        return super().prune(*self._pairs(x, y, np.empty(0)), tolerance)

    def forecast(self, steps: int, after: ArrayLike | None = None) -> Doubles:
        """Feed each answer back as the newest input. Start `after` a series, or the one learned."""
        self._require_fitted()
        check("steps", steps, Whole)
        if not len(self._latest):
            raise InputError("Only a network with one numeric output can be fed its own answers.")
        lags = self.n_features_in_
        series = np.append(
            self._latest if after is None else _windows(_series(after), lags)[-1], np.zeros(steps)
        )
        for step in range(steps):
            series[lags + step] = super().predict(series[None, step : step + lags]).item()
        return series[lags:]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        return tags

    def _pairs(self, x: ArrayLike, y: ArrayLike | None, before: Doubles) -> tuple[Any, Any]:
        if y is not None:
            return x, y
        pairs = _windows(np.append(before, _series(x)), self.lags + 1)
        return pairs[:, :-1], pairs[:, -1]

    def _follow(self, windows: Any, nexts: Any, on_series: bool) -> Self:
        """Remember the window that comes next."""
        last = np.asarray(self._in_order(windows))[-1, 1:], np.asarray(nexts)[-1]
        numeric = not hasattr(self, "classes_") and np.size(last[1]) == 1
        self._on_series = on_series
        self._latest = np.append(*last).astype(np.float64) if numeric else np.empty(0)
        return self


def _series(x: ArrayLike) -> Doubles:
    series = finite(x, "The series")
    if not series.ndim or series.size != len(series):
        raise InputError(
            f"A series has one value a step, but this has shape {series.shape}. For windows, give y."
        )
    return series.ravel().astype(np.float64)


def _windows(series: Doubles, length: int) -> Doubles:
    if len(series) < length:
        raise InputError(f"The series has {len(series)} values, and needs at least {length} for these lags.")
    return sliding_window_view(series, length)
