import sys
from pathlib import Path

import pytest

from learnsim import InputError
from learnsim_analysis.studies import sweep
from tiny_studies import PLUGIN

AT_THE_TOP = PLUGIN + "from toolbox import RATE\n"
DURING_A_RUN = PLUGIN.replace("super().on_start()", "super().on_start(); __import__('tool' + 'box')")


@pytest.fixture(autouse=True)
def _toolbox(monkeypatch):
    Path("toolbox").mkdir()
    Path("toolbox/__init__.py").write_text("from .rates import RATE\n")
    Path("toolbox/rates.py").write_text("import numpy\nRATE = 1\n")
    Path("toolbox/unused.py").write_text("")
    monkeypatch.syspath_prepend(Path.cwd())
    yield
    for name in ("toolbox", "toolbox.rates"):
        sys.modules.pop(name, None)


def run(**where):
    return sweep("table.toml", replicates=1, plugins=["moody.py"], **{"jobs": 0} | where)


@pytest.mark.parametrize(("plugin", "jobs"), [(AT_THE_TOP, 0), (DURING_A_RUN, 1)], ids=["top", "worker"])
def test_a_change_in_what_a_plug_in_imports_is_noticed(plugin, jobs):
    Path("moody.py").write_text(plugin)
    old = run(under="runs", jobs=jobs).folder
    Path("toolbox/unused.py").write_text("RATE = 3\n")
    assert run(under="runs").simulated == 0
    Path("toolbox/rates.py").write_text("RATE = 2\n")
    with pytest.raises(InputError, match=r"holds other results: the module toolbox\.rates has changed"):
        run(out=old)
    assert [run(under="runs").simulated for _ in range(2)] == [1, 0]


def test_an_upgraded_library_is_noticed(monkeypatch):
    run(out="out")
    monkeypatch.setattr("learnsim_analysis.studies.spec.modules._library", lambda top: "upgraded")
    with pytest.raises(InputError, match="holds other results"):
        run(out="out")
