"""Divides a table in time, so that the search can see nothing of the later rows."""

from dataclasses import replace

import numpy as np

from learnsim.errors import InputError
from learnsim.scenario.scenario import Scenario
from learnsim.scenario.spec import ParsedTable
from learnsim.world.recorded import RowTimes
from learnsim.world.replay import Replay
from learnsim_analysis.planning.rows import axis_of, on_rows
from learnsim_analysis.text.wording import Moment, times_of

SEARCHED = 2 / 3
"""Of the scored rows."""
SETTLING = 1 / 4
"""Of the earlier part. The search does not score it, for a fleet's first weeks are unlike its later ones."""


def split_time(scenario: Scenario, given: Moment | None) -> float:
    """The time of the first row that is held out."""
    times = np.concatenate([own.usage.times for own in scenario.goals if isinstance(own.usage, RowTimes)])
    times = np.sort(times[(times >= scenario.record.score_from) & (times <= scenario.duration)])
    if not len(times) or times[0] == times[-1]:
        raise InputError(f"{scenario.draft.label}: a plan needs scored rows from more than one time.")
    if given is None:
        return float(times[max(int(SEARCHED * len(times)), times.searchsorted(times[0], "right"))])
    words = times_of(scenario)
    if not times[0] < (time := words.read(given)) <= times[-1]:
        raise InputError(
            f"held_out_from: expected a time after {words.moment(times[0])}, "
            f"and up to {words.moment(times[-1])}."
        )
    return time


def earlier_part(scenario: Scenario, split: float) -> Scenario:
    tables = {}
    for name, parsed in scenario.tables.items():
        early = axis_of(scenario, parsed.table).times(parsed.table.times) < split
        table = replace(parsed.table, digest=f"{parsed.table.digest} before {split!r}")
        rows = {member: own.rows[early[own.rows]] for member, own in parsed.members.items()}
        members = {member: Replay.of(table, own) for member, own in rows.items() if len(own)}
        tables[name] = ParsedTable(parsed.settings, table, members)
    changes = {"duration": None, "record.score_from": max(scenario.record.score_from, SETTLING * split)}
    try:
        return on_rows(scenario, scenario.draft.with_(changes, None), tables)
    except InputError as error:
        until = times_of(scenario).moment(split)
        raise InputError(f"The rows before {until} are too few to search on.\n{error}") from None
