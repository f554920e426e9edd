"""The tanh of networks and of generated worlds. Unlike the library's, it vectorises."""

from collections.abc import Callable
from typing import Any

from learnsim.jit.decorators import inlined

SATURATED = 4.97
"""Where the fraction reaches 1."""


@inlined
def fast_tanh(x: Any, fma: Callable[..., Any]) -> Any:
    """Lambert's continued fraction, cut after seven terms: within 1e-4 of tanh up to ±SATURATED.

    `fma(a, b, c)` is a · b + c for the type of `x`.
    """
    square = x * x
    above = fma(fma(square + 378.0, square, 17325.0), square, 135135.0)
    below = fma(fma(fma(square, 28.0, 3150.0), square, 62370.0), square, 135135.0)
    return x * above / below
