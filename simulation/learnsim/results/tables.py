"""The tables of a run: their columns, and how they pass to and from Parquet."""

import glob
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection
    from pandas import DataFrame

Parts = Callable[[], Iterable["DataFrame"]]
"""A table, as a way to get its parts: at least one, each small enough for memory."""

_TEXT = {"process", "goal", "ground", "type", "why", "technique", "tried", "outcome", "reason", "event"}
_TEXT |= {"detail", "output", "source", "target"}
_WHOLE = {"job", "level", "uses", "scored", "mismatches", "pursuits", "preemptions", "weights_changed"}
_WHOLE |= {"neurons", "dendrites", "missing_inputs", "missing_outputs", "retraining"}
_LISTS = {"inputs": "VARCHAR[]", "probabilities": "DOUBLE[]"}

COLUMNS = {
    name: tuple(columns.split())
    for name, columns in {
        "processes": "process uses error raw_error last_value_error seasonal_error staleness work inputs "
        "neurons dendrites level source scored missing_inputs missing_outputs score retrainings "
        "learner_time cost",
        "usage": "time process level uses error mismatches scored loss",
        "goals": "time goal level pursuits uses asked error scored loss",
        "capacity": "time foreground background waiting answering",
        "jobs": "job process level priority ground type why technique requested started finished preemptions "
        "work before after weights_changed weight_change outcome tried waited retraining",
        "stints": "job process level ground type start end",
        "postponements": "job process reason start end",
        "pursuits": "goal level outcome arrived start end",
        "events": "time process event detail value",
        "dendrites": "process source target weight",
        "uses": "time process goal level output answer truth error scored probabilities",
    }.items()
}
"""`uses` is there only on request, and `pursuits` has rows only where answering takes time."""


def _types(column: str) -> tuple[Any, str]:
    """In pandas and in DuckDB."""
    if column in _LISTS:
        return object, _LISTS[column]
    if column == "retrainings":  # format 1 did not count them
        return "Int64", "BIGINT"
    if column in _TEXT:
        return str, "VARCHAR"
    return ("int64", "BIGINT") if column in _WHOLE else ("float64", "DOUBLE")


def frame_of(name: str, columns: Iterable[Any]) -> "DataFrame":
    """A table or a part of one, from the values of each column in order. No columns make it empty."""
    import pandas as pd

    values = list(columns) or [()] * len(COLUMNS[name])
    pairs = zip(COLUMNS[name], values, strict=True)
    return pd.DataFrame({column: pd.Series(own, dtype=_types(column)[0]) for column, own in pairs})


def connect() -> "DuckDBPyConnection":
    import duckdb

    return duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})


def write_table(database: "DuckDBPyConnection", name: str, parts: Parts, file: Path) -> None:
    typed = ", ".join(f'"{column}"::{_types(column)[1]} AS "{column}"' for column in COLUMNS[name])
    with TemporaryDirectory(dir=file.parent) as folder:
        files = []
        for number, part in enumerate(parts()):
            files.append(Path(folder, f"{number}.parquet"))
            database.from_df(part).project(typed).write_parquet(str(files[-1]), compression="zstd")
        if len(files) == 1:
            files[0].rename(file)
        else:
            database.read_parquet([literal_path(own) for own in files]).write_parquet(
                str(file), compression="zstd"
            )


def read_table(name: str, file: Path, added: Mapping[str, Any]) -> "DataFrame":
    """`added` has the value of each column that the file is too old to hold."""
    with connect() as database:
        stored = database.read_parquet(literal_path(file), hive_partitioning=False).df().assign(**added)
    for column in _LISTS.keys() & set(COLUMNS[name]):
        stored[column] = [own.tolist() if hasattr(own, "__len__") else None for own in stored[column]]
    return frame_of(name, (stored[column] for column in COLUMNS[name]))


def literal_path(file: Path) -> str:
    """DuckDB takes every path as a pattern."""
    return glob.escape(str(file.absolute()))
