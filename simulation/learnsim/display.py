"""How a scenario, a run or a sweep shows itself in a notebook."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

ERROR_UNITS = "An error is in standard deviations of the output, or for a class the share of wrong answers."
_MOST_ROWS = 30


def card(title: str, *lines: str, **tables: Iterable[Mapping[str, Any]]) -> str:
    """A heading, some lines of text, and the first rows of some tables. All of it is escaped."""
    import pandas as pd

    parts = [f"<h4>{escape(title)}</h4>", *(f"<p>{escape(line)}</p>" for line in lines if line)]
    for name, rows in tables.items():
        if len(frame := pd.DataFrame(list(rows))):
            head = frame.head(_MOST_ROWS)
            shown = f", the first {len(head)} of {len(frame):,}" if len(frame) > len(head) else ""
            table = head.to_html(index=False, na_rep="–", float_format="{:.4g}".format, border=0)
            parts += [f"<p><b>{name}</b>{shown}</p>", table]
    # These classes stop Jupyter from typesetting a name that has a dollar sign.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
