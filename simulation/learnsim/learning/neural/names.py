"""What the tables call the units that stand for no column."""

BIAS, CONTEXT_NEURON, HIDDEN = "(bias)", "(context neuron)", "(hidden {})"
