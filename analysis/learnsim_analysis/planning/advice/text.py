"""Advice for the terminal."""

from typing import Any

from rich.console import RenderableType

from learnsim_analysis.text.layout import prose, spaced, table
from learnsim_analysis.text.wording import counted


def in_words(advice: dict[str, Any]) -> RenderableType:
    retrain, corrections = advice["retrain"], advice["corrections"]
    parts: list[RenderableType] = [
        prose(f"Retrain {counted(len(retrain), 'model') if retrain else 'nothing'}", f" at {advice['at']}.")
    ]
    if retrain:
        rows = [[own["model"], str(own["due_since"]), f"{own['rows']:,}"] for own in retrain]
        parts.append(
            table("Most urgent first", ["model", "due since", "newest rows to use"], rows, len(rows))
        )
    if corrections:
        rows = [[own["model"], own["output"], _offset(own["add"]), f"{own['rate']:g}"] for own in corrections]
        title = "Corrections, until a model is next retrained"
        parts.append(table(title, ["model", "output", "add", "rate"], rows, len(rows)))
    return spaced(parts)


def _offset(add: float | dict[str, float]) -> str:
    if isinstance(add, dict):
        return ", ".join(f"{own:+.4g} to the log odds of {name}" for name, own in add.items())
    return f"{add:+.6g}"
