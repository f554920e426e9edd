"""Places the points of error against cost, in per cent, so that the page's text keeps its size on a phone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

NEAR_X, NEAR_Y = 35, 7
"""Labels that are nearer than this would overlap."""


class Axis(NamedTuple):
    ticks: list[float]

    @classmethod
    def over(cls, low: float, high: float) -> "Axis":
        from matplotlib.ticker import MaxNLocator

        ticks = MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(low, high if high > low else low + 1)
        return cls(np.asarray(ticks).tolist())

    def place(self, value: float) -> float:
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)


def label_heights(points: Sequence[tuple[float, float]]) -> list[float]:
    """For each point's label: above it, or as much further up as keeps it clear of the labels so far."""
    taken: list[tuple[float, float]] = []
    for x, y in points:
        while any(abs(x - across) < NEAR_X and abs(y - up) < NEAR_Y - 1e-6 for across, up in taken):
            y += 1
        taken.append((x, y))
    return [y for _, y in taken]
