"""Questions about a run that was changed on the way."""

import numpy as np
from pandas import DataFrame

from learnsim.errors import InputError
from learnsim.results.run import Run

ORIGINAL = "original"
"""The folder, within that of a fork, in which `run --at` leaves the unchanged run."""


def fork_time(original: Run, fork: Run) -> float:
    """When the fork was last changed."""
    if not fork.info["forks"]:
        raise InputError("The second run is not a fork. Give the original first, and then its fork.")
    for key in "seed", "duration", "record", "sources", "processes", "goals":
        if original.info["scenario"][key] != fork.info["scenario"][key]:
            raise InputError(f"The second run is not a fork of the first: they differ in their {key}.")
    return float(fork.info["forks"][-1]["at"])


def weighted(run: Run) -> DataFrame:
    """The table `goals`, with each scored use counted as often as its level weighs."""
    weights = np.array(run.info["scenario"]["entity"]["weights"])
    return run.goals.assign(scored=run.goals["scored"] * weights[run.goals["level"] - 1])
