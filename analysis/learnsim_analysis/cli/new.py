import shlex
from pathlib import Path
from typing import Annotated

import typer

from learnsim_analysis.cli.terminal import say, show


def new(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The TOML file to write.")],
    table: Annotated[
        Path | None, typer.Option(metavar="DATA", help="A CSV, TSV or Parquet file to fit the scenario to.")
    ] = None,
    output: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN", help="A column of the table to predict. Default: a guess. Repeatable."
        ),
    ] = None,
) -> None:
    """Write a commented scenario to start from."""
    from learnsim_analysis.preflight.starter import new_scenario

    show(new_scenario(file, table, output or []))
    say(f"Next: learnsim check {shlex.quote(str(file))}")
