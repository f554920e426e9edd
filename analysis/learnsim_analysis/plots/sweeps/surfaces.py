"""A figure of the runs against two keys, or many."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from learnsim.errors import InputError
from learnsim_analysis.plots.sheet import styled
from learnsim_analysis.plots.style import INK, SERIES_COLOURS, label
from learnsim_analysis.plots.sweeps.panels import (
    KEY,
    Panels,
    Scale,
    groups,
    looks,
    mean_of,
    name_of,
    of_case,
    titled,
)
from learnsim_analysis.studies.results.sweep import Sweep
from learnsim_analysis.text.wording import number

COLOURS = "viridis_r"
MOST_WRITTEN = 7
"""Cells a side, up to which each shows its value."""


@styled()
def heat_map(
    sweep: Sweep, figure: str = "score", *, case: str | None = None, ax: Axes | None = None
) -> Figure:
    """The mean over two varied keys: cells for a grid, and dots for a sample.

    Examples:
        >>> from learnsim_analysis.studies import sweep
        >>> result = sweep("xor", {"entity.speed": [1e3, 1e5], "policy.epochs": [3, 9]}, replicates=2, jobs=0)
        >>> figure = heat_map(result)
    """
    if len(keys := sweep.moving_keys) != 2:
        raise InputError(f"A heat map needs two varied keys, and this sweep has {len(keys)}.")
    table, grid = of_case(sweep.means(figure), case), sweep.info["design"] == "grid"
    x, y = (Scale(table[key], even=grid) for key in keys)
    norm = Normalize(table["mean"].min(), table["mean"].max())
    panels = Panels(groups(table, sweep.unvaried), ax)
    for own, rows in panels:
        at = x(rows[keys[0]]), y(rows[keys[1]])
        if grid:
            cells = np.full((len(y.values), len(x.values)), np.nan)
            cells[at[1].astype(int), at[0].astype(int)] = rows["mean"]
            own.imshow(cells, COLOURS, norm, aspect="auto", origin="lower", interpolation="nearest")
            if max(cells.shape) <= (MOST_WRITTEN if len(panels.axes) < 3 else 4):
                for across, up, mean in zip(*at, rows["mean"], strict=True):
                    ink = "white" if norm(mean) > 0.45 else INK
                    own.text(across, up, number(mean), color=ink, ha="center", va="center", size=7)
        else:
            own.scatter(*at, c=rows["mean"], cmap=COLOURS, norm=norm, s=30, lw=0)
        x.mark(own, "x")
        y.mark(own, "y")
    panels.figure.colorbar(
        ScalarMappable(norm, COLOURS), ax=panels.axes, label=name_of(figure, sweep), aspect=30
    )
    return panels.done(titled(mean_of(figure, sweep), sweep), label(keys[0]), label(keys[1]))


@styled()
def sensitivity(
    sweep: Sweep, figure: str = "score", *, case: str | None = None, ax: Axes | None = None
) -> Figure:
    """First-order Sobol indices, the largest on top.

    Examples:
        >>> from learnsim_analysis.studies import sweep
        >>> result = sweep("xor", {"entity.speed": [1e3, 1e5], "policy.epochs": [3, 9]}, replicates=2, jobs=0)
        >>> figure = sensitivity(result)
    """
    table = of_case(sweep.sensitivity(figure), case)
    table = table.sort_values("key", key=lambda keys: -table.groupby(keys)["index"].transform("mean"))
    scale = Scale(table["key"])
    panels = Panels(groups(table.sort_index(), sweep.unvaried), ax, 0.2 * min(len(scale.values), 30))
    for own, rows in panels:
        own.barh(at := scale(rows["key"]), rows["index"], 0.6, color=SERIES_COLOURS[0])
        own.hlines(at, rows["low"], rows["high"], color=INK, lw=0.8)
        own.set_ylim(len(scale.values) - 0.5, -0.5)
        own.grid(axis="x")
        scale.mark(own, "y")
    title = f"What each key alone explains of the {name_of(figure, sweep)}"
    over = "seeds" if sweep.info["design"] == "grid" else "points"
    return panels.done(titled(title, sweep), f"share of variance, with 95% interval over {over}", "")


@styled()
def effects(sweep: Sweep, figure: str = "score", *, case: str | None = None) -> Figure:
    """Every point's mean against each varied key in turn.

    Examples:
        >>> from learnsim_analysis.studies import sweep
        >>> result = sweep("xor", {"entity.speed": [1e3, 1e5], "policy.epochs": [3, 9]}, replicates=2, jobs=0)
        >>> figure = effects(result)
    """
    table = of_case(sweep.means(figure), case)
    if not sweep.moving_keys:
        raise InputError("This sweep varies no key.")
    panels = Panels([("", pd.DataFrame(columns=[key])) for key in sweep.moving_keys], None, share_x=False)
    for own, (key,) in panels:
        scale = Scale(table[key])
        for rows, look in looks(groups(table, sweep.unvaried)):
            own.plot(scale(rows[key]), rows["mean"], gid=KEY, ls="", ms=2.5, mew=0, rasterized=True, **look)
        scale.mark(own)
        own.set_xlabel(label(key))
    title = titled(f"{mean_of(figure, sweep)} of each point, against each key", sweep)
    return panels.done(title, "", name_of(figure, sweep))
