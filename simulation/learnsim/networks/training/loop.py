"""Training a graph by a gradient rule, many epochs to a compiled call."""

from array import array
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from learnsim.arrays import Doubles, Floats
from learnsim.errors import InputError
from learnsim.jit.decorators import WORK_OF_A_CALL, helper, lean_kernel, pinned, released_kernel
from learnsim.networks.core.graph import Graph
from learnsim.networks.core.passes import backpropagate, collect_gradient, miss_of, within
from learnsim.networks.core.simd import if_above, like, magnitude, total, wide
from learnsim.networks.core.tiles import TILE, tiled
from learnsim.networks.rules.gradient import ENDLESS, Patience, Rule, Space, new_space, stalled, step
from learnsim.networks.training.shards import Shards

GOING, SOLVED, STALLED = range(3)


class _Problem(NamedTuple):
    graph: Graph
    weights: Floats
    free: Floats
    batch: Floats
    rule: Rule
    allowed: float
    """The miss that needs no step. If it is negative, there is none."""


@helper
def _add_gradient(problem: _Problem, start: int, end: int, space: Space) -> tuple[float, bool]:
    """Of some records, to `space.parts`. Returns their squared error, and whether any missed by too much."""
    (graph, weights, _, batch, rule, allowed), (values, blame, parts) = problem, space[:3]
    squares, missed = 0.0, allowed < 0
    for tile in range(start // TILE, (end + TILE - 1) // TILE):
        counted = like(wide(), 1.0) if start <= tile * TILE <= end - TILE else within(tile, start, end)
        squares += backpropagate(graph, weights, batch, tile, counted, values, blame, parts, rule.lift)
        for output in range(0 if missed else graph.outputs):
            miss = magnitude(miss_of(graph, batch, tile, output, values)) * counted
            missed = missed or total(if_above(miss, allowed, 1.0, 0.0)) > 0
    return squares, missed


@pinned
@released_kernel
def _sum_shard(problem: _Problem, start: int, end: int, space: Space, sums: Floats) -> None:
    """Fill `sums` with the gradient of some records, their squared error, and whether any missed."""
    sums[-2], sums[-1] = _add_gradient(problem, start, end, space)
    collect_gradient(space.parts, problem.weights, 0.0, sums)


@pinned
@lean_kernel
def _train(
    problem: _Problem,
    count: int,
    size: int,
    patience: Patience,
    space: Space,
    shards: Floats,
    errors: Doubles,
) -> tuple[int, int]:
    """An epoch for each place in `errors`, in steps of `size` records. Returns how many, and why it ended.

    If there are `shards`, they hold the sums over all the records already.
    """
    (graph, weights, free, _, rule, _), gradient = problem, space.gradient
    for epoch in range(len(errors)):
        squares, missed = 0.0, False
        for start in range(0, count, size):
            end = min(start + size, count)
            if len(shards):
                for edge in range(len(weights)):
                    gradient[edge] = np.float32(rule.decay) * weights[edge]
                for shard in range(len(shards)):
                    squares, missed = squares + shards[shard, -2], missed or shards[shard, -1] > 0
                    for edge in range(len(weights)):
                        gradient[edge] += shards[shard, edge]
            else:
                part, misses = _add_gradient(problem, start, end, space)
                squares, missed = squares + part, missed or misses
                collect_gradient(space.parts, weights, rule.decay * (end - start) / count, gradient)
            for edge in range(len(free)):
                gradient[edge] *= free[edge]
            if missed:
                step(rule, weights, space)
        errors[epoch] = squares / (count * graph.outputs)
        if not missed:
            return epoch + 1, SOLVED
        if stalled(patience, squares, space.mark) or not np.isfinite(squares):
            return epoch + 1, STALLED
    return len(errors), GOING


class Training:
    """Changes `weights` in place. A weight whose `free` is 0 is held."""

    def __init__(self, graph: Graph, weights: Floats, free: Floats | None = None) -> None:
        self.graph, self.weights, self.space = graph, weights, new_space(graph)
        self.free = np.empty(0, np.float32) if free is None else free
        self.errors = array("d")
        """The mean squared error met in each epoch."""
        self.work = 0.0

    def run(
        self,
        batch: Floats,
        count: int,
        rule: Rule,
        epochs: int,
        allowed: float | None = None,
        patience: Patience = ENDLESS,
        size: int | None = None,
    ) -> int:
        """Until every output misses by no more than `allowed`, or a stall. Returns why it ended."""
        each, ending, size = 3 * len(self.weights) * count, GOING, size or count
        problem = _Problem(
            self.graph, self.weights, self.free, batch, rule, -1 if allowed is None else allowed
        )
        with Shards(self.graph, count if size == count else 0, partial(_sum_shard, problem)) as shards:
            errors = np.empty(1 if len(shards.sums) else min(epochs, WORK_OF_A_CALL // each + 1, 10_000))
            while epochs and ending == GOING:
                done, ending = _train(
                    problem, count, size, patience, self.space, shards.summed(), errors[:epochs]
                )
                self.errors.frombytes(errors[:done].tobytes())
                self.work, epochs = self.work + done * each, epochs - done
        return ending

    def run_shuffled(
        self, records: tuple[Floats, Floats], rng: np.random.Generator, rule: Rule, epochs: int, *limits: Any
    ) -> int:
        """As `run`, with the records in a new order in each epoch."""
        table = np.hstack(records)
        for _ in range(epochs):
            if (ending := self.run(tiled(rng.permutation(table)), len(table), rule, 1, *limits)) != GOING:
                return ending
        return GOING

    def require_finite(self) -> None:
        if not (np.isfinite(self.weights).all() and np.isfinite(self.errors[-1:]).all()):
            raise InputError("Training diverged. Lower the rate, or scale the data.")

    def forget_moves(self) -> None:
        for kept in self.space.moves, self.space.previous, self.space.mark:
            kept[:] = 0


def batch_of(signals: Floats, targets: Floats) -> Floats:
    return tiled(np.hstack([signals, targets]))
