"""Noise that takes a network out of a local minimum."""

import numpy as np

from learnsim.arrays import Floats


def shake(weights: Floats, rng: np.random.Generator) -> None:
    """Small noise alone does nothing, for a stalled network's neurons are saturated. So shrink them too."""
    weights[:] = 0.2 * weights + rng.standard_normal(len(weights))
