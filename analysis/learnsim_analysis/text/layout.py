"""Text and tables for the terminal, in which users' text stays text."""

from collections.abc import Iterable, Mapping, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from learnsim_analysis.text.printable import printable


def prose(lead: str, rest: str, style: str = "bold") -> Text:
    return Text.assemble((printable(lead), style), printable(rest))


def table(title: str, heads: Sequence[str], rows: Sequence[Sequence[str]], most: int = 20) -> RenderableType:
    grid = Table(box=None, header_style="dim", pad_edge=False)
    for place, head in enumerate(heads):
        grid.add_column(head, justify="right" if place else "left", overflow="fold")
    for row in rows[:most]:
        grid.add_row(*(Text(printable(cell)) for cell in row))
    more = [Text(f"… and {len(rows) - most:,} more")] if len(rows) > most else []
    return Group(Text(title, "bold"), grid, *more)


def glossary(title: str, entries: Mapping[str, str]) -> RenderableType:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(no_wrap=True, min_width=20)
    for name, text in entries.items():
        grid.add_row(Text(name), Text(text))
    return Group(Text(title, "bold"), grid)


def spaced(parts: Iterable[RenderableType]) -> RenderableType:
    """With an empty line between each two."""
    return Group(*[piece for part in parts for piece in (Text(), part)][1:])
