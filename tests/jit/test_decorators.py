import copy
import pickle

from learnsim.jit.decorators import lean_kernel, pinned
from learnsim.networks.rules.competition import _winners


def test_a_pinned_kernel_takes_numbers_by_their_annotation():
    @pinned
    @lean_kernel
    def doubled(number: float) -> float:
        return 2 * number

    assert [doubled(1), doubled(0.25)] == [2, 0.5]


def test_a_pinned_kernel_is_copied_by_name():
    assert pickle.loads(pickle.dumps(_winners)) is _winners
    assert copy.deepcopy(_winners) is _winners
