import shlex
from pathlib import Path
from typing import Annotated

import typer

from learnsim_analysis.cli.options import EachColumn, Group, Horizon, Output, Plugins, Time, overrides
from learnsim_analysis.cli.terminal import say, show


def new(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The TOML file to write.")],
    table: Annotated[
        Path | None, typer.Option(metavar="DATA", help="A CSV, TSV, Excel or Parquet file to fit it to.")
    ] = None,
    output: Output = None,
    time: Time = None,
    group: Group = None,
    each_column: EachColumn = False,
    horizon: Horizon = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="ridge, trees or a plug-in's. Default: a small network."),
    ] = None,
    plugins: Plugins = None,
    sets: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="How to read the table: decimal=, or the like."),
    ] = None,
) -> None:
    """Write a commented scenario to start from."""
    from learnsim_analysis.preflight.starter import new_scenario

    given = output or [], time or [], group or [], overrides(sets)
    plugins = plugins or []
    show(
        new_scenario(
            file, table, *given, horizon=horizon, each_column=each_column, model=model, plugins=plugins
        )
    )
    again = [word for plugin in plugins for word in ("--plugin", str(plugin))]
    say(f"Next: learnsim check {shlex.join([str(file), *again])}")
