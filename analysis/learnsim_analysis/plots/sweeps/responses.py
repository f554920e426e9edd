"""A figure of the runs against one label, with 95% intervals."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from learnsim.errors import InputError
from learnsim_analysis.plots.sheet import styled
from learnsim_analysis.plots.style import INK, LEVEL_COLOURS, label
from learnsim_analysis.plots.sweeps.panels import (
    KEY,
    Panels,
    Scale,
    groups,
    is_number,
    looks,
    mean_of,
    name_of,
    of_case,
    titled,
)
from learnsim_analysis.studies.results.sweep import Sweep
from learnsim_analysis.studies.spec.design import shown

Series = Iterable[tuple[pd.DataFrame, dict[str, Any]]]


def lines(sweep: Sweep, figure: str = "score", *, case: str | None = None, ax: Axes | None = None) -> Figure:
    """The mean against a varied key, as lines with bands; or as dots with bars, where it has no order.

    Examples:
        >>> from learnsim_analysis.studies import sweep
        >>> result = sweep("xor", {"entity.speed": [1e3, 1e5]}, replicates=2, jobs=0)
        >>> figure = lines(result, "work")
    """
    name = name_of(figure, sweep)
    return _response(sweep, of_case(sweep.means(figure), case), ax, mean_of(figure, sweep), name)


def differences(
    sweep: Sweep,
    figure: str = "score",
    *,
    along: str | None = None,
    case: str | None = None,
    ax: Axes | None = None,
) -> Figure:
    """As `lines`, of the paired difference from the first policy, case, or value of the key `along`.

    Examples:
        >>> from learnsim_analysis.studies import sweep
        >>> result = sweep("xor", {"entity.speed": [1e3, 1e5]}, replicates=2, jobs=0)
        >>> figure = differences(result, along="entity.speed")
    """
    along = along or _contrast(sweep)
    table, first = sweep.differences(figure, along), sweep.points[along].iloc[0]
    reference = label(first) if along in ("case", "policy") else f"{label(along)} = {label(shown(first))}"
    title = f"Paired difference from {reference}"
    return _response(sweep, of_case(table, case), ax, title, f"difference in {name_of(figure, sweep)}", along)


def _contrast(sweep: Sweep) -> str:
    """Cases pair well only where they share a scenario."""
    if not sweep.moving:
        raise InputError("This sweep has one point, so there is nothing to differ from.")
    if "policy" in sweep.moving:
        return "policy"
    scenarios = list(sweep.info["scenarios"].values())
    shared = all(own == scenarios[0] for own in scenarios)
    return sweep.moving[0] if shared or not sweep.moving_keys else _across(sweep)


def _across(sweep: Sweep) -> str:
    """The label for the axis: a varied number if there is one, and then the one with most values."""
    points = sweep.points
    if ranks := {key: (is_number(points[key]), points[key].nunique()) for key in sweep.moving_keys}:
        return max(ranks, key=ranks.__getitem__)
    return "policy" if "policy" in sweep.labels else "case"


@styled()
def _response(
    sweep: Sweep, table: pd.DataFrame, ax: Axes | None, title: str, name: str, along: str | None = None
) -> Figure:
    across = _across(sweep)
    others = [key for key in sweep.labels if key != across and table[key].nunique() > 1]
    apart = others[:-1] if others != ["case"] or table["case"].nunique() <= 3 or ax else others
    parts = groups(table, apart, "\n")
    if along in apart:  # the reference's own panels would show nothing but 0
        parts = [part for part in parts if part[1][along].iloc[0] != sweep.points[along].iloc[0]]
    panels = Panels(parts, ax, _tall(table, across, others[len(apart) :]))
    # Looks are given out over the whole table, so a series has one colour in every panel.
    series = list(looks(groups(table, others[len(apart) :])))
    for own, rows in panels:
        _draw(own, [(part[part.index.isin(rows.index)], look) for part, look in series], table[across])
        if along:
            (own.axhline if is_number(table[across]) else own.axvline)(0, color=INK, lw=0.6, zorder=1)
    return _done(panels, titled(title, sweep, table), table[across], name)


@styled()
def levels(sweep: Sweep, *, case: str | None = None, ax: Axes | None = None) -> Figure:
    """The score of each level of importance.

    Examples:
        >>> from learnsim_analysis.studies import sweep
        >>> result = sweep("xor", {"entity.speed": [1e3, 1e5]}, replicates=2, jobs=0)
        >>> figure = levels(result)
    """
    across, points = _across(sweep), of_case(sweep.points, case)
    means = {level: sweep.means(figure) for level, figure in sweep.levels.items()}
    apart = groups(points, [key for key in sweep.labels if key != across], "\n")
    panels = Panels(apart, ax, 0 if is_number(points[across]) else 0.4 * min(points[across].nunique(), 20))
    for own, rows in panels:
        series = [
            (table.loc[rows.index], {"label": f"level {level}", "color": LEVEL_COLOURS[level], "marker": "o"})
            for level, table in means.items()
        ]
        _draw(own, series, points[across])
    name = sweep.unit.short if sweep.unit else "score"
    title = titled(f"Mean {name} by level", sweep, pd.concat(means.values()))
    return _done(panels, title, points[across], name)


def _tall(table: pd.DataFrame, across: str, within: Sequence[str]) -> float:
    dots = table[across].nunique() * len(groups(table, within))
    return 0 if is_number(table[across]) else min(0.2 * dots, 6)


def _draw(ax: Axes, series: Series, values: "pd.Series[Any]") -> None:
    scale, series = Scale(values), list(series)
    for place, (rows, look) in enumerate(series):
        if is_number(values):
            rows = rows.sort_values(str(values.name))
            at = scale(rows[values.name])
            ax.fill_between(at, rows["low"], rows["high"], color=look["color"], alpha=0.16, lw=0)
            ax.plot(at, rows["mean"], gid=KEY, ms=3 if len(rows) < 30 else 0, **look)
        else:
            at = scale(rows[values.name]) + 0.7 * ((place + 0.5) / len(series) - 0.5)
            ax.hlines(at, rows["low"], rows["high"], color=look["color"])
            ax.plot(rows["mean"], at, gid=KEY, ls="", **look)
    scale.mark(ax, "x" if is_number(values) else "y")
    ax.grid(axis="y" if is_number(values) else "x")
    if not is_number(values):
        ax.set_ylim(len(scale.values) - 0.5, -0.5)


def _done(panels: Panels, title: str, values: "pd.Series[Any]", name: str) -> Figure:
    key = "" if values.name in ("case", "policy") else label(values.name)
    return panels.done(title, key, name) if is_number(values) else panels.done(title, name, key)
