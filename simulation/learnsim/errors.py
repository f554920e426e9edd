"""The one exception for faults in what a user gave us."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message stands alone: the command line prints it and exits with status 2.

    Examples:
        >>> from learnsim import load
        >>> load("xor", {"entity.lerners": 2})  # doctest: +ELLIPSIS
        Traceback (most recent call last):
        learnsim.errors.InputError: ...: entity.lerners: unknown key. Did you mean 'learners'?
    """


def nearest(name: str, valid: Iterable[str]) -> str:
    """A sentence that points from a wrong name to the nearest valid one, or lists the valid ones."""
    names = {other.casefold(): other for other in valid}
    if close := get_close_matches(name.casefold(), names, n=1):
        return f"Did you mean {names[close[0]]!r}?"
    listed = [repr(other) for other in names.values()]
    return f"Valid names: {', '.join(listed[:20]) or 'none'}{', …' if len(listed) > 20 else '.'}"


class ModelError(InputError):
    """A user's own model raised. The entity adds the process and the time."""
