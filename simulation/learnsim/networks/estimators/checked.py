"""What all ten networks have: scikit-learn's interface, a seed, and checks of what they are given."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import Any

from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import validate_data

from learnsim.errors import InputError
from learnsim.networks.estimators.validation import Whole, as_input_error, check, finite, numbers


class NotFitted(InputError, NotFittedError):  # type: ignore[misc]
    """Both our own kind of fault, and the one that scikit-learn expects."""


@dataclass(eq=False, repr=False, kw_only=True)
class Checked(BaseEstimator):  # type: ignore[misc]
    """The fields of a subclass are its parameters. `fit` checks each against its annotation."""

    seed: Whole | None = 0
    """None draws a new one at each `fit`."""

    set_params = as_input_error()(BaseEstimator.set_params)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_features_in_")

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFitted(f"This {type(self).__name__} is not fitted yet: call fit first.")

    def _check_parameters(self) -> None:
        for field in fields(self):
            if (value := getattr(self, field.name)) is not field.default:
                check(field.name, value, field.type)

    @contextmanager
    def _unchanged_on_failure(self) -> Iterator[None]:
        before = dict(vars(self))
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise

    def _first_table(self, x: ArrayLike) -> NDArray[Any]:
        """Records × signals. Notes the number and the names of the columns."""
        self._check_parameters()
        rows = finite(x, "x")
        with as_input_error():
            validate_data(self, x, dtype=None, skip_check_array=rows.ndim == 2 and rows.size > 0)
        return rows

    def _in_order(self, x: Any) -> Any:
        """A DataFrame with its columns as they stood in training."""
        self._require_fitted()
        if not (hasattr(x, "columns") and hasattr(self, "feature_names_in_")):
            return x
        names, own = self.feature_names_in_.tolist(), list(x.columns)
        if own == names or not any(isinstance(name, str) for name in own):
            return x
        if missing := [name for name in names if name not in own]:
            raise InputError(f"x lacks the column {missing[0]!r}, which the network was fitted on.")
        return x[names]

    def _table(self, x: ArrayLike) -> NDArray[Any]:
        """scikit-learn's check takes ten times as long as one answer, so it only words a fault."""
        rows = numbers(x, "x")
        if rows.shape[1:] != (self.n_features_in_,):
            with as_input_error():
                validate_data(self, rows, reset=False)
        return rows
