"""A DataFrame as the cells of a table that can be sorted."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from learnsim_analysis.text import wording

MOST_ROWS = 5000


class Table(NamedTuple):
    heads: list[tuple[str, bool]]
    """Each column's name, and whether it holds numbers."""
    rows: list[tuple[tuple[str, str | None], ...]]
    """Each cell's text, and the number to sort it by."""
    left_out: int


def table(
    frame: pd.DataFrame, settings: Collection[str] = (), texts: Mapping[str, Sequence[str]] | None = None
) -> Table:
    """Numbers are rounded, except in the columns of `settings`, and in those whose `texts` are given."""
    head, heads, columns = frame.head(MOST_ROWS), [], []
    for name, column in head.items():
        values, numeric = column.tolist(), column.dtype.kind in "iuf"
        if texts and name in texts:
            shown = texts[str(name)]
        elif column.dtype.kind == "f":
            shown = wording.settings(values) if name in settings else list(map(wording.number, values))
        else:
            shown = ["–" if own is pd.NA else f"{own:,}" if numeric else str(own) for own in values]
        heads.append((str(name), numeric))
        columns.append(zip(shown, [_sort_key(own) if numeric else None for own in values], strict=True))
    return Table(heads, list(zip(*columns, strict=True)), len(frame) - len(head))


def _sort_key(value: float) -> str:
    return "" if pd.isna(value) else str(value).replace("inf", "Infinity")
