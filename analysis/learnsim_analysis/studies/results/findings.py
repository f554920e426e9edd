"""What a sweep or a comparison found, in sentences for the terminal and the report."""

from collections.abc import Iterator

import pandas as pd

from learnsim_analysis.studies.results.blocks import TOO_SHORT
from learnsim_analysis.studies.results.comparison import Comparison
from learnsim_analysis.studies.results.sweep import Sweep, badness
from learnsim_analysis.studies.spec.design import described
from learnsim_analysis.text.scores import ErrorUnit
from learnsim_analysis.text.wording import counted, listed

MOST_SETTINGS = 12


def scored(sweep: Sweep, row: pd.Series) -> str:
    """The score of a row of `table`, with its unit."""
    return unit_of(sweep, row).of(row["score"])


def unit_of(sweep: Sweep, row: pd.Series) -> ErrorUnit:
    return sweep.unit or (ErrorUnit.MIXED if row["metric"] == "spreads" else ErrorUnit(row["metric"]))


def a_score(sweep: Sweep, row: pd.Series) -> str:
    """Such as "a weighted error of 0.21"."""
    words = unit_of(sweep, row).metric.words
    return f"{'an' if words[0] in 'aeiou' else 'a'} {words} of {scored(sweep, row)}"


def interval(sweep: Sweep, row: pd.Series) -> str:
    low, high = map(unit_of(sweep, row).amount, row[["low", "high"]])
    parts = [] if pd.isna(row["low"]) else [f"95% interval {low} to {high}"]
    parts += ["the table is too short to be sure"] * (row["covers"] == TOO_SHORT)
    return f" ({'; '.join(parts)})" if parts else ""


def lost(sweep: Sweep, row: pd.Series) -> str:
    """Which runs a row of `table` lacks, such as "2 of 3 runs failed"; empty if none."""
    runs = counted(sweep.runs["seed"].nunique(), "run")
    counts = {"failed": row["failed"], "did not finish": row["unfinished"]}
    return " and ".join(f"{count:,} of {runs} {what}" for what, count in counts.items() if count)


def extremes(sweep: Sweep) -> Iterator[str]:
    """A mean that lacks runs may flatter, for the hard seeds may be those that crashed. It is not ranked."""

    def at(row: pd.Series) -> str:
        where = described({label: row[label] for label in sweep.moving})
        return f"{scored(sweep, row)}{interval(sweep, row)}{where and f', at {where}'}"

    if not sweep.unit:
        yield "The settings differ in their metric, so they are not ranked."
        return
    name = sweep.score_name if sweep.unit.is_metric else f"mean {sweep.score_name}"
    best, worst = ("greatest", "least") if sweep.unit.metric.higher_is_better else ("least", "greatest")
    known = sweep.table.loc[badness(sweep.table).dropna().sort_values(kind="stable").index]
    ranked = known[known["failed"] + known["unfinished"] == 0].astype(object)
    if len(ranked) == 1:
        yield f"The {name} was {at(ranked.iloc[0])}."
    elif ranked["score"].nunique() == 1 and len(ranked) == len(sweep.points):
        yield f"The {name} was {scored(sweep, ranked.iloc[0])} at every setting."
    elif len(ranked):
        yield f"The {best} {name} was {at(ranked.iloc[0])}."
        yield f"The {worst} was {at(ranked.iloc[-1])}."
    if len(others := known.drop(ranked.index).astype(object)):
        row = others.iloc[0]
        yield (
            f"{counted(len(others), 'setting')} with runs missing {'is' if len(others) == 1 else 'are'} not "
            f"ranked. The {best} mean there was {at(row)}, where {lost(sweep, row)}."
        )


def standings(comparison: Comparison) -> Iterator[str]:
    """At each setting: the best policy, and those that cannot be told from it."""
    table = comparison.table.assign(covers=comparison.from_best["covers"])
    labels = [label for label in comparison.moving if label != "policy"]
    settings = [rows for _, rows in table.groupby(["case", *comparison.varied], sort=False, dropna=False)]
    if table["policy"].nunique() == 1:
        return
    for rows in settings[:MOST_SETTINGS]:
        where = described({label: rows[label].iloc[0] for label in labels})
        yield " ".join([*([f"At {where}:"] if where else []), *_standing(comparison, rows)])
    if (more := len(settings) - MOST_SETTINGS) > 0:
        yield f"For {counted(more, 'more setting')}, see `standing` in comparison.json."


def _standing(comparison: Comparison, rows: pd.DataFrame) -> Iterator[str]:
    best, close, worse, unranked = (
        rows[rows["standing"] == own] for own in ("best", "close", "worse", "unranked")
    )

    def names(rows: pd.DataFrame) -> str:
        return listed(rows["policy"], most=len(rows))

    if best.empty:
        yield "No policy has an error in all its runs, so none is named best."
    elif close.empty and worse.empty:
        yield f"Only {names(best)} has an error in all its runs."
    else:
        yield f"The best policy is {names(best)}, with {a_score(comparison, best.iloc[0])}."
    short = close["covers"] == TOO_SHORT
    if len(close[~short]):
        yield f"It cannot be told from {names(close[~short])}."
    if short.any():
        yield f"The table is too short to tell it from {names(close[short])}."
    if len(worse):
        yield f"It erred less than {names(worse)}."
    for _, row in unranked.iterrows():
        yield f"The policy {row['policy']} is not ranked: {lost(comparison, row) or 'a run scored no use'}."
