"""From what the recorder wrote down to the tables of a run."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from learnsim.arrays import Doubles
from learnsim.learning.model import Model
from learnsim.learning.neural.names import CONTEXT_NEURON
from learnsim.learning.records.columns import Columns
from learnsim.results import tally
from learnsim.results.intervals import coverage, mean_of_steps
from learnsim.results.log import Log
from learnsim.results.recorder import Recorder
from learnsim.results.scores import score_of
from learnsim.results.summary import ratio, totals_by
from learnsim.results.tables import Parts, frame_of
from learnsim.scenario.spec import ProcessSpec
from learnsim.scheduling.job import BACKGROUND, FOREGROUND
from learnsim.world.recorded import are_tied
from learnsim.world.world import World

if TYPE_CHECKING:
    from pandas import DataFrame

Frames = Iterator["DataFrame"]


class Final(NamedTuple):
    """A process at the end of a run."""

    spec: ProcessSpec
    columns: Columns
    model: Model
    staleness: float | None


def tabulate(recorder: Recorder, world: World, finals: Sequence[Final]) -> dict[str, Parts]:
    tables: dict[str, Parts] = {
        "processes": partial(_processes, recorder, finals),
        "usage": partial(_usage, recorder),
        "goals": partial(_goals, recorder, world),
        "capacity": partial(_capacity, recorder),
        "jobs": partial(_logged, "jobs", recorder.jobs),
        "stints": partial(_logged, "stints", recorder.stints),
        "postponements": partial(_logged, "postponements", recorder.postponements),
        "pursuits": partial(_logged, "pursuits", recorder.pursuits.rows),
        "events": partial(_events, recorder, world),
        "dendrites": partial(_dendrites, finals),
    }
    return tables | ({"uses": partial(_uses, recorder.uses)} if recorder.uses else {})


def _from_rows(name: str, rows: Sequence[Sequence[Any]]) -> "DataFrame":
    return frame_of(name, zip(*rows, strict=True))


def _from_blocks(name: str, blocks: Sequence[Sequence[Any]]) -> "DataFrame":
    """From blocks of rows, each given by columns; one value stands for the whole of its block's column."""
    sizes = [max(np.size(column) if np.ndim(column) else 0 for column in block) for block in blocks]

    def joined(values: Sequence[Any]) -> Any:
        return np.concatenate(values) if np.ndim(values[0]) else np.repeat(np.array(values, object), sizes)

    return frame_of(name, map(joined, zip(*blocks, strict=True)))


def _logged(name: str, log: Log) -> Frames:
    return (_from_rows(name, rows) for rows in log.parts())


def _mean(total: Doubles, count: Doubles) -> Doubles:
    return total / np.where(count > 0, count, np.nan)


def _processes(recorder: Recorder, finals: Sequence[Final]) -> Frames:
    totals = totals_by(recorder.tallies, "process", (final.spec.name for final in finals))
    rows, tallies = [], defaultdict(list)
    for each in recorder.tallies:
        tallies[each.process].append(each)
    for spec, columns, model, staleness in finals:
        own, work = totals[spec.name], recorder.process_work[spec.name]
        errors = (ratio(own[column], own[tally.SCORED]) for column in (tally.ERROR, tally.RAW_ERROR))
        replay = recorder.scenario.sources[spec.source].replay
        tied = replay and are_tied(replay.table.times[replay.rows])
        repeated = None if tied else ratio(own[tally.REPEAT_ERROR], own[tally.REPEATED])
        wired = sorted({*range(len(columns.inputs)), *model.input_columns} - {columns.width})
        inputs = [columns.all[at].name for at in wired] + [CONTEXT_NEURON] * (model.context is not None)
        served = own[tally.USES], *errors, repeated, recorder.seasonal.of(spec.name, spec.declared), staleness
        counts = own[[tally.SCORED, tally.NO_INPUT, tally.NO_OUTPUT]]
        time, score = (
            recorder.process_time[spec.name],
            score_of(tallies[spec.name], recorder.scenario.record.metric),
        )
        spent = recorder.retrainings[spec.name], time, recorder.cost(time)
        rows.append(
            (spec.name, *served, work, inputs, *model.size, spec.level, spec.source, *counts, score, *spent)
        )
    yield _from_rows("processes", rows)


