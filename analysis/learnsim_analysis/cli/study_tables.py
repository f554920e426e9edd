"""A sweep or a comparison, for a person at a terminal."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from textwrap import fill

import pandas as pd

from learnsim.errors import InputError
from learnsim_analysis.studies.results.blocks import TOO_SHORT
from learnsim_analysis.studies.results.comparison import Comparison
from learnsim_analysis.studies.results.findings import extremes, lost, scored, standings
from learnsim_analysis.studies.results.sweep import Sweep, badness, verdicts
from learnsim_analysis.studies.spec.design import described, named_run, shortened
from learnsim_analysis.text.printable import printable
from learnsim_analysis.text.wording import Times, counted, listed, number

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
    if unscored := sweep.runs.query("status == 'ok'")["score"].isna().sum():
        runs = counted(len(sweep.runs), "run")
        yield f"\nIn {unscored:,} of {runs}, no use was scored. See duration, warmup and score_from."


def _sweep(sweep: Sweep) -> Iterator[str]:
    table, title = sweep.table, "Means over the replicates"
    if len(table) > MOST_ROWS:
        table, title = table.loc[badness(table).nsmallest(BEST).index], f"The {BEST} best points"
    columns = _scores(sweep, table) | {"95% interval": _intervals(table, _amount(sweep))}
    yield _table(title, table[sweep.moving], columns | _spent(sweep, table) | _notes(sweep, table))
    if len(sweep.moving_keys) > 2:
        try:
            indices = sweep.sensitivity()
        except InputError as error:
            yield f"\n{error}"
            return
        share = "{:.2f}".format
        columns = {"share": indices["index"].map(share), "95% interval": _intervals(indices, share)}
        labels = indices[["case", "key"] if "case" in sweep.moving else ["key"]]
        yield _table(
            f"The share of the {_short(sweep)}'s variance that each key explains alone", labels, columns
        )


def _comparison(sweep: Comparison) -> Iterator[str]:
    table, first = sweep.table, sweep.table["policy"].iloc[0]
    labels = table[[label for label in sweep.moving if label != "policy"] + ["policy"]]
    paired, on_frontier = table["policy"] != first, table.index.isin(sweep.frontier(by_policy=False).index)
    amount, spent, effort = _amount(sweep), _spent(sweep, table), sweep.effort

    def signed(value: float) -> str:
        return "+" * (value > 0) + amount(value)

    spent[effort] += pd.Series(on_frontier, table.index).map({True: " *", False: "  "})
    columns = _scores(sweep, table) | {
        "difference": table["difference"].map(signed).where(paired, ""),
        "95% interval": _intervals(table, amount).where(paired, ""),
        "verdict": verdicts(table).where(paired, "reference"),
    }
    yield _table(f"Paired differences from {first}", labels, columns | spent | _notes(sweep, table))
    better = "less error" if _short(sweep) == "error" else f"a better {_short(sweep)}"
    yield f"* No other row has both {better} and {'fewer' if effort == 'retrainings' else 'less'} {effort}."
    levels = {
        f"level {level}": sweep.differences(figure, "policy").assign(metric=sweep.metrics)[paired]
        for level, figure in sweep.levels.items()
    }
    if paired.any() and len(levels) > 1:
        marks = {"better": " *", "worse": " *"}
        cells = {
            name: own["mean"].map(signed) + verdicts(own).map(lambda word: marks.get(word, "  "))
            for name, own in levels.items()
        }
        yield _table(f"The difference in {_short(sweep)} by level", labels[paired], cells)
        yield "* Its 95% interval leaves out 0."
    if sweep.trials is not None:
        chosen = pd.Series([described(own["tuned"]) or "as given" for own in sweep.choices], table.index)
        yield _table("Tuned on other seeds", labels.assign(settings=chosen), {})


def _short(sweep: Sweep) -> str:
    return sweep.unit.short if sweep.unit else "score"


def _amount(sweep: Sweep) -> Callable[[float], str]:
    return sweep.unit.amount if sweep.unit else number


def _scores(sweep: Sweep, table: pd.DataFrame) -> dict[str, "pd.Series[str]"]:
    scores = pd.Series([scored(sweep, row) for _, row in table.head(MOST_ROWS).iterrows()])
    if not sweep.unit:
        return {"metric": table["metric"], "score": scores}
    return {sweep.unit.short if sweep.unit.is_metric else sweep.score_name: scores}


def _spent(sweep: Sweep, table: pd.DataFrame) -> dict[str, "pd.Series[str]"]:
    words = {"learner_time": Times(0, sweep.time_unit, None).spent}
    return {own.replace("_", " "): table[own].map(words.get(own, number)) for own in sweep.spending}


def _notes(sweep: Sweep, table: pd.DataFrame) -> dict[str, "pd.Series[str]"]:
    """A column for what weakens a row, if anything does."""
    rows = (row for _, row in table.head(MOST_ROWS).iterrows())
    notes = [lost(sweep, row) or "table too short to be sure" * (row["covers"] == TOO_SHORT) for row in rows]
    return {"note": pd.Series(notes)} if any(notes) else {}


def _intervals(table: pd.DataFrame, form: Callable[[float], str]) -> "pd.Series[str]":
    ends = table[["low", "high"]].map(form)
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
