"""Writes a sweep's tables from its journal, a part at a time."""

import json
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from learnsim.arrays import Doubles
from learnsim.errors import InputError
from learnsim.results.tables import connect, literal_path
from learnsim_analysis.studies.intervals import estimate
from learnsim_analysis.studies.spec.design import spelt
from learnsim_analysis.studies.spec.points import Point
from learnsim_analysis.studies.store.journal import Journal

COLUMNS = ("point", "seed", "status", "message", "weighted_error", "work")
SCORES = ("metric", "score", "retrainings", "learner_time", "cost")
"""Of every table of runs, after the labels; format 1 lacks the second lot. The other figures follow."""
HISTORY = ("point", "time", "measure", "series", "mean", "low", "high")
STEPS = ("point", "seed", "level", "time", "error", "scored", "score", "counted")
"""The sums of a stretch of a run on a table. Level 0 is all levels, weighted."""
PART = 1000
MOST_HISTORIES = 100
"""A sweep of more points keeps no histories: nobody could look at them all."""
FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[=+\-@])""")
"""Where a spreadsheet may begin a cell, whichever separator it expects, and then read a formula."""


class Runs(NamedTuple):
    """Each point with each seed."""

    points: Sequence[Point]
    seeds: Sequence[int]

    @property
    def with_histories(self) -> bool:
        return len(self.points) <= MOST_HISTORIES


def write_tables(folder: Path, journal: Journal, runs: Runs, trials: Runs | None) -> None:
    _write_runs(folder / "runs", journal, *runs)
    _write_parquet(_steps(journal, *runs), folder / "steps.parquet")
    if runs.with_histories:
        _write_parquet(_histories(journal, *runs, folded=False), folder / "histories.parquet")
        _write_parquet(_histories(journal, *runs, folded=True), folder / "cycles.parquet")
    if trials:
        _write_runs(folder / "trials", journal, *trials)


def _write_runs(stem: Path, journal: Journal, points: Sequence[Point], seeds: Sequence[int]) -> None:
    """In the order of the design, however the runs finished."""
    labels = {key: _type_of({_kind(point.labels[key]) for point in points}) for key in points[0].labels}

    def rows() -> Iterator[dict[str, Any]]:
        for number, point in enumerate(points):
            cells = {key: spelt(own) if labels[key] == "string" else own for key, own in point.labels.items()}
            for seed in seeds:
                own = journal.outcome(point.key, seed)
                run = {
                    "point": number,
                    "seed": seed,
                    "cpu": own.cpu,
                    "status": own.status,
                    "message": own.message,
                    "metric": "",
                }
                yield cells | run | json.loads(own.figures)

    kinds: dict[str, set[type]] = {
        key: set() for key in (*labels, *COLUMNS[:2], "cpu", *COLUMNS[2:], *SCORES)
    }
    for shape in dict.fromkeys((tuple(row), tuple(map(type, row.values()))) for row in rows()):
        for key, kind in zip(*shape, strict=True):
            kinds.setdefault(key, set()).add(kind)
    types = {key: _type_of(own or {float}) for key, own in kinds.items()} | labels

    def parts() -> Iterator[pd.DataFrame]:
        remaining = rows()
        while part := list(islice(remaining, PART)):
            yield pd.DataFrame({key: pd.array([row.get(key) for row in part], types[key]) for key in types})

    _write_csv(parts(), stem.with_suffix(".csv"))
    _write_parquet(parts(), stem.with_suffix(".parquet"))


def _kind(value: Any) -> type:
    return str if type(value) is int and abs(value) >= 2**53 else type(value)


def _type_of(kinds: set[type]) -> Any:
    if kinds == {int}:
        return "Int64"
    return "bool" if kinds == {bool} else "float64" if kinds <= {int, float} else "string"


def _unpacked(packed: bytes) -> Doubles:
    return np.frombuffer(zlib.decompress(packed), "<f8")


def _steps(journal: Journal, points: Sequence[Point], seeds: Sequence[int]) -> Iterator[pd.DataFrame]:
    def runs() -> Iterator[pd.DataFrame]:
        for (number, point), seed in product(enumerate(points), seeds):
            if packed := journal.outcome(point.key, seed).steps:
                yield pd.DataFrame(
                    dict(zip(STEPS, (number, seed, *_unpacked(packed).reshape(6, -1)), strict=True))
                )

    remaining = runs()
    while part := list(islice(remaining, PART)):
        yield pd.concat(part).astype({"level": int})


def _histories(
    journal: Journal, points: Sequence[Point], seeds: Sequence[int], folded: bool
) -> Iterator[pd.DataFrame]:
    from learnsim.results.history import SERIES
    from learnsim.scheduling.load import PARTS

    columns = slice(-PARTS, None) if folded else slice(-PARTS)
    for number, point in enumerate(points):
        packed = (journal.outcome(point.key, seed).history for seed in seeds)
        courses = (_unpacked(own).reshape(len(SERIES) + 1, -1) for own in packed if own)
        found = estimate(own[:, columns].ravel() for own in courses)
        if not np.isnan(found.mean).all():
            steps = len(found.mean) // (len(SERIES) + 1)
            measure, series = np.repeat(SERIES, steps, axis=0).T
            values = number, np.tile(found.mean[:steps], len(SERIES)), measure, series
            yield pd.DataFrame(dict(zip(HISTORY, (*values, *(own[steps:] for own in found)), strict=True)))


def _as_text(text: str) -> str:
    return FORMULA.sub(r"\1'", text)


def _write_csv(parts: Iterable[pd.DataFrame], file: Path) -> None:
    with file.open("w", encoding="utf-8", newline="") as stream:
        for number, part in enumerate(parts):
            for column in map(str, part.select_dtypes("string").columns):
                part[column] = part[column].map(_as_text)
            part.rename(columns=_as_text).to_csv(
                stream, header=not number, index=False, lineterminator="\r\n"
            )


def _write_parquet(parts: Iterable[pd.DataFrame], file: Path) -> None:
    """No parts make no file."""
    with TemporaryDirectory(dir=file.parent) as folder, connect() as database:
        names = []
        for number, part in enumerate(parts):
            database.from_df(part).write_parquet(str(own := Path(folder, f"{number}.parquet").absolute()))
            names.append(literal_path(own))
        if names:
            whole = database.read_parquet(names, hive_partitioning=False)
            whole.write_parquet(str(file.absolute()), compression="zstd", row_group_size=2 * PART)


def read_parquet(file: Path, needed: Iterable[str]) -> pd.DataFrame:
    import duckdb

    try:
        with connect() as database:
            table = database.read_parquet(literal_path(file), hive_partitioning=False).df()
    except (duckdb.Error, UnicodeError) as error:
        raise InputError(f"{file} is damaged or missing ({str(error).splitlines()[0]}).") from None
    if lost := [column for column in needed if column not in table] or ["rows"] * table.empty:
        raise InputError(f"{file} is damaged: it has no {', '.join(lost)}.")
    return pd.DataFrame(table)
