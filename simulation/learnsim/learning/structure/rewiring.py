"""`rewire`: connect fully, train, then prune to fewer dendrites than before at no cost in error."""

import numpy as np

from learnsim.arrays import Doubles
from learnsim.learning.model import Material
from learnsim.learning.neural.changes import rewired_change
from learnsim.learning.neural.network import Network
from learnsim.learning.result import Result
from learnsim.learning.structure.holdout import FEWEST, Holdout, no_worse
from learnsim.networks.core.graph import add_dendrites, keep_dendrites
from learnsim.networks.training.pruning import least_salient

MOST_PRUNINGS = 10


def rewire(material: Material[Network]) -> Result[Network]:
    """The measure is the number of dendrites."""
    original, records = material.model, material.records
    before = len(original.weights)
    if len(records) < FEWEST:
        return Result(None, before, before, met=False)
    holdout = Holdout.of(material, len(records))
    allowed = holdout.errors(holdout.train(original, records), records)
    network, best = holdout.train(connect_fully(original), records), None
    failures = 0
    for _ in range(MOST_PRUNINGS):
        size = len(network.weights)
        smaller = prune(holdout, network, records, max(size // 6, (size - before) // 2, 1))
        if len(smaller.weights) == size:
            break
        network = holdout.train(smaller, records)
        if len(network.weights) < before:
            if no_worse(holdout.errors(network, records), allowed):
                best, failures = network, 0
            elif (failures := failures + 1) == 2:  # the next training often makes up for one bad cut
                break
    if best is None:
        return Result(None, before, before, False, holdout.turns)
    after = len(best.weights)
    growth = "rewired", f"{before} to {after} dendrites"
    return Result(best, before, after, True, holdout.turns, rewired_change(original, best), growth=growth)


def connect_fully(network: Network) -> Network:
    graph = network.graph
    sources, targets = np.arange(graph.units - graph.outputs), np.arange(1 + graph.inputs, graph.units)
    return network.with_graph(*add_dendrites(graph, network.weights, sources, targets))


def prune(holdout: Holdout, network: Network, records: Doubles, count: int) -> Network:
    """Without the `count` dendrites whose loss would cost least."""
    batch = holdout.batch(network, records)
    graph, weights = network.graph, network.weights
    order, work = least_salient(graph, weights, batch.tiles, batch.count, graph.sources > 0)
    batch.effort.work += work
    kept = ~np.isin(np.arange(len(weights)), order[:count])
    return network.with_graph(*keep_dendrites(graph, weights, kept))
