"""Does the runs that a folder lacks."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from os.path import expanduser
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypedDict

from learnsim.errors import InputError
from learnsim.results.json_files import write_json
from learnsim.scenario.document.overrides import Document
from learnsim_analysis.studies.execution.work import Order
from learnsim_analysis.studies.execution.workers import Processes, Workers
from learnsim_analysis.studies.results.opening import open_sweep, write_results
from learnsim_analysis.studies.results.sweep import Sweep
from learnsim_analysis.studies.spec.design import named_run
from learnsim_analysis.studies.spec.fingerprints import digest, is_measurement
from learnsim_analysis.studies.spec.modules import loaded_modules, module_hashes
from learnsim_analysis.studies.spec.points import Point, PointMaker
from learnsim_analysis.studies.store.folder import (
    MODULES,
    claimed,
    own_folder,
    read_measured,
    read_modules,
    replacing_tables,
    write_measured,
)
from learnsim_analysis.studies.store.journal import JOURNAL, Journal, open_journal
from learnsim_analysis.studies.store.manifest import MANIFEST, Manifest
from learnsim_analysis.studies.store.tables import Runs

MOST_JOBS = 1024


class Where(TypedDict, total=False):
    """Where the runs happen, and where their results go.

    Examples:
        >>> from learnsim_analysis.studies import sweep
        >>> sweep("xor", replicates=1, **Where(jobs=0, out="here")).folder.name
        'here'
    """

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
    on_failure: Callable[[str], object]
    """Is told of each error at once, with the setting and seed of the first run that has it."""


@dataclass
class Session:
    maker: PointMaker
    where: Where
    folder: Path
    header: Document
    journal: Journal
    stack: ExitStack
    fits: str | None
    simulated: int = 0
    seen: set[str] = field(default_factory=set)
    """The modules that have been looked up."""
    told: set[str] = field(default_factory=set)
    """The messages of the runs that have failed."""

    @property
    def kept(self) -> bool:
        return bool(self.where.get("out") or self.where.get("under"))

    def run(self, doing: str, runs: Runs, histories: bool, reader: str | None = None) -> None:
        distinct, seeds = {point.key: point for point in runs.points}, runs.seeds
        missing = sum(len(self.journal.missing(key, seeds, histories)) for key in distinct)
        if not missing:
            return
        foreign = self.maker.has_foreign_code
        self._note_modules(loaded_modules() if foreign else ())
        orders = (
            Order(key, seed, point.labels["case"], point.changes, histories, foreign, self.fits, reader)
            for key, point in distinct.items()
            for seed in self.journal.missing(key, seeds, histories)
        )
        self.maker.progress(doing, 0, missing)
        for done, (order, (outcome, modules)) in enumerate(self._workers.run(orders), 1):
            self._note_modules(modules)
            self.journal.add(order.key, order.seed, outcome)
            self.simulated += 1
            tell = self.where.get("on_failure")
            if tell and outcome.status != "ok" and outcome.message not in self.told:
                self.told.add(outcome.message)
                tell(f"{named_run(distinct[order.key].labels, order.seed)}: {outcome.message}")
            self.maker.progress(doing, done, missing)

    def _note_modules(self, names: Collection[str]) -> None:
        if new := {*names} - self.seen:
            self.seen |= new
            write_json(self.folder / MODULES, module_hashes(new) | read_modules(self.folder))

    def finish(self, runs: Runs, trials: Runs | None = None, choices: list[Document] | None = None) -> Sweep:
        """Do the runs that are reported, and write the tables."""
        manifest = Manifest(self.header, runs, trials, choices)
        manifest.write(self.folder)
        self.run("Running", runs, runs.with_histories)
        with replacing_tables(self.folder) as partial:
            write_results(partial, self.journal, manifest)
        (self.folder / MANIFEST).unlink()
        result = open_sweep(self.folder)
        result.simulated = self.simulated
        if not self.kept:
            result.detach()
        return result

    def figures(self, point: Point, seeds: Sequence[int]) -> list[Document]:
        return [json.loads(self.journal.outcome(point.key, seed).figures) for seed in seeds]

    @cached_property
    def _workers(self) -> Workers:
        parcel, jobs = self.maker.parcel(), self.where.get("jobs")
        if address := self.where.get("cluster"):
            from learnsim_analysis.studies.execution.cluster import Cluster

            return self.stack.enter_context(closing(Cluster(parcel, address, self.maker.progress)))
        return self.stack.enter_context(closing(Workers(parcel) if jobs == 0 else Processes(parcel, jobs)))


def check_where(where: Where) -> None:
    if unknown := where.keys() - Where.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if (jobs := where.get("jobs")) is not None:
        if jobs not in range(MOST_JOBS + 1):
            raise InputError(f"jobs: expected a whole number from 0 to {MOST_JOBS:,}, not {jobs!r}.")
        if where.get("cluster"):
            raise InputError("Give jobs or a cluster, not both: a cluster has its own workers.")


def _with_the_first_times(maker: PointMaker, folder: Path) -> Document:
    """Go back to the times that were measured when the folder was begun. Gives the base scenarios."""
    kept = read_measured(folder)
    for case in maker.study.cases.values():
        shelf = case.base.cache.shared
        for key in filter(is_measurement, shelf):
            shelf[key] = kept.setdefault(digest(key), shelf[key])
    if kept:
        write_measured(folder, kept)
    return {
        name: (own.base.with_() if kept else own.base).document() for name, own in maker.study.cases.items()
    }


@contextmanager
def open_session(maker: PointMaker, kind: str, where: Where) -> Iterator[Session]:
    header = maker.header(kind) | ({"command": list(where["command"])} if "command" in where else {})
    with ExitStack() as stack:
        place = Path(
            expanduser(where.get("out") or where.get("under") or stack.enter_context(TemporaryDirectory()))
        )
        folder = place if where.get("out") else own_folder(place, header)
        header = stack.enter_context(claimed(folder, header))
        journal = stack.enter_context(open_journal(folder / JOURNAL))
        header |= {"scenarios": _with_the_first_times(maker, folder)}
        fits = stack.enter_context(TemporaryDirectory(prefix="learnsim-fits-")) if maker.has_models else None
        session = Session(maker, where, folder, header, journal, stack, fits)
        try:
            yield session
        except BaseException as error:
            if session.kept:
                error.add_note(
                    f"The finished runs are kept in {folder}. Give the same command again to resume."
                )
            raise
