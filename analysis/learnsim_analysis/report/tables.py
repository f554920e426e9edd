"""A DataFrame as the cells of a table that can be sorted."""

from typing import NamedTuple

import pandas as pd

from learnsim_analysis.text.wording import number

MOST_ROWS = 5000


class Table(NamedTuple):
    heads: list[tuple[str, bool]]
    """Each column's name, and whether it holds numbers."""
    rows: list[tuple[tuple[str, str | None], ...]]
    """Each cell's text, and the number to sort it by."""
    left_out: int


def table(frame: pd.DataFrame) -> Table:
    head = frame.head(MOST_ROWS)
    heads = [(str(name), own.dtype.kind in "iuf") for name, own in head.items()]
    columns = (
        [_number(value) if numeric else (str(value), None) for value in own.tolist()]
        for (_, own), (_, numeric) in zip(head.items(), heads, strict=True)
    )
    return Table(heads, list(zip(*columns, strict=True)), len(frame) - len(head))


def _number(value: float) -> tuple[str, str]:
    if pd.isna(value):
        return number(None), ""
    return f"{value:,}" if isinstance(value, int) else number(value), f"{value:.9g}".replace(
        "inf", "Infinity"
    )
