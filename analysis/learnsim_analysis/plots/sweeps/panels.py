"""The frame of every figure of a sweep: panels, a legend, and an axis for a varied key."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, cast

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Annotation
from matplotlib.ticker import LogLocator, NullFormatter

from learnsim.errors import InputError, nearest
from learnsim_analysis.plots.sheet import WIDTH, sheet
from learnsim_analysis.plots.style import SERIES_COLOURS, label, labels
from learnsim_analysis.studies.results.blocks import SEEDS, TIME, TOO_SHORT
from learnsim_analysis.studies.results.sweep import Sweep
from learnsim_analysis.studies.spec.design import shortened
from learnsim_analysis.text.scores import ErrorUnit
from learnsim_analysis.text.wording import number

MOST_PANELS = 12
MOST_SERIES = 24
MOST_TICKS = 12
KEY, UNNAMED = "key", "_nolegend_"
"""A line with this `gid` goes into the legend, unless it has this label."""
Groups = list[tuple[str, pd.DataFrame]]


def name_of(figure: str, sweep: Sweep) -> str:
    if figure == "score":
        return sweep.score_name + " (share wrong)" * (sweep.unit == ErrorUnit.WRONG)
    if figure == "learner_time":
        return sweep.spending.get(figure, "learner time")
    return label(figure if "." in figure else figure.replace("_", " "), 60)


def mean_of(figure: str, sweep: Sweep) -> str:
    """For a title. Some metrics are a mean already."""
    name = name_of(figure, sweep)
    return name.capitalize() if "mean " in name else f"Mean {name}"


def titled(title: str, sweep: Sweep, table: pd.DataFrame | None = None) -> str:
    """With lines for what the intervals of a table of means cover, and for the runs that are missing."""
    notes = [sweep.losses]
    if table is not None:
        covers = set(table["covers"])
        short = " For some, the table is too short to be sure." if TOO_SHORT in covers else ""
        notes.insert(0, f"95% intervals over {TIME if covers & {TIME, TOO_SHORT} else SEEDS}.{short}")
    return "\n".join([title, *filter(None, notes)])


def of_case(table: pd.DataFrame, case: str | None) -> pd.DataFrame:
    if case is not None and case not in set(table["case"]):
        raise InputError(f"The sweep has no case {case!r}. {nearest(case, table['case'])}")
    return table if case is None else table[table["case"] == case]


def groups(table: pd.DataFrame, by: Sequence[str], between: str = ", ") -> Groups:
    """The rows that agree in some labels, each lot under a name to show."""
    by = [key for key in by if table[key].nunique() > 1]
    if not by:
        return [("", table)]

    def named(key: str, values: Sequence[Any]) -> list[str]:
        if key in ("case", "policy"):
            return labels(values, 40)
        return [f"{label(key, 32)} = {own}" for own in labels(shortened(values), 24)]

    settings, lots = zip(*table.groupby(by, sort=False), strict=True)
    names = zip(*map(named, by, zip(*settings, strict=True)), strict=True)
    return list(zip(map(between.join, names), lots, strict=True))


def looks(series: Groups) -> Iterator[tuple[pd.DataFrame, dict[str, Any]]]:
    """Past the last colour, the markers tell series apart."""
    for place, (name, rows) in enumerate(series[:MOST_SERIES]):
        round, colour = divmod(place, len(SERIES_COLOURS))
        yield rows, {"label": name or UNNAMED, "color": SERIES_COLOURS[colour], "marker": "os^"[round]}


class Panels:
    """One for each group, with shared axes; or the caller's `ax`, for a single group."""

    def __init__(self, parts: Groups, ax: Axes | None, tall: float = 0, share_x: bool = True) -> None:
        self._parts, self._count, self._given = parts[:MOST_PANELS], len(parts), ax is not None
        count = len(self._parts)
        if ax is not None:
            if count > 1:
                raise InputError(
                    f"This figure has {len(parts)} panels, and `ax` is one. Pick a case or point."
                )
            self.figure, self.axes = cast(Figure, ax.get_figure(root=True)), [ax]
            return
        columns = 2 if count == 4 else min(count, 3)
        rows = math.ceil(count / columns)
        height = max(tall, 1.3) if tall else 1.8 if rows > 1 else 2.4 if count > 1 else 2.9
        self.figure = sheet(rows * height + 0.8, WIDTH if count > 1 else 5.4)
        grid = self.figure.subplots(rows, columns, sharex=share_x, sharey=True, squeeze=False).ravel()
        self.axes = list(grid[:count])
        for spare in grid[count:]:
            spare.remove()
        for lowest in self.axes[-columns:]:
            lowest.tick_params(labelbottom=True)

    def __iter__(self) -> Iterator[tuple[Axes, pd.DataFrame]]:
        for ax, (name, rows) in zip(self.axes, self._parts, strict=True):
            ax.set_title(name)
            yield ax, rows

    def done(self, title: str, x: str, y: str) -> Figure:
        entries = {str(own.get_label()): own for ax in self.axes for own in ax.lines if own.get_gid() == KEY}
        entries.pop(UNNAMED, None)
        if self._given:
            self.axes[0].set(title=title, xlabel=x, ylabel=y)
            if entries:
                self.axes[0].legend(entries.values(), entries)
            return self.figure
        some = (
            f" (the first {len(self.axes)} of {self._count:,} panels)" if len(self.axes) < self._count else ""
        )
        title, *notes = title.split("\n")
        # The layout makes room only for the title, so the notes stand in empty lines of it.
        head = self.figure.suptitle(title + some + "\n" * len(notes), x=0.01, ha="left", wrap=True)
        self.figure.add_artist(
            Annotation("\n".join(notes), (0, 0), xycoords=head, va="bottom", in_layout=False)
        )
        self.figure.supylabel(y, multialignment="center")
        for ax in self.axes:
            if any(tick.label1.get_visible() for tick in ax.xaxis.majorTicks[:1]) and x:
                ax.set_xlabel(x)
        if entries:
            across = int(self.figure.get_figwidth() * 17 / (max(map(len, entries)) + 8))
            rows = math.ceil(len(entries) / max(1, across))
            self.figure.legend(
                entries.values(), entries, loc="outside lower center", ncols=math.ceil(len(entries) / rows)
            )
        return self.figure


