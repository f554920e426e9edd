import pytest

from learnsim.policies.settings import POLICIES
from learnsim.scenario.document import plugins
from tiny_studies import write_files


@pytest.fixture(autouse=True)
def _a_users_folder(tmp_path, monkeypatch):
    """It holds the tiny files; and what a plug-in registers is gone afterwards."""
    write_files(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(POLICIES, "data", dict(POLICIES.data))
    monkeypatch.setattr(plugins, "_active", {})
