from collections.abc import Iterator
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from learnsim.errors import InputError
from learnsim_analysis.cli.terminal import say, show

if TYPE_CHECKING:
    from matplotlib.figure import Figure

By = StrEnum("By", ["level", "goal"])
Format = StrEnum("Format", ["png", "svg", "pdf"])


def plot(
    folder: Annotated[Path, typer.Argument(metavar="RUN_OR_SWEEP", help="The folder of a run or a sweep.")],
    process: Annotated[str | None, typer.Option(metavar="P", help="Draw this process's life.")] = None,
    by: Annotated[By, typer.Option(help="What gets a panel in utilisation and errors.")] = By.level,
    start: Annotated[str | None, typer.Option("--from", metavar="T", help="A time, or a date.")] = None,
    end: Annotated[str | None, typer.Option("--to", metavar="T", help="A time, or a date.")] = None,
    format: Annotated[Format, typer.Option(help="The kind of file.")] = Format.png,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write. Default: plots/ in the folder.")
    ] = None,
) -> None:
    """Draw the figures of a run or a sweep, from its folder alone."""
    from learnsim_analysis.studies.store.folder import is_sweep

    if not is_sweep(folder):
        figures, folder = _of_run(folder, process, by, start, end)
    elif (process, by) == (None, By.level):
        figures = _of_sweep(folder, start, end)
    else:
        raise InputError(
            f"{folder} is a sweep: its histories are by level. --process and --by goal are for a run."
        )

    from learnsim_analysis.plots import save_figures

    show("\n".join(map(str, save_figures(figures, out or folder / "plots", format.value))))


def _of_run(
    folder: Path, process: str | None, by: By, start: str | None, end: str | None
) -> tuple[Iterator[tuple[str, "Figure"]], Path]:
    from learnsim.results.opening import open_run
    from learnsim_analysis.plots import figures, futures
    from learnsim_analysis.queries.forks import ORIGINAL

    run = open_run(folder)
    drawn = figures(run, process=process, by="goal" if by is By.goal else "level", start=start, end=end)
    folder = run.folder or folder
    if run.info["forks"] and process is None and (folder / ORIGINAL).is_dir():
        drawn = chain(drawn, [("futures", futures(open_run(folder / ORIGINAL), run, start=start, end=end))])
    return drawn, folder


def _of_sweep(folder: Path, start: str | None, end: str | None) -> Iterator[tuple[str, "Figure"]]:
    from learnsim_analysis.plots.sweeps.choice import figures, over_time
    from learnsim_analysis.studies.results.opening import open_sweep

    sweep = open_sweep(folder)
    if sweep.losses:
        say(sweep.losses)
    if start is None and end is None:
        return figures(sweep)
    try:
        stretch = float(start or 0), float(end or "inf")
    except ValueError:
        raise InputError("For a sweep, --from and --to take plain numbers of time units.") from None
    return over_time(sweep, *stretch)
