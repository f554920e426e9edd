"""Lengths of time as a person types them: 90min, 24h, 7d."""

import re
from math import isfinite

from learnsim.errors import InputError
from learnsim.world.recorded import SECONDS

_UNITS = SECONDS | {"week": 7 * SECONDS["day"]}
_SHORT = {"s": "second", "sec": "second", "min": "minute", "h": "hour", "hr": "hour", "d": "day", "w": "week"}


def read_length(text: str, time_unit: str | None, option: str) -> float:
    """In the scenario's time units, which a bare number is in already. A fault names `option`.

    Examples:
        >>> read_length("90min", "hour", "--horizon"), read_length("2 weeks", "day", "--horizon")
        (1.5, 14.0)
        >>> read_length("3", None, "--horizon")
        3.0
    """
    found = re.fullmatch(r"(\d+\.?\d*(?:e[-+]?\d+)?|\.\d+) *([a-z]*)", text.strip().lower())
    word = found[2] if found else ""
    unit = _SHORT.get(word) or _SHORT.get(one := word.removesuffix("s"), one)
    # "ms" and "m" are refused: the one is not minutes, and the other might be months.
    if not found or not isfinite(size := float(found[1])) or (word and unit not in _UNITS):
        raise InputError(
            f"{option}: {text!r} is not a length of time. "
            "Expected a number of time units, or one with s, min, h, d or w, such as 90min."
        )
    if not word:
        return size
    if time_unit not in SECONDS:
        raise InputError(
            f"{option}: {text!r} has a unit, but the times here are plain numbers. Give a number of them."
        )
    return size * _UNITS[unit] / SECONDS[time_unit]
