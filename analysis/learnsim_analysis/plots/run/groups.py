"""The goals of a run, gathered into few enough panels."""

from typing import Any, Literal, NamedTuple

from pandas import DataFrame

from learnsim.errors import InputError
from learnsim_analysis.plots.run.span import Span
from learnsim_analysis.plots.style import FAINT, LEVEL_COLOURS, label
from learnsim_analysis.queries.scenario import declared
from learnsim_analysis.text.wording import listed

By = Literal["level", "goal"]
MOST_PANELS = 8


class Group(NamedTuple):
    title: str
    colour: str
    rows: DataFrame
    """Of `goals`, within the span."""
    settings: list[dict[str, Any]]
    """Of its goals, as the scenario declares them."""


def groups(span: Span, by: By) -> list[Group]:
    """The most important first. Too many goals go by family, and the last families together."""
    if by not in ("level", "goal"):
        raise InputError(f"by: expected 'level' or 'goal', not {by!r}.")
    rows, settings = span.reported(span.run.goals), span.run.info["scenario"]["goals"]
    goals = rows.drop_duplicates("goal").sort_values(["level", "goal"]).set_index("goal")[["level"]]
    goals["family"] = [declared(name, settings) for name in goals.index]
    keys = goals["level"] if by == "level" else goals["family"]
    if by == "goal" and len(goals) <= MOST_PANELS:
        keys = goals.index.to_series()
    panels = keys.groupby(keys, sort=False).ngroup().clip(upper=MOST_PANELS - 1)
    found = []
    for panel, own in rows.groupby(rows["goal"].map(panels)):
        members = goals[panels == panel]
        levels = members["level"].unique()
        found.append(
            Group(
                _title(members, by),
                LEVEL_COLOURS[levels[0]] if len(levels) == 1 else FAINT,
                own,
                [settings[family] for family in members["family"].unique()],
            )
        )
    return found


def _title(members: DataFrame, by: By) -> str:
    sizes = members.groupby("family", sort=False).size()
    names = (f"{label(name, 20)} × {size:,}" if size > 1 else label(name, 20) for name, size in sizes.items())
    goals = label(members.index[0]) if len(members) == 1 else listed(names, 2)
    levels = members["level"].unique()
    level = f"{'level' if len(levels) == 1 else 'levels'} {listed(map(str, levels))}"
    return f"{level}: {goals}" if by == "level" else f"{goals} ({level})"
