"""What one process was doing at a time, or over the whole run."""

from collections.abc import Iterator
from math import inf, isnan
from typing import Any

import numpy as np
from pandas import DataFrame

from learnsim.errors import InputError
from learnsim.learning.why import Why
from learnsim.results.run import Run
from learnsim_analysis.explain.events import TURNS, USAGE, event_sentence
from learnsim_analysis.explain.jobs import all_waits, explain_job, request, result, title, waiting
from learnsim_analysis.explain.pursuits import explain_pursuits
from learnsim_analysis.queries.scenario import model_of, on_table, process_row, settings_of
from learnsim_analysis.queries.tables import waited_by_reason
from learnsim_analysis.text.scores import ErrorUnit, ErrorUnits, against_last_value, score_units, spending
from learnsim_analysis.text.wording import Moment, Times, because, counted, listed, percent, settings

MOST_EVENTS = 12
RECENT_EVENTS = 3
RECENT_USES = 32


def explain(run: Run, process: str | None = None, at: Moment | None = None) -> list[str]:
    """Paragraphs on a process: what it was learning or waiting for `at` a time, or else its whole life.

    Examples:
        >>> import learnsim
        >>> run = learnsim.simulate("xor")
        >>> explain(run, "parity")[0]
        'parity answered ... rows of gate, at level 4. Its mean error was ...% wrong; ...'
        >>> explain(run, "parity", at=100)[0]
        'At time 100, parity was ...'
    """
    names = run.processes["process"]
    if process is None and len(names) > 1:
        raise InputError(f"Name a process to explain: this run has {listed(map(repr, names), 20)}.")
    life = _Life(run, names.iloc[0] if process is None else process)
    paragraphs = life.whole() if at is None else life.at(life.times.read(at))
    return [paragraph for paragraph in paragraphs if paragraph]


def _rows(table: DataFrame) -> list[Any]:
    return list(table.itertuples())


