"""What a worker does. Importing this is quick, so a new worker is at once deaf to Ctrl-C."""

import json
import math
import os
import pickle
import signal
import threading
import zlib
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from learnsim_analysis.studies.execution.fits import if_private
from learnsim_analysis.studies.spec.modules import loaded_modules
from learnsim_analysis.studies.store.journal import Outcome

if TYPE_CHECKING:
    from learnsim.arrays import Doubles
    from learnsim.scenario.scenario import Scenario

MOST_GOALS = 100
"""With more, a column for each goal would swamp the table."""

_parcels: dict[str, Any] = {}
_one_at_a_time = threading.Lock()


class Order(NamedTuple):
    """One run."""

    key: str
    seed: int
    case: str
    changes: dict[str, Any]
    with_history: bool
    with_modules: bool
    fits: str | None
    """The folder of the fits that the study's runs share."""
    reader: str | None = None
    """The name of a function of the entity and its run, whose figures take the place of the summary's."""


class Reply(NamedTuple):
    outcome: Outcome
    modules: Collection[str] = ()
    """Those that the worker has loaded, if the study has a plug-in."""


def start_local(parent: int, name: str, parcel: bytes) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    receive(name, parcel)


def _end_with(parent: int) -> None:
    """A sweep that is killed cannot stop its workers."""
    import psutil

    try:
        psutil.Process(parent).wait()
    finally:
        os._exit(1)


def receive(name: str, parcel: bytes) -> None:
    """Keep a study's scenarios, tables and plug-ins for all its runs."""
    _parcels[name] = parcel


def forget(name: str) -> None:
    _parcels.pop(name, None)
    _unpacked.cache_clear()
    _scenario.cache_clear()


def perform(name: str, order: Order) -> Reply:
    from learnsim.errors import InputError
    from learnsim.learning.models.fit_cache import shared_fits

    with _one_at_a_time:
        try:
            with shared_fits(if_private(order.fits)):
                outcome = _simulated(_scenario(name, order.case, pickle.dumps(order.changes)), order)
        except (Exception, SystemExit) as error:
            if isinstance(error.__cause__ or error.__context__, KeyboardInterrupt):
                raise KeyboardInterrupt from None  # Numba wraps an interrupt in an error of its own.
            message = (str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}")[
                :2000
            ]
            outcome = Outcome("failed", message.encode(errors="replace").decode())
        return Reply(outcome, loaded_modules() if order.with_modules else ())


@lru_cache(maxsize=4)
def _unpacked(name: str) -> Any:
    bases, additions = pickle.loads(_parcels[name])
    for (registry, entry), added in additions.items():
        resolve_name(registry).add(entry, added)
    return bases


@lru_cache(maxsize=1)
def _scenario(name: str, case: str, changes: bytes) -> "Scenario":
    from learnsim.scenario.document.cache import FileCache
    from learnsim.scenario.scenario import Scenario

    draft, tables = _unpacked(name)[case]
    return Scenario.from_draft(draft.with_(pickle.loads(changes), None), FileCache(tables))


def _simulated(scenario: "Scenario", order: Order) -> Outcome:
    from learnsim.entity.model import Entity
    from learnsim.results.history import history
    from learnsim_analysis.studies.execution.steps import error_steps

    entity = Entity(scenario, order.seed)
    run = entity.result()
    if order.reader:
        return Outcome("ok", "", json.dumps(resolve_name(order.reader)(entity, run)), cpu=run.info["cpu"])
    summary = dict(run.summary)
    goals = summary.pop("goals")
    # In the singular, or `goals.NAME.uses` would be both a figure and a key that can be varied.
    figures = dict(_flat(summary | {"goal": goals if len(goals) <= MOST_GOALS else {}}))
    course, steps = history(entity.recorder) if order.with_history else None, error_steps(entity.recorder)
    text = json.dumps(figures, separators=(",", ":"))
    return Outcome("ok", "", text, _packed(course), _packed(steps), run.info["cpu"])


def _packed(array: "Doubles | None") -> bytes | None:
    return None if array is None else zlib.compress(array.astype("<f8").tobytes(), 1)


def _flat(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, float | str]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield prefix + name, math.nan if value is None else value
