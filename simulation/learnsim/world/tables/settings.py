"""How a table or a usage trace is written."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from learnsim.settings import Settings


class Spelling(Settings):
    """How a file spells its times and numbers."""

    time: str | tuple[str, ...] | None = None
    """The column that holds the time, or several to join with spaces. Default: the row number."""
    time_format: str | None = Field(None, min_length=1)
    """A pattern such as "%d/%m/%Y %H:%M"; or what a number means: "unix" (seconds since 1970), "unix_ms",
    "unix_us", "unix_ns", "spreadsheet" (days since 1900) or "number" (time units). Needed only where the file
    leaves doubt."""
    zones: dict[str, Annotated[float, Field(ge=-14, le=14)]] = Field(default_factory=dict)
    """The hours ahead of UTC of a zone's name, as in `{ BST = 1 }`. Needed only for an ambiguous name."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. Needed only where the file leaves doubt, as 1,234 does."""

    @property
    def time_columns(self) -> tuple[str, ...]:
        return (self.time,) if isinstance(self.time, str) else tuple(self.time or ())


class TableFormat(Spelling):
    """How to read a table's cells."""

    categories: tuple[str, ...] = ()
    """Columns to treat as classes although they hold numbers. Text always is."""
    missing: tuple[float | str, ...] = ()
    """Values that mean "none", such as -200. An empty cell always does, as do NA and NaN among numbers."""


class TraceSettings(Spelling):
    """A record of when a goal was pursued."""

    file: str
    """A CSV, TSV, Excel or Parquet file."""
    count: str | None = None
    """The column with the pursuits in the interval that starts at the row's time. Default: one per row."""
    scale: float = Field(1, gt=0)
    """Multiplies the number of pursuits: 0.01 keeps one in a hundred."""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.time and self.count is None:
            raise ValueError("a trace needs `time`, the column that says when")
        return self
