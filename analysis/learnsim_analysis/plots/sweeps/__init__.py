"""Figures of sweeps and comparisons. `figures` chooses among them by the design.

A figure with a panel for each case or point takes `ax` once `case` or `point` has picked one.
"""

from learnsim_analysis.plots.sweeps.choice import figures
from learnsim_analysis.plots.sweeps.frontier import frontier
from learnsim_analysis.plots.sweeps.histories import errors, learning_types, postponements, utilisation
from learnsim_analysis.plots.sweeps.responses import differences, levels, lines
from learnsim_analysis.plots.sweeps.surfaces import effects, heat_map, sensitivity

__all__ = [
    "differences",
    "effects",
    "errors",
    "figures",
    "frontier",
    "heat_map",
    "learning_types",
    "levels",
    "lines",
    "postponements",
    "sensitivity",
    "utilisation",
]
