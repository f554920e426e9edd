"""A table's cells in a database, and faults that point at them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import duckdb
import numpy as np
from numpy.typing import NDArray

from learnsim.arrays import Doubles
from learnsim.errors import InputError, nearest
from learnsim.world.tables.header import Header, folded

UNITS = " If the row holds units or notes, remove it."


def literal(text: str) -> str:
    """Text as an SQL constant."""
    return "'" + text.replace("'", "''") + "'"


def place(name: str, names: Sequence[str], where: str) -> int:
    """Which column a name means: the one spelled just so, or else the one that differs in case or spaces."""
    found = [i for i, other in enumerate(names) if other == name]
    found = found or [i for i, other in enumerate(names) if folded(other) == folded(name)]
    if not found:
        raise InputError(f"{where}: there is no column {name!r}. {nearest(name, filter(None, names))}")
    if len(found) > 1:
        raise InputError(f"{where}: {len(found)} columns are called {name!r}. Rename all but one.")
    return found[0]


@dataclass(frozen=True)
class Cells:
    """The view `cells` has a row for each row that is not empty, with NULL for an empty cell.

    Its columns are called c0, c1, …, so a user's column name never enters a query.
    """

    database: duckdb.DuckDBPyConnection
    where: str
    """What messages call the table."""
    digest: str
    names: Sequence[str]
    header: Header | None = None
    """Of a text file."""

    def column(self, name: str) -> str:
        return f"c{place(name, self.names, self.where)}"

    def text(self, name: str) -> str:
        return f"{self.column(name)}::VARCHAR"

    def kind(self, name: str) -> str:
        """The column's type in the database. In a text file it is always VARCHAR."""
        return str(self.database.sql(f"SELECT {self.column(name)} FROM cells").types[0])

    def one(self, selection: str) -> tuple[Any, ...]:
        """Aggregates over all rows."""
        return self.database.execute(f"SELECT {selection} FROM cells").fetchall()[0]

    def floats(self, expression: str) -> Doubles:
        """A value for each row, in the file's order, with NaN for NULL."""
        query = f"SELECT coalesce(({expression})::DOUBLE, 'NaN'::DOUBLE) AS value FROM cells"
        return np.asarray(self.database.execute(query).fetchnumpy()["value"], np.float64)

    def at(self, row: int, expression: str) -> Any:
        return self.database.execute(f"SELECT {expression} FROM cells LIMIT 1 OFFSET {row}").fetchall()[0][0]

    def joined(self, names: Sequence[str]) -> str:
        return f"concat_ws(' ', {', '.join(map(self.text, names))})"

    def cite(self, row: int, names: Sequence[str]) -> str:
        """A cell, and where the user sees it."""
        cell = self.at(row, self.joined(names))
        return (
            f"row {self.header.line(row) if self.header else self.at(row, 'record') + 1}, "
            f"column {' + '.join(map(repr, names))}: {repr(cell[:60]) if cell else 'an empty cell'}"
        )

    def fault(self, bad: NDArray[np.bool_], names: Sequence[str], problem: str) -> InputError:
        """An error about the first of the rows marked bad."""
        row, count = int(bad.argmax()), int(bad.sum())
        if count > 1:
            problem += f" There are {count:,} such rows."
        elif row == 0:
            problem += UNITS
        return InputError(f"{self.where}, {self.cite(row, names)} {problem}")
