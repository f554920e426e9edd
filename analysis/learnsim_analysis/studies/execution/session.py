"""Does the runs that a folder lacks."""

import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypedDict

from learnsim.errors import InputError
from learnsim.scenario.overrides import Document
from learnsim_analysis.studies.execution.work import Order
from learnsim_analysis.studies.execution.workers import Processes, Workers
from learnsim_analysis.studies.spec.points import Plan, Point
from learnsim_analysis.studies.store.folder import claimed, own_name
from learnsim_analysis.studies.store.journal import Journal, open_journal

MOST_JOBS = 1024


class Where(TypedDict, total=False):
    """Where the runs happen, and where their results go."""

    jobs: int | None
    """Worker processes. Default: one for each core. With 0 the runs happen in this process."""
    cluster: str | None
    """The address of a Dask scheduler, whose workers then do the runs."""
    out: str | Path | None
    """The folder. With neither this nor `under`, the results are only in memory."""
    under: str | Path | None
    """Without `out`, a folder in which the study gets a folder of its own: the same one each time."""
    command: Sequence[str]
    """The words of a command that repeats the study, to keep in the folder."""


@dataclass
class Session:
    plan: Plan
    where: Where
    folder: Path
    header: Document
    journal: Journal
    stack: ExitStack
    simulated: int = 0

    @property
    def kept(self) -> bool:
        return bool(self.where.get("out") or self.where.get("under"))

    def run(self, doing: str, points: Sequence[Point], seeds: Sequence[int], histories: bool) -> None:
        distinct = {point.key: point for point in points}
        missing = sum(len(self.journal.missing(key, seeds, histories)) for key in distinct)
        if not missing:
            return
        orders = (
            Order(key, seed, point.labels["case"], point.changes, histories)
            for key, point in distinct.items()
            for seed in self.journal.missing(key, seeds, histories)
        )
        self.plan.progress(doing, 0, missing)
        for done, (order, outcome) in enumerate(self._workers.run(orders), 1):
            self.journal.add(order, outcome)
            self.simulated += 1
            self.plan.progress(doing, done, missing)

    def figures(self, point: Point, seeds: Sequence[int]) -> list[dict[str, float]]:
        return [json.loads(self.journal.outcome(point.key, seed).figures) for seed in seeds]

    @cached_property
    def _workers(self) -> Workers:
        parcel, jobs = self.plan.parcel(), self.where.get("jobs")
        if address := self.where.get("cluster"):
            from learnsim_analysis.studies.execution.cluster import Cluster

            return self.stack.enter_context(closing(Cluster(parcel, address, self.plan.progress)))
        return self.stack.enter_context(closing(Workers(parcel) if jobs == 0 else Processes(parcel, jobs)))


def check_where(where: Where) -> None:
    if unknown := where.keys() - Where.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if (jobs := where.get("jobs")) is not None:
        if jobs not in range(MOST_JOBS + 1):
            raise InputError(f"jobs: expected a whole number from 0 to {MOST_JOBS:,}, not {jobs!r}.")
        if where.get("cluster"):
            raise InputError("Give jobs or a cluster, not both: a cluster has its own workers.")


@contextmanager
def open_session(plan: Plan, kind: str, where: Where) -> Iterator[Session]:
    header = plan.header(kind) | ({"command": list(where["command"])} if "command" in where else {})
    with ExitStack() as stack:
        out, under = where.get("out"), where.get("under")
        folder = Path(out or Path(under or stack.enter_context(TemporaryDirectory()), own_name(header)))
        header = stack.enter_context(claimed(folder, header))
        journal = stack.enter_context(open_journal(folder / "journal.sqlite"))
        session = Session(plan, where, folder, header, journal, stack)
        try:
            yield session
        except BaseException as error:
            if session.kept:
                error.add_note(
                    f"The finished runs are kept in {folder}. Give the same command again to resume."
                )
            raise
