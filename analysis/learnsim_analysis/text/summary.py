"""What `learnsim run` prints."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from pandas import DataFrame
from rich.console import RenderableType
from rich.text import Text

from learnsim.results.run import Run
from learnsim_analysis.queries.scenario import by_time, declared, outputs_of, policy_of, with_models
from learnsim_analysis.queries.tables import on_tables, waited_by_reason
from learnsim_analysis.text.forks import changes
from learnsim_analysis.text.layout import prose, spaced, table
from learnsim_analysis.text.printable import printable
from learnsim_analysis.text.pursuits import competition
from learnsim_analysis.text.scores import (
    ErrorUnit,
    ErrorUnits,
    against_last_value,
    beating,
    level_scores,
    score_units,
    spending,
    worst_first,
)
from learnsim_analysis.text.wording import WAIT_PLACES, Times, counted, number, percent

MOST_ROWS = 12


def summary(run: Run) -> RenderableType:
    times, units = Times.of(run.info), score_units(run)
    tables = _levels(run, times), *_goals(run, units), *_processes(run, times, units)
    return spaced([*_headline(run, times, units), *tables, _jobs(run)])


def _headline(run: Run, times: Times, units: ErrorUnits) -> Iterator[RenderableType]:
    scenario, figures = run.info["scenario"], run.summary
    yield prose(scenario["name"], f": {times.whole}, policy {policy_of(run)}, seed {scenario['seed']}")
    served = f"{counted(figures['uses'], 'use')} in {counted(figures['pursuits'], 'pursuit')}"
    name = units.overall.metric.words
    if figures["weighted_error"] is None:
        score = prose("No use was scored", f", of {served}. See duration, warmup and score_from.")
    elif figures["score"] is None:
        score = prose(
            f"There is no {name}",
            f": every scored truth was {'0' if figures['metric'] == 'mape' else 'alike'}.",
        )
    else:
        score = prose(
            f"{name[0].upper()}{name[1:]} {units.overall.of(figures['score'])}", f", over {served}."
        )
    spent = spending(figures, times) if by_time(run) else f"{number(figures['work'])} units of work"
    learners = scenario["entity"]["learners"]
    lines = [
        f"{'The learner was' if learners == 1 else f'The {learners:,} learners were'} busy "
        f"{percent(figures['busy'])} of the time, with {spent}."
    ]
    lines += [*competition(run), *map(printable, changes(run))]
    if any((missing := figures["missing"]).values()):
        taken = "" if any(with_models(run)) else " (taken as its mean)"
        lines.append(
            f"Missing values: {counted(missing['inputs'], 'use')} lacked an input{taken}, "
            f"and {missing['outputs']:,} an output (not scored)."
        )
    yield Text("\n").join([score, *map(Text, lines)])


def _levels(run: Run, times: Times) -> RenderableType:
    work, errors = run.summary["work"] or 1, level_scores(run)
    rows = [
        [
            level,
            f"{own['uses']:,}",
            errors.get(level, number(None)),
            percent(own["work"] / work),
            number(None) if own["mean_wait"] is None else times.length(round(own["mean_wait"], WAIT_PLACES)),
        ]
        for level, own in run.summary["levels"].items()
        if own["uses"] or own["work"]
    ]
    share = f"share of {'learning' if by_time(run) else 'work'}"
    heads = ["level", "uses", score_units(run).overall.short, share, "mean wait of a job"]
    if run.info["queued"]:
        heads.append("missed")
        for row in rows:
            row.append(percent(run.summary["levels"][row[0]]["missed"] or 0))
    return table("Levels", heads, rows)


def _by_family(run: Run, section: str, rows: DataFrame, column: str) -> DataFrame:
    """Uses and mean score, the worst first. If there are many names in several families, by family."""
    families = {name: declared(name, run.info["scenario"][section]) for name in rows[column].unique()}
    if len(families) <= MOST_ROWS or len(set(families.values())) == 1:
        families = {name: name for name in families}
    unit, counted = score_units(run).overall, rows["scored"].where(rows["score"].notna(), 0)
    power = 2 if unit == ErrorUnit.RMSE else 1
    sums = rows.assign(total=rows["score"] ** power * counted, scored=counted).groupby(
        rows[column].map(families)
    )
    totals = sums.sum(numeric_only=True).assign(copies=sums[column].nunique(), level=sums["level"].min())
    totals["score"] = (totals["total"] / totals["scored"].replace(0, np.nan)) ** (1 / power)
    totals["name"] = [f"{name} × {n:,}" if n > 1 else str(name) for name, n in totals["copies"].items()]
    return worst_first(totals, unit)


def _goals(run: Run, units: ErrorUnits) -> Iterator[RenderableType]:
    scores = run.goals["goal"].map({name: own["score"] for name, own in run.summary["goals"].items()})
    goals = _by_family(run, "goals", run.goals.assign(score=scores.astype(float)), "goal").sort_values(
        "level", kind="stable"
    )
    rows = [
        [own["name"], str(own["level"]), f"{own['uses']:,}", units.goals([str(name)]).of(own["score"])]
        for name, own in goals.iterrows()
    ]
    if len(rows) > 1 and (len(rows) <= MOST_ROWS or goals["level"].nunique() > 1):
        yield table("Goals", ["goal", "level", "uses", units.overall.short], rows, MOST_ROWS)


def _processes(run: Run, times: Times, units: ErrorUnits) -> Iterator[RenderableType]:
    spent: dict[str, Callable[[Any], str]] = {
        "retrainings": lambda own: f"{own['retrainings']:,.0f}",
        "learner time": lambda own: times.spent(own["learner_time"]),
    }
    if not by_time(run):
        spent = {"share of work": lambda own: percent(own["work"] / (run.summary["work"] or 1))}
    elif run.summary["cost"] is not None:
        spent["cost"] = lambda own: number(own["cost"])
    rows = [
        [
            own["name"],
            str(own["level"]),
            f"{own['uses']:,}",
            units.process(str(name)).of(own["score"]),
            *(cell(own) for cell in spent.values()),
        ]
        for name, own in _by_family(run, "processes", run.processes, "process").iterrows()
    ]
    if len(rows) > 1:
        yield table(
            "Processes, worst first",
            ["process", "level", "uses", units.overall.short, *spent],
            rows,
            MOST_ROWS,
        )
    if len(replayed := on_tables(run)):
        yield _own_units(run, replayed, ErrorUnits(run.info))


def _own_units(run: Run, replayed: DataFrame, units: ErrorUnits) -> RenderableType:
    rows = [
        [name, ", ".join(outputs_of(run, name)), *against_last_value(row, units.process(name))]
        for name, row in zip(replayed["process"], replayed.itertuples(), strict=True)
    ]
    heads, title = ["process", "output", "mean error", "of the last value", ""], "In the data's own units"
    if replayed["seasonal_error"].notna().any():
        heads.append("seasonal naive")
        for row, error in zip(rows, replayed["seasonal_error"], strict=True):
            row.append(units.process(row[0]).of(error))
    if len(rows) > MOST_ROWS:
        title += f": {beating(replayed)}; worst first"
    return table(title, heads, rows, MOST_ROWS)


def _jobs(run: Run) -> RenderableType:
    started = sorted(((count, type) for type, count in run.summary["jobs"].items() if count), reverse=True)
    lines = [prose("Jobs: ", ", ".join(f"{count:,} {type}" for count, type in started) or "none")]
    waited = waited_by_reason(run.postponements)
    if total := sum(waited.values()):
        shares = (f"{percent(own / total)} {reason}" for reason, own in waited.items() if own)
        lines.append(prose("Time spent waiting: ", ", ".join(shares)))
    return Text("\n").join(lines)
