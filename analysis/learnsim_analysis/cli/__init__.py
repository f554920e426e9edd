"""The `learnsim` command. Each command is the function NAME in the file NAME.py, and imports late."""

import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from io import TextIOWrapper
from os.path import expanduser
from pathlib import Path
from typing import Annotated, Any

import typer

from learnsim_analysis.cli.failures import plain_failures

COMMANDS = (
    "run",
    "check",
    "list",
    "new",
    "sweep",
    "compare",
    "plan",
    "advise",
    "plot",
    "explain",
    "report",
    "view",
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"learnsim {version('learnsim')}")
        raise typer.Exit


def _learnsim(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Simulate an entity that must decide what to learn, how hard, and when.

    Start with: learnsim run forager
    """


def _with_homes(command: Callable[..., None]) -> Callable[..., None]:
    """A shell leaves the `~` of `--out=~/x` as it is."""

    @wraps(command)
    def expanded(**given: Any) -> None:
        command(
            **{key: Path(expanduser(own)) if isinstance(own, Path) else own for key, own in given.items()}
        )

    return expanded


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):  # As standard error does, for a name that a pipe cannot spell.
        sys.stdout.reconfigure(errors="backslashreplace")
    app = typer.Typer(
        callback=_learnsim,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for name in COMMANDS:
        command = getattr(import_module(f"{__name__}.{name}"), name)
        app.command(name)(plain_failures()(_with_homes(command)))
    app(prog_name="learnsim")
