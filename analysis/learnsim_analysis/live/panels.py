"""The live views, as HTML. Small SVG lines take milliseconds, where a figure would take a second."""

import numpy as np
from numpy.typing import ArrayLike

from learnsim_analysis.live.watched import MOST_ROWS, Watched
from learnsim_analysis.report.templating import render

_WIDTH, _HEIGHT = 400, 40
_WINDOW = 100
"""The intervals of usage on show: few enough that a wave can be seen."""


def _line(values: ArrayLike, intervals: int, top: float) -> str:
    """The points of a polyline over so many intervals, with at most one for each unit of width."""
    heights = np.minimum(np.asarray(values, float) / (top or 1), 1)
    known = np.flatnonzero(np.isfinite(heights))
    columns = known * _WIDTH // max(intervals - 1, 1)
    counts, sums = np.bincount(columns), np.bincount(columns, heights[known])
    return " ".join(f"{x},{_HEIGHT * (1 - sums[x] / counts[x]):.1f}" for x in np.flatnonzero(counts))


def panels(entity: Watched) -> str:
    with entity.lock:
        intervals = len(entity.recorder.edges) - 1
        first = max(0, int(entity.recorder.edges.searchsorted(entity.now)) - _WINDOW)
        goals = []
        for goal, asked in entity.asked.items():
            counts = np.diff(entity.pursuits[goal])
            top = max(1.5 * asked.max(), counts.max(initial=0))
            lines = (_line(own[first:][:_WINDOW], min(intervals, _WINDOW), top) for own in (asked, counts))
            goals.append((goal, *lines))
        processes = [(own, _line(errors, intervals, 1)) for own, errors in entity.errors.items()]
        return render(
            "live/templates/panels.html",
            entity=entity,
            goals=goals,
            processes=processes,
            window=_WINDOW if intervals > _WINDOW else None,
            most=MOST_ROWS,
            width=_WIDTH,
            height=_HEIGHT,
        )
