"""How `value` turns a process's credit into a job of Kalman updates."""

import math

from learnsim.learning.costs import covariance_entries, update_work
from learnsim.learning.tasks import REPLAYED, Updates
from learnsim.scheduling.views import ProcessView

USES_FOR_AN_UPDATE = (math.inf, 4.0, 2.5)
"""By reach: a filter is taken if the income of this many uses pays for one of its updates."""
RECORDS_IN_AN_UPDATE = (2, 3, 5)
"""By reach, while work is short. The dearer an update, the more records should share it."""
MOST_ENTRIES, MOST_ENTRIES_IN_ALL = 2**20, 2**27
"""Of a covariance, and of those of all processes."""


def _update_work(process: ProcessView, reach: int) -> float:
    return float(process.settings.cost * update_work(process.dendrites, process.hidden_neurons, reach))


def widest_filter(process: ProcessView, income: float, present: int, processes: int) -> int:
    """The reach that the income affords. A change loses the covariance, so the present one is favoured."""
    room = min(MOST_ENTRIES, MOST_ENTRIES_IN_ALL / processes)
    for reach in (2, 1):
        affordable = USES_FOR_AN_UPDATE[reach] * income * (1.5 if reach <= present else 1 / 1.5)
        entries = covariance_entries(process.dendrites, process.hidden_neurons, reach)
        if _update_work(process, reach) <= affordable and entries <= room:
            return reach
    return 0


def affordable_updates(
    process: ProcessView, reach: int, credit: float, fresh: int, removable: float, replays: bool
) -> Updates:
    """First the worst records, then all of them, then an update for each, and last replays.

    Near the noise floor many records share an update however much credit there is.
    """
    update, record = _update_work(process, reach), 3 * process.dendrites * process.settings.cost
    size = RECORDS_IN_AN_UPDATE[reach]
    count = max(credit / (update + size * record), (credit - fresh * record) / update)
    count = max(1, int(min(fresh, count + 0.5, math.ceil(10 * removable * fresh))))
    size = max(size, int(min(fresh / count + 1, (credit / count - update) / record)))
    spare = max(0.0, credit - fresh * (update + record)) if replays else 0.0
    return Updates(fresh, count, size, int(min(fresh, spare / (update + REPLAYED * record))))
