"""The figures of arena.py, from a table with a row for each case, speed, policy and seed."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from learnsim_analysis.studies.intervals import estimate
from learnsim_analysis.studies.results.comparison import undominated, work_to_reach

POINT = ["case", "speed"]
Ratios = Callable[[pd.DataFrame], pd.Series]
"""From runs to a ratio at each point."""


def half_width(values: pd.Series) -> float:
    found = estimate(values)
    return float(found.high - found.mean)


def means(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.groupby([*POINT, "policy"], sort=False)[["weighted_error", "work"]].mean().reset_index()


def best(table: pd.DataFrame, rivals: list[str]) -> pd.DataFrame:
    """Of the means, the row of the rival with least error at each point."""
    rows = table[table["policy"].isin(rivals)]
    return rows.loc[rows.groupby(POINT, sort=False)["weighted_error"].idxmin()].set_index(POINT)


def error_ratios(policy: str, rivals: list[str]) -> Ratios:
    """The policy's error over the best rival's, at equal capacity."""

    def ratios(runs: pd.DataFrame) -> pd.Series:
        table = means(runs)
        theirs = best(table, rivals)["weighted_error"]
        return best(table, [policy])["weighted_error"].reindex(theirs.index) / theirs

    return ratios


def work_ratios(policy: str, rivals: list[str]) -> Ratios:
    """The work that the policy needs for the best rival's error, over the least that any rival needs."""

    def ratios(runs: pd.DataFrame) -> pd.Series:
        table, found = means(runs), {}
        table = table.assign(metric="spreads", score=table["weighted_error"])
        for _, rows in table.groupby("case", sort=False):
            own, theirs = (undominated(rows[rows["policy"].isin(names)]) for names in ([policy], rivals))
            for point, error in best(rows, rivals)["weighted_error"].items():
                found[point] = work_to_reach(own, error) / work_to_reach(theirs, error)
        return pd.Series(found).rename_axis(POINT)

    return ratios


class Jackknife:
    """Ratios with 95% intervals, from leaving out each seed in turn and choosing the best rival anew."""

    def __init__(self, ratios: Ratios, runs: pd.DataFrame) -> None:
        self.ratios = ratios(runs)
        self._logs = np.log(
            pd.concat([ratios(runs[runs["seed"] != own]) for own in set(runs["seed"])], axis=1)
        )

    def mean(self, points: pd.Index | None = None) -> str:
        """The geometric mean, over the points whose error is reached."""
        ratios = self.ratios if points is None else self.ratios[points]
        reached = ratios.index[np.isfinite(ratios)]
        if reached.empty:
            return "never reached"
        logs, centre = self._logs.loc[reached], np.log(ratios[reached]).mean()
        # An error that is only just reached may not be without some seed: it then counts at its worst.
        finite = logs.where(np.isfinite(logs))
        samples = finite.T.fillna(finite.max(axis=1)).mean(axis=1)
        half = half_width(samples) * (len(samples) - 1)
        text = f"{np.exp(centre):.3f} [{np.exp(centre - half):.3f}, {np.exp(centre + half):.3f}]"
        return text + (f", never reached at {missed}" if (missed := len(ratios) - len(reached)) else "")


def draw(runs: pd.DataFrame, rivals: list[str], others: list[str], file: Path) -> None:
    """Each case's error against work, with 95% intervals."""
    from matplotlib.ticker import LogLocator, NullFormatter, ScalarFormatter

    from learnsim_analysis.plots.sheet import sheet, styled

    groups = runs.groupby([*POINT, "policy"], sort=False)["weighted_error"]
    table = means(runs).assign(half=groups.agg(half_width).to_numpy())
    with styled():
        figure = sheet(3.9)
        panels = figure.subplots(2, -(-table["case"].nunique() // 2), sharex=True).ravel()
        for ax, (case, rows) in zip(panels, table.groupby("case", sort=False), strict=False):
            lines = {name: rows[rows["policy"] == name] for name in others} | {
                "best rival": best(rows, rivals)
            }
            for name, line in lines.items():
                look = {"color": "#222222", "marker": "s"} if name == "best rival" else {"marker": "."}
                ax.errorbar(
                    line["work"], line["weighted_error"], line["half"], label=name, elinewidth=0.6, **look
                )
            ax.set(title=case, xscale="log", yscale="log")
            ax.yaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
            ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5, 7)))
        figure.supxlabel("work in the run")
        figure.supylabel("weighted error")
        figure.legend(
            *panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(others) + 1
        )
        figure.savefig(file, dpi=150)
