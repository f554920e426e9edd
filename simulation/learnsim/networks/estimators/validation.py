"""Checks of parameters and data. scikit-learn finds most faults, and they are raised as `InputError`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import ConfigDict, Field, TypeAdapter, ValidationError
from sklearn.utils import check_array, column_or_1d

from learnsim.errors import InputError

Count = Annotated[int, Field(ge=1, le=10**9)]
Whole = Annotated[int, Field(ge=0)]
Positive = Annotated[float, Field(gt=0)]
Amount = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, lt=1)]

_MOST_LABELS = 10


@contextmanager
def as_input_error() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(str(error)) from None


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    return [*map(_plain, value)] if isinstance(value, Sequence) and not isinstance(value, str) else value


@cache
def _checker(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation, config=ConfigDict(strict=True, allow_inf_nan=False))


def check(name: str, value: Any, annotation: Any) -> None:
    try:
        _checker(annotation).validate_python(_plain(value))
    except ValidationError as error:
        faults = [fault for fault in error.errors() if not fault["type"].endswith(("_type", "_of", "_str"))]
        wanted = (faults or error.errors())[0]["msg"].removeprefix("Input ")
        raise InputError(f"{name}={value!r:.60}: {wanted}.") from None


def _array(values: ArrayLike, name: str) -> NDArray[Any]:
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked values. Fill them in, or leave their rows out.")
    try:
        return np.asarray(values)
    except ValueError:
        raise InputError(f"The rows of {name} differ in length.") from None


def numbers(values: ArrayLike, name: str) -> NDArray[Any]:
    """Of any shape, and not yet checked for being finite. An array of numbers passes at no cost."""
    if (array := _array(values, name)).dtype.kind in "fiub":
        return array
    if array.dtype.kind in "mM":
        raise InputError(f"{name} must hold numbers, not {array.dtype}.")
    with as_input_error():
        return np.asarray(check_array(values, dtype=float, ensure_2d=False, ensure_all_finite=False))


def finite(values: ArrayLike, name: str) -> NDArray[Any]:
    array = numbers(values, name)
    if not np.isfinite(array).all():
        at = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist()
        fault, place = "NaN" if np.isnan(np.atleast_1d(array)[*at]) else "infinity", f"row {at[0]}"
        if len(at) == 2:
            place += f", column {getattr(values, 'columns', range(at[1] + 1))[at[1]]!r}"
        raise InputError(f"{name} has {fault} in {place}. Fill it in, or leave the row out.")
    return array


def targets(y: ArrayLike | None, count: int) -> NDArray[Any]:
    if y is None:
        raise InputError("This network requires y to be passed, but the target y is None.")
    array = _array(y, "y")
    if array.ndim not in (1, 2) or len(array) != count or not array.size:
        raise InputError(f"y must have a row for each of x's {count} rows, but its shape is {array.shape}.")
    if array.dtype.kind == "U" and not isinstance(y, np.ndarray):
        labels(np.asarray(y, object).ravel())  # NumPy has turned any NaN among the text into "nan"
    return array


def are_classes(y: Any) -> bool:
    """Text, truth values and pandas categories are classes."""
    array = np.asarray(y)
    if array.dtype == object:
        return any(isinstance(value, str | bytes | bool) for value in array.flat)
    one_column_of_truths = array.dtype == bool and array.size == len(array)
    return array.dtype.kind in "UST" or one_column_of_truths or str(getattr(y, "dtype", "")) == "category"


def integer_labels(y: NDArray[Any]) -> int:
    """How many classes a column of integers seems to name, or 0 if its values are many or seldom repeat."""
    count = len(np.unique(y)) if y.dtype.kind in "iu" and y.ndim == 1 else 0
    return count if 2 <= count <= min(_MOST_LABELS, len(y) / 2) else 0


def labels(y: NDArray[Any]) -> NDArray[Any]:
    """One class for each record."""
    if y.ndim != 1:
        with as_input_error():
            y = column_or_1d(y, warn=True)
    if y.dtype == object and any(isinstance(value, str) for value in y):
        for row, value in enumerate(y):
            if not isinstance(value, str):
                raise InputError(f"y has {value!r} in row {row}, where a class is missing or is not text.")
    elif y.dtype.kind in "fO" and np.any(finite(y, "y") % 1):
        raise InputError(
            "This network learns classes, but y is continuous. If these are classes, make them text."
        )
    return y


def two_valued(y: NDArray[Any]) -> bool:
    """Whether no column of these numbers has more than two values."""
    rows = finite(y, "y").reshape(len(y), -1)
    return bool(np.all((rows == rows.min(axis=0)) | (rows == rows.max(axis=0))))
