"""What each policy's work buys."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from learnsim_analysis.plots.sheet import styled
from learnsim_analysis.plots.style import OTHER, label
from learnsim_analysis.plots.sweeps.panels import KEY, Panels, groups, logarithmic, looks, of_case, titled
from learnsim_analysis.studies.results.comparison import Comparison, undominated


@styled()
def frontier(comparison: Comparison, *, case: str | None = None, ax: Axes | None = None) -> Figure:
    """Error against work. A line joins each policy's best points, and grey steps the best of all.

    Examples:
        >>> from learnsim_analysis.studies import compare
        >>> figure = frontier(compare("xor", ["never", "periodic"], replicates=2, jobs=0))
    """
    errors = comparison.means()
    table = of_case(comparison.table.assign(low=errors["low"], high=errors["high"]), case)
    policies = list(looks([(label(name), rows) for name, rows in table.groupby("policy", sort=False)]))
    panels = Panels(groups(table, ["case"]), ax)
    for own, rows in panels:
        best = undominated(rows)
        steps = [*best["work"], rows["work"].max()], [*best["weighted_error"], best["weighted_error"].min()]
        own.step(*steps, where="post", color=OTHER, lw=3, alpha=0.5, gid=KEY, label="frontier")
        for all_cases, look in policies:
            points = all_cases[all_cases.index.isin(rows.index)]
            own.vlines(points["work"], points["low"], points["high"], color=look["color"], lw=0.6)
            own.scatter(
                points["work"], points["weighted_error"], 12, "white", edgecolors=look["color"], zorder=2
            )
            own.plot(*undominated(points)[["work", "weighted_error"]].to_numpy().T, gid=KEY, **look)
        own.grid()
        if 0 < 5 * table["work"].min() < table["work"].max():
            logarithmic(own, "x", table["work"].max() / table["work"].min())
    return panels.done(
        titled("Error against work", comparison, errors), "work (dendrite evaluations)", "weighted error"
    )
