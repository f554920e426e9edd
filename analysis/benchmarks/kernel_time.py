"""The seconds that a run spends in compiled kernels."""

import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import learnsim

_total = [0.0]


def timing_process():
    """Kernels are wrapped before they are imported, in a process of their own, which spares other timings."""
    return ProcessPoolExecutor(1, get_context("spawn"), _wrap_the_kernels)


def kernel_seconds(file, overrides):
    """To be submitted to a `timing_process`. Only the second run counts, for the first loads the kernels."""
    for _ in range(2):
        _total[0] = 0
        learnsim.simulate(learnsim.load(file, overrides))
    return _total[0]


def _wrap_the_kernels():
    from learnsim.jit import decorators

    def timed(kernel, pinned=decorators.pinned):
        def call(*arguments, entry=pinned(kernel)):  # noqa: B008
            start = time.perf_counter()
            result = entry(*arguments)
            _total[0] += time.perf_counter() - start
            return result

        return call

    decorators.pinned = timed
