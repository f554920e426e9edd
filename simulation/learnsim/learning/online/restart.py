"""Where a filter goes on from after a break: an episode's network, or one that has forgotten."""

from learnsim.learning.model import Material
from learnsim.learning.neural.network import Network
from learnsim.learning.online.covariance import FilterState
from learnsim.networks.core.graph import FIRST, random_weights

JUDGED_ON = 8
KEPT, KEPT_OF_OUTPUTS = 0.6, 0.3
"""Of the weights, after a break that brings something new. The rest is drawn afresh."""


def filter_state_of(network: Network) -> FilterState | None:
    return network.carried if isinstance(network.carried, FilterState) else None


def recall(material: Material[Network]) -> tuple[Network, FilterState | None, int]:
    """A network in the current scaling, its filter's state, and how many records that rests on."""
    network, effort, knowledge = material.model, material.effort, material.knowledge
    newest = knowledge.memory.records[-JUDGED_ON:]
    for episode in list(knowledge.episodes.past)[-2::-1]:  # the last one has just been found wrong
        if episode.model.graph is network.graph:
            effort.work += len(newest) * (len(network.weights) + len(network.slots))
            error = knowledge.errors(episode.model, newest).mean()
            if error <= max(material.settings.tolerance, 2 * episode.error):
                effort.work += len(network.weights)
                recalled = episode.model.rescaled(knowledge.moments)
                return recalled, filter_state_of(episode.model), len(episode.records)
    weights = KEPT * network.weights + (1 - KEPT) * random_weights(network.graph, effort.rng)
    weights[network.graph.neurons[network.graph.hidden, FIRST] :] *= KEPT_OF_OUTPUTS
    effort.work += 2 * len(weights)
    return network.with_weights(weights), filter_state_of(knowledge.model), 0
