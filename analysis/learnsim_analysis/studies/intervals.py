"""Means with 95% intervals: over independent replicates, and over blocks of a series in time."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from learnsim.arrays import Doubles

FEWEST_STEPS = 16
"""A shorter series gets no interval: how long its values stay alike cannot be judged."""
FEWEST_BLOCKS, MOST_BLOCKS = 4, 16


class Estimate(NamedTuple):
    """A mean with the ends of its 95% interval: numbers, or arrays of them.

    Examples:
        >>> mean, low, high = estimate([1, 2, 3])
    """

    mean: Any
    low: Any
    high: Any


def estimate(replicates: Iterable[ArrayLike]) -> Estimate:
    """Student's interval, element by element. NaN is left out, and one value alone gives no interval.

    Examples:
        >>> [round(float(own), 2) for own in estimate([1, 2, 3, np.nan])]
        [2.0, -0.48, 4.48]
    """
    from scipy.special import stdtrit

    count: Any = 0
    mean: Any = 0.0
    squares: Any = 0.0
    with np.errstate(invalid="ignore", divide="ignore"):
        for replicate in replicates:  # Welford's method, which holds one at a time
            values = np.asarray(replicate, float)
            count = count + (known := ~np.isnan(values))
            step = np.where(known, values - mean, 0)
            mean = mean + step / np.maximum(count, 1)
            squares = squares + np.where(known, step * (values - mean), 0)
        mean, freedom = np.where(count > 0, mean, np.nan), np.where(count > 1, count - 1, np.nan)
        half = stdtrit(freedom, 0.975) * np.sqrt(squares / freedom / count)
    return Estimate(mean, mean - half, mean + half)


def block_interval(values: ArrayLike) -> tuple[Estimate, bool]:
    """The mean of a series in time order, such as one policy's error less another's at each row or hour.

    Neighbouring values may be correlated. Several rows are several seeds on the same data. The interval is
    for the mean on other data of the same kind, with other seeds. The flag says that the series is too
    short to tell: the interval is then wide and still not sure, or NaN.

    Examples:
        >>> noise = np.random.default_rng(0).normal(size=1000)
        >>> (mean, low, high), too_short = block_interval(0.5 + noise)
        >>> bool(0 < low < 0.5 < high), too_short
        (True, False)
        >>> block_interval(noise.cumsum())[1]
        True
    """
    from scipy.special import stdtrit

    rows = np.atleast_2d(np.asarray(values, float))
    (seeds, steps), mean = rows.shape, rows.mean() if rows.size else np.nan
    if steps < FEWEST_STEPS or not seeds:
        return Estimate(mean, np.nan, np.nan), True
    series = rows.mean(axis=0) - mean
    judged = min(steps, 2 * MOST_BLOCKS)  # Noise hides a slow drift less in sums than in single values.
    independent = _effective_size(_block_sums(series, judged))
    blocks = int(np.clip(independent / 4, FEWEST_BLOCKS, MOST_BLOCKS))
    # Neighbouring blocks still share something, the more so the fewer independent stretches each holds.
    of_time = _variance_of_mean(series, blocks) * (1 + blocks / max(independent, 0.5) - blocks / judged)
    # The blocks see what a seed does at some times. What it does at all times is the rest of their spread.
    offsets = rows - series - rows.mean(axis=1, keepdims=True)
    lasting = np.sum((rows.mean(axis=1) - mean) ** 2) - _variance_of_mean(offsets, blocks)
    of_seeds = max(lasting, 0) / (seeds * (seeds - 1)) if seeds > 1 else 0
    if not (variance := of_time + of_seeds):
        return Estimate(mean, mean, mean), False
    share = of_time / variance  # for Satterthwaite's degrees of freedom
    freedom = 1 / (share**2 / (blocks - 1) + (1 - share) ** 2 / max(seeds - 1, 1))
    half = stdtrit(freedom, 0.975) * np.sqrt(variance)
    return Estimate(mean, mean - half, mean + half), independent < FEWEST_BLOCKS


def _block_sums(centred: Doubles, blocks: int) -> Doubles:
    return np.add.reduceat(centred, np.arange(blocks) * centred.shape[-1] // blocks, axis=-1)


def _variance_of_mean(centred: Doubles, blocks: int) -> float:
    """Of a series whose blocks are independent. Of several rows, the sum."""
    return float(np.sum(_block_sums(centred, blocks) ** 2) * blocks / (blocks - 1) / centred.shape[-1] ** 2)


def _effective_size(sums: Doubles) -> float:
    """How many independent values a centred series is worth, by the correlation of its neighbours."""
    count = len(sums)
    correlation = sums[1:] @ sums[:-1] / (sums @ sums or 1)
    correlation = np.clip(correlation + (1 + 3 * correlation) / count, 0, 1)  # Kendall's correction of bias
    return float(count * (1 - correlation) / (1 + correlation))
