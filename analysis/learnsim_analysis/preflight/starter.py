"""Write a commented scenario to start from."""

import errno
import json
import os
import re
import textwrap
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from statistics import median_low
from typing import Any, NamedTuple

from learnsim.errors import InputError
from learnsim.learning.settings import LearningSettings
from learnsim.results.folder import whole_file
from learnsim.scenario.document.overrides import as_layer, merged
from learnsim.scenario.faults import Faults
from learnsim.scenario.loading import load
from learnsim.world.recorded import SECONDS, are_tied
from learnsim.world.replay import group_rows
from learnsim.world.tables.header import folded
from learnsim.world.tables.settings import TableFormat
from learnsim_analysis.preflight.column_roles import Guesses, codes_for_none, guess, known_ahead
from learnsim_analysis.preflight.lags import lags_for
from learnsim_analysis.preflight.survey import Survey, survey
from learnsim_analysis.preflight.table_check import stray_remark
from learnsim_analysis.text.lengths import read_length
from learnsim_analysis.text.printable import printable
from learnsim_analysis.text.wording import NO_UNIT, Times, counted, listed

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


def new_scenario(
    file: Path,
    table: Path | None = None,
    outputs: Sequence[str] = (),
    time: Sequence[str] = (),
    group: Sequence[str] = (),
    reading: Mapping[str, Any] | None = None,
    *,
    horizon: str | None = None,
    each_column: bool = False,
    model: str | None = None,
    plugins: Sequence[Path] = (),
) -> str:
    """Write `file`, fitted to the table if there is one, and say what was guessed. Nothing is overwritten.

    `reading` has keys of the source that say how the table is spelled, such as `time_format`.
    `horizon` is a length of time as typed, such as "24h".
    """
    if table is None and (outputs or time or group or reading or horizon or each_column or model):
        raise InputError(
            "--output, --time, --group, --each-column, --horizon, --model and --set are about a table. "
            "Give it with --table."
        )
    if os.path.lexists(file):
        raise InputError(f"{file}: not written: it exists already. Choose another name.")
    text, remarks = BLANK, list[str]()
    if table is not None:
        text, remarks = fitted_text(file, table, outputs, time, group, reading, horizon, each_column, model)
        # What is written must run as it stands.
        load(tomllib.loads(text), {"sources.data.file": str(table.absolute())}, plugins=plugins)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(file) as draft:
            draft.write_text(text, encoding="utf-8")
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise
        raise InputError(f"{file}: not written: {error.strerror}.") from error
    return "\n".join([f"Wrote {file}.", *remarks])


def fitted_text(
    file: Path,
    table: Path,
    outputs: Sequence[str],
    time: Sequence[str],
    group: Sequence[str],
    reading: Mapping[str, Any] | None,
    horizon: str | None,
    each_column: bool,
    model: str | None,
    share: float = 1,
) -> tuple[str, list[str]]:
    """The scenario for `file`, and its guesses. Inputs and lags go by the first `share` of the rows."""
    form = _format(reading or {})
    try:
        found = survey(table, form, outputs, time or form.time_columns, group)
    except InputError as fault:
        hint = "\nWith `new` or `plan`, give a key as --set KEY=VALUE." * bool(
            re.search(r" = |`missing`", str(fault))
        )
        raise InputError(f"{fault}{hint}") from None
    roles = _roles(found.first(share), str(table), horizon, each_column)
    roles = roles._replace(guesses=replace(roles.guesses, missing=codes_for_none(found.table)))
    return _fitted(file, table, found, roles, model)


def _format(reading: Mapping[str, Any]) -> TableFormat:
    keys = merged({}, as_layer({key.removeprefix("sources.data."): own for key, own in reading.items()}, {}))
    faults = Faults("--set", [])
    form = faults.validate(TableFormat, keys, ())
    faults.stop()
    assert form
    return form


class Roles(NamedTuple):
    guesses: Guesses
    """Its `inputs` are those that are taken from the row itself."""
    each_column: list[str]
    lags: dict[str, list[int]]
    horizon: float
    sizes: list[int]
    """The rows of each group."""


def _roles(found: Survey, where: str, horizon: str | None, wide: bool) -> Roles:
    table, groups = found.table, group_rows(found.table, found.group_by)
    try:
        guesses = guess(found, groups, where, wide)
    except InputError as fault:
        raise InputError("\n".join([str(fault), *found.doubts])) from None
    each_column, unit = guesses.outputs if wide else [], guesses.time_unit
    if wide:
        names, taken = (f"value{'_' * more}" for more in count()), set(map(folded, table.columns))
        guesses = replace(guesses, outputs=[next(name for name in names if name not in taken)])
    ahead = 0 if horizon is None else read_length(horizon, unit, "--horizon")
    series, lags = [table.times[rows] for rows in groups], {}
    # Among tied rows the previous one is of another series, and its truth has not arrived.
    tied = sum(len(times) for times in series if are_tied(times)) > table.rows / 2
    if not (tied and guesses.inputs + guesses.calendar):
        own = lags_for(series, table.dated, ahead * (SECONDS[unit] if unit else 1))
        # What is measured along with the output is no more known in advance than the output is.
        late = [name for name in guesses.inputs if ahead and not known_ahead(name)]
        lags = dict.fromkeys(guesses.outputs, own) | dict.fromkeys(late, own[:1])
        guesses = replace(guesses, inputs=[name for name in guesses.inputs if name not in late])
    return Roles(guesses, each_column, lags, ahead, list(map(len, groups)))