def _dendrites(finals: Sequence[Final]) -> Frames:
    yield _from_blocks("dendrites", [(own.spec.name, *own.model.wiring(own.columns)) for own in finals])


def _summed(tallies: Sequence[tally.Tally]) -> Doubles:
    """The rows of some tallies, with those of one interval added up."""
    rows = np.vstack([own.by_interval() for own in tallies])
    intervals, at = np.unique(rows[:, tally.INTERVAL], return_inverse=True)
    sums = np.zeros((len(intervals), rows.shape[1]))
    np.add.at(sums, at, rows)
    sums[:, tally.INTERVAL] = intervals
    return sums


def _usage(recorder: Recorder) -> Frames:
    groups = defaultdict(list)
    for own in recorder.tallies:
        groups[own.process, own.level].append(own)
    blocks = []
    for (process, level), tallies in sorted(groups.items()):
        interval, uses, scored, error, losses, loss, mismatches = _summed(tallies).T
        times = recorder.edges[interval.astype(int)]
        blocks.append(
            (times, process, level, uses, _mean(error, scored), mismatches, scored, _mean(loss, losses))
        )
    yield _from_blocks("usage", blocks).sort_values("time", kind="stable", ignore_index=True)


def _goals(recorder: Recorder, world: World) -> Frames:
    groups, edges, blocks = defaultdict(list), recorder.edges, []
    for own in recorder.tallies:
        groups[own.goal].append(own)
    for goal in recorder.scenario.goals:
        rows, dense = _summed(groups[goal.name]), np.zeros((len(edges) - 1, tally.MISMATCHES + 1))
        dense[rows[:, tally.INTERVAL].astype(int)] = rows
        _, uses, scored, error, losses, loss, _ = dense.T
        each = goal.uses * len(goal.processes)
        asked = world.asked(goal.name, edges) * each
        served = uses // each, uses, asked, _mean(error, scored), scored, _mean(loss, losses)
        blocks.append((edges[:-1], goal.name, goal.importance, *served))
    yield _from_blocks("goals", blocks).sort_values("time", kind="stable", ignore_index=True)


def _capacity(recorder: Recorder) -> Frames:
    edges = recorder.edges

    def covered(log: Log, ground: str | None = None) -> Doubles:
        total = np.zeros(len(edges) - 1)
        for rows in log.parts():
            spans = np.array([row[-2:] for row in rows if ground in (None, row[3])]).reshape(-1, 2)
            total += coverage(edges, *spans.T)
        return total

    learners = mean_of_steps(recorder.learners, edges)
    shares = (covered(recorder.stints, ground) / learners for ground in (FOREGROUND, BACKGROUND))
    answering = recorder.pursuits.learners_answering(edges) / learners
    yield frame_of("capacity", (edges[:-1], *shares, covered(recorder.postponements), answering))


def _events(recorder: Recorder, world: World) -> Frames:
    """The entity's own, and the world's for each process that they touch."""
    on_source, on_goal = defaultdict(list), {goal.name: goal.processes for goal in recorder.scenario.goals}
    for spec in recorder.scenario.processes:
        on_source[spec.source].append(spec.name)
    rows = [
        (time, process, event, detail, np.nan)
        for time, name, event, detail in world.events()
        for process in (on_goal[name] if event == "shock" else on_source[name])
    ]
    rows += (row for part in recorder.events.parts() for row in part)
    yield _from_rows("events", sorted(rows, key=lambda row: row[:2]))


def _uses(log: Log) -> Frames:
    for part in log.parts():
        blocks = []
        for (*names, outputs), times, answers, truths, marks, chances in part:
            when, columns = (
                times.repeat(answers.size // len(times)),
                np.tile(np.array(outputs, object), len(marks)),
            )
            errors, counted = marks.repeat(len(outputs), axis=0).T
            scored = (counted > 0) & ~np.isnan(errors)
            lists = np.full(answers.shape, None, object)
            for at, own in enumerate(chances):
                if own is not None:
                    lists[:, at] = np.fromiter(own.tolist(), object, len(own))
            blocks.append(
                (when, *names, columns, answers.ravel(), truths.ravel(), errors, scored, lists.ravel())
            )
        yield _from_blocks("uses", blocks)
