"""Write a commented scenario to start from."""

import json
import os
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from learnsim.errors import InputError
from learnsim_analysis.preflight.column_roles import Guesses, guess
from learnsim_analysis.preflight.survey import Survey, survey
from learnsim_analysis.text.printable import printable

MOST_KEPT = 1_000_000
"""The rows up to which a run keeps every single use."""
BLANK = """\
description = "One skill in a world that now and then changes."
duration = 10000                  # in time units of your choosing

[entity]
learners = 1                      # jobs that can run at once
retraining_takes = 5              # the time of one retraining: less means more capacity

[policy]
kind = "importance"               # decides what to learn, and when

[sources.world]                   # a random smooth function from x1, x2, ... to y1
signals = 4
noise = 0.05
jump_every = 2500                 # the mean time until it becomes another function

[processes.skill]                 # a network that learns to answer the source's rows
source = "world"
hidden = [8]

[goals.live]
importance = 2                    # 1 is the most important, 5 the least
processes = ["skill"]
uses = 4                          # rows answered in each pursuit
usage = { mean = 0.1, amplitude = 0.05, period = 1000 }   # pursuits per time unit
"""


def new_scenario(file: Path, table: Path | None = None, outputs: Sequence[str] = ()) -> str:
    """Write `file`, fitted to the table if there is one, and say what was guessed. Nothing is overwritten."""
    if outputs and table is None:
        raise InputError("--output names a column of a table. Give the table with --table.")
    text, remarks = (BLANK, []) if table is None else _fitted(file, table, outputs)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as out:
            out.write(text)
    except OSError as error:
        reason = "it exists already. Choose another name" if file.exists() else error.strerror
        raise InputError(f"{file}: not written: {reason}.") from error
    return "\n".join([f"Wrote {file}.", *remarks])


def _fitted(file: Path, table: Path, outputs: Sequence[str]) -> tuple[str, list[str]]:
    found = survey(table, outputs)
    try:
        guesses = guess(found.table, str(table), found.outputs)
    except InputError as fault:
        raise InputError("\n".join([str(fault), *found.doubts])) from None
    remarks = [printable(remark) for remark in _remarks(found, guesses)]
    comments = [line for remark in remarks for line in textwrap.wrap(remark, 108, subsequent_indent="  ")]
    lines = [
        "# Fitted to a table. These are guesses: correct them, then run `learnsim check` on this file.",
        *(f"# {line}" for line in comments),
        "",
        *_source(_path_from(file, table), found, guesses),
        *_learner(guesses),
        "\n[record]",
        _noted(
            f"uses = {_toml(found.table.rows <= MOST_KEPT)}",
            "keep every answer, to plot it against the truth",
        ),
    ]
    return "\n".join(lines) + "\n", remarks


def _remarks(found: Survey, guesses: Guesses) -> Iterator[str]:
    time = " + ".join(found.form.time_columns) or "the row number"
    outputs = " and ".join(guesses.outputs)
    yield f"It predicts {outputs}." + ("" if found.outputs else " For another column, give --output.")
    yield f"The time is {time}."
    yield f"The inputs are {', '.join([*guesses.inputs, *guesses.calendar, f'the previous {outputs}'])}."
    if guesses.group_by:
        yield f"Each value of {guesses.group_by} gets a network of its own."
    if guesses.missing:
        yield f"Taken to mean a missing value: {', '.join(map(str, guesses.missing))}."
    by_reason = defaultdict(list)
    for name, reason in guesses.left_out.items():
        by_reason[reason].append(name)
    for reason, names in by_reason.items():
        yield f"Left out {', '.join(names)} ({reason})."
    yield from found.doubts


def _source(path: str, found: Survey, guesses: Guesses) -> Iterator[str]:
    yield from _key("time_unit", guesses.time_unit, "of every time and rate below")
    yield "\n[sources.data]"
    yield from _key("kind", "table")
    yield from _key("file", path)
    yield from _key("time", found.form.time)
    yield from _key("time_format", found.form.time_format)
    yield from _key("outputs", guesses.outputs, "the columns to predict")
    yield from _key("categories", guesses.categories, "numbers that stand for classes")
    yield from _key("missing", guesses.missing, "values that mean none")
    yield from _key("calendar", guesses.calendar, "categories taken from the time")
    yield from _key("group_by", guesses.group_by, "one network for each value")
    yield _noted("feedback_delay = 0", "how long after an answer its truth is known")


def _learner(guesses: Guesses) -> Iterator[str]:
    yield "\n[processes.model]"
    yield from _key("source", "data")
    yield "# Keep only what is known at the moment of answering."
    yield f"inputs = {_toml(guesses.inputs + guesses.calendar)}"
    lags = ", ".join(f"{_toml(output)} = [1]" for output in guesses.outputs)
    yield _noted(f"lags = {{ {lags} }}", "values of earlier rows, as further inputs")
    yield _noted("memory = 1024", "the newest rows, kept to learn from")
    yield "\n[goals.predict]"
    yield from _key("importance", 3, "1 is the most important, 5 the least")
    yield from _key("processes", ["model"])
    yield from _key("usage", "rows", "each row is answered at its own time")
    yield "\n[entity]"
    yield _noted("# retraining_takes = 1", "the time of one retraining: less means more capacity")


def _key(name: str, value: object, note: str = "") -> Iterator[str]:
    """A line, unless the value is empty."""
    if value:
        yield _noted(f"{name} = {_toml(value)}", note)


def _noted(line: str, note: str) -> str:
    return f"{line:<32}  # {note}" if note else line


def _toml(value: object) -> str:
    return printable(json.dumps(value, ensure_ascii=False))


def _path_from(file: Path, table: Path) -> str:
    """Relative if the two are close enough to be moved together."""
    folder, table = file.resolve().parent, table.parent.resolve() / table.name
    close = table.is_relative_to(folder.parent)
    path = (Path(os.path.relpath(table, folder)) if close else table).as_posix()
    if printable(path) != path:
        raise InputError(f"{path}: this path has a control character or is not UTF-8. Rename the file.")
    return path