class _Life:
    def __init__(self, run: Run, process: str) -> None:
        self.run, self.name, self.times = run, process, Times.of(run.info)
        self.row = process_row(run, process)
        self.unit = ErrorUnits(run.info).process(process)
        self.scores, self.model = score_units(run).process(process), model_of(run, process)
        self.jobs, self.stints, self.waits, self.usage, events = (
            table[table["process"] == process]
            for table in (run.jobs, run.stints, run.postponements, run.usage, run.events)
        )
        self.events = events[~events["event"].isin(TURNS)]

    def _waits_of(self, job: Any) -> dict[str, float]:
        return waited_by_reason(self.waits[self.waits["job"] == job.job])

    def _story(self, job: Any) -> str:
        return " ".join(explain_job(job, self._waits_of(job), self.times, self.unit, bool(self.model)))

    # At a time

    def at(self, time: float) -> Iterator[str]:
        if not 0 <= time <= self.times.duration:
            raise InputError(f"There is no {self.times.moment(time)} in this run. {self.times.extent}")
        jobs, moment = self.jobs, self.times.moment(time)
        live = jobs[(jobs["requested"] <= time) & (time < jobs["finished"].fillna(inf))]
        doings = [(job, *self._doing(job, time)) for job in _rows(live)]
        doings.sort(key=lambda doing: doing[1])
        state = " and ".join(dict.fromkeys(doing[1] for doing in doings)) or "neither learning nor waiting"
        yield f"At {moment}, {self.name} was {state}. {self._error_before(time)}".strip()
        yield explain_pursuits(self.run, self.name, time)
        recent = self.events[self.events["time"] <= time].tail(RECENT_EVENTS)
        yield " ".join(event_sentence(event, self.times, self.unit) for event in _rows(recent))
        for job, _, doing in doings:
            later = request(job, self.times), *waiting(job, self._waits_of(job), self.times)
            outcome = result(job, self.times, self.unit, bool(self.model))
            yield "\n".join(
                [
                    f"It {doing}.",
                    f"Why {job.type}: {' '.join(Why.of(job.why).sentences()) or 'The policy gave none.'}",
                    f"What came of it: {' '.join([*later, *outcome])}",
                ]
            )
        if not doings:
            yield from self._neighbours(time)

    def _doing(self, job: Any, time: float) -> tuple[str, str]:
        """Whether a job that is under way runs or waits; and since when, and why."""
        stints, waits = (
            own[(own["job"] == job.job) & (own["start"] <= time)] for own in (self.stints, self.waits)
        )
        latest = [(own.start, own.end, None) for own in _rows(stints.tail(1))]
        latest += [(own.start, own.end, own.reason) for own in _rows(waits.tail(1))]
        if not latest:
            return "waiting", f"had just requested {title(job)}"
        start, _, reason = max(latest, key=lambda own: own[:2])
        since = self.times.moment(start)
        if reason is None:
            return "learning", f"had been running {title(job)} since {since}"
        return "waiting", f"was waiting with {title(job)}: since {since}, because {because(reason)}"

    def _error_before(self, time: float) -> str:
        """Over the last whole intervals that hold enough uses."""
        usage, interval = self.usage, self.run.info["scenario"]["record"]["interval"]
        past = usage[
            (np.minimum(usage["time"] + interval, self.times.duration) <= time) & (usage["scored"] > 0)
        ]
        if past.empty:
            return ""
        from_then_on = past["scored"].iloc[::-1].cumsum().iloc[::-1]
        first = past["time"][from_then_on >= min(RECENT_USES, from_then_on.max())].max()
        recent = past[past["time"] >= first]
        unit = self.scores.over_time
        name, tolerance = (unit.metric.words, "") if unit.is_metric else ("error", f"; {self._tolerance()}")
        end = min(recent["time"].max() + interval, self.times.duration)
        return (
            f"From {self.times.moment(first)} to {self.times.moment(end)} its {name} was "
            f"{unit.of(unit.mean(recent))}, over {counted(recent['scored'].sum(), 'use')}{tolerance}."
        )

    def _tolerance(self) -> str:
        tolerance = settings_of(self.run, "processes", self.name)["tolerance"]
        shown = self.unit.of(tolerance) if self.unit == ErrorUnit.WRONG else settings([tolerance])[0]
        return f"its tolerance is {shown}"

    def _neighbours(self, time: float) -> Iterator[str]:
        jobs = self.jobs
        last = _rows(jobs[jobs["finished"] <= time].tail(1))
        yield f"Its last job: {self._story(last[0])}" if last else "It had had no job yet."
        later = _rows(jobs[jobs["requested"] > time].nsmallest(1, "requested"))
        yield f"Its next job: {request(later[0], self.times)}" if later else "No job was requested later."

    # Over the whole run

    def whole(self) -> Iterator[str]:
        yield " ".join(self._service())
        yield explain_pursuits(self.run, self.name)
        yield " ".join(self._learning())
        events = self.events[~self.events["event"].isin(USAGE)]
        lines = [event_sentence(event, self.times, self.unit) for event in _rows(events.head(MOST_EVENTS))]
        if len(rest := self.events.drop(events.index[:MOST_EVENTS])):
            kinds = (f"{kind} {count:,}" for kind, count in rest["event"].value_counts().items())
            lines.append(f"Other events: {', '.join(kinds)}.")
        yield "\n".join(lines)
        ended = self.jobs.dropna(subset=["started", "finished"])
        yield from (f"Its last job: {self._story(job)}" for job in _rows(ended.tail(1)))

    def _service(self) -> Iterator[str]:
        row, levels = self.row, sorted(self.usage["level"].unique())
        if not row.uses:
            yield f"{self.name} was never used."
        else:
            yield (
                f"{self.name} {'was asked for' if self.run.summary['missed'] else 'answered'} "
                f"{counted(row.uses, 'row')} of {row.source}, at "
                f"{'level' if len(levels) == 1 else 'levels'} {listed(map(str, levels))}."
            )
            scored = f"Its mean error was {self.unit.of(row.error)}; {self._tolerance()}."
            if self.scores.is_metric:
                scored = f"Its {self.scores.metric.words} was {self.scores.of(row.score)}."
            yield "None of its uses was scored." if isnan(row.error) else scored
        if on_table(self.run, self.name) and not isnan(row.last_value_error):
            own, reference, _ = against_last_value(row, self.unit)
            lead = "That is" if self.unit == ErrorUnit.WRONG else "In the data's own units that is"
            if self.scores.is_metric and self.scores != ErrorUnit.MAE:
                lead = "It was" if self.unit == ErrorUnit.WRONG else "Its mean absolute error was"
            references = [f"{reference} for repeating the last value"]
            if not isnan(row.seasonal_error):
                references.append(f"{self.unit.of(row.seasonal_error)} for the seasonal naive answer")
            yield f"{lead} {own}, against {listed(references)}."
        size = f"It ended with {counted(row.neurons, 'neuron')} and {counted(row.dendrites, 'dendrite')}"
        yield f"{f'Its model is {self.model}' if self.model else size}, reading {listed(row.inputs, 10)}."

    def _learning(self) -> Iterator[str]:
        started = self.jobs.dropna(subset="started")
        if started.empty:
            yield "It never started a job."
        else:
            types, outcomes = (
                listed((f"{count:,} {name}" for name, count in started[column].value_counts().items()), 10)
                for column in ("type", "outcome")
            )
            spent = f"{percent(self.row.work / (self.run.summary['work'] or 1))} of all work"
            if self.model or not isnan(self.row.cost):
                spent = spending(self.row._asdict(), self.times)
            yield f"It started {counted(len(started), 'job')}, with {spent}: {types}."
            yield f"The outcomes: {outcomes}."
        if len(self.jobs):
            yield all_waits(waited_by_reason(self.waits), self.times)
