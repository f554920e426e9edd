"""What a Kalman filter carries from one job to the next, and how it learns the noise and the world's pace."""

import math
from typing import NamedTuple

import numpy as np

from learnsim.arrays import Floats
from learnsim.jit.decorators import helper
from learnsim.networks.core.graph import FIRST, Graph
from learnsim.networks.rules.kalman import Blocks, blocks_of, new_covariance

SQUARES, FLOOR, WANDER, USUAL, TREND = range(5)
"""A filter's *notes*: the recent squared error as served, and the least that this has lately been; how fast
the world seems to move; the usual size of a gradient along the trend; and from TREND on, the trend itself,
which is the recent moves of the output neurons' weights."""

_FIRST_NOTES = 0.5, 0.2, 2e-3, 0


class FilterState(NamedTuple):
    graph: Graph
    reach: int
    blocks: Blocks
    covariance: Floats
    notes: Floats


def new_filter_state(graph: Graph, reach: int, share: float, former: FilterState | None) -> FilterState:
    """With a share of the prior variance. What a former one knew of the noise and the pace stays."""
    same = former and former.graph is graph and former.reach == reach
    blocks = former.blocks if former and same else blocks_of(graph, reach)
    notes = np.zeros(TREND + len(graph.sources) - graph.neurons[graph.hidden, FIRST], np.float32)
    notes[:TREND] = former.notes[:TREND] if former else _FIRST_NOTES
    return FilterState(graph, reach, blocks, new_covariance(blocks, share), notes)


@helper
def note_error(notes: Floats, error: float) -> None:
    notes[SQUARES] += 0.04 * (error * error - notes[SQUARES])
    notes[FLOOR] = min(notes[SQUARES], 1.003 * notes[FLOOR] + 1e-9)


@helper
def noise_of(notes: Floats) -> float:
    """Several times the true noise, for the network is not the straight line that the filter takes it for."""
    return 0.03 + 1.3 * notes[SQUARES] + 3 * notes[FLOOR]  # type: ignore[no-any-return]


@helper
def looseness(notes: Floats, records: int) -> float:
    """The share of the prior variance that the world's moves give back, over so many records."""
    return min(1.0, records * notes[WANDER] * notes[SQUARES] ** 0.7)


@helper
def note_update(notes: Floats, gradient: Floats, old: Floats, new: Floats) -> None:
    """New records that keep asking for more of the trend show a filter that lags, and the reverse.

    The arrays are of the output neurons' dendrites.
    """
    along = 0.0
    for edge in range(len(gradient)):
        along -= gradient[edge] * notes[TREND + edge]
        notes[TREND + edge] += new[edge] - old[edge] - 0.02 * notes[TREND + edge]
    notes[USUAL] += (0.05 if notes[USUAL] else 1.0) * (abs(along) - notes[USUAL])
    if notes[USUAL] > 0:
        lag = min(2.0, max(-2.0, along / notes[USUAL])) - 0.11  # in doubt, the world stands still
        notes[WANDER] = min(0.3, max(1e-6, notes[WANDER] * math.exp(0.1 * lag)))
