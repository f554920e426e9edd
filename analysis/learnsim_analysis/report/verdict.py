"""What a sweep or a comparison found, in a few sentences."""

from collections.abc import Iterator

import pandas as pd

from learnsim_analysis.studies.results.comparison import Comparison
from learnsim_analysis.studies.results.findings import (
    a_score,
    extremes,
    interval,
    lost,
    scored,
    standings,
    unit_of,
)
from learnsim_analysis.studies.results.sweep import Sweep, verdicts
from learnsim_analysis.text.wording import counted, listed, number, percent

_SPENT = {
    "work": ("{} units of work", " It did {} the work."),
    "retrainings": ("{} retrainings", " It took {} the retrainings."),
    "cost": ("a cost of {}", " It had {} the cost."),
}


def verdict(sweep: Sweep) -> list[str]:
    if sweep.table["score"].isna().all():
        return [_extent(sweep), f"No run has any {sweep.score_name}."]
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
    effort = comparison.effort
    if len(reference) == 1 and reference["score"].notna().all():
        row = reference.iloc[0]
        spent = _SPENT[effort][0].format(number(row[effort]))
        yield f"The policy {first} had {a_score(comparison, row)}, for {spent}."
    for policy, rows in others:
        told = _at_one_setting(comparison, rows.iloc[0], first) if len(rows) == 1 else _at_many(rows, first)
        whole, cost = reference[effort].sum(), ""
        if whole > 0 and rows["runs"].all():
            cost = _SPENT[effort][1].format(_ratio(rows[effort].sum() / whole))
        missing = lost(comparison, rows.iloc[0]) if len(rows) == 1 else ""
        yield f"The policy {policy} {told}{missing and f', and {missing}'}.{cost}"


def _ratio(ratio: float) -> str:
    return f"{number(ratio)} times" if ratio >= 1 else f"{percent(ratio)} of"


def _at_one_setting(comparison: Comparison, row: pd.Series, first: object) -> str:
    if pd.isna(difference := row["difference"]):
        return f"has no run to pair with one of {first}"
    if (verdict := verdicts(pd.DataFrame([row])).iloc[0]) in ("better", "worse"):
        outcome = f"erred {'more' if verdict == 'worse' else 'less'} than {first}"
    else:
        outcome = f"cannot be told from {first}"
    amount = unit_of(comparison, row).amount(difference)
    return f"{outcome}: {scored(comparison, row)}, a difference of {amount}{interval(comparison, row)}"


def _at_many(rows: pd.DataFrame, first: object) -> str:
    less, more = ((verdicts(rows) == own).sum() for own in ("better", "worse"))
    unpaired = (rows["runs"] == 0).sum()
    if unpaired == len(rows):
        return f"has no run to pair with one of {first}"
    rests = {
        "they cannot be told apart": len(rows) - less - more - unpaired,
        "no runs can be paired": unpaired,
    }
    rest = "".join(f"; at {count:,} {what}" for what, count in rests.items() if count)
    return f"erred less than {first} at {less:,} of the {len(rows):,} settings, and more at {more:,}{rest}"
