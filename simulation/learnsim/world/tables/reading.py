"""A table as arrays, in time order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from learnsim.arrays import Doubles
from learnsim.errors import InputError
from learnsim.world.column import Column
from learnsim.world.tables.cells import Cells
from learnsim.world.tables.numbers import NONE, declared_numbers, number, read_numbers, without
from learnsim.world.tables.opening import open_cells
from learnsim.world.tables.settings import TableFormat
from learnsim.world.tables.strays import without_strays
from learnsim.world.tables.times import read_times

if TYPE_CHECKING:
    from pandas import DataFrame

ADVICE = " Correct it, add it to `missing`, or list the column in `categories`."


@dataclass(frozen=True, eq=False)
class Table:
    rows: int
    times: Doubles
    """Ascending: seconds since 1970 if `dated`, else the column's numbers, or the row number from 0."""
    dated: bool
    columns: dict[str, Column]
    values: dict[str, Doubles]
    """By the names asked for. NaN is missing, and a category's values are positions in its classes."""
    digest: str
    places: NDArray[np.intp]
    """Of each row among the file's."""
    strays: tuple[str, ...]
    """The first few cells with a stray time."""


def read_table(origin: "Path | DataFrame", form: TableFormat, columns: Sequence[str]) -> Table:
    """Read these columns. Rows of equal time keep their order. The faults of all columns come at once."""
    with open_cells(origin, [*form.time_columns, *columns, *form.categories]) as cells:
        faults = list(_respellings(cells, columns))
        try:
            table = read_rows(cells, form)
        except InputError as fault:
            faults.append(str(fault))
            table = read_rows(cells, TableFormat())
        for name in dict.fromkeys(columns):
            try:
                table.columns[name], table.values[name] = read_column(cells, name, form, table.places)
            except InputError as fault:
                faults.append(str(fault))
        if faults:
            raise InputError("\n".join(faults))
        return table


def read_rows(cells: Cells, form: TableFormat) -> Table:
    """The table with its times, and no column yet."""
    times, dated = read_times(cells, form)
    times, strays = without_strays(cells, form, times)
    order = np.argsort(times, kind="stable")
    return Table(len(times), times[order], dated, {}, {}, cells.digest, order, strays)


def _respellings(cells: Cells, columns: Sequence[str]) -> Iterator[str]:
    """Under a second spelling, an output could pass for an input."""
    first: dict[str, str] = {}
    for name in columns:
        if (other := first.setdefault(cells.column(name), name)) != name:
            yield f"{cells.where}: {other!r} and {name!r} are the same column. Spell it one way."


def read_column(
    cells: Cells, name: str, form: TableFormat, order: NDArray[np.intp]
) -> tuple[Column, Doubles]:
    """One column, with its rows in this order."""
    declared = cells.column(name) in map(cells.column, form.categories)
    if not declared and (numbers := read_numbers(cells, name, form, ADVICE)) is not None:
        return Column(name), numbers[order]
    labels, codes = _classes(cells, name, form)
    codes = codes[order]
    known = ~np.isnan(codes)
    _, first, inverse = np.unique(codes[known], return_index=True, return_inverse=True)
    appearing = np.argsort(first)
    codes[known] = np.argsort(appearing)[inverse]
    return Column(name, tuple(labels[code] for code in appearing)), codes


def _classes(cells: Cells, name: str, form: TableFormat) -> tuple[list[str], Doubles]:
    """The labels, and each row's position among them. 3 and 3.0 are one class, as are NORTH and North,
    under the commonest spelling."""
    text = cells.text(name)
    database = cells.database
    database.execute(
        f"CREATE OR REPLACE TABLE spellings AS SELECT {text} AS cell, count(*) AS times FROM cells GROUP BY 1"
    )
    value = number("cell", form.decimal or ".")
    # Among words, NA may be a region and None an answer.
    words = f"FROM spellings WHERE {without('cell', NONE + form.missing)} NOTNULL AND {value} ISNULL"
    kept = without(
        "cell", form.missing if database.execute(f"{words} LIMIT 1").fetchall() else NONE + form.missing
    )
    declared = f"list_contains({list(map(str, declared_numbers(form)))}::DOUBLE[], {value})"
    database.execute(
        rf"""CREATE OR REPLACE TABLE classes AS
        SELECT cell, times, CASE WHEN lower(cell) IN ('true', 'false') THEN lower(cell)
            ELSE nfc_normalize(regexp_replace(cell, '^(-?\d+)[.,]00?$', '\1')) END AS label,
            dense_rank() OVER (ORDER BY lower(regexp_replace(label, '[\s\pZ]+', ' ', 'g'))) - 1 AS code
        FROM spellings WHERE {kept} NOTNULL AND {declared} IS NOT TRUE"""
    )
    labels = database.execute(
        "SELECT first(label ORDER BY times DESC, label) FROM classes GROUP BY code ORDER BY code"
    ).fetchall()
    rows = database.execute(
        f"SELECT record, coalesce(code::DOUBLE, 'NaN') AS code FROM cells LEFT JOIN classes ON {text} = cell"
    ).fetchnumpy()
    codes = np.asarray(rows["code"], np.float64)[np.argsort(rows["record"], kind="stable")]
    return [label for (label,) in labels], codes
