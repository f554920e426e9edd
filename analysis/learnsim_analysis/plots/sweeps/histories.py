"""The course of the runs at each point: means with 95% bands across the replicates.

Each level or type has a lane of its own, for their bands would hide one another.
"""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from learnsim.errors import InputError
from learnsim_analysis.plots.sheet import styled
from learnsim_analysis.plots.style import LEVEL_COLOURS, RULE, TYPE_COLOURS
from learnsim_analysis.plots.sweeps.panels import Groups, Panels, groups
from learnsim_analysis.studies.results.sweep import Sweep
from learnsim_analysis.studies.store.tables import MOST_HISTORIES
from learnsim_analysis.text.wording import number, time_axis

LANE = 0.88
"""The part of its height that a lane may fill."""
_LOOKS = {str(level): (f"level {level}", colour) for level, colour in LEVEL_COLOURS.items()}
_LOOKS |= {type: (type, colour) for type, colour in TYPE_COLOURS.items()}


def utilisation(
    sweep: Sweep, *, point: int | None = None, start: float = 0, end: float = np.inf, ax: Axes | None = None
) -> Figure:
    """The uses of each level. Points that all meet the same usage share one panel.

    Examples:
        >>> from learnsim_analysis.studies import sweep
        >>> result = sweep("xor", {"entity.speed": [1e3, 1e5]}, replicates=2, jobs=0)
        >>> figure = utilisation(result)
    """
    return _history(
        sweep, _courses(sweep, "uses", point, start, end), "uses", ax, "Utilisation", "uses per {unit}"
    )


def learning_types(
    sweep: Sweep, *, point: int | None = None, start: float = 0, end: float = np.inf, ax: Axes | None = None
) -> Figure:
    """The learners' time that each learning type takes.

    Examples:
        >>> from learnsim_analysis.studies import sweep
        >>> result = sweep("xor", {"entity.speed": [1e3, 1e5]}, replicates=2, jobs=0)
        >>> figure = learning_types(result, point=1)
    """
    return _history(
        sweep,
        _courses(sweep, "learning", point, start, end),
        "learning",
        ax,
        "Learning types",
        "share of learner time",
    )


def errors(
    sweep: Sweep, *, point: int | None = None, start: float = 0, end: float = np.inf, ax: Axes | None = None
) -> Figure:
    """The score of each level; for AUC, the log loss.

    Examples:
        >>> from learnsim_analysis.studies import sweep
        >>> result = sweep("xor", {"entity.speed": [1e3, 1e5]}, replicates=2, jobs=0)
        >>> figure = errors(result, end=200)
    """
    name = sweep.unit.over_time.short if sweep.unit else "score"
    return _history(sweep, _courses(sweep, "error", point, start, end), "error", ax, "Error over time", name)


@styled()
def _history(sweep: Sweep, parts: Groups, measure: str, ax: Axes | None, title: str, y: str) -> Figure:
    unit = sweep.time_unit
    present = {name for _, rows in parts for name in rows.loc[rows["mean"] > 0, "series"].unique()}
    lanes = [series for series in reversed(_LOOKS) if series in present]
    peak = max(rows["mean"].fillna(0).max() for _, rows in parts)
    top = min(float(f"{1.15 * peak:.2g}"), 1 if measure == "learning" else np.inf)
    tall = len(lanes) * (0.55 if len(parts) <= 3 else 0.28)
    panels = Panels(parts, ax, tall, share_x=len({rows["time"].max() for _, rows in parts}) == 1)
    for own, rows in panels:
        for floor, series in enumerate(lanes):
            # An interval without a scored use would break the line, and hide a mean between two such.
            course, colour = rows[rows["series"] == series].dropna(subset="mean"), _LOOKS[series][1]
            low, mean, high = floor + LANE * (course[["low", "mean", "high"]].to_numpy().T / top).clip(0, 1)
            own.axhline(floor, color=RULE, lw=0.6, zorder=0)
            own.fill_between(course["time"], low, high, color=colour, alpha=0.3, lw=0)
            own.plot(course["time"], mean, color=colour, lw=0.7)
        own.set_yticks(np.arange(len(lanes)) + LANE / 2, [_LOOKS[series][0] for series in lanes])
        own.tick_params(axis="y", length=0)
        own.set_ylim(0, max(1, len(lanes)))
        own.margins(x=0)
        own.locator_params("x", nbins=4 if len(parts) > 1 else 7)
    return panels.done(
        f"{title}: means with 95% bands over seeds",
        time_axis(unit),
        f"{y.format(unit=unit)}\n0 to {number(top)} in each lane",
    )


def _courses(sweep: Sweep, measure: str, point: int | None, start: float, end: float) -> Groups:
    if sweep.histories is None:
        raise InputError(f"This sweep has no histories. They are kept for up to {MOST_HISTORIES} points.")
    if point is not None and point not in sweep.points.index:
        raise InputError(f"The sweep has no point {point!r}. They run from 0 to {len(sweep.points) - 1}.")
    table = sweep.histories[sweep.histories["time"].between(start, end)]
    if table.empty and len(sweep.histories):
        first, last = (number(own) for own in sweep.histories["time"].agg(["min", "max"]))
        raise InputError(
            f"There is nothing to draw in that stretch. The histories go from {first} to {last}."
        )
    table = table[table["measure"] == measure]
    points = sweep.points if point is None else sweep.points.loc[[point]]
    parts = [
        (name, table[table["point"] == rows.index[0]].reset_index(drop=True))
        for name, rows in groups(points[points.index.isin(table["point"])], sweep.labels, "\n")
        if len(rows)
    ]
    if not parts:
        raise InputError("Every run at this point failed, so it has no history.")
    alike = all(rows[["time", "mean"]].equals(parts[0][1][["time", "mean"]]) for _, rows in parts)
    return [("at every point", parts[0][1])] if alike and len(parts) > 1 else parts
