"""From what a user hands to a network, to checked arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from learnsim.errors import InputError


def _array(values: ArrayLike, name: str) -> NDArray[Any]:
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked values. Fill them in, or leave their rows out.")
    try:
        return np.asarray(values)
    except ValueError:
        raise InputError(f"The rows of {name} differ in length.") from None


def numbers(values: ArrayLike, name: str) -> NDArray[Any]:
    """An array of real numbers, of any shape. It is not copied, nor yet checked for being finite."""
    array = _array(values, name)
    if array.dtype.kind in "fiub":
        return array
    if array.dtype.kind not in "OUST":
        raise InputError(f"{name} must hold real numbers, not {array.dtype}.")
    try:
        return array.astype(np.float64)
    except (TypeError, ValueError):
        at = next(at for at, value in np.ndenumerate(array) if not _is_number(value))
        found = f"{_place(at, values)} is {array.item(at)!r}" if at else f"is a {type(values).__name__}"
        raise InputError(f"{name} must be an array of numbers, but {found.removeprefix(' ')}.") from None


def _is_number(value: Any) -> bool:
    try:
        float(value)
    except (TypeError, ValueError):
        return False
    return True


def _place(at: tuple[int, ...], values: Any) -> str:
    if len(at) != 2:
        return f"row {at[0]}"
    return f"row {at[0]}, column {getattr(values, 'columns', range(at[1] + 1))[at[1]]!r}"


def finite(values: ArrayLike, name: str) -> NDArray[Any]:
    array = numbers(values, name)
    if not np.isfinite(array).all():
        at = tuple(np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist())
        fault = "NaN" if np.isnan(np.atleast_1d(array)[at]) else "infinity"
        raise InputError(f"{name} has {fault} in {_place(at, values)}. Fill it in, or leave the row out.")
    return array


def table(x: ArrayLike, columns: int | None = None) -> NDArray[Any]:
    """Records × signals, with as many `columns` as the network was fitted on."""
    array = numbers(x, "x")
    if array.ndim != 2:
        raise InputError(
            f"x must be a table of records × signals, but its shape is {array.shape}. "
            "Use reshape(-1, 1) for one signal, or reshape(1, -1) for one record."
        )
    if columns is None and not array.size:
        raise InputError(f"x is empty: its shape is {array.shape}.")
    if columns not in (None, array.shape[1]):
        raise InputError(f"x has shape {array.shape}, but the network was fitted on {columns} columns.")
    return array


def column_names(x: Any) -> list[str] | None:
    names = list(getattr(x, "columns", ()))
    return names if names and all(isinstance(name, str) for name in names) else None


def in_order(x: Any, names: list[str] | None) -> Any:
    """A DataFrame with its columns as they stood in training."""
    if names is None or (own := column_names(x)) in (None, names):
        return x
    if missing := [name for name in names if name not in (own or ())]:
        raise InputError(f"x lacks the column {missing[0]!r}, which the network was fitted on.")
    return x[names]


def targets(y: ArrayLike | None, count: int) -> NDArray[Any]:
    if y is None:
        raise InputError("This network learns from targets: give y as well as x.")
    array = _array(y, "y")
    if array.ndim not in (1, 2) or len(array) != count or not array.size:
        raise InputError(f"y must have a row for each of x's {count} rows, but its shape is {array.shape}.")
    if array.dtype.kind == "U" and not isinstance(y, np.ndarray):
        labels(np.asarray(y, object))  # NumPy has turned any NaN among the text into "nan"
    return array


def are_classes(y: Any) -> bool:
    """Text, truth values and pandas categories are classes."""
    array = np.asarray(y)
    if array.dtype == object:
        return any(isinstance(value, str | bytes | bool) for value in array.flat)
    return (
        array.dtype.kind in "UST"
        or (array.dtype == bool and array.size == len(array))
        or str(getattr(y, "dtype", "")) == "category"
    )


def labels(y: NDArray[Any]) -> NDArray[Any]:
    """One class for each record."""
    if y.size != len(y):
        raise InputError(f"Classes must stand in one column, but y has shape {y.shape}.")
    y = y.ravel()
    if y.dtype == object and any(isinstance(value, str) for value in y):
        for row, value in enumerate(y):
            if not isinstance(value, str):
                raise InputError(f"y has {value!r} in row {row}, where a class is missing or is not text.")
    elif y.dtype.kind in "fO":
        finite(y, "y")
    return y


def two_valued(y: NDArray[Any]) -> bool:
    """Whether no column of these numbers has more than two values."""
    rows = finite(y, "y").reshape(len(y), -1)
    return bool(np.all((rows == rows.min(axis=0)) | (rows == rows.max(axis=0))))
