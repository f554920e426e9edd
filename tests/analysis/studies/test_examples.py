"""Each public function and class has an example in its docstring, and it runs."""

import doctest

import pytest

from learnsim.scenario.document.overrides import combined
from learnsim_analysis import studies
from learnsim_analysis.studies.intervals import Estimate, block_interval, estimate

PUBLIC = [*(getattr(studies, name) for name in studies.__all__), Estimate, block_interval, estimate, combined]


@pytest.mark.parametrize("public", PUBLIC, ids=lambda own: own.__name__)
def test_the_example_runs(public):
    (example,) = doctest.DocTestFinder(recurse=False).find(public)
    failed, tried = doctest.DocTestRunner().run(example)
    assert (failed, tried > 0) == (0, True)
