"""What `learnsim run` prints."""

from collections.abc import Iterator

import numpy as np
from pandas import DataFrame
from rich.console import RenderableType
from rich.text import Text

from learnsim.results.run import Run
from learnsim_analysis.queries.scenario import declared, outputs_of, policy_of
from learnsim_analysis.queries.tables import on_tables, waited_by_reason
from learnsim_analysis.text.layout import prose, spaced, table
from learnsim_analysis.text.pursuits import competition
from learnsim_analysis.text.scores import ErrorUnits, against_last_value, level_errors
from learnsim_analysis.text.wording import WAIT_PLACES, Times, counted, number, percent

MOST_ROWS = 12


def summary(run: Run) -> RenderableType:
    times, units = Times.of(run.info), ErrorUnits(run.info)
    tables = _levels(run, times), *_goals(run, units), *_processes(run, units)
    return spaced([*_headline(run, times, units), *tables, _jobs(run)])


def _headline(run: Run, times: Times, units: ErrorUnits) -> Iterator[RenderableType]:
    scenario, figures = run.info["scenario"], run.summary
    yield prose(scenario["name"], f": {times.whole}, policy {policy_of(run)}, seed {scenario['seed']}")
    served = f"{counted(figures['uses'], 'use')} in {counted(figures['pursuits'], 'pursuit')}"
    if figures["weighted_error"] is None:
        score = prose("No use was scored", f", of {served}. See duration, warmup and score_from.")
    else:
        score = prose(f"Weighted error {units.overall.of(figures['weighted_error'])}", f", over {served}.")
    learners = scenario["entity"]["learners"]
    lines = [
        f"{'The learner was' if learners == 1 else f'The {learners:,} learners were'} busy "
        f"{percent(figures['busy'])} of the time, with {number(figures['work'])} units of work."
    ]
    lines += competition(run)
    if any((missing := figures["missing"]).values()):
        lines.append(
            f"Missing values: {counted(missing['inputs'], 'use')} lacked an input (taken as its mean), "
            f"and {missing['outputs']:,} an output (not scored)."
        )
    yield Text("\n").join([score, *map(Text, lines)])


def _levels(run: Run, times: Times) -> RenderableType:
    work, errors = run.summary["work"] or 1, level_errors(run)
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
    heads = ["level", "uses", "error", "share of work", "mean wait of a job"]
    if run.info["queued"]:
        heads.append("missed")
        for row in rows:
            row.append(percent(run.summary["levels"][row[0]]["missed"] or 0))
    return table("Levels", heads, rows)


def _by_family(run: Run, section: str, rows: DataFrame, column: str) -> DataFrame:
    """Uses and mean error, highest first. If there are many names in several families, by family."""
    families = {name: declared(name, run.info["scenario"][section]) for name in rows[column].unique()}
    if len(families) <= MOST_ROWS or len(set(families.values())) == 1:
        families = {name: name for name in families}
    sums = rows.assign(total=rows["error"] * rows["scored"]).groupby(rows[column].map(families))
    totals = sums.sum(numeric_only=True).assign(copies=sums[column].nunique(), level=sums["level"].min())
    totals["error"] = totals["total"] / totals["scored"].replace(0, np.nan)
    totals["name"] = [f"{name} × {n:,}" if n > 1 else str(name) for name, n in totals["copies"].items()]
    return totals.sort_values("error", ascending=False)


def _goals(run: Run, units: ErrorUnits) -> Iterator[RenderableType]:
    goals = _by_family(run, "goals", run.goals, "goal").sort_values("level", kind="stable")
    rows = [
        [own["name"], str(own["level"]), f"{own['uses']:,}", units.goals([str(name)]).of(own["error"])]
        for name, own in goals.iterrows()
    ]
    if len(rows) > 1 and (len(rows) <= MOST_ROWS or goals["level"].nunique() > 1):
        yield table("Goals", ["goal", "level", "uses", "error"], rows, MOST_ROWS)


def _processes(run: Run, units: ErrorUnits) -> Iterator[RenderableType]:
    processes, work = run.processes, run.summary["work"] or 1
    rows = [
        [
            own["name"],
            str(own["level"]),
            f"{own['uses']:,}",
            units.process(str(name)).of(own["error"]),
            percent(own["work"] / work),
        ]
        for name, own in _by_family(run, "processes", processes, "process").iterrows()
    ]
    if len(rows) > 1:
        yield table(
            "Processes, worst first", ["process", "level", "uses", "error", "share of work"], rows, MOST_ROWS
        )
    if len(replayed := on_tables(run)):
        yield _own_units(run, replayed, units)


def _own_units(run: Run, replayed: DataFrame, units: ErrorUnits) -> RenderableType:
    rows = [
        [name, ", ".join(outputs_of(run, name)), *against_last_value(row, units.process(name))]
        for name, row in zip(replayed["process"], replayed.itertuples(), strict=True)
    ]
    title = "In the data's own units"
    if len(rows) > MOST_ROWS:
        title += f": {(replayed['ratio'] < 1).sum():,} of {len(rows):,} beat the last value; worst first"
    return table(title, ["process", "output", "mean error", "of the last value", ""], rows, MOST_ROWS)


def _jobs(run: Run) -> RenderableType:
    started = sorted(((count, type) for type, count in run.summary["jobs"].items() if count), reverse=True)
    lines = [prose("Jobs: ", ", ".join(f"{count:,} {type}" for count, type in started) or "none")]
    waited = waited_by_reason(run.postponements)
    if total := sum(waited.values()):
        shares = (f"{percent(own / total)} {reason}" for reason, own in waited.items() if own)
        lines.append(prose("Time spent waiting: ", ", ".join(shares)))
    return Text("\n").join(lines)
