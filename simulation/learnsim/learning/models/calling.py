"""A call into a user's estimator, which may raise, print or warn, and do so at each of a thousand fits."""

import re
import sys
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import TypeVar

from learnsim.errors import ModelError

T = TypeVar("T")

_WARNED = set[tuple[str, int]]()
"""The lines whose warning has been shown. Python forgets that whenever a library changes its filters."""


def guarded(model: str, what: str, call: Callable[[], T]) -> T:
    """What it prints goes to standard error, for standard output may be JSON."""
    caught: list[warnings.WarningMessage] = []
    try:
        with redirect_stdout(sys.stderr), warnings.catch_warnings(record=True) as caught:
            return call()
    except Exception as error:
        first, *rest = str(error).strip().split("\n")
        # A search quotes the tracebacks of its fits, which end with the cause.
        quoted = [line for line in rest if re.match(r"[\w.]+Error: ", line)][-1:]
        cause = " ".join([f"{type(error).__name__}: {first}", *quoted])
        raise ModelError(f"the model {model!r} could not {what}. {cause}") from error
    finally:
        for own in caught:
            if (own.filename, own.lineno) not in _WARNED:
                _WARNED.add((own.filename, own.lineno))
                warnings.showwarning(own.message, own.category, own.filename, own.lineno)
