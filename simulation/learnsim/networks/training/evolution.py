"""The genetic search of G-Prop. An individual is judged after training, but passes on its first weights."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from learnsim.arrays import Floats
from learnsim.networks.core.graph import Graph


class Genome(NamedTuple):
    graph: Graph
    weights: Floats


class Individual(NamedTuple):
    faults: tuple[float, ...]
    """The lower, the fitter."""
    genome: Genome
    trained: Floats


def evolve(
    genomes: Sequence[Genome],
    judge: Callable[[Genome], Individual],
    generations: int,
    rng: np.random.Generator,
    reshape: Callable[[Genome], Genome] = lambda genome: genome,
) -> list[Individual]:
    """In each generation, offspring of the fitter half replace the rest. Returns the fittest first."""
    ranked = sorted(map(judge, genomes), key=lambda individual: individual.faults)
    for _ in range(generations):
        fit = ranked[: (len(ranked) + 1) // 2]
        pairs = rng.integers(len(fit), size=(len(ranked) - len(fit), 2))
        young = [reshape(mutated(crossed(fit[a].genome, fit[b].genome, rng), rng)) for a, b in pairs]
        ranked = sorted([*fit, *map(judge, young)], key=lambda individual: individual.faults)
    return ranked


def mutated(genome: Genome, rng: np.random.Generator) -> Genome:
    """Two weights in five move by up to 0.1."""
    size = len(genome.weights)
    noise = rng.uniform(-0.1, 0.1, size) * (rng.random(size) < 0.4)
    return genome._replace(weights=genome.weights + noise.astype(np.float32))


def crossed(mother: Genome, father: Genome, rng: np.random.Generator) -> Genome:
    """The mother, with the father's weights to and from the hidden neurons between two cuts."""
    first, end = 1 + mother.graph.inputs + np.sort(rng.integers(mother.graph.hidden + 1, size=2))
    ends = [_ends(parent.graph) for parent in (mother, father)]
    _, own, other = np.intersect1d(*(pair[0] << 32 | pair[1] for pair in ends), return_indices=True)
    taken = np.any((first <= ends[0][:, own]) & (ends[0][:, own] < end), axis=0)
    weights = mother.weights.copy()
    weights[own[taken]] = father.weights[other[taken]]
    return mother._replace(weights=weights)


def _ends(graph: Graph) -> np.ndarray:
    """Each dendrite's two units, with the outputs numbered alike in networks of any size."""
    ends = np.array([graph.sources, graph.targets], np.int64)
    return np.where(ends < graph.units - graph.outputs, ends, ends - graph.units + 2**31)
