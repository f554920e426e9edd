"""What a sweep or a comparison found, in a few sentences."""

from collections.abc import Iterator

import pandas as pd

from learnsim_analysis.studies.results.comparison import Comparison
from learnsim_analysis.studies.results.findings import extremes, interval, lost, standings
from learnsim_analysis.studies.results.sweep import Sweep
from learnsim_analysis.text.wording import counted, listed, number, percent


def verdict(sweep: Sweep) -> list[str]:
    if sweep.table["weighted_error"].isna().all():
        return [_extent(sweep), "No run has a weighted error."]
    found = [*standings(sweep), *_contrasts(sweep)] if isinstance(sweep, Comparison) else extremes(sweep)
    return [_extent(sweep), *found, sweep.coverage]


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
    return f"{told} {sweep.losses}".rstrip()


def _contrasts(comparison: Comparison) -> Iterator[str]:
    (first, reference), *others = comparison.table.groupby("policy", sort=False)
    if len(reference) == 1 and reference["weighted_error"].notna().all():
        error, work = reference.iloc[0][["weighted_error", "work"]]
        yield f"The policy {first} had a weighted error of {number(error)}, for {number(work)} units of work."
    for policy, rows in others:
        told = _at_one_setting(rows.iloc[0], first) if len(rows) == 1 else _at_many(rows, first)
        work = reference["work"].sum()
        cost = (
            f" It did {_ratio(rows['work'].sum() / work)} the work."
            if work > 0 and rows["runs"].all()
            else ""
        )
        missing = lost(comparison, rows.iloc[0]) if len(rows) == 1 else ""
        yield f"The policy {policy} {told}{missing and f', and {missing}'}.{cost}"


def _ratio(ratio: float) -> str:
    return f"{number(ratio)} times" if ratio >= 1 else f"{percent(ratio)} of"


def _at_one_setting(row: pd.Series, first: object) -> str:
    if pd.isna(difference := row["difference"]):
        return f"has no run to pair with one of {first}"
    if row["low"] > 0 or row["high"] < 0:
        outcome = f"erred {'more' if difference > 0 else 'less'} than {first}"
    else:
        outcome = f"cannot be told from {first}"
    return f"{outcome}: {number(row['weighted_error'])}, a difference of {number(difference)}{interval(row)}"


def _at_many(rows: pd.DataFrame, first: object) -> str:
    less, more = (rows["high"] < 0).sum(), (rows["low"] > 0).sum()
    unpaired = (rows["runs"] == 0).sum()
    if unpaired == len(rows):
        return f"has no run to pair with one of {first}"
    rests = {
        "they cannot be told apart": len(rows) - less - more - unpaired,
        "no runs can be paired": unpaired,
    }
    rest = "".join(f"; at {count:,} {what}" for what, count in rests.items() if count)
    return f"erred less than {first} at {less:,} of the {len(rows):,} settings, and more at {more:,}{rest}"
