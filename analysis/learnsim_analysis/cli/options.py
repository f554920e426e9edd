"""Arguments and options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from learnsim.scenario.scenario import Scenario

ScenarioArgument = Annotated[
    str, typer.Argument(metavar="SCENARIO", help="A file, a run folder, or the name of a shipped scenario.")
]
Sets = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a key, such as entity.speed=1e5. Repeatable."),
]
Plugins = Annotated[
    list[Path] | None,
    typer.Option("--plugin", metavar="FILE.py", help="Run this Python file first. Repeatable."),
]
Seed = Annotated[int | None, typer.Option("--seed", metavar="N", help="In place of the scenario's seed.")]
Out = Annotated[
    Path | None, typer.Option("--out", metavar="DIR", help="The folder to write. Default: one under runs/.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON in place of text.")]
NoPlots = Annotated[bool, typer.Option("--no-plots", help="Draw no figures.")]
Output = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN", help="A column of the table to predict. Default: a guess. Repeatable."),
]
Time = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN", help="The column of the time, or none. Repeat it to join several."),
]
Group = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN", help="One model for each of its values, or none. Repeatable."),
]
EachColumn = Annotated[
    bool, typer.Option("--each-column", help="The table has a column for each series: one model for each.")
]
Horizon = Annotated[
    str | None, typer.Option(metavar="TIME", help="How far ahead to forecast, such as 90min, 24h or 7d.")
]


def overrides(sets: list[str] | None) -> dict[str, Any]:
    """In the order in which they take effect: a key that is given again goes last."""
    from learnsim.scenario.document.overrides import combined, parse_override

    changes: dict[str, Any] = {}
    for key, value in map(parse_override, sets or ()):
        changes.pop(key, None)
        changes[key] = value
    return combined(changes)


def load_scenario(
    source: str, sets: list[str] | None, plugins: list[Path] | None, seed: int | None = None
) -> "Scenario":
    from learnsim.scenario.loading import load

    return load(source, overrides(sets) | ({} if seed is None else {"seed": seed}), plugins=plugins or ())
