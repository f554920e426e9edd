import sys
from types import SimpleNamespace

import pytest

from learnsim_analysis.cli import main


@pytest.fixture(scope="session")
def odd_names():
    return [
        "<script>alert(1)</script>",
        "$x_{",
        "../../x",
        '"><img src=x onerror=alert(2)> {{ 1 + 1 }} $$a$$',
    ]


@pytest.fixture(scope="session")
def odd_scenario(odd_names):
    """Five processes that share too little capacity, four of them with names that could pass for code."""
    names = [*odd_names, "plain"]
    usage = {"mean": 0.3, "amplitude": 0.2, "period": 100}
    return {
        "name": "../</title><script>alert(3)</script>",
        "description": "<b>bold</b>",
        "duration": 400,
        "record": {"interval": 10},
        "entity": {"speed": 3e4},
        "sources": {"world": {"signals": 2, "jump_at": [200]}},
        "processes": {name: {"source": "world", "hidden": [3], "memory": 64} for name in names},
        "goals": {
            name: {"importance": level, "processes": [name], "uses": 4, "lasts": 0.5, "usage": usage}
            for level, name in enumerate(names, 1)
        },
    }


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
