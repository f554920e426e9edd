"""Where a filter goes on from after a break: an episode's network, or one that has forgotten."""

from learnsim.learning.belief import Belief
from learnsim.learning.knowledge import Knowledge
from learnsim.learning.ladder import Material
from learnsim.learning.network import Network
from learnsim.networks.core.graph import FIRST, random_weights

JUDGED_ON = 8
KEPT, KEPT_OF_OUTPUTS = 0.6, 0.3
"""Of the weights, after a break that brings something new. The rest is drawn afresh."""


def recall(material: Material, knowledge: Knowledge) -> tuple[Network, Belief | None, int]:
    """A network in the current scaling, its belief, and how many records that rests on."""
    network, effort, contradictions = material.network, material.effort, knowledge.contradictions
    newest = knowledge.memory.records[-JUDGED_ON:]
    for episode in list(contradictions.episodes)[-2::-1]:  # the last one has just been found wrong
        if episode.network.graph is network.graph:
            effort.work += len(newest) * (len(network.weights) + len(network.slots))
            error = contradictions.errors(episode.network, newest).mean()
            if error <= max(material.settings.tolerance, 2 * episode.error):
                effort.work += len(network.weights)
                recalled = episode.network.rescaled(knowledge.moments)
                return recalled, episode.network.belief, len(episode.records)
    weights = KEPT * network.weights + (1 - KEPT) * random_weights(network.graph, effort.rng)
    weights[network.graph.neurons[network.graph.hidden, FIRST] :] *= KEPT_OF_OUTPUTS
    effort.work += 2 * len(weights)
    return network.with_weights(weights), knowledge.network.belief, 0