def _fitted(file: Path, table: Path, found: Survey, roles: Roles, model: str | None) -> tuple[str, list[str]]:
    remarks = [printable(remark) for remark in _remarks(found, roles)]
    comments = [line for remark in remarks for line in textwrap.wrap(remark, 108, subsequent_indent="  ")]
    lines = [
        "# Fitted to a table. These are guesses: correct them, then run `learnsim check` on this file.",
        *(f"# {line}" for line in comments),
        "",
        *_source(path_from(file, table), found, roles),
        *_learner(roles, model),
        "\n[record]",
        _noted(
            f"uses = {_toml(found.table.rows * (len(roles.each_column) or 1) <= MOST_KEPT)}",
            "keep every answer, to plot it against the truth",
        ),
    ]
    return "\n".join(lines) + "\n", remarks


def _remarks(found: Survey, roles: Roles) -> Iterator[str]:
    guesses, time = roles.guesses, " + ".join(found.form.time_columns) or "the row number"
    if roles.each_column:
        columns = f"{counted(len(roles.each_column), 'column')} ({listed(roles.each_column)})"
        yield f"It predicts {columns}, each with a model of its own and under the name {guesses.outputs[0]}."
    else:
        other = "" if found.outputs else " For another column, give --output."
        yield f"It predicts {' and '.join(guesses.outputs)}.{other}"
    yield f"The time is {time}."
    yield from map(stray_remark, found.table.strays)
    earlier = [
        f"the previous {name}" if lags == [1] else f"the {name} of {listed(map(str, lags), 6)} rows before"
        for name, lags in roles.lags.items()
        if name in guesses.outputs
    ]
    yield f"The inputs are {', '.join([*guesses.inputs, *guesses.calendar, *earlier])}."
    if roles.horizon:
        ahead = Times(0, guesses.time_unit or NO_UNIT, None).length(roles.horizon)
        yield f"It forecasts {ahead} ahead: no answer uses a truth that is newer than that."
    if late := [name for name in roles.lags if name not in guesses.outputs]:
        yield (
            f"Taken from {counted(roles.lags[late[0]][0], 'row')} back: {', '.join(late)}. "
            "Move any that is known in advance from `lags` to `inputs`."
        )
    if found.group_by:
        by = " + ".join(found.group_by)
        yield f"Each of the {len(roles.sizes):,} values of {by} gets a model of its own."
    if guesses.missing:
        yield f"Taken to mean a missing value: {', '.join(map(str, guesses.missing))}."
    by_reason = defaultdict(list)
    for name, reason in guesses.left_out.items():
        by_reason[reason].append(name)
    for reason, names in by_reason.items():
        yield f"Left out {', '.join(names)} ({reason})."
    yield from found.doubts


def _source(path: str, found: Survey, roles: Roles) -> Iterator[str]:
    guesses = roles.guesses
    yield from _key("time_unit", guesses.time_unit, "of every time and rate below")
    yield "\n[sources.data]"
    yield from _key("kind", "table")
    yield from _key("file", path)
    yield from _key("time", found.form.time)
    yield from _key("time_format", found.form.time_format)
    yield from _key("zones", found.form.zones, "hours ahead of UTC")
    yield from _key("decimal", found.form.decimal)
    yield from _key("each_column", roles.each_column, "one model for each")
    note = "what each model calls its own column" if roles.each_column else "the columns to predict"
    yield from _key("outputs", guesses.outputs, note)
    yield from _key(
        "categories", [*found.form.categories, *guesses.categories], "numbers that stand for classes"
    )
    yield from _key("missing", [*found.form.missing, *guesses.missing], "values that mean none")
    yield from _key("calendar", guesses.calendar, "categories taken from the time")
    group_by = found.group_by[0] if len(found.group_by) == 1 else found.group_by
    yield from _key("group_by", group_by, "one model for each value")
    yield _noted(
        f"feedback_delay = {str(roles.horizon).removesuffix('.0')}",
        "how long after an answer its truth is known",
    )


def _learner(roles: Roles, model: str | None) -> Iterator[str]:
    guesses, rows = roles.guesses, median_low(roles.sizes)
    yield "\n[processes.model]"
    yield from _key("source", "data")
    yield from _key("model", model)
    yield "# Keep only what is known at the moment of answering."
    yield f"inputs = {_toml(guesses.inputs + guesses.calendar)}"
    yield from _key("lags", roles.lags, "values of earlier rows, as further inputs")
    if rows // 2 < LearningSettings.model_fields["warmup"].default:
        yield from _key("warmup", rows // 2, "the rows before scoring starts: few, as the series is short")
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
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_toml(key)} = {_toml(own)}' for key, own in value.items())} }}"
    return printable(json.dumps(value, ensure_ascii=False))


def path_from(file: Path, table: Path) -> str:
    """Relative if the two are close enough to be moved together."""
    folder, table = file.resolve().parent, table.parent.resolve() / table.name
    close = table.is_relative_to(folder.parent)
    path = (Path(os.path.relpath(table, folder)) if close else table).as_posix()
    if printable(path) != path:
        raise InputError(f"{path}: this path has a control character or is not UTF-8. Rename the file.")
    return path
