"""Neuron networks and their learning rules."""

from learnsim.lazy import exports

_CLASSES = "Cascade", "GProp", "Hopfield", "LVQ", "MLP", "Perceptron", "RBF", "Rote", "SOM", "TDNN"

__getattr__, __all__ = exports(__name__, {name: f"estimators.{name.lower()}" for name in _CLASSES})
