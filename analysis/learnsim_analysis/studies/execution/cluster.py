"""Runs orders on a Dask cluster."""

import logging
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from typing import Any

from learnsim.errors import InputError
from learnsim_analysis.studies.execution import work
from learnsim_analysis.studies.execution.work import Order, Reply
from learnsim_analysis.studies.execution.workers import DIED, Finished, Workers
from learnsim_analysis.studies.spec.fingerprints import software
from learnsim_analysis.studies.spec.points import Progress

try:
    from distributed import Client, KilledWorker, WorkerPlugin, get_worker
except ImportError:
    raise InputError('A cluster needs Dask. Install it with: pip install "learnsim[cluster]"') from None

PATIENCE = 10
"""Seconds to wait for the scheduler to answer."""
AHEAD = 4
"""Orders under way for each worker, so that none waits for the network."""


class Delivery(WorkerPlugin):  # type: ignore[misc]
    """The scheduler hands it to every worker once, also to those that join later."""

    def __init__(self, name: str, parcel: bytes) -> None:
        self.name, self._parcel = name, parcel

    def setup(self, worker: Any) -> None:
        work.receive(self.name, self._parcel)

    def teardown(self, worker: Any) -> None:
        work.forget(self.name)


def _perform(expected: dict[str, str], name: str, order: Order) -> Reply:
    if others := [part for part, own in software().items() if own != expected.get(part)]:
        raise InputError(
            f"The worker {get_worker().address} differs from this machine in: {', '.join(others)}. "
            "Install the same learnsim and libraries on both, and start the worker again."
        )
    return work.perform(name, order)


def _not_an_error(record: logging.LogRecord) -> bool:
    return record.levelno < logging.ERROR


class Cluster(Workers):
    def __init__(self, parcel: bytes, address: str, progress: Progress) -> None:
        super().__init__(parcel)
        try:
            self._client = Client(address, timeout=PATIENCE, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address!r}: {error}") from None
        self._executor, self._progress = self._client.get_executor(pure=False), progress
        # Dask logs pages of tracebacks about a lost connection, which `run` tells in one line.
        self._log = logging.getLogger("distributed.client")
        self._log.addFilter(_not_an_error)

    def run(self, orders: Iterable[Order]) -> Finished:
        if not self._client.nthreads():
            self._progress("Waiting for a worker to join the cluster", 0, 0)
        try:
            self._client.register_plugin(Delivery(self._name, self._parcel))
        except ImportError as error:
            raise InputError(f"Install learnsim on the scheduler and on every worker: {error}.") from None
        suspects = []
        for order, reply in self._stream(orders, self._width):
            if reply is DIED:
                suspects.append(order)
            else:
                yield order, reply
        # Dask also blames the runs that were only queued on a dying worker, so each gets a turn alone.
        yield from self._stream(suspects, lambda: 1)

    def _width(self) -> int:
        return AHEAD * max(1, len(self._client.nthreads()))

    def _stream(self, orders: Iterable[Order], width: Callable[[], int]) -> Finished:
        busy, most = dict[Future[Reply], Order](), 0

        def finished() -> Finished:
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                try:
                    died = isinstance(future.exception(), KilledWorker)
                    yield busy.pop(future), DIED if died else future.result()
                except CancelledError:
                    raise OSError("The connection to the cluster was lost") from None

        for count, order in enumerate(orders):
            most = most if count % 16 else width()
            while len(busy) >= most:
                yield from finished()
            busy[self._executor.submit(_perform, software(), self._name, order)] = order
        while busy:
            yield from finished()

    def close(self) -> None:
        with self._client:
            if self._client.status == "running":
                self._executor.shutdown(wait=False)
                self._client.unregister_worker_plugin(self._name)
        self._log.removeFilter(_not_an_error)
