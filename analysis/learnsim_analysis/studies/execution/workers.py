"""Runs orders on this machine."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from typing import Any
from uuid import uuid4

from learnsim_analysis.studies.execution import work
from learnsim_analysis.studies.execution.work import Order, Reply
from learnsim_analysis.studies.store.journal import Outcome

Finished = Iterator[tuple[Order, Reply]]
DIED = Reply(
    Outcome("failed", "The worker died during this run. It may have run out of memory, or been killed.")
)
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class Workers:
    """No workers at all: the runs happen in this process, where a debugger can follow them."""

    def __init__(self, parcel: bytes) -> None:
        self._name, self._parcel = f"learnsim-{uuid4().hex}", parcel

    def run(self, orders: Iterable[Order]) -> Finished:
        work.receive(self._name, self._parcel)
        return ((order, work.perform(self._name, order)) for order in orders)

    def close(self) -> None:
        work.forget(self._name)


class Processes(Workers):
    """Each worker has an executor to itself, so that its death fails its own run and no other.

    They are loky's, which do not import the main script again: that needs no `__main__` guard.
    """

    def __init__(self, parcel: bytes, count: int | None) -> None:
        import loky

        super().__init__(parcel)
        self._count = count or loky.cpu_count()
        self._executors: list[Any] = []

    def _start(self) -> Any:
        from loky import ProcessPoolExecutor

        arguments = os.getpid(), self._name, self._parcel
        executor = ProcessPoolExecutor(1, initializer=work.start_local, initargs=arguments, env=ONE_THREAD)
        self._executors.append(executor)
        return executor

    def run(self, orders: Iterable[Order]) -> Finished:
        idle, busy = list(self._executors), dict[Future[Reply], tuple[Order, Any]]()

        def finished() -> Finished:
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                order, executor = busy.pop(future)
                idle.append(executor)
                yield order, DIED if isinstance(future.exception(), BrokenExecutor) else future.result()

        for order in orders:
            if len(busy) == self._count:
                yield from finished()
            future, executor = self._submit(idle.pop() if idle else self._start(), order)
            busy[future] = order, executor
        while busy:
            yield from finished()

    def _submit(self, executor: Any, order: Order) -> tuple[Future[Reply], Any]:
        try:
            return executor.submit(work.perform, self._name, order), executor
        except BrokenExecutor:
            self._executors.remove(executor)
            executor.shutdown()
            return self._submit(self._start(), order)

    def close(self) -> None:
        for executor in self._executors:
            executor.shutdown(kill_workers=True)
