from pathlib import Path
from typing import Annotated

import typer

from learnsim_analysis.cli.options import Json
from learnsim_analysis.cli.terminal import show, show_json


def advise(
    plan: Annotated[Path, typer.Argument(metavar="PLAN", help="A plan's folder, or its plan.toml.")],
    log: Annotated[
        Path, typer.Argument(metavar="LOG", help="A table of the fleet's answers, truths and retrainings.")
    ],
    at: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="The present date or time. Default: the last in the log."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Say which models of a real fleet to retrain now, and how to correct each one's answers."""
    from learnsim_analysis.planning.advice import advising, text

    advice = advising.advise(plan, log, at=at)
    if as_json:
        show_json(advice)
    else:
        show(text.in_words(advice))
