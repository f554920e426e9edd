"""Where the table stands in a text file: its separator, its header, and the line of each row.

DuckDB's sniffer cannot be asked: it takes the rows above a ragged one for a title, and skips them.
"""

import csv
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import median_low

SEPARATORS = "\t;|,"
"""On a tie the earlier wins: commas also turn up inside numbers and names."""
HEAD = 200
"""The rows that the header is judged on."""
FRACTION = re.compile(r"[-+]?(?![1-9]\d{0,2}[.,]\d{3}$)\d+([.,])\d+")
"""A number whose mark cannot be a thousands separator."""
UNNAMED = "(first column)"
"""The name of the row labels that R and pandas write without one."""


def folded(name: str) -> str:
    """A column name without the differences that people do not see."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


@dataclass(frozen=True)
class Header:
    path: Path
    separator: str
    names: list[str]
    """One for each cell that a row must have."""
    skip: int
    """The rows down to and including the header, empty ones too."""
    marks: set[str]
    """The decimal marks that the first rows show beyond doubt."""

    def line(self, record: int) -> int:
        """The line on which a record starts. Records count from 0 below the header, empty rows aside."""
        below = islice(_rows(self.path, self.separator), self.skip, None)
        return next(islice((line for line, row in below if any(row)), record, None), 0)


def find_header(path: Path, wanted: Collection[str]) -> Header:
    """The separator and header that show most of the wanted names, or else the most regular table."""
    names = {folded(name) for name in wanted}
    return max((_try(path, separator, names) for separator in SEPARATORS), key=lambda found: found[0])[1]


def _try(path: Path, separator: str, wanted: set[str]) -> tuple[tuple[int, ...], Header]:
    rows = [row for _, row in islice(_rows(path, separator), HEAD)] or [[]]
    if _has_row_names(path, separator, rows):
        rows[0].insert(0, "")
    filled = [row for row in rows if any(row)] or [[]]
    lower = filled[len(filled) // 2 :]
    width = median_low(sum(map(bool, row)) for row in lower)

    def promise(row: Sequence[str]) -> tuple[int, bool]:
        # A header may leave its first cell empty, above row labels. Titles are narrower than the table.
        return len(wanted.intersection(map(folded, row))), any(row) and 1 + sum(map(bool, row[1:])) >= width

    header = max(rows, key=promise)
    skip = rows.index(header) + 1
    # Separators at the end of the header make no columns, unless the rows have them too.
    named = max((place + 1 for place, name in enumerate(header) if name), default=0)
    names = [header[0] or UNNAMED, *header[1 : max(named, median_low(map(len, lower)))]] if named else []
    regular = sum(len(row) >= len(names) > 1 and not any(row[len(names) :]) for row in rows[skip:])
    marks = {found[1] for row in rows[skip:] for cell in row if (found := FRACTION.fullmatch(cell))}
    return (promise(header)[0], regular), Header(path, separator, names, skip, marks)


def _has_row_names(path: Path, separator: str, rows: list[list[str]]) -> bool:
    """R's header is a cell short, above labels that never repeat and are quoted or count from 1."""
    body = [row for row in rows[1:] if row]
    if {len(row) for row in body} != {len(rows[0]) + 1} or not any(row[-1] for row in body):
        return False
    with path.open(encoding="utf-8") as file:
        quoted = all(line.startswith('"') for line in islice(file, 2))
    labels = [row[0] for row in body]
    # Between commas, the extra cell could as well come from a decimal comma.
    counted = separator != "," and labels == [str(number + 1) for number in range(len(body))]
    # Below a quoted title stands a row of names, without a number.
    numeric = any(re.match(r"[-+]?\d", cell) for cell in body[0])
    return counted or (quoted and numeric and len(set(labels)) == len(labels))


def _rows(path: Path, separator: str) -> Iterator[tuple[int, list[str]]]:
    with path.open(encoding="utf-8") as file:
        reader = csv.reader(file, delimiter=separator, skipinitialspace=True)
        line = 1
        try:
            for row in reader:
                yield line, [cell.strip() for cell in row]
                line = reader.line_num + 1
        except csv.Error:  # a huge cell: the rows so far must do
            yield line, ["…"]