def is_number(values: "pd.Series[Any]") -> bool:
    return values.dtype.kind in "iuf"


def logarithmic(ax: Axes, side: str, span: float) -> None:
    """With ticks that stay apart, however few decades the ratio `span` covers."""
    ax.set(**{f"{side}scale": "log"})
    axis = ax.xaxis if side == "x" else ax.yaxis
    axis.set_major_locator(LogLocator(subs=(1, 3) if span < 100 else (1,)))
    axis.set_major_formatter(lambda value, _: number(value))
    axis.set_minor_formatter(NullFormatter())


class Scale:
    """Where a key's values stand on an axis: to scale, by their logarithm, or else evenly."""

    def __init__(self, values: "pd.Series[Any]", even: bool = False) -> None:
        self.values = sorted(values.unique()) if is_number(values) else list(values.unique())
        self._kind = "even"
        if is_number(values) and not even and len(self.values) > 1 and np.isfinite(self.values).all():
            low, high = self.values[0], self.values[-1]
            crowded = len(self.values) <= MOST_TICKS and min(np.diff(self.values)) < (high - low) / 20
            self._kind = "log" if 0 < low * 10 < high and self._skewed() else "even" if crowded else "linear"

    def _skewed(self) -> bool:
        return bool(np.median(self.values) < (2 * self.values[0] + self.values[-1]) / 3)

    def __call__(self, values: "pd.Series[Any]") -> Any:
        places = pd.Index(self.values).get_indexer(pd.Index(values)) if self._kind == "even" else values
        return np.asarray(places, float)

    def mark(self, ax: Axes, side: str = "x") -> None:
        axis = ax.xaxis if side == "x" else ax.yaxis
        if self._kind == "log":
            logarithmic(ax, side, self.values[-1] / self.values[0])
        elif self._kind == "linear":
            ax.locator_params(side, nbins=4)  # type: ignore[arg-type]  # long numbers in a narrow panel
        if self._kind == "even" or (self._kind == "log" and len(self.values) <= 7):
            upright = side == "y" and self._kind == "even"
            ticks = pd.Series(self.values[:: math.ceil(len(self.values) / (40 if upright else MOST_TICKS))])
            names = labels(shortened(ticks), 40 if upright else 20)
            slant: Any = {"rotation": 35, "ha": "right"} if side == "x" and sum(map(len, names)) > 30 else {}
            axis.set_ticks(self(ticks), names, **slant)
            axis.set_ticks([], minor=True)
