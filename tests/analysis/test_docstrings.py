"""The public functions that show a run each have an example, and it runs."""

import doctest
import sys

import pytest

from learnsim_analysis import explain, plots, report

PUBLIC = [getattr(package, name) for package in (explain, plots, report) for name in package.__all__]


@pytest.mark.parametrize("function", PUBLIC, ids=lambda function: function.__name__)
def test_its_example_runs(function, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (example,) = doctest.DocTestFinder().find(function, module=sys.modules[function.__module__])
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert tried > failed == 0
