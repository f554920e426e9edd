"""The context neuron: an input with no signal behind it, whose value tells episodes apart."""

from collections.abc import Sequence

import numpy as np

from learnsim.arrays import Doubles
from learnsim.learning.model import Material
from learnsim.learning.neural.network import Network
from learnsim.learning.records.columns import CONTEXT
from learnsim.learning.result import Result, Turn

JUDGED_ON = 16


def context_values(
    material: Material[Network], groups: Sequence[Doubles], networks: Sequence[Network]
) -> Doubles:
    """A value for each group of records. The first groups come with the `networks` that served them.

    A group takes the value of an earlier one whose network fits it, and else a new one.
    """
    labels: list[int] = []
    for group in groups:
        newest = group[-2 * JUDGED_ON :]
        material.effort.work += len(newest) * sum(len(network.weights) for network in networks)
        errors = [material.knowledge.errors(network, newest).mean() for network in networks]
        earlier = errors[: len(labels)]
        fits = earlier and min(earlier) <= max(material.settings.tolerance, max(errors) / 2)
        labels.append(labels[int(np.argmin(earlier))] if fits else max(labels, default=-1) + 1)
    return np.linspace(-1, 1, max(labels) + 1)[labels]


def choose_context(material: Material[Network]) -> Result[Network]:
    """After a switch, change nothing but the value: to the known one that fits, or else to a fresh one.

    The older half of the few records since the switch is left out, for it may well lie before the switch.
    """
    memory, kept = material.knowledge.memory.records, material.knowledge.episodes.kept
    network, newest = material.model, memory[len(memory) // 2 :][-JUDGED_ON:]
    present = network.context or 0.0
    known = np.union1d(kept[~np.isnan(kept[:, CONTEXT]), CONTEXT], present)
    errors = {
        value: material.knowledge.errors(network.in_context(value), newest).mean() for value in known.tolist()
    }
    material.effort.work += len(known) * len(newest) * len(network.weights)
    before, value = errors[present], min(errors, key=lambda value: errors[value])
    target = max(material.settings.tolerance, before / 2)
    turns = [Turn("context", before, errors[value], target)]
    if errors[value] <= target:
        return Result(network.in_context(value), before, errors[value], True, turns)
    if len(newest) < min(JUDGED_ON, material.settings.memory // 2):  # a wrong fresh value is costly
        return Result(None, before, before, False, turns)
    edges = np.union1d(known, [-1, 1])
    widest = int(np.argmax(np.diff(edges)))
    return Result(network.in_context(edges[widest : widest + 2].mean()), before, before, False, turns)
