"""What a sweep or a comparison found, in a few sentences."""

from collections.abc import Iterator

import pandas as pd

from learnsim_analysis.studies.results.comparison import Comparison
from learnsim_analysis.studies.results.sweep import Sweep
from learnsim_analysis.studies.spec.points import described
from learnsim_analysis.text.wording import counted, listed, number, percent


def verdict(sweep: Sweep) -> list[str]:
    scored = sweep.table.dropna(subset="weighted_error")
    if scored.empty:
        return [_extent(sweep), "No run has a weighted error."]
    found = _contrasts(sweep) if isinstance(sweep, Comparison) else _extremes(sweep, scored)
    return [_extent(sweep), *found]


def _extent(sweep: Sweep) -> str:
    seeds, points = sweep.runs["seed"].nunique(), len(sweep.points)
    what = counted(points, "setting")
    if isinstance(sweep, Comparison):
        policies = sweep.points["policy"].nunique()
        what = counted(policies, "policy", "policies")
        what += f" at {counted(points // policies, 'setting')}" if points > policies else ""
    keys = [label for label in sweep.moving if label != "policy"]
    told = f"{what}{f' of {listed(keys)}' if keys else ''} ran on {counted(seeds, 'seed')}"
    told += ", the same for each." if points > 1 else "."
    if isinstance(sweep, Comparison) and sweep.trials is not None:
        told += " Each policy was tuned first, on other seeds."
    if seeds == 1:
        told += " One seed gives no interval, so any difference may be chance."
    if failed := len(sweep.failed):
        told += (
            f" Of the {counted(len(sweep.runs), 'run')}, {failed:,} failed, and the figures leave those out."
        )
    return told


def _interval(row: pd.Series) -> str:
    return "" if pd.isna(row["low"]) else f" (95% interval {number(row['low'])} to {number(row['high'])})"


def _extremes(sweep: Sweep, scored: pd.DataFrame) -> Iterator[str]:
    def at(row: pd.Series) -> str:
        where = described({label: row[label] for label in sweep.moving})
        return f"{number(row['weighted_error'])}{_interval(row)}{where and f', at {where}'}"

    ranked = scored.sort_values("weighted_error", kind="stable").astype(object)
    least, most = ranked.iloc[0], ranked.iloc[-1]
    if len(ranked) == 1:
        yield f"The mean weighted error was {at(least)}."
    elif least["weighted_error"] == most["weighted_error"]:
        yield f"The mean weighted error was {number(least['weighted_error'])} at every setting."
    else:
        yield f"The least mean weighted error was {at(least)}."
        yield f"The greatest was {at(most)}."


def _contrasts(comparison: Comparison) -> Iterator[str]:
    (first, reference), *others = comparison.table.groupby("policy", sort=False)
    if len(reference) == 1:
        error, work = reference.iloc[0][["weighted_error", "work"]]
        yield f"The policy {first} had a weighted error of {number(error)}, for {number(work)} units of work."
    for policy, rows in others:
        told = _at_one_setting(rows.iloc[0], first) if len(rows) == 1 else _at_many(rows, first)
        work = reference["work"].sum()
        cost = f" It did {_ratio(rows['work'].sum() / work)} the work." if work and rows["runs"].all() else ""
        yield f"The policy {policy} {told}.{cost}"


def _ratio(ratio: float) -> str:
    return f"{number(ratio)} times" if ratio >= 1 else f"{percent(ratio)} of"


def _at_one_setting(row: pd.Series, first: object) -> str:
    if pd.isna(difference := row["difference"]):
        return f"has no run to pair with one of {first}"
    if row["low"] > 0 or row["high"] < 0:
        outcome = f"erred {'more' if difference > 0 else 'less'} than {first}"
    else:
        outcome = f"cannot be told from {first}"
    return f"{outcome}: {number(row['weighted_error'])}, a difference of {number(difference)}{_interval(row)}"


def _at_many(rows: pd.DataFrame, first: object) -> str:
    less, more = (rows["high"] < 0).sum(), (rows["low"] > 0).sum()
    unclear = len(rows) - less - more
    rest = f"; at {unclear:,} the seeds do not tell them apart" if unclear else ""
    return f"erred less than {first} at {less:,} of the {len(rows):,} settings, and more at {more:,}{rest}"
