"""Results go to standard output; progress and messages to standard error. Users' text stays text."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING, Any

from learnsim_analysis.text.printable import printable

if TYPE_CHECKING:
    from rich.console import RenderableType

QUIET_FOR = 1.0
"""Seconds before a bar appears."""
LOG_EVERY = 15.0
"""Seconds between lines of progress, where standard error is no terminal."""


def say(message: str) -> None:
    print(_lines(message), file=sys.stderr)


def show(result: "RenderableType") -> None:
    """A string is never markup. Its lines are wrapped for a terminal, and not for a file or a pipe."""
    from rich.console import Console

    console = Console(markup=False, emoji=False, highlight=False)
    if isinstance(result, str):
        console.print(_lines(result), soft_wrap=not console.is_terminal)
    else:
        console.width = console.width if console.is_terminal else 110
        console.print(result)


def show_json(content: Any) -> None:
    import json

    print(json.dumps(content, indent=2, allow_nan=False))


def _lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with the share that is done. Short work shows nothing."""
    from rich import progress
    from rich.console import Console

    console, title = Console(stderr=True), printable(title)
    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        "left",
        console=console,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        speed_estimate_period=float("inf"),
    )
    task = bar.add_task(title, total=1)
    due = 0.0

    def tell(done: float) -> None:
        nonlocal due
        bar.update(task, completed=done)
        due = due or monotonic() + (QUIET_FOR if console.is_interactive else LOG_EVERY)
        if monotonic() < due or done >= 1:
            return
        if console.is_interactive:
            bar.start()
        elif (left := bar.tasks[0].time_remaining) is not None:
            due = monotonic() + LOG_EVERY
            say(f"{title}: {done:.0%} done, about {left:,.0f} s left")

    try:
        yield tell
    finally:
        bar.live.stop()
