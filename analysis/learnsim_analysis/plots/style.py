"""One colour for each level, learning type and reason. It needs no Matplotlib.

The colours of each set stay apart for colour-blind readers. So do those of types and reasons together, since
jobs and waits are drawn side by side.
"""

from collections.abc import Mapping, Sequence

from learnsim_analysis.text.printable import printable

INK, FAINT, RULE, OTHER = "#1f2328", "#667079", "#e3e6e9", "#aab0b6"

LEVEL_COLOURS = {1: "#d55e00", 2: "#e69f00", 3: "#009e73", 4: "#56b4e9", 5: "#0060a0"}
TYPE_COLOURS = {
    "adjust": "#ddcc77",
    "historical_adjust": "#999933",
    "learn": "#117733",
    "historical_learn": "#b3a8ea",
    "incremental_adjust": "#cc6677",
    "certainty": "#332288",
    "rewire": "#882255",
    "probe": "#d9d9d9",
}
REASON_COLOURS = {
    "own_job": "#ffb59e",
    "in_use": "#3b8ce0",
    "too_few_records": "#d972c2",
    "not_rested": "#8dddf7",
    "unneeded": "#4ebcab",
    "linked_error": "#ae3608",
    "backing_off": "#ef9813",
    "peak_load": "#8344f7",
    "no_capacity": "#303435",
}
GROUND_COLOURS = {"foreground": "#1b5e63", "background": "#a3cfcb"}
LEARNER_COLOURS = {"answering": "#dbb27c", **GROUND_COLOURS}
FATE_COLOURS = {"answered": "#9db8d2", "late": "#f0b429", "missed": "#c81d25", "waiting": "#303435"}
OUTCOME_COLOURS = {
    "met": "#2166ac",
    "improved": "#92c5de",
    "failed": "#ee8850",
    "superseded": "#6b6b6b",
    "unfinished": "#dddddd",
}
SERIES_COLOURS = ("#0077bb", "#ee7733", "#009988", "#cc3311", "#33bbee", "#ee3377", "#332288", "#222222")
"""For what has no colour of its own, such as policies and cases."""


def colour(colours: Mapping[str, str], name: str) -> str:
    """Grey for a name that a plug-in made up."""
    return colours.get(name, OTHER)


def label(text: object, most: int = 40) -> str:
    """Users' text for Matplotlib: on one line, cut in the middle if it is long, and never a formula."""
    line = printable(str(text))
    if len(line) > most:
        line = f"{line[: most // 2]}…{line[-((most - 1) // 2) :]}"
    return line.replace("$", r"\$")


def labels(texts: Sequence[object], most: int) -> list[str]:
    """As `label`, but up to three times as long where the cut would make two names alike."""
    ways = ([label(text, room) for text in texts] for room in range(most, 3 * most + 1, 2))
    return max(ways, key=lambda cut: len(set(cut)))
