"""Which figures suit a design."""

from collections.abc import Iterator
from contextlib import suppress
from math import inf

from matplotlib.figure import Figure

from learnsim.errors import InputError
from learnsim_analysis.plots.sweeps import histories, responses, surfaces
from learnsim_analysis.plots.sweeps.frontier import frontier
from learnsim_analysis.studies.results.comparison import Comparison
from learnsim_analysis.studies.results.sweep import Sweep


def figures(sweep: Sweep) -> Iterator[tuple[str, Figure]]:
    """Each with the name of its file. None if no run has an error to show.

    Examples:
        >>> from learnsim_analysis.studies import sweep
        >>> result = sweep("xor", {"entity.speed": [1e3, 1e5]}, replicates=2, jobs=0)
        >>> name, figure = next(figures(result))
        >>> name
        'lines'
    """
    if not sweep.levels:
        return
    yield from _responses(sweep)
    if isinstance(sweep, Comparison):
        yield "frontier", frontier(sweep)
    if sweep.histories is not None and sweep.info["design"] == "grid":
        yield from over_time(sweep)
        if sweep.cycles is not None:
            yield "utilisation-cycle", histories.utilisation(sweep, folded=True)
            yield "postponements-cycle", histories.postponements(sweep, folded=True)


def over_time(sweep: Sweep, start: float = 0, end: float = inf) -> Iterator[tuple[str, Figure]]:
    """The figures of its histories alone."""
    yield "utilisation", histories.utilisation(sweep, start=start, end=end)
    yield "learning-types", histories.learning_types(sweep, start=start, end=end)
    yield "errors", histories.errors(sweep, start=start, end=end)
    if histories.has_waits(sweep):
        yield "postponements", histories.postponements(sweep, start=start, end=end)


def _responses(sweep: Sweep) -> Iterator[tuple[str, Figure]]:
    keys = sweep.moving_keys
    if len(keys) > 2:
        with suppress(InputError):  # too few samples, or no SALib: the effects still tell
            yield "sensitivity", surfaces.sensitivity(sweep)
        yield "effects", surfaces.effects(sweep)
    elif len(keys) == 2:
        yield "heat-map", surfaces.heat_map(sweep)
    if len(keys) < 2 or (len(keys) == 2 and sweep.info["design"] == "grid"):
        yield "lines" if keys else "means", responses.lines(sweep)
        if sweep.moving:
            yield "differences", responses.differences(sweep)
        if len(sweep.levels) > 1:
            yield "levels", responses.levels(sweep)
