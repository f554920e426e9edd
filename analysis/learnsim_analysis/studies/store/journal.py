"""Every finished run of a sweep, in SQLite."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from learnsim.errors import InputError

JOURNAL = "journal.sqlite"
SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;  -- so that the log needs no shared memory, which network disks lack
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS runs (
    key TEXT, seed INTEGER, status TEXT, message TEXT, figures TEXT, history BLOB, steps BLOB, cpu TEXT,
    PRIMARY KEY (key, seed)
);
"""


class Outcome(NamedTuple):
    status: str
    """One of ok, failed and unfinished."""
    message: str = ""
    figures: str = "{}"
    """As JSON."""
    history: bytes | None = None
    steps: bytes | None = None
    """Of a run on a table, its errors over time. Both are rows of little-endian float64, compressed."""
    cpu: str = ""


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.executescript(SCHEMA)

    def add(self, key: str, seed: int, outcome: Outcome) -> None:
        self._database.execute(
            "INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (key, seed, *outcome)
        )

    def missing(self, key: str, seeds: Sequence[int], with_history: bool) -> list[int]:
        """A run that failed is tried again."""
        query = "SELECT seed FROM runs WHERE key = ? AND status = 'ok' AND (history NOT NULL OR NOT ?)"
        done = {seed for (seed,) in self._database.execute(query, (key, with_history))}
        return [seed for seed in seeds if seed not in done]

    def outcome(self, key: str, seed: int) -> Outcome:
        query = f"SELECT {', '.join(Outcome._fields)} FROM runs WHERE key = ? AND seed = ?"
        return Outcome(*self._database.execute(query, (key, seed)).fetchone() or ["unfinished"])


@contextmanager
def open_journal(file: Path) -> Iterator[Journal]:
    try:
        with closing(sqlite3.connect(file, isolation_level=None)) as database:
            yield Journal(database)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise InputError(f"{file} is damaged ({error}). Remove it to do its runs again.") from None
        raise OSError(f"Could not write {file}: {error}") from error
