"""Lengths of time as a person types them: 90min, 24h, 7d."""

import re
from math import isfinite

from learnsim.errors import InputError
from learnsim.world.recorded import SECONDS

MONTH = 365.25 / 12 * SECONDS["day"]
"""The mean one, in seconds."""
_UNITS = SECONDS | {"week": 7 * SECONDS["day"]}
_NUMBER = r"\d+\.?\d*(?:e[-+]?\d+)?|\.\d+"
_SHORT = {"s": "second", "sec": "second", "min": "minute", "h": "hour", "hr": "hour", "d": "day", "w": "week"}


def read_length(text: str, time_unit: str | None, option: str) -> float:
    """In the scenario's time units, which a bare number is in already. A fault names `option`.

    Examples:
        >>> read_length("90min", "hour", "--horizon"), read_length("2 weeks", "day", "--horizon")
        (1.5, 14.0)
        >>> read_length("3", None, "--horizon")
        3.0
    """
    found = re.fullmatch(rf"({_NUMBER}) *([a-z]*)", text.strip().lower())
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


def read_amount(text: str, time_unit: str | None, option: str) -> tuple[float, float | None]:
    """A sum of money, and the time units that it is for if it says so.

    Examples:
        >>> read_amount("3/h", "minute", "--price"), read_amount("500", None, "--budget")
        ((3.0, 60.0), (500.0, None))
    """
    amount, slash, per = (own.strip() for own in text.lower().partition("/"))
    if not re.fullmatch(_NUMBER, amount) or not isfinite(float(amount)):
        raise InputError(f"{option}: expected a plain number, or one for a time such as 3/h or 500/month.")
    per = f"{MONTH}s" if per == "month" else "1" * per[:1].isalpha() + per
    if (length := read_length(per, time_unit, option) if slash else None) == 0:
        raise InputError(f"{option}: expected a time above 0 after the slash.")
    return float(amount), length
