"""What `sweep` and `compare` share: options, progress, and how they end."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from typing import TYPE_CHECKING, Annotated, Any

import typer

from learnsim.errors import InputError
from learnsim_analysis.cli.options import overrides
from learnsim_analysis.cli.terminal import progress_bar, say, show_json
from learnsim_analysis.text.printable import printable

if TYPE_CHECKING:
    from learnsim_analysis.studies.results.sweep import Sweep

StudyArgument = Annotated[
    str,
    typer.Argument(metavar="SCENARIO_OR_STUDY", help="A file, or the name of a shipped scenario or study."),
]
Vary = Annotated[
    list[str] | None,
    typer.Option(
        "--vary", metavar="KEY=A,B,C", help="The values of a key, or KEY={from=1,to=9,steps=5}. Repeatable."
    ),
]
FirstSeed = Annotated[
    int | None, typer.Option("--seed", metavar="N", help="The seed of the first replicate.")
]
Jobs = Annotated[int | None, typer.Option(metavar="N", help="Worker processes. Default: one for each core.")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Use this Dask scheduler's workers.")]

INCIDENTAL = ("out", "jobs", "cluster", "as_json", "no_plots")
"""These options change no result."""
MOST_FAILURES = 20
"""Are shown as they happen."""
_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*"|(?<!\w)'[^']*'|.""", re.DOTALL)


def values_of(text: str) -> list[Any]:
    """Split at each comma that is not inside brackets or quotes."""
    from learnsim.scenario.document.overrides import parse_value

    pieces, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        if token == "," and depth <= 0:
            pieces.append("")
        else:
            pieces[-1] += token
    # TOML would take .5 and 2. for words.
    return [
        float(piece) if re.fullmatch(r"\s*[+-]?(\.\d+|\d+\.)\s*", piece) else parse_value(piece)
        for piece in pieces
        if piece.strip()
    ]


def axes(texts: list[str] | None) -> dict[str, Any]:
    from learnsim.scenario.document.overrides import KEY
    from learnsim_analysis.studies.spec.settings import RANGE_KEYS

    vary: dict[str, Any] = {}
    for text in texts or ():
        found = KEY.match(text)
        if not found or not text[found.end() :].startswith("="):
            raise InputError(f"--vary {text[:200]!r}: expected KEY=A,B,C, such as entity.speed=1e4,1e5.")
        if (key := found[0].strip()) in vary:
            raise InputError(f"--vary {key}: this key is given twice. List all its values at once.")
        match values := values_of(text[found.end() + 1 :]):
            case [dict() as span] if span.keys() & RANGE_KEYS:
                vary[key] = span
            case _:
                vary[key] = values
    return vary


def command(context: typer.Context) -> list[str]:
    """The words that repeat this command."""
    words = [str(context.info_name), context.params["source"]]
    for option in context.command.params:
        given = context.params[option.name or ""]
        if option.name in ("source", *INCIDENTAL) or given is None or given == option.default:
            continue
        for value in given if isinstance(given, list | tuple) else [given]:
            words += [option.opts[0]] if value is True else [option.opts[0], str(value)]
    return words


@contextmanager
def stage_bars() -> Iterator[Callable[[str, int, int], None]]:
    """Shows a study's progress, with a bar for each stage."""
    bars = dict[str, Any]()

    def tell(doing: str, done: int, total: int) -> None:
        if doing not in bars:
            stack.close()
            bars.clear()
            if doing != "Checking":
                say(f"{doing}: {total:,} {'run' if total == 1 else 'runs'} to do." if total else f"{doing}.")
            bars[doing] = stack.enter_context(progress_bar(doing))
        bars[doing](done / (total or 1))

    with ExitStack() as stack:
        yield tell


@contextmanager
def shared_arguments(context: typer.Context) -> Iterator[dict[str, Any]]:
    """Of `sweep` and `compare`, from the command's. They show the progress, and each failure."""
    given, failures = context.params, count(1)

    def tell_failure(text: str) -> None:
        if (number := next(failures)) <= MOST_FAILURES:
            say(f"Failed: {printable(text)[:400]}")
        elif number == MOST_FAILURES + 1:
            say("More runs failed. All will be in runs.csv.")

    with stage_bars() as tell:
        yield {key: given[key] for key in ("replicates", "seed", "jobs", "cluster", "out")} | {
            "vary": axes(given["vary"]),
            "overrides": overrides(given["sets"]),
            "plugins": given["plugins"] or (),
            "under": "runs",
            "command": command(context),
            "progress": tell,
            "on_failure": tell_failure,
        }


def finish(result: "Sweep", as_json: bool, no_plots: bool) -> None:
    """Failed runs give exit status 1, once all else is done."""
    from learnsim_analysis.cli.study_tables import failures, tables

    assert result.folder
    if as_json:
        show_json(result.summary)
    else:
        print(*tables(result), sep="\n")  # not wrapped, which would scramble a wide table
    if not no_plots:
        from learnsim_analysis.plots.sheet import save_figures
        from learnsim_analysis.plots.sweeps import figures

        save_figures(figures(result), result.folder / "plots")
    say(f"Saved in {result.folder}" + ("" if result.simulated else ". Every run was there already."))
    if len(result.failed):
        say(failures(result))
        raise typer.Exit(1)
