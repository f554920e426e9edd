"""Each process's error, events and jobs in a lane of its own."""

import re
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from pandas import DataFrame

from learnsim.results.run import Run
from learnsim_analysis.plots.run.lanes import lane
from learnsim_analysis.plots.run.marks import draw_marks, marks
from learnsim_analysis.plots.run.parts import panel, rows_named, swatches
from learnsim_analysis.plots.run.span import Span, mean_error, middles
from learnsim_analysis.plots.sheet import styled
from learnsim_analysis.plots.style import FAINT, INK, LEVEL_COLOURS, RULE, TYPE_COLOURS
from learnsim_analysis.text.scores import ErrorUnits
from learnsim_analysis.text.wording import Moment

MOST_LANES = 20
MOST_MARKS = 40
"""Of one kind, for each lane."""
STEPS = 320
STROKES: dict[str, Any] = {"jump": "solid", "new context": "dotted", "shock": "dashed"}
NOTICED = {"break": 0.95, "drift alarm": 0.95, "break undone": 0.6, "alternation": 0.6, "growth": 0.35}
"""The height of each mark, as a share of a full ridge."""
FLOOR, RISE, JOBS = 0.1, 0.58, 0.13
"""Within a lane: where the error stands, its full height, and that of each row of jobs below it."""


@styled()
def timeline(
    run: Run, *, start: Moment | None = None, end: Moment | None = None, ax: Axes | None = None
) -> Figure:
    """A lane for each process: its error as a ridge, marks for its events, and its jobs by type.

    Examples:
        >>> import learnsim
        >>> figure = timeline(learnsim.simulate("xor"), end=200)
    """
    span = Span(run, start, end)
    shown, own_page = _chosen(run.processes), ax is None
    figure, ax = panel(run, "Timeline", np.clip(0.35 * len(shown), 1.2, 6.4) + 1.45, ax)
    places = {name: place for place, name in enumerate(shown["process"])}
    stints, types = span.stretches(run.stints), set()
    for (name, ground), own in stints[stints["process"].isin(places)].groupby(["process", "ground"]):
        y = places[name] + FLOOR + 0.04 + JOBS * (ground == "background")
        types |= set(lane(ax, span, own, "type", TYPE_COLOURS, (y, JOBS)))
    top = ErrorUnits(run.info).overall.of(_ridges(ax, span, shown))
    handles = [*_ridge_keys(shown), *_events(ax, span, places), *swatches(TYPE_COLOURS, types)]
    rows_named(ax, list(places))
    ax.set_ylim(len(places) - 0.45, -0.6)
    span.dress(ax)
    ax.set_title(
        _note(
            len(shown),
            len(run.processes),
            top + " spreads" * (run.summary["metric"] in ("mae", "rmse", "mape")),
        ),
        color=FAINT,
        size=7,
    )
    if own_page:
        figure.legend(handles=handles, loc="outside lower center", ncols=6)
    else:
        ax.legend(handles=handles, loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def _note(shown: int, total: int, top: str) -> str:
    some = f"Of {total:,} processes, the {shown} that learned most in their level.\n" * (total > shown)
    return f"{some}Ridges: error, cut off at {top}. Bars: foreground jobs, and background jobs below."


def _chosen(processes: DataFrame) -> DataFrame:
    """The levels take turns to give the process that took the most work."""
    ranks = processes.groupby("level")["work"].rank(method="first", ascending=False)
    chosen = processes.loc[ranks.nsmallest(MOST_LANES).index]
    # Padded, member 2 goes before member 10.
    order = chosen["process"].map(lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(9), name))
    return chosen.assign(order=order).sort_values(["level", "order"])


def _ridges(ax: Axes, span: Span, shown: DataFrame) -> float:
    usage, edges = span.reported(span.run.usage), span.merged_intervals(STEPS, cycles=False)
    usage = usage[usage["process"].isin(shown["process"])]
    errors = np.array([mean_error(edges, usage[usage["process"] == name]) for name in shown["process"]])
    known = np.append(errors[np.isfinite(errors)], 0)
    # One spike must not flatten all.
    top = float(f"{min(known.max(), max(1, np.quantile(known, 0.99))):.2g}") or 1
    for place, (values, level) in enumerate(zip(errors, shown["level"], strict=True)):
        known, floor = np.isfinite(values), place + FLOOR
        x, y = span.x(middles(edges)[known]), floor - RISE * np.minimum(values[known] / top, 1)
        ax.axhline(floor, color=RULE, lw=0.5, zorder=0)
        ax.fill_between(x, floor, y, color=LEVEL_COLOURS[level], alpha=0.45, lw=0)
        ax.plot(x, y, color=LEVEL_COLOURS[level], lw=0.6)
    return top


def _ridge_keys(shown: DataFrame) -> list[Artist]:
    return [
        Patch(fc=(LEVEL_COLOURS[level], 0.45), ec=LEVEL_COLOURS[level], lw=0.6, label=f"error, level {level}")
        for level in shown["level"].unique()
    ]


def _events(ax: Axes, span: Span, places: dict[str, int]) -> list[Artist]:
    """A change of the world is a stroke through its ridge, and what the process noticed or grew is a mark."""
    handles: list[Artist] = []
    for kind, events in marks(span, (*STROKES, *NOTICED)).items():
        events = events[events["process"].isin(places)]
        if not 0 < len(events) <= MOST_MARKS * len(places):
            continue
        x, floors = span.x(events["time"]), events["process"].map(places) + FLOOR
        if kind in STROKES:
            ax.vlines(x, floors, floors - RISE, INK, STROKES[kind], lw=0.6)
            handles.append(Line2D([], [], color=INK, lw=0.6, ls=STROKES[kind], label=kind))
        else:
            handles.append(draw_marks(ax, kind, x, floors - RISE * NOTICED[kind]))
    return handles
