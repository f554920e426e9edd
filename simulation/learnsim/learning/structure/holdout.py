"""Judging a change of structure on records that it was not trained on."""

from dataclasses import dataclass

import numpy as np

from learnsim.arrays import Doubles
from learnsim.learning.fitting.batch import Batch
from learnsim.learning.fitting.selection import contest
from learnsim.learning.model import Material
from learnsim.learning.neural.network import Network
from learnsim.learning.objectives import Objective
from learnsim.learning.result import Turn
from learnsim.learning.tasks import GRADIENT_RULES

FEWEST = 48
"""With fewer records, the quarter that is held out says too little."""


@dataclass
class Holdout:
    """One random split of a job's records, for all the networks that it compares."""

    material: Material[Network]
    turns: list[Turn]
    held: np.ndarray

    @classmethod
    def of(cls, material: Material[Network], count: int) -> "Holdout":
        return cls(material, [], material.effort.rng.permutation(count) % 4 == 0)

    def batch(self, network: Network, records: Doubles) -> Batch:
        return Batch(network, records[~self.held], self.material.effort)

    def train(self, network: Network, records: Doubles) -> Network:
        """A contest of techniques. After the first, one gradient rule trains all the networks compared."""
        techniques = self.material.techniques
        if self.turns:
            techniques = [rule for rule in GRADIENT_RULES if rule in techniques][:1] or techniques
        batch, weights = self.batch(network, records), network.weights.copy()
        self.turns += contest(techniques, batch, weights, Objective(0, 0, batch.count, 0))
        return network.with_weights(weights)

    def errors(self, network: Network, records: Doubles) -> Doubles:
        """On each held-out record."""
        self.material.effort.work += len(network.weights) * int(self.held.sum())
        return self.material.knowledge.errors(network, records[self.held])


def clearly_lower(errors: Doubles, than: Doubles) -> bool:
    """By a tenth, and by three standard errors: in so many tries, luck alone would pass a tenth."""
    gains = than - errors
    return bool(gains.mean() >= 0.1 * than.mean() and gains.mean() > 3 * _standard_error(gains))


def no_worse(errors: Doubles, than: Doubles) -> bool:
    """To within one standard error: else half of the equally good networks would fail by luck."""
    losses = errors - than
    return bool(losses.mean() <= _standard_error(losses))


def _standard_error(values: Doubles) -> float:
    return float(values.std() / np.sqrt(len(values)))
