"""The log that a fleet would keep if it followed a plan to the letter."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from learnsim.arrays import Doubles
from learnsim.entity.model import Entity
from learnsim.learning.models.adapters import values_of
from learnsim.learning.records.columns import ANSWERS, PROBABILITIES, Columns
from learnsim.scenario.loading import load
from learnsim.scenario.scenario import Scenario
from learnsim.scheduling.job import Job
from learnsim_analysis.planning.advice.advising import require_loggable
from learnsim_analysis.planning.advice.log import RETRAINING, TIME, answer_columns, data_columns
from learnsim_analysis.planning.rows import axis_of
from learnsim_analysis.text.wording import Moment, times_of


def simulated_log(plan: Scenario | str | Path, until: Moment | None = None) -> pd.DataFrame:
    """A log for `advise`, of a simulated run up to just before a time or date. It shows the format too.

    Examples:
        >>> from learnsim_analysis.planning import sample_fleet
        >>> list(simulated_log(sample_fleet(shops=2, days=60)))
        ['time', 'heat', 'price', 'sales', 'shop', 'answer', 'retraining']
    """
    plan = (plan if isinstance(plan, Scenario) else load(plan)).with_({"record.uses": True})
    require_loggable(plan)
    (parsed,), entity, entries = plan.tables.values(), Entity(plan), list[dict[str, Any]]()
    table, begin = parsed.table, entity.scheduler.begin
    replays = {own.name: replay for own in plan.processes if (replay := plan.sources[own.source].replay)}

    def started(job: Job) -> float:
        takes, row = begin(job), replays[job.process].rows[0]
        entries.append({TIME: entity.now, "row": row, RETRAINING: takes})
        return takes

    for goal in entity.goals.values():
        (service,) = goal.services
        service.answer = _Noting(service, replays[service.process.name].rows, entries)  # type: ignore[method-assign]
    entity.scheduler.begin = started  # type: ignore[method-assign]
    entity.advance(plan.duration if until is None else np.nextafter(times_of(plan).read(until), -np.inf))

    notes, axis = pd.DataFrame(entries), axis_of(plan, table)
    notes = notes.reindex(
        columns=[*dict.fromkeys([TIME, "row", *(own for own in notes if own != RETRAINING), RETRAINING])]
    )
    rows, answered = notes.pop("row").to_numpy(int), notes[RETRAINING].isna().to_numpy()
    stamps = np.where(answered, table.times[rows], axis.zero + notes.pop(TIME).to_numpy() * axis.unit)
    log = {
        TIME: pd.to_datetime((stamps * 1e6).round().astype(np.int64), unit="us") if table.dated else stamps
    }
    for name, spelled in data_columns(parsed).items():
        names_it = name in parsed.settings.group_columns or name != spelled
        log[spelled] = values_of(
            table.columns[name], np.where(answered | names_it, table.values[name][rows], np.nan)
        )
    chances = notes.filter(like="probability ")
    # A member has no probability for a class that only others have.
    notes.update(chances[chances.notna().any(axis=1)].fillna(0))
    return pd.concat([pd.DataFrame(log), notes], axis=1)


class _Noting:
    """Takes the place of a service's `answer`, and notes what the model said before any correction."""

    def __init__(self, service: Any, rows: Any, entries: list[dict[str, Any]]) -> None:
        self._service, self._answer, self._rows, self._entries = service, service.answer, rows, entries
        self._names = answer_columns(service.process.spec.outputs)

    def __call__(self, now: float, arrived: float) -> None:
        process, page = self._service.process, self._service.page
        knowledge, row = process.knowledge, self._rows[process.uses]
        correction, knowledge.correction = knowledge.correction, None
        self._answer(now, arrived)
        said = self._said(knowledge.columns, page.marks[page.answered - 1])
        self._entries.append(
            {TIME: now, "row": row} | (said if knowledge.trained else dict.fromkeys(said, np.nan))
        )
        knowledge.correction = correction
        if correction:
            correction.apply(page.marks, page.answered - 1, page.answered)

    def _said(self, columns: Columns, marks: Doubles) -> dict[str, float]:
        return {
            name: marks.item((columns.block(PROBABILITIES + code).start if output.classes else ANSWERS) + at)
            for at, (output, names) in enumerate(zip(columns.outputs, self._names, strict=True))
            for code, name in enumerate(names)
        }
