"""Fits that many runs share, so that a model is fitted to the same records only once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TypeVar

import cloudpickle
from filelock import FileLock

T = TypeVar("T")

_FOLDER = ContextVar[Path | None]("shared fits", default=None)


@contextmanager
def shared_fits(folder: str | Path | None) -> Iterator[None]:
    """Keep the fits that are made meanwhile in a folder, which other processes may use too; None keeps none.

    It holds pickles, so nobody else may be able to write to it.
    """
    token = _FOLDER.set(None if folder is None else Path(folder))
    try:
        yield
    finally:
        _FOLDER.reset(token)


def fitted_once(key: Callable[[], str], fit: Callable[[], T]) -> T:
    """`key` gives a hexadecimal digest of all that the fit depends on."""
    if (folder := _FOLDER.get()) is None:
        return fit()
    file = folder / (name := key())
    if not file.exists():
        with FileLock(folder / f"{name[:2]}.lock"):
            if not file.exists():
                fitted, partial = fit(), file.with_suffix(".partial")
                try:
                    partial.write_bytes(cloudpickle.dumps(fitted))
                    partial.rename(file)
                except OSError:  # a full disk costs only the sharing
                    partial.unlink(missing_ok=True)
                return fitted
    return cloudpickle.loads(file.read_bytes())  # type: ignore[no-any-return]
