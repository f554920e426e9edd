"""Judging a change of structure on records that it was not trained on."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from learnsim.arrays import Doubles
from learnsim.learning.aim import Aim
from learnsim.learning.choice import Turn, contest
from learnsim.learning.ladder import Material
from learnsim.learning.lesson import Lesson
from learnsim.learning.network import Network
from learnsim.learning.task import GRADIENT_RULES

FEWEST = 48
"""With fewer records, the quarter that is held out says too little."""

Errors = Callable[[Network, Doubles], Doubles]
"""The error that a network makes on each record."""


@dataclass
class Holdout:
    """One random split of a job's records, for all the networks that it compares."""

    material: Material
    errors_of: Errors
    turns: list[Turn]
    held: np.ndarray

    @classmethod
    def of(cls, material: Material, errors_of: Errors, count: int) -> "Holdout":
        return cls(material, errors_of, [], material.effort.rng.permutation(count) % 4 == 0)

    def lesson(self, network: Network, records: Doubles) -> Lesson:
        return Lesson(network, records[~self.held], self.material.effort)

    def train(self, network: Network, records: Doubles) -> Network:
        """A contest of techniques. After the first, one gradient rule trains all the networks compared."""
        techniques = self.material.techniques
        if self.turns:
            techniques = [rule for rule in GRADIENT_RULES if rule in techniques][:1] or techniques
        lesson, weights = self.lesson(network, records), network.weights.copy()
        self.turns += contest(techniques, lesson, weights, Aim(0, 0, lesson.count, 0))
        return network.with_weights(weights)

    def errors(self, network: Network, records: Doubles) -> Doubles:
        """On each held-out record."""
        self.material.effort.work += len(network.weights) * int(self.held.sum())
        return self.errors_of(network, records[self.held])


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
