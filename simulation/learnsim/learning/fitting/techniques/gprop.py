"""A turn of G-Prop. A technique changes only weights, so the hidden neurons stay as they are."""

from typing import Annotated

from pydantic import Field

from learnsim.arrays import Floats
from learnsim.learning.fitting.batch import Batch
from learnsim.learning.fitting.techniques.gradient import by_quickprop
from learnsim.learning.fitting.techniques.shares import propagate
from learnsim.learning.objectives import Objective
from learnsim.networks.core.activations import STEP
from learnsim.networks.core.graph import random_weights
from learnsim.networks.training.evolution import Genome, Individual, evolve
from learnsim.settings import Settings


class Evolving:
    class Settings(Settings):
        population: Annotated[int, Field(ge=2, le=1000)] = 6
        """The present weights, and random ones."""
        generations: Annotated[int, Field(ge=0, le=1000)] = 2
        """Each replaces the worse half."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def __call__(self, batch: Batch, weights: Floats, objective: Objective) -> tuple[float, float]:
        graph, rng = batch.network.graph, batch.effort.rng
        train = by_quickprop if graph.kinds.max() < STEP else propagate  # step and sign have no slope

        def judge(genome: Genome) -> Individual:
            trained = genome.weights.copy()
            batch.effort.work += len(trained)
            return Individual((train(batch, trained, objective)[1],), genome, trained)

        before = batch.measure(weights, objective)
        starts = [weights, *(random_weights(graph, rng) for _ in range(self._settings.population - 1))]
        best = evolve([Genome(graph, start) for start in starts], judge, self._settings.generations, rng)[0]
        weights[:] = best.trained
        return before, best.faults[0]
