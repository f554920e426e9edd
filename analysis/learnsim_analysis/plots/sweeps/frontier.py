"""What each policy's effort buys."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from learnsim_analysis.plots.sheet import styled
from learnsim_analysis.plots.style import OTHER, label
from learnsim_analysis.plots.sweeps.panels import (
    KEY,
    Panels,
    groups,
    logarithmic,
    looks,
    name_of,
    of_case,
    titled,
)
from learnsim_analysis.studies.results.comparison import Comparison, undominated


@styled()
def frontier(
    comparison: Comparison, *, effort: str | None = None, case: str | None = None, ax: Axes | None = None
) -> Figure:
    """Score against effort. A line joins each policy's best points, and grey steps the best of all.

    `effort` is "work", "retrainings", "learner_time" or "cost". Default: the comparison's own `effort`.

    Examples:
        >>> from learnsim_analysis.studies import compare
        >>> figure = frontier(compare("xor", ["never", "periodic"], replicates=2, jobs=0))
    """
    errors, effort = comparison.means(), comparison.spent(effort)
    table = of_case(comparison.table.assign(low=errors["low"], high=errors["high"]), case)
    policies = list(looks([(label(name), rows) for name, rows in table.groupby("policy", sort=False)]))
    panels = Panels(groups(table, ["case", "metric"]), ax)
    for own, rows in panels:
        best = undominated(rows, effort)
        steps = [*best[effort], *[rows[effort].max()][: len(best)]], [*best["score"], *best["score"].tail(1)]
        own.step(*steps, where="post", color=OTHER, lw=3, alpha=0.5, gid=KEY, label="frontier")
        for all_cases, look in policies:
            points = all_cases[all_cases.index.isin(rows.index)]
            own.vlines(points[effort], points["low"], points["high"], color=look["color"], lw=0.6)
            own.scatter(points[effort], points["score"], 12, "white", edgecolors=look["color"], zorder=2)
            own.plot(*undominated(points, effort)[[effort, "score"]].to_numpy().T, gid=KEY, **look)
        own.grid()
        if 0 < 5 * table[effort].min() < table[effort].max():
            logarithmic(own, "x", table[effort].max() / table[effort].min())
    score = comparison.unit.short if comparison.unit else "score"
    title = f"{score[0].upper()}{score[1:]} against {effort.replace('_', ' ')}"
    return panels.done(
        titled(title, comparison, errors),
        name_of(effort, comparison) + " (dendrite evaluations)" * (effort == "work" == comparison.effort),
        name_of("score", comparison),
    )
