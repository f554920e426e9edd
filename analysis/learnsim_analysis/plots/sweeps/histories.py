"""The course of the runs at each point: means with 95% bands across the replicates.

Each series has a lane of its own, for their bands would hide one another.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from learnsim.errors import InputError
from learnsim_analysis.plots import style
from learnsim_analysis.plots.sheet import styled
from learnsim_analysis.plots.sweeps.panels import MOST_PANELS, Groups, Panels, groups
from learnsim_analysis.studies.results.sweep import Sweep
from learnsim_analysis.studies.store.tables import MOST_HISTORIES
from learnsim_analysis.text.wording import number, time_axis

FILLED = 0.88
"""The part of its height that a lane may fill."""
LETTERS = 100
"""About as many as fit across a figure, in the size of a title."""


class Lane(NamedTuple):
    measure: str
    series: str
    name: str
    colour: str
    share: bool = False

    @property
    def scale(self) -> tuple[str, ...]:
        """Levels are compared, so they have one scale. Else a cheap type such as `adjust` would not show."""
        return self[:1] if self.measure in ("uses", "error") else self[:2]


def _levels(measure: str) -> list[Lane]:
    return [Lane(measure, str(level), f"level {level}", own) for level, own in style.LEVEL_COLOURS.items()]


def _types(measure: str, prefix: str = "") -> list[Lane]:
    return [Lane(measure, type, prefix + type, own, True) for type, own in style.TYPE_COLOURS.items()]


_UTILISATION = [
    *_levels("uses"),
    *(Lane("pursuits", fate, fate, style.FATE_COLOURS[fate], True) for fate in ("late", "missed")),
    *(Lane("learners", user, user, own, True) for user, own in style.LEARNER_COLOURS.items()),
]
_WAITS = [
    *(Lane("queue", what, f"all {what}", style.FAINT) for what in ("pursuits", "jobs")),
    *(
        Lane("waits", own, own, style.colour(style.REASON_COLOURS, own))
        for own in (*style.REASON_COLOURS, "other")
    ),
]


def utilisation(
    sweep: Sweep,
    *,
    point: int | None = None,
    start: float = 0,
    end: float = np.inf,
    folded: bool = False,
    ax: Axes | None = None,
) -> Figure:
    """The uses of each level, the shares of the pursuits that were late or missed, and who had the learners.

    With `folded`, this and the other histories show the mean over the usage cycle.

    Examples:
        >>> from learnsim_analysis.studies import sweep
        >>> result = sweep("xor", {"entity.speed": [1e3, 1e5]}, replicates=2, jobs=0)
        >>> figure = utilisation(result)
    """
    y = f"uses per {sweep.time_unit}; shares of the pursuits, and of learner time"
    return _history(
        sweep, _rows(sweep, point, start, end, folded), _UTILISATION, "Utilisation", y, folded, ax
    )


def learning_types(
    sweep: Sweep,
    *,
    point: int | None = None,
    start: float = 0,
    end: float = np.inf,
    folded: bool = False,
    ax: Axes | None = None,
) -> Figure:
    """The learners' time that each learning type takes in each ground.

    Examples:
        >>> from learnsim_analysis.studies import sweep
        >>> result = sweep("xor", {"entity.speed": [1e3, 1e5]}, replicates=2, jobs=0)
        >>> figure = learning_types(result, point=1)
    """
    lanes = [lane for ground in style.GROUND_COLOURS for lane in _types(ground, f"{ground} ")]
    rows, lanes = _rows(sweep, point, start, end, folded), lanes if has_waits(sweep) else _types("learning")
    return _history(sweep, rows, lanes, "Learning types", "share of learner time", folded, ax)


def postponements(
    sweep: Sweep,
    *,
    point: int | None = None,
    start: float = 0,
    end: float = np.inf,
    folded: bool = False,
    ax: Axes | None = None,
) -> Figure:
    """The queues of pursuits and of jobs, and the waiting jobs by reason.

    Examples:
        >>> from learnsim_analysis.studies import sweep
        >>> result = sweep("xor", {"entity.speed": [1e3, 1e5]}, replicates=2, jobs=0)
        >>> figure = postponements(result)
    """
    rows = _rows(sweep, point, start, end, folded)
    if not has_waits(sweep):
        raise InputError("This sweep is older than the histories of waits. Run it again.")
    return _history(sweep, rows, _WAITS, "Postponements", "mean number waiting", folded, ax)


def errors(
    sweep: Sweep,
    *,
    point: int | None = None,
    start: float = 0,
    end: float = np.inf,
    folded: bool = False,
    ax: Axes | None = None,
) -> Figure:
    """The score of each level; for AUC, the log loss.

    Examples:
        >>> from learnsim_analysis.studies import sweep
        >>> result = sweep("xor", {"entity.speed": [1e3, 1e5]}, replicates=2, jobs=0)
        >>> figure = errors(result, end=200)
    """
    y = sweep.unit.over_time.short if sweep.unit else "score"
    return _history(sweep, _rows(sweep, point, start, end, folded), _levels("error"), "Error", y, folded, ax)


def has_waits(sweep: Sweep) -> bool:
    """The histories of version 0.1.0 have neither waits nor grounds."""
    return sweep.histories is not None and bool((sweep.histories["measure"] == "waits").any())


def _rows(sweep: Sweep, point: int | None, start: float, end: float, folded: bool) -> pd.DataFrame:
    if sweep.histories is None:
        raise InputError(f"This sweep has no histories. They are kept for up to {MOST_HISTORIES} points.")
    if (whole := sweep.cycles if folded else sweep.histories) is None:
        raise InputError("This sweep has no usage cycle to fold on. Give it an entity.cycle.")
    if point is not None and point not in sweep.points.index:
        raise InputError(f"The sweep has no point {point!r}. They run from 0 to {len(sweep.points) - 1}.")
    if (table := whole[whole["time"].between(start, end)]).empty:
        first, last = (number(own) for own in whole["time"].agg(["min", "max"]))
        raise InputError(
            f"There is nothing to draw in that stretch. The histories go from {first} to {last}."
        )
    if point is not None and (table := table[table["point"] == point]).empty:
        raise InputError("This point has no history: every run of it failed, or it has no usage cycle.")
    return table


def _by_point(sweep: Sweep, table: pd.DataFrame) -> Groups:
    """Keys go by their last part, where that tells them apart. Points that are all alike share a panel."""
    ends = [key.rpartition(".")[2] for key in sweep.labels]
    short = {key: end if ends.count(end) == 1 else key for key, end in zip(sweep.labels, ends, strict=True)}
    points = sweep.points.loc[table["point"].unique(), sweep.labels].rename(columns=short)
    parts = [
        (name, table[table["point"] == rows.index[0]].reset_index(drop=True))
        for name, rows in groups(points, list(short.values()), "\n")
    ]
    alike = all(rows[["time", "mean"]].equals(parts[0][1][["time", "mean"]]) for _, rows in parts)
    return [("at every point", parts[0][1])] if alike and len(parts) > 1 else parts


@styled()
def _history(
    sweep: Sweep,
    table: pd.DataFrame,
    lanes: Sequence[Lane],
    title: str,
    y: str,
    folded: bool,
    ax: Axes | None,
) -> Figure:
    parts = _by_point(sweep, table[table["measure"].isin({lane.measure for lane in lanes})])
    shown = pd.concat(rows for _, rows in parts[:MOST_PANELS])
    peaks = shown.groupby(["measure", "series"])["mean"].max().to_dict()
    lanes = [lane for lane in reversed(lanes) if peaks.get(lane[:2], 0) > 1e-12]
    highest = {lane: max(peaks[own[:2]] for own in lanes if own.scale == lane.scale) for lane in lanes}
    tops = [min(float(f"{1.15 * highest[lane]:.2g}"), 1 if lane.share else np.inf) for lane in lanes]
    names = [
        f"{lane.name}, to {f'{number(100 * top)}%' if lane.share else number(top)}"
        for lane, top in zip(lanes, tops, strict=True)
    ]
    room = LETTERS - max(map(len, names), default=0)
    tall = len(lanes) * (0.42 if len(parts) <= 3 else 0.24)
    panels = Panels(parts, ax, tall, share_x=len({rows["time"].max() for _, rows in parts}) == 1)
    for own, rows in panels:
        courses = rows.groupby(["measure", "series"])
        for floor, (lane, top) in enumerate(zip(lanes, tops, strict=True)):
            # An interval without a scored use would break the line, and hide a mean between two such.
            course = courses.get_group(lane[:2]).dropna(subset="mean")
            low, mean, high = floor + FILLED * (course[["low", "mean", "high"]].to_numpy().T / top).clip(0, 1)
            own.axhline(floor, color=style.RULE, lw=0.6, zorder=0)
            own.fill_between(course["time"], low, high, color=lane.colour, alpha=0.3, lw=0)
            own.plot(course["time"], mean, color=lane.colour, lw=0.7)
        own.set_yticks(np.arange(len(lanes)) + FILLED / 2, names)
        own.tick_params(axis="y", length=0)
        own.set_ylim(0, max(1, len(lanes)))
        own.margins(x=0)
        own.locator_params("x", nbins=4 if len(parts) > 1 else 7)
        letters = max(map(len, (name := own.get_title("left")).split("\n"))) * min(len(parts), 3)
        own.set_title(name, size=8 * min(1, room / max(letters, 1)))
    x = time_axis(sweep.time_unit).replace("time", "time in the cycle" if folded else "time", 1)
    return panels.done(
        f"{title} over {'the cycle' if folded else 'time'}: means with 95% bands over seeds", x, y
    )
