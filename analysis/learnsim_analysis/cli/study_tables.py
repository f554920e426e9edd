"""A sweep or a comparison, for a person at a terminal."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from textwrap import fill

import pandas as pd

from learnsim.errors import InputError
from learnsim_analysis.studies.results.blocks import TOO_SHORT
from learnsim_analysis.studies.results.comparison import Comparison
from learnsim_analysis.studies.results.findings import extremes, lost, standings
from learnsim_analysis.studies.results.sweep import Sweep
from learnsim_analysis.studies.spec.design import described, named_run, shortened
from learnsim_analysis.text.printable import printable
from learnsim_analysis.text.wording import counted, listed, number

MOST_ROWS = 60
BEST = 10
WIDTH = 110


def tables(sweep: Sweep) -> Iterator[str]:
    replicates = counted(sweep.runs["seed"].nunique(), "replicate")
    yield printable(f"{sweep.info['name']}: {counted(len(sweep.points), 'point')} × {replicates}")
    if sweep.info["description"]:
        yield printable(" ".join(sweep.info["description"].split()))
    found: Callable[..., Iterator[str]] = standings if isinstance(sweep, Comparison) else extremes
    yield from _comparison(sweep) if isinstance(sweep, Comparison) else _sweep(sweep)
    yield ""
    yield from (
        fill(printable(own), WIDTH, break_on_hyphens=False) for own in (*found(sweep), sweep.coverage) if own
    )
    if len(sweep.cpu_types) > 1:
        yield printable(f"The runs were done on {listed(sweep.cpu_types)}, which may round differently.")
    if unscored := sweep.runs.query("status == 'ok'")["weighted_error"].isna().sum():
        runs = counted(len(sweep.runs), "run")
        yield f"\nIn {unscored:,} of {runs}, no use was scored. See duration, warmup and score_from."


def _sweep(sweep: Sweep) -> Iterator[str]:
    table, title = sweep.table, "Means over the replicates"
    if len(table) > MOST_ROWS:
        table, title = table.nsmallest(BEST, "weighted_error"), f"The {BEST} points of least error"
    columns = {"weighted error": table["weighted_error"].map(number), "95% interval": _intervals(table)}
    yield _table(
        title, table[sweep.moving], columns | {"work": table["work"].map(number)} | _notes(sweep, table)
    )
    if len(sweep.moving_keys) > 2:
        try:
            indices = sweep.sensitivity()
        except InputError as error:
            yield f"\n{error}"
            return
        columns = {"share": indices["index"].map("{:.2f}".format), "95% interval": _intervals(indices, ".2f")}
        labels = indices[["case", "key"] if "case" in sweep.moving else ["key"]]
        yield _table("The share of the error's variance that each key explains alone", labels, columns)


def _comparison(sweep: Comparison) -> Iterator[str]:
    table, first = sweep.table, sweep.table["policy"].iloc[0]
    labels = table[[label for label in sweep.moving if label != "policy"] + ["policy"]]
    paired, on_frontier = table["policy"] != first, table.index.isin(sweep.frontier(by_policy=False).index)
    columns = {
        "weighted error": table["weighted_error"].map(number),
        "difference": table["difference"].map(_signed).where(paired, ""),
        "95% interval": _intervals(table).where(paired, ""),
        "verdict": _verdicts(table).where(paired, "reference"),
        "work": table["work"].map(number)
        + pd.Series(on_frontier, table.index).map({True: " *", False: "  "}),
    }
    yield _table(f"Paired differences from {first}", labels, columns | _notes(sweep, table))
    yield "* No other row has both less error and less work."
    levels = {
        f"level {level}": sweep.differences(figure, "policy")[paired]
        for level, figure in sweep.levels.items()
    }
    if paired.any() and len(levels) > 1:
        marks = {"better": " *", "worse": " *"}
        cells = {
            name: own["mean"].map(_signed) + _verdicts(own).map(lambda word: marks.get(word, "  "))
            for name, own in levels.items()
        }
        yield _table("The difference in error by level", labels[paired], cells)
        yield "* Its 95% interval leaves out 0."
    if sweep.trials is not None:
        chosen = pd.Series([described(own["tuned"]) or "as given" for own in sweep.choices], table.index)
        yield _table("Tuned on other seeds", labels.assign(settings=chosen), {})


def _signed(value: float) -> str:
    return ("+" if value > 0 else "") + number(value)


def _verdicts(table: pd.DataFrame) -> "pd.Series[str]":
    low, high = table["low"], table["high"]
    words = [(table["runs"] == 0, "no result"), (high < 0, "better"), (low > 0, "worse")]
    words.append(((low == 0) & (high == 0), "the same"))
    return pd.Series("unclear", table.index).case_when(list(words))


def _notes(sweep: Sweep, table: pd.DataFrame) -> dict[str, "pd.Series[str]"]:
    """A column for what weakens a row, if anything does."""
    rows = (row for _, row in table.head(MOST_ROWS).iterrows())
    notes = [lost(sweep, row) or "table too short to be sure" * (row["covers"] == TOO_SHORT) for row in rows]
    return {"note": pd.Series(notes)} if any(notes) else {}


def _intervals(table: pd.DataFrame, form: str = "") -> "pd.Series[str]":
    ends = table[["low", "high"]].map(lambda end: format(end, form) if form else number(end))
    return (ends["low"].astype(str) + " to " + ends["high"].astype(str)).where(table["low"].notna(), "–")


def _table(title: str, labels: pd.DataFrame, figures: Mapping[str, "pd.Series[str]"]) -> str:
    """Labels to the left and figures to the right, never wrapped or cut to the terminal's width."""
    columns: list[Sequence[str]] = []
    for name, cells in (*labels.head(MOST_ROWS).apply(shortened).items(), *figures.items()):
        texts = [printable(str(text)) for text in (name, *cells.head(MOST_ROWS))]
        pad = str.ljust if len(columns) < labels.shape[1] else str.rjust
        columns.append([pad(text, max(map(len, texts))) for text in texts])
    lines = ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
    more = [f"… and {len(labels) - MOST_ROWS:,} more rows, which --json gives."] * (len(labels) > MOST_ROWS)
    return "\n".join(["", printable(title), *lines, *more])


def failures(sweep: Sweep) -> str:
    lines = [f"{sweep.losses} The same command tries them again."]
    for message, count in sweep.failed["message"].value_counts().head(3).items():
        first = sweep.failed[sweep.failed["message"] == message].iloc[0]
        where = named_run({label: first[label] for label in sweep.labels}, first["seed"])
        lines.append(printable(f"  {count:,} × {str(message)[:300]} (first at {where})"))
    return "\n".join(lines)
