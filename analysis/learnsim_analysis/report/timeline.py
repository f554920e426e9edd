"""The timeline of jobs and waits: a Bokeh plot, and the data from which `timeline.js` fills it."""

import json
from collections import defaultdict
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from bokeh.embed import json_item
from bokeh.models import (
    BoxZoomTool,
    ColumnDataSource,
    Grid,
    NoOverlap,
    Range1d,
    SingleIntervalTicker,
    WheelZoomTool,
)
from bokeh.plotting import figure
from bokeh.resources import Resources

from learnsim.learning.tasks import TYPES
from learnsim.results.run import Run
from learnsim.world.recorded import SECONDS
from learnsim_analysis.explain.jobs import all_waits, explain_job
from learnsim_analysis.plots.style import FAINT, INK, REASON_COLOURS, RULE, TYPE_COLOURS, colour
from learnsim_analysis.queries.scenario import model_of
from learnsim_analysis.queries.tables import waited_by
from learnsim_analysis.report.bars import bars, positions
from learnsim_analysis.text.scores import ErrorUnits
from learnsim_analysis.text.wording import Times, because, counted

_SHAPES = {
    "start": "f8",
    "end": "f8",
    "level": "u1",
    "type": "u1",
    "state": "u2",
    "count": "u4",
    "time": "f4",
}
_LEADING_BITS = 0xFFFF8000
"""Of a float32: two digits, which is all that is shown of a sum, and half the size."""
_MARKERS, _MOST_MARKS = {"jump": "circle", "break": "inverted_triangle"}, 50_000


class Timeline(NamedTuple):
    script: str
    """BokehJS."""
    item: Any
    levels: list[int]
    types: list[str]
    reasons: list[str]
    marked: bool
    aggregated: str
    """What is not shown job by job; empty if all is."""


def timeline(run: Run, names: list[str], units: ErrorUnits) -> Timeline:
    """A row for each of these processes."""
    times, found = Times.of(run.info), bars(run, names)
    table, reasons = found.table, found.states[2:]
    single = table["job"].to_numpy() >= 0
    jobs, notes = np.unique(table["job"][single], return_inverse=True)
    columns = {name: table[name].to_numpy(shape) for name, shape in _SHAPES.items()}
    columns |= {edge: _on_axis(columns[edge], times) for edge in ("start", "end")}
    columns["time"] = (columns["time"].view("u4") & _LEADING_BITS).view("f4")
    columns["note"] = np.full(len(table), -1, np.int32)
    columns["note"][single] = notes
    waits = waited_by("process", run.postponements)
    words = {
        "names": names,
        "firsts": np.searchsorted(table["row"], np.arange(len(names) + 1)).tolist(),
        "types": TYPES,
        "states": [
            *(f"in the {own}" for own in found.states[:2]),
            *(f"because {because(own)}" for own in reasons),
        ],
        "stateNames": found.states,
        "typeColours": [TYPE_COLOURS[type] for type in TYPES],
        "stateColours": [colour(REASON_COLOURS, state) for state in found.states],
        "notes": _job_stories(run, run.jobs.iloc[jobs], times, units),
        "waits": [all_waits(waits[name], times) for name in names],
        "unit": f"{times.unit}s",
        "noun": times.noun,
        "marks": (marks := _marks(run, names, times)),
        "step": times.duration / found.steps,
        "dated": bool(times.origin),
    }
    plot = _plot(times)
    # Bokeh compresses arrays, so the words travel as bytes.
    plot.tags = [columns, np.frombuffer(json.dumps(words).encode(), np.uint8)]
    return Timeline(
        Resources("inline", components=["bokeh"], log_level="warn").render_js(),
        json_item(plot),
        sorted(table["level"].unique().tolist()),
        [TYPES[type] for type in sorted(table["type"].unique())],
        reasons,
        bool(marks),
        _aggregated(len(names) - found.single, len(run.jobs) - len(jobs), found.steps, times),
    )


def _on_axis(values: np.ndarray, times: Times) -> Any:
    """Bokeh's dates are milliseconds since 1970."""
    if not times.origin:
        return values
    since = times.origin.replace(tzinfo=None) - datetime(1970, 1, 1)
    return 1000 * (since.total_seconds() + values * SECONDS[times.unit])


def _plot(times: Times) -> Any:
    start, end = _on_axis(np.array([0, times.duration]), times)
    box = BoxZoomTool(dimensions="width")
    wheel = WheelZoomTool(dimensions="width", modifiers={"ctrl": True}, maintain_focus=False)
    plot: Any = figure(
        x_range=Range1d(start=start, end=end, bounds="auto"),
        y_range=Range1d(start=1, end=0),
        x_axis_type="datetime" if times.origin else "linear",
        y_axis_type=None,
        sizing_mode="stretch_width",
        tools=[box, wheel],
        active_drag=box,
        active_scroll=wheel,
        toolbar_location=None,
        context_menu=None,
        min_border=0,
        min_border_left=6,
        min_border_right=20,
        min_border_bottom=30,
        outline_line_color=RULE,
    )
    plot.xaxis.update(axis_line_color=FAINT, major_tick_line_color=FAINT, minor_tick_line_color=None)
    plot.xaxis.major_label_text_color, plot.xgrid.grid_line_color = FAINT, RULE
    plot.xaxis.major_label_policy = NoOverlap(min_distance=8)
    plot.add_layout(Grid(dimension=1, ticker=SingleIntervalTicker(interval=1), grid_line_color=RULE))
    sides = {side: side for side in ("left", "right", "top", "bottom")}
    source = ColumnDataSource({name: [] for name in (*sides, "colour", "outline")})
    plot.quad(**sides, color="colour", line_alpha="outline", line_width=0.7, source=source)
    marks = ColumnDataSource({"x": [], "y": [], "marker": []})
    plot.scatter("x", "y", marker="marker", size=8, fill_color=INK, line_color="white", source=marks)
    return plot


def _marks(run: Run, names: list[str], times: Times) -> dict[str, list[tuple[float, str]]]:
    """Each process's jumps and breaks; none if they are too many to look at."""
    events, marks = run.events[run.events["event"].isin(_MARKERS)], defaultdict(list)
    if len(events) <= _MOST_MARKS:
        places, rows = _on_axis(events["time"].to_numpy(), times), positions(events["process"], names)
        for row, place, event in zip(rows, places.tolist(), events["event"], strict=True):
            marks[str(row)].append((place, _MARKERS[event]))
    return marks


def _job_stories(run: Run, jobs: pd.DataFrame, times: Times, units: ErrorUnits) -> list[str]:
    """What `explain` says of each job."""
    waits = waited_by("job", run.postponements[run.postponements["job"].isin(jobs["job"])])
    return [
        " ".join(explain_job(job, waits[job.job], times, units.process(name), bool(model_of(run, name))))
        for name, job in zip(jobs["process"], jobs.itertuples(), strict=True)
    ]


def _aggregated(rows: int, jobs: int, steps: int, times: Times) -> str:
    if not rows:
        return ""
    return (
        f"This run is too large to show job by job. For {counted(rows, 'process', 'processes')}, jobs and "
        f"waits are summed over {counted(steps, 'step')} of {times.length(times.duration / steps)}, and each "
        f"sum is drawn from the start of its step. For the {counted(jobs, 'job')} not shown singly, ask "
        "learnsim explain."
    )
