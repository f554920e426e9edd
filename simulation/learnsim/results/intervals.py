"""The reporting intervals, and stretches of time spread over them."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from learnsim.arrays import Doubles


def edges_of(duration: float, interval: float) -> Doubles:
    """The last interval may be shorter."""
    count = max(1, math.ceil(duration / interval - 1e-9))
    return np.append(np.arange(count) * interval, duration)


def interval_of(edges: Doubles, times: ArrayLike) -> NDArray[np.intp]:
    """The end of the run belongs to the last interval."""
    return np.searchsorted(edges[1:-1], np.asarray(times), side="right")


def mean_of_steps(steps: Sequence[Sequence[float]], edges: ArrayLike) -> Doubles:
    """In each interval, of an amount that is given as pairs of a time and its value from then on."""
    edges = np.asarray(edges, float)
    means = np.full(len(edges) - 1, float(steps[0][1]))
    for (_, old), (time, new) in pairwise(steps):
        means += (new - old) * np.clip((edges[1:] - time) / np.diff(edges), 0, 1)
    return means


def coverage(edges: Doubles, starts: ArrayLike, ends: ArrayLike) -> Doubles:
    """The mean number of stretches under way in each interval."""
    times = np.clip(np.append(starts, ends), edges[0], edges[-1])
    signs = np.repeat([1.0, -1.0], len(times) // 2)
    at, count = interval_of(edges, times), len(edges) - 1
    changes = np.bincount(at, signs, count)
    inside = np.bincount(at, signs * (edges[at + 1] - times), count) / np.maximum(np.diff(edges), 1e-300)
    return np.asarray(changes.cumsum() - changes + inside).clip(0)
