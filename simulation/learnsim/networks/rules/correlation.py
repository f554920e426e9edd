"""Candidate neurons of cascade-correlation (Fahlman and Lebiere, 1990).

A pool of candidates is a graph of one layer, so the usual passes train it. Only the blame differs: each
candidate climbs its covariance with the errors that the network still makes.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from learnsim.arrays import Doubles, Floats
from learnsim.jit.decorators import lean_kernel, pinned
from learnsim.networks.core.activations import LINEAR
from learnsim.networks.core.graph import Graph, layered
from learnsim.networks.core.passes import backward, collect_gradient, forward, unit_values
from learnsim.networks.core.simd import fma, load, store, total, wide
from learnsim.networks.core.tiles import tiled, untiled
from learnsim.networks.rules.gradient import QUICKPROP, Patience, Rule, Space, new_space, stalled, step

POOL = 8

_pool_graph = lru_cache(maxsize=64)(layered)


class Candidate(NamedTuple):
    incoming: Floats
    """Its bias, then a weight for each signal."""
    covariances: Doubles
    """With each output's misses, divided by the sum of their squares."""
    epochs: int
    work: float


@pinned
@lean_kernel
def _climb(
    pool: Graph,
    weights: Floats,
    batch: Floats,
    rule: Rule,
    epochs: int,
    patience: Patience,
    space: Space,
    sums: Doubles,
    signs: Doubles,
) -> int:
    """The batch has signals, then centred misses. Leaves the covariances in `sums`, and returns the epochs.

    An epoch takes the covariances' signs from the one before, so that it needs only one pass.
    """
    values, blame, parts, gradient, _, _, mark = space
    outputs = sums.shape[1]
    for epoch in range(epochs + 1):
        for row in range(0, len(batch), pool.inputs + outputs):
            for signal in range(pool.inputs):
                store(values, 1 + signal, load(wide(), batch, row + signal))
            forward(wide(), pool, weights, values)
            for candidate in range(pool.outputs):
                unit, pull = 1 + pool.inputs + candidate, wide()
                for output in range(outputs):
                    miss = load(pull, batch, row + pool.inputs + output)
                    sums[candidate, output] += total(miss * load(pull, values, unit))
                    pull = fma(-signs[candidate, output], miss, pull)
                store(blame, unit, pull)
            backward(wide(), pool, weights, values, blame, parts, 0.0)
        best = 0.0
        for candidate in range(pool.outputs):
            score = 0.0
            for output in range(outputs):
                score += abs(sums[candidate, output])
            best = score if score > best else best
        if epoch == epochs or stalled(patience, best, mark):
            break
        for candidate in range(pool.outputs):
            for output in range(outputs):
                signs[candidate, output], sums[candidate, output] = (
                    1 if sums[candidate, output] > 0 else -1,
                    0,
                )
        collect_gradient(parts, weights, 0.0, gradient)
        step(rule, weights, space)
    return epoch


def best_candidate(
    signals: Floats,
    misses: Floats,
    kind: int,
    rng: np.random.Generator,
    epochs: int,
    size: int = POOL,
    reach: float = 1.0,
    rate: float = 100.0,
) -> Candidate:
    """Of a pool whose weights start within ± `reach`, the neuron that varies most with the misses."""
    (count, inputs), outputs = signals.shape, misses.shape[1]
    pool = _pool_graph(inputs, (), size, LINEAR, kind)
    weights = rng.uniform(-reach, reach, len(pool.sources)).astype(np.float32)
    centred = (misses - misses.mean(axis=0)) / (np.square(misses).sum() + np.float32(1e-20))
    rule = Rule(QUICKPROP, rate / (count * (1 + inputs)), growth=2.0)
    sums, signs = np.zeros((2, size, outputs))
    batch = tiled(np.hstack([signals, centred]))
    done = _climb(pool, weights, batch, rule, epochs, Patience(8, 0.03), new_space(pool), sums, signs)
    best = int(np.nan_to_num(np.abs(sums).sum(axis=1)).argmax())
    work = (done + 1.0) * count * (3 * len(weights) + 2 * sums.size)
    return Candidate(weights.reshape(size, -1)[best].copy(), sums[best], done, work)


def train_candidate(
    graph: Graph, weights: Floats, batch: Floats, count: int, kind: int, rng: np.random.Generator
) -> tuple[Floats, float]:
    """The incoming weights of a next hidden neuron for any graph, after a short training; and the work."""
    values = untiled(unit_values(graph, weights, batch), count)
    misses = values[:, -graph.outputs :] - untiled(batch, count)[:, graph.inputs :]
    candidate = best_candidate(values[:, 1 : -graph.outputs], misses, kind, rng, epochs=20)
    return candidate.incoming, count * len(weights) + candidate.work
