import sys
from types import SimpleNamespace

import pytest

from learnsim.policies.settings import POLICIES
from learnsim.scenario.document import plugins
from learnsim_analysis.cli import main
from tiny_studies import write_files


@pytest.fixture(autouse=True)
def _a_users_folder(tmp_path, monkeypatch):
    """It holds the tiny files; and what a plug-in registers is gone afterwards."""
    write_files(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(POLICIES, "data", dict(POLICIES.data))
    monkeypatch.setattr(plugins, "_active", {})


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs a command in this process."""

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["learnsim", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code or 0, out=out, err=err)

    return run
