"""The extended Kalman filter as a learning rule, with the covariance in blocks.

After Puskorius and Feldkamp, "Decoupled extended Kalman filter training of feedforward layered networks".
Here hidden dendrites go together by the signal that they carry, not by their neuron: scaled signals are
nearly independent, and hidden neurons are far from it.
"""

from typing import NamedTuple

import numpy as np

from learnsim.arrays import Floats, Indices
from learnsim.jit.decorators import helper
from learnsim.networks.core.graph import FIRST, Graph
from learnsim.networks.core.simd import add_scaled

SINGLE, BY_SIGNAL, WHOLE = range(3)
"""How far a block reaches."""

_HIDDEN_PRIOR, _OUTPUT_PRIOR, _BIAS_SHARE = (12, 11, 14), (6, 8, 22), 0.3
"""By reach: the prior variance of a neuron's weights, summed. A bias gets a share of a weight's."""
_MOST_ENTRIES = 2**22
"""Blocks are cut shorter to keep a covariance within this."""


class Blocks(NamedTuple):
    """A covariance is one flat array: each block's square, row by row."""

    edges: Indices
    """The dendrites, block after block."""
    bounds: Indices
    """Where each block begins among them, and where the last one ends."""
    diagonal: Indices
    """For each of them, where its variance stands in the covariance."""
    prior: Floats
    """And its variance before anything is known."""


def blocks_of(graph: Graph, reach: int) -> Blocks:
    targets, fan_in = graph.targets, np.diff(graph.neurons[:, FIRST])
    to_output = targets >= graph.units - graph.outputs
    keys = (np.arange(len(targets)), np.where(to_output, targets, graph.sources), 0 * targets)[reach]
    edges = np.argsort(keys, kind="stable")
    place = np.arange(len(edges)) - np.searchsorted(keys[edges], keys[edges])
    bounds = np.append(np.flatnonzero(place % max(1, _MOST_ENTRIES // len(edges)) == 0), len(edges))
    sizes = np.diff(bounds)
    own_size = np.repeat(sizes, sizes)
    diagonal = own_size.cumsum() - own_size + np.arange(len(edges)) - np.repeat(bounds[:-1], sizes)
    prior = np.where(to_output, _OUTPUT_PRIOR[reach], _HIDDEN_PRIOR[reach]) / np.repeat(fan_in, fan_in)
    prior[graph.sources == 0] *= _BIAS_SHARE
    order, starts, variances = (own.astype(np.int32) for own in (edges, bounds, diagonal))
    return Blocks(order, starts, variances, prior[edges].astype(np.float32))


def new_covariance(blocks: Blocks, share: float = 1) -> Floats:
    """Unrelated weights, each with a share of its prior variance."""
    covariance = np.zeros(blocks.diagonal[-1] + 1, np.float32)
    covariance[blocks.diagonal] = share * blocks.prior
    return covariance


@helper
def loosen(blocks: Blocks, covariance: Floats, share: float) -> None:
    """Allow for a world that moves: each variance goes a share of the way back to its prior."""
    for place in range(len(blocks.edges)):
        at = blocks.diagonal[place]
        covariance[at] += np.float32(share) * max(blocks.prior[place] - covariance[at], np.float32(0))


@helper
def kalman(
    blocks: Blocks,
    weights: Floats,
    gradient: Floats,
    covariance: Floats,
    gain: Floats,
    squares: float,
    noise: float,
) -> float:
    """One update, from the gradient of half the `squares` of some misses, each with a variance of `noise`.

    The misses count as one measurement, along their own direction. `gain` is scratch.
    Returns the share of the misses that the update should remove.
    """
    doubt, row = 0.0, np.uint64(0)
    for place in range(len(gain)):
        gain[place] = 0
    for block in range(len(blocks.bounds) - 1):
        first, size = (
            np.uint64(blocks.bounds[block]),
            np.uint64(blocks.bounds[block + 1] - blocks.bounds[block]),
        )
        for place in range(first, first + size):
            add_scaled(gain, first, gradient[blocks.edges[place]], covariance, row, size)
            row += size
    for place in range(len(weights)):
        doubt += gain[place] * gradient[blocks.edges[place]]
    if doubt <= 0:
        return 0.0
    # The gradient is the measurement's slope times the root of `squares`, which cancels but for this.
    inverse, row = np.float32(1 / (doubt + noise * squares)), np.uint64(0)
    step = np.float32(squares) * inverse
    for block in range(len(blocks.bounds) - 1):
        first, size = (
            np.uint64(blocks.bounds[block]),
            np.uint64(blocks.bounds[block + 1] - blocks.bounds[block]),
        )
        for place in range(first, first + size):
            weights[blocks.edges[place]] -= step * gain[place]
            add_scaled(covariance, row, -inverse * gain[place], gain, first, size)
            row += size
    return doubt * inverse  # type: ignore[return-value]


@helper
def kalman_work(covariance: Floats, weights: Floats) -> int:
    return 2 * len(covariance) + 3 * len(weights)
